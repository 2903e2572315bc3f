//! When a command applies.

use crate::repair::Attempt;
use crate::score::Effort;
use crate::tui::app::App;
use crate::tui::tabs::{Pane, Tab};

pub fn always(_: &App) -> bool {
    true
}

pub fn on_cases(app: &App) -> bool {
    app.focus.shows_cases()
}

pub fn on_panes(app: &App) -> bool {
    !on_cases(app)
}

pub fn is_idle(app: &App) -> bool {
    !app.is_busy()
}

pub fn is_editing(app: &App) -> bool {
    app.focus.is_editing()
}

pub fn has_run(app: &App) -> bool {
    on_panes(app) && app.runs.run().is_some()
}

pub fn has_attempt(app: &App) -> bool {
    on_panes(app) && app.runs.attempt().is_some()
}

pub fn has_branches(app: &App) -> bool {
    on_panes(app) && app.runs.branches().len() > 1
}

pub fn in_review(app: &App) -> bool {
    on_panes(app) && app.runs.review_id().is_some()
}

pub fn in_gallery(app: &App) -> bool {
    on_panes(app) && is_idle(app) && app.runs.exhibit().is_some()
}

pub fn awaits_paste(app: &App) -> bool {
    app.runs.awaits_paste()
}

/// While a reply is being pasted or a batch runs, the first Esc only leaves the editor.
pub fn can_cancel(app: &App) -> bool {
    let takes_long = awaits_paste(app) || app.cases.is_running();
    app.is_busy() && !(takes_long && is_editing(app))
}

pub fn can_run_all(app: &App) -> bool {
    on_cases(app) && is_idle(app)
}

pub fn can_continue(app: &App) -> bool {
    is_idle(app) && app.can_continue()
}

pub fn can_begin(app: &App) -> bool {
    is_idle(app) && !app.can_continue()
}

pub fn can_step(app: &App) -> bool {
    on_panes(app) && is_idle(app)
}

pub fn can_branch(app: &App) -> bool {
    can_step(app) && app.runs.can_branch()
}

pub fn can_edit(app: &App) -> bool {
    on_panes(app) && !is_editing(app) && app.is_editable(app.focus.tab())
}

pub fn can_edit_feedback(app: &App) -> bool {
    can_edit(app) && app.focus.pane() == Pane::Feedback
}

pub fn off_feedback(app: &App) -> bool {
    app.focus.pane() != Pane::Feedback
}

pub fn can_open_scratch(app: &App) -> bool {
    has_attempt(app) && !is_editing(app)
}

pub fn can_revert(app: &App) -> bool {
    on_panes(app) && app.is_unsaved(app.focus.tab())
}

pub fn on_an_error(app: &App) -> bool {
    on_panes(app) && app.focus.pane() == Pane::Errors && app.selected_issue().is_some()
}

/// A record's task has no files, so there is something to save before any edit.
pub fn can_save(app: &App) -> bool {
    app.has_unsaved_edits() || (app.workspace.is_from_record() && !app.awaits_first_call())
}

pub fn has_tap(app: &App) -> bool {
    app.feed.is_tap()
}

pub fn has_feed(app: &App) -> bool {
    is_idle(app) && app.feed.run_count() > 0
}

pub fn can_follow(app: &App) -> bool {
    on_panes(app) && has_tap(app) && has_feed(app)
}

pub fn in_feed(app: &App) -> bool {
    app.feed.shown().is_some()
}

pub fn can_take_as_task(app: &App) -> bool {
    can_step(app) && (in_feed(app) || app.shows_tapped_run())
}

/// Once the run is taken, the footer has better uses for the room.
pub fn is_untaken(app: &App) -> bool {
    in_feed(app) || app.feed.run_count() == 0
}

pub fn off_feed(app: &App) -> bool {
    !in_feed(app) && !app.awaits_first_call()
}

pub fn has_attachments(app: &App) -> bool {
    on_panes(app) && !app.workspace.attachments().is_empty()
}

pub fn can_improve(app: &App) -> bool {
    is_idle(app) || app.improving.is_running()
}

pub fn has_cases(app: &App) -> bool {
    !app.workspace.cases().is_empty()
}

pub fn has_batch(app: &App) -> bool {
    app.cases.shown().is_some()
}

pub fn shows_batch(app: &App) -> bool {
    on_cases(app) && has_batch(app)
}

pub fn has_other_batches(app: &App) -> bool {
    on_cases(app) && app.cases.batches().len() > 1
}

/// Results go to the batch on screen.
pub fn can_switch_batch(app: &App) -> bool {
    has_other_batches(app) && !app.cases.is_running()
}

pub fn has_failures(app: &App) -> bool {
    let totals = app.cases.totals();
    totals.wrong + totals.with_effort(Effort::Failed) > 0
}

/// Whether the case at hand has been run in a batch, and could take a label.
pub fn awaits_label(app: &App) -> bool {
    let result = app.case_at_hand().and_then(|case| app.cases.result(case));
    !app.workspace.file().is_built_in && result.is_some_and(|result| !result.is_labelled())
}

pub fn has_edited_feedback(app: &App) -> bool {
    let is_edited = |attempt: &Attempt| attempt.feedback_before_edit.is_some();
    let run = app.runs.run();
    run.is_some_and(|run| run.attempts.iter().any(is_edited))
}

pub fn on_own_json(app: &App) -> bool {
    on_panes(app) && matches!(app.focus.tab(), Tab::Schema | Tab::Scratch)
}
