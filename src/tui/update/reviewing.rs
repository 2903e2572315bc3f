//! A person's decision on a run that waits for review.

use super::editing;
use crate::history::review::{Decision, ReviewState};
use crate::json;
use crate::repair::Attempt;
use crate::tui::action::Reviewing;
use crate::tui::app::App;
use crate::tui::effect::DiskJob;
use crate::tui::tabs::Tab;
use crate::wording::tr;

pub fn perform(app: &mut App, action: Reviewing) {
    match action {
        Reviewing::Approve => decide(app, Decision::Approve),
        Reviewing::Reject => decide(app, Decision::Reject),
        Reviewing::Correct if app.focus.is_in_front(Tab::Scratch) => {
            let corrected = app.buffers[Tab::Scratch].text().into();
            decide(app, Decision::Correct(corrected));
        }
        Reviewing::Correct => begin_correction(app),
    }
}

fn begin_correction(app: &mut App) {
    app.runs.select_last_call();
    editing::open_scratch(app);
    if let Some(value) = app.runs.attempt().and_then(Attempt::value) {
        app.buffers[Tab::Scratch].set(&json::pretty(value));
    }
    app.say(tr!(
        "Mend the value here, then press Esc and C to submit it."
    ));
}

fn decide(app: &mut App, decision: Decision) {
    if let Some(id) = app.runs.review_id() {
        app.outbox.push_disk(DiskJob::Decide(id, decision));
    }
}

pub fn report(app: &mut App, id: i64, state: ReviewState) {
    app.runs.note_reviewed(id);
    app.say(tr!(
        "Run {id} is {state}. `reask review export` prints the approved values.",
        id,
        state
    ));
}
