//! The text of the tabs that the user does not write, and the marks over all of them.

pub mod batch_words;
pub mod case_preview;
pub mod case_rows;
mod cleaned;
pub mod diff;
mod errors;
pub mod evidence;
pub mod marks;
pub mod sent;
pub mod tap_page;
pub mod wrong;

use super::app::App;
use super::tabs::Tab;
use crate::prompt;
use crate::report::wire;

/// Nothing for a tab that the user writes.
pub fn text_of(app: &App, tab: Tab) -> Option<String> {
    let attempt = app.runs.attempt();
    let text = match tab {
        Tab::Sent => sent::text(app),
        Tab::Sketch => sketch(app),
        Tab::Raw => attempt.map(|attempt| attempt.raw.clone()),
        Tab::Cleaned => attempt.map(cleaned::describe),
        Tab::Diff => differences(app),
        Tab::Wire => attempt.map(wire::describe),
        Tab::Errors => Some(errors::describe(app)),
        Tab::Feedback => feedback(app),
        Tab::Prompt
        | Tab::Input
        | Tab::System
        | Tab::Turns
        | Tab::Schema
        | Tab::Rules
        | Tab::Settings
        | Tab::Scratch
        | Tab::Paste => return None,
    };
    Some(text.unwrap_or_default())
}

fn differences(app: &App) -> Option<String> {
    let own = diff::of_selected_attempt(&app.runs)?;
    let mut in_batch = None;
    if let (Some(case), Some(run)) = (app.case_at_hand(), app.runs.run())
        && app.shows_own_run()
    {
        in_batch = case_preview::against_baseline(&app.cases, case, run);
    }
    Some(in_batch.unwrap_or_default() + &own)
}

fn sketch(app: &App) -> Option<String> {
    let job = app.workspace.job()?;
    let schema = &job.checker.schema.value;
    Some(prompt::describe(schema, &job.task))
}

fn feedback(app: &App) -> Option<String> {
    match app.runs.plan() {
        Some(plan) => plan.feedback_to_send().map(String::from),
        None => app.runs.attempt()?.feedback.clone(),
    }
}
