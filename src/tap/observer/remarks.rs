//! What a tapped attempt has beside the loop's verdict: the app's own, and warnings.

use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::{Locator, Path};
use crate::repair::{Attempt, Job};
use crate::text::clip;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

const MESSAGE_CHARS: usize = 300;
const MOST_PLACES: usize = 20;
const CLEANUP: &str = "needs_cleanup";

/// Pydantic prints each error as `items.0.price`, with its message indented on the next line.
static PRINTED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?m)^(\S+)\n  (\S.*?)(?: \[type=.*)?$").ok());

/// The app asked again after a reply that passed, so its own checks failed it.
pub fn add_rejection(job: &Job, attempt: &mut Attempt) {
    let feedback = attempt.feedback.clone().unwrap_or_default();
    let mut issues = Vec::new();
    if let Ok(reply) = job.checker.read(&attempt.raw, None) {
        let value = &reply.document.value;
        let mut locator = Locator::new(&reply.document);
        let mut errors = printed_errors(&feedback);
        errors.extend(listed_errors(&feedback));
        for (pointer, message) in errors.into_iter().take(MOST_PLACES) {
            let path = Path::from_pointer(&pointer, value);
            if path.get(value).is_some() {
                issues.push(rejection(&path, locator.value(&path), &message));
            }
        }
    }
    if issues.is_empty() {
        let whole = Span::new(0, attempt.raw.len());
        issues.push(Issue {
            // With no place named, nothing that the next reply drops is known to be damage.
            may_remove: true,
            ..rejection(&Path::default(), whole, gist(&feedback))
        });
    }
    attempt.issues = issues;
    attempt.warnings.retain(|warning| warning.kind != CLEANUP);
}

/// pydantic-ai puts the app's words in a tag, after long words of its own.
fn gist(feedback: &str) -> &str {
    let before = feedback.rsplit_once("</pyai:retry_feedback>");
    let inside = before.and_then(|(before, _)| before.rsplit_once("<pyai:retry_feedback>"));
    inside.map_or(feedback, |(_, words)| words)
}

fn rejection(path: &Path, span: Span, words: &str) -> Issue {
    let words: Vec<&str> = words.split_whitespace().take(MESSAGE_CHARS).collect();
    let words = words.join(" ");
    let message = format!("the app rejected this: {}", clip(&words, MESSAGE_CHARS));
    path.issue(Stage::Validator, kind("app"), span, message)
}

/// Each as a pointer and a message.
fn printed_errors(feedback: &str) -> Vec<(String, String)> {
    let mut errors = Vec::new();
    for found in PRINTED
        .iter()
        .flat_map(|regex| regex.captures_iter(feedback))
    {
        let (_, [place, message]) = found.extract();
        errors.push((pointer(place.split('.').map(String::from)), message.into()));
    }
    errors
}

/// The JSON form of Pydantic's errors, and of Zod's.
fn listed_errors(feedback: &str) -> Vec<(String, String)> {
    let list = feedback.find('[').and_then(|start| feedback.get(start..));
    let mut lists = serde_json::Deserializer::from_str(list.unwrap_or_default()).into_iter();
    let listed: Vec<Value> = lists.next().and_then(Result::ok).unwrap_or_default();
    let mut errors = Vec::new();
    for error in &listed {
        if let Some(steps) = error["loc"].as_array().or(error["path"].as_array())
            && let Some(message) = error["msg"].as_str().or(error["message"].as_str())
        {
            let token = |step: &Value| step.as_str().map_or(step.to_string(), String::from);
            errors.push((pointer(steps.iter().map(token)), message.into()));
        }
    }
    errors
}

fn pointer(tokens: impl Iterator<Item = String>) -> String {
    let path = tokens.fold(Path::default(), |path, token| path.key(&token));
    path.pointer()
}

pub fn add_warnings(attempt: &mut Attempt, is_masked: bool) {
    let whole = Span::new(0, attempt.raw.len());
    let warning =
        |name, span, message| Path::default().issue(Stage::Syntax, kind(name), span, message);
    if attempt.is_valid()
        && let Some(edit) = attempt.cleanups.first()
    {
        let message = format!(
            "is valid only after reask's cleanup ({}), so the app may reject it",
            attempt.cleanup_summary()
        );
        attempt.warnings.push(warning(CLEANUP, edit.span, message));
    }
    if is_masked {
        let message = "held an API key, which is hidden here; the app got the key itself";
        attempt
            .warnings
            .push(warning("key_hidden", whole, message.into()));
    }
}

fn kind(name: &str) -> IssueKind {
    IssueKind::Keyword(name.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_apps_own_words_are_found_in_its_librarys() {
        let framed = "A note.\n<pyai:retry_feedback>too young</pyai:retry_feedback>";
        assert_eq!(gist(framed), "too young");
        let listed = r#"1 error: [{"loc": ["a", 0], "msg": "too young"}] Fix it."#;
        assert_eq!(listed_errors(listed), [("/a/0".into(), "too young".into())]);
    }
}
