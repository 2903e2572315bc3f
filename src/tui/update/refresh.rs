//! Brings all that is derived up to date. It runs before a frame, so a burst of keys costs one pass.

use crate::error::Result;
use crate::issue::Span;
use crate::repair::{Attempt, Loop};
use crate::tui::app::{App, Stale};
use crate::tui::content::{self, marks};
use crate::tui::effect::{DiskJob, Effect, Hearing};
use crate::tui::parts::Petition;
use crate::tui::tabs::{Pane, Tab};
use crate::tui::theme;
use crate::tui::widget::Mark;
use std::sync::Arc;

pub fn refresh(app: &mut App) {
    let stale = app.take_stale();
    if stale >= Stale::Task {
        compile(app);
    }
    if stale >= Stale::Content {
        judge_again(app);
        if app.focus.shows_cases() || app.focus.is_in_front(Tab::Diff) {
            app.update_board();
        }
        app.grading = content::wrong::grading(app);
        fill_tabs(app);
    }
    if app.focus.shows_cases() {
        let preview = content::case_preview::describe(&app.cases);
        app.cases.preview_mut().show(&preview);
    }
    if stale >= Stale::Highlight {
        highlight_issue(app);
        super::probing::highlight(app);
    }
}

fn compile(app: &mut App) {
    app.compile();
    if let Some(file) = app.workspace.take_new_references(&app.buffers) {
        app.outbox.push_disk(DiskJob::ReadReferences(file));
    }
    if let Some((file, named)) = app.workspace.take_unread_examples() {
        app.outbox.push_disk(DiskJob::ReadExamples(file, named));
    }
    for image in app.previews.follow(app.workspace.attachments()) {
        app.outbox.push(Effect::MakePreview(image));
    }
    let ticket = app.outbox.new_ticket();
    if let Some(state) = app.workspace.take_untried(ticket) {
        app.outbox.push(Effect::TryRequest(ticket, Box::new(state)));
    }
    app.runs.replan(app.workspace.settings());
    // The new strategy may send no feedback to edit.
    if !app.is_editable(app.focus.tab()) {
        app.focus.stop_editing();
    }
}

/// Judges the selected run and the scratch copy by the checks as they are on screen.
fn judge_again(app: &mut App) {
    let rechecked = recheck(app);
    let mut rechecked = complain_of_error(app, rechecked);
    for attempt in rechecked.iter_mut().flatten() {
        add_known_ruling(app, attempt);
    }
    app.runs.set_rechecked(rechecked);
    if app.focus.is_in_front(Tab::Scratch) {
        let judged = judge_scratch(app);
        let mut judged = complain_of_error(app, judged);
        if let Some(attempt) = &mut judged {
            add_known_ruling(app, attempt);
        }
        app.runs.set_scratch(judged);
    }
    if let Some(hearing) = hearing(app)
        && app.rulings.ask(&hearing.petition)
    {
        app.outbox.push(Effect::Validate(Box::new(hearing)));
    }
}

fn add_known_ruling(app: &App, attempt: &mut Attempt) {
    if let Some(job) = app.workspace.job()
        && let Some(run) = app.runs.run()
        && let Some(petition) = Petition::of(job, &run.input, attempt)
        && let Some(Ok(judged)) = app.rulings.of(&petition)
    {
        job.keep_ruling(judged, attempt);
    }
}

fn hearing(app: &App) -> Option<Hearing> {
    Some(Hearing {
        petition: app.petition()?,
        job: Arc::clone(app.workspace.job()?),
        input: app.runs.run()?.input.clone(),
        attempt: app.shown_attempt()?.clone(),
    })
}

fn recheck(app: &App) -> Option<Result<Vec<Attempt>>> {
    if !app.can_recheck() || app.runs.prefers_record() {
        return None;
    }
    Some(edited_judge(app)?.recheck(&app.runs.run()?.attempts))
}

fn judge_scratch(app: &App) -> Option<Result<Attempt>> {
    let edited = edited_judge(app);
    let judge = edited.as_ref().or(app.runs.state())?;
    Some(judge.try_out(app.buffers[Tab::Scratch].text()))
}

/// The task as edited, on the selected run's input.
fn edited_judge(app: &App) -> Option<Loop> {
    let job = Arc::clone(app.workspace.job()?);
    Loop::new(job, app.runs.run()?.case()).ok()
}

fn complain_of_error<T>(app: &mut App, result: Option<Result<T>>) -> Option<T> {
    match result? {
        Ok(value) => Some(value),
        Err(error) => {
            app.complain(error);
            None
        }
    }
}

fn fill_tabs(app: &mut App) {
    for pane in Pane::ALL {
        let tab = app.focus.front(pane);
        if !app.focus.edits(tab)
            && let Some(text) = content::text_of(app, tab)
        {
            app.buffers[tab].show(&text);
        }
    }
    let reply_tab = app.focus.reply_tab();
    app.buffers[reply_tab].marks = marks::of_reply(app);
    if app.focus.is_in_front(Tab::Sent) {
        app.buffers[Tab::Sent].marks = content::sent::marks(app);
    }
    for tab in Tab::saved() {
        app.buffers[tab].marks = marks::of_problems(app, tab);
    }
    if app.runs.is_live() {
        follow_reply(app);
    }
    let issue_count = app.issues().len();
    app.runs.select_issue(app.runs.issue_index(), issue_count);
}

/// Keeps the end of a reply in view as it streams in.
pub(super) fn follow_reply(app: &mut App) {
    let reply = &mut app.buffers[Tab::Raw];
    let end = reply.text().len();
    reply.reveal(Span::new(end, end));
}

/// Lights the selected error in the reply, the list, the feedback, and the schema or rules.
fn highlight_issue(app: &mut App) {
    for (tab, mark) in marks::of_selected_issue(app) {
        if !app.focus.edits(tab) {
            app.buffers[tab].set_highlight(mark);
        } else if tab == Tab::Feedback {
            app.buffers[tab].highlight = None;
        } else {
            // The view follows the cursor there, and a bar over the text would be in the way.
            app.buffers[tab].highlight = mark.map(|mark| Mark {
                style: theme::PLAIN,
                ..mark
            });
        }
    }
    app.buffers[Tab::Raw].caret_label = if app.selected_issue().is_some() {
        Some((app.runs.issue_index() + 1).to_string())
    } else {
        None
    };

    let shows_checks = app.focus.is_in_front(Tab::Schema) || app.focus.is_in_front(Tab::Rules);
    if shows_checks
        && app.focus.pane() != Pane::Contract
        && let Some((tab, _)) = marks::source_of_issue(app)
    {
        app.focus.bring_to_front(tab);
    }
}
