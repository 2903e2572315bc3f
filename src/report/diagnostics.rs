//! An attempt as a compiler would report it.

use crate::limits;
use crate::repair::Retry;
use crate::repair::{Attempt, Finish, Run};
use crate::text;
use crate::text::excerpt;

/// The verdict, edits, errors and damage of an attempt. `name` stands where a file's would.
pub fn attempt(attempt: &Attempt, name: &str) -> String {
    let mut out = format!("{name}: {}\n", attempt.verdict());
    if !attempt.cleanups.is_empty() {
        out += &format!("note: cleanup mended: {}\n", attempt.cleanup_summary());
    }
    if attempt.finish == Finish::Truncated {
        out += &format!(
            "note: cut off by the token limit{}\n",
            attempt
                .max_tokens
                .map(|limit| format!(" of {limit}"))
                .unwrap_or_default()
        );
    }
    for issue in attempt.issues.iter().take(limits::FEEDBACK_ERRORS) {
        out += &format!(
            "error[{}]: {issue}\n{}",
            issue.stage.name(),
            excerpt(name, &attempt.raw, issue.span)
        );
    }
    for damage in attempt.damage.iter().take(limits::FEEDBACK_ERRORS) {
        out += &format!(
            "warning[damage]: {} {}, and no error asked for that\n",
            damage.place, damage.message
        );
    }
    for (total, what) in [
        (attempt.issues.len(), "errors"),
        (attempt.damage.len(), "damaged places"),
    ] {
        if total > limits::FEEDBACK_ERRORS {
            out += &format!(
                "note: {} more {what}; --json lists them all\n",
                total - limits::FEEDBACK_ERRORS
            );
        }
    }
    out
}

pub fn feedback(attempt: &Attempt) -> String {
    let heading = if attempt.feedback_before_edit.is_some() {
        "fed back, as edited"
    } else {
        "fed back"
    };
    attempt
        .feedback
        .as_ref()
        .map(|text| format!("note: {heading}:\n  {}\n", text.replace('\n', "\n  ")))
        .unwrap_or_default()
}

pub fn retry(retry: &Retry) -> String {
    format!(
        "{}; trying again in {}",
        retry.reason,
        text::duration(retry.wait_ms)
    )
}

pub fn ending(run: &Run) -> String {
    let reason = if run.reason.is_empty() {
        String::new()
    } else {
        format!("error: {}\n", run.reason)
    };
    format!("{reason}{}\n", super::summary(run))
}

/// A finished run from start to end, with each reply.
pub fn run(run: &Run) -> String {
    let call = |(call, number): (&Attempt, usize)| {
        let waits: String = call
            .retries
            .iter()
            .map(|wait| format!("warning: {}\n", retry(wait)))
            .collect();
        format!(
            "{waits}reply {number}:\n  {}\n{}{}\n",
            call.raw.replace('\n', "\n  "),
            attempt(call, &format!("attempt {number}")),
            feedback(call)
        )
    };
    run.calls().zip(1..).map(call).collect::<String>() + &ending(run)
}
