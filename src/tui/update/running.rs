//! Run, step, pause, branch and cancel.

use super::choosing::{self};
use super::editing::turns_of;
use super::refresh::{follow_reply, refresh};
use super::task;
use crate::error::Result;
use crate::repair::{Loop, Next, Outcome, Plan, Trace};
use crate::runner::Standing;
use crate::tui::action::{Action, AfterModel, Pace, Running};
use crate::tui::app::{App, Stale};
use crate::tui::effect::{DiskJob, Effect};
use crate::tui::message::CallNews;
use crate::tui::parts::{BranchId, Choice, Dialog, Ticket, branch_name};
use crate::tui::tabs::{Pane, Tab};
use crate::wording::tr;
use tokio::sync::{mpsc, oneshot};

pub fn perform(app: &mut App, action: Running) {
    match action {
        Running::Go(pace) => go(app, pace),
        Running::Cancel => cancel(app),
        Running::SubmitPaste => submit_paste(app),
        Running::Branch => branch(app),
        Running::GiveUp => give_up(app),
        Running::AgreeToDownload(answer) => agree(&answer),
    }
}

pub fn take_news(app: &mut App, ticket: Ticket, news: CallNews) {
    match news {
        CallNews::Sent(trace) => note_sent(app, ticket, *trace),
        CallNews::Text(text) => note_text(app, ticket, &text),
        CallNews::Status(status) => {
            if let Some(flight) = app.runs.flight_mut(ticket) {
                flight.set_status(status);
            }
        }
        CallNews::PasteNeeded(request, reply) => await_paste(app, ticket, request, reply),
        CallNews::Ended(state, standing) => land(app, ticket, *state, standing),
    }
}

pub fn go(app: &mut App, pace: Pace) {
    if app.is_busy() {
        return;
    }
    if app.awaits_first_call() && !app.has_unsaved_edits() {
        return app.say(tr!("There is nothing to run until your app makes a call."));
    }
    refresh(app);
    let continues = app.can_continue();
    let is_runnable = if continues {
        app.workspace.job().is_some()
    } else {
        app.workspace.unsent().is_some()
    };
    if !is_runnable {
        return task::show_first_problem(app);
    }
    if app.workspace.settings().model.is_empty() {
        return choosing::ask_model(app, AfterModel::Go(pace));
    }
    app.feed.let_go();
    app.rulings.forget();
    if !continues && let Some(unsent) = app.workspace.unsent().cloned() {
        give_up(app);
        app.runs.begin(unsent, app.wording());
    }
    match app.runs.take_plan() {
        Some(Ok(plan)) => send(app, app.runs.selected(), plan, pace),
        Some(Err(error)) => task::show_mistake(app, error),
        None => return,
    }
    app.runs.select_last_call();
    app.focus.put_scratch_away();
    if !matches!(app.focus.pane(), Pane::Request | Pane::Contract) {
        app.focus.stop_editing();
    }
}

fn send(app: &mut App, id: BranchId, plan: Plan, pace: Pace) {
    let ticket = app.outbox.new_ticket();
    if let Some((state, call)) = app.runs.take_off(ticket, id, plan, pace) {
        app.outbox.push(Effect::Call {
            ticket,
            state: Box::new(state),
            call: Box::new(call),
        });
        app.touch(Stale::Content);
    }
}

fn note_sent(app: &mut App, ticket: Ticket, trace: Trace) {
    if let Some(flight) = app.runs.flight_mut(ticket) {
        flight.sent(trace);
        app.touch(Stale::Content);
    }
}

fn note_text(app: &mut App, ticket: Ticket, text: &str) {
    let Some(flight) = app.runs.flight_mut(ticket) else {
        return;
    };
    flight.received(text);
    // Adding to the tab costs only the new text, where filling it anew would cost all of it.
    if app.runs.is_live() && app.stale() < Stale::Content {
        app.buffers[Tab::Raw].append(text);
        follow_reply(app);
    }
}

pub fn ask_consent(app: &mut App, question: &str, answer: mpsc::UnboundedSender<bool>) {
    if app.workspace.overrides().agrees_to_download {
        return agree(&answer);
    }
    let yes = Action::Run(Running::AgreeToDownload(answer));
    let choices = vec![
        Choice::new(tr!("Yes, download it"), yes)
            .key('y')
            .preview(question),
        Choice::new(tr!("No"), Action::Nothing)
            .key('n')
            .preview(question),
    ];
    app.overlay
        .open(Dialog::menu(&tr!("Download the model?"), choices));
}

fn agree(answer: &mpsc::UnboundedSender<bool>) {
    // The call may have been cancelled in the meantime.
    let _ = answer.send(true);
}

fn await_paste(app: &mut App, ticket: Ticket, request: String, reply: oneshot::Sender<String>) {
    let Some(flight) = app.runs.flight_mut(ticket) else {
        return;
    };
    flight.await_paste(reply);
    app.outbox.push(Effect::Copy(request));
    app.buffers[Tab::Paste].set("");
    app.focus.bring_to_front(Tab::Sent);
    app.show_tab(Tab::Paste);
    app.focus.start_editing();
}

fn submit_paste(app: &mut App) {
    let reply = app.buffers[Tab::Paste].text();
    if reply.trim().is_empty() {
        app.show_tab(Tab::Paste);
        app.focus.start_editing();
        app.complain(tr!("Paste the reply first."));
    } else {
        app.runs.submit_paste(reply.into());
    }
}

/// Takes the loop back after a call, and goes on, pauses or ends.
fn land(app: &mut App, ticket: Ticket, mut state: Loop, standing: Result<Standing>) {
    let is_followed = app.runs.is_live();
    let Some((id, pace)) = app.runs.land(ticket) else {
        return;
    };
    put_paste_away(app);
    // The model, mode and strategy may have been switched while the call was out.
    state.adopt(app.workspace.settings());
    let plan = match next_plan(&mut state, standing) {
        Ok(plan) => plan,
        Err(error) => {
            state.end(Outcome::Invalid, error.message.clone());
            task::show_mistake(app, error);
            None
        }
    };
    app.runs.replace(id, state);
    match (plan, pace) {
        (Some(plan), Pace::ToTheEnd) => send(app, id, plan, pace),
        (Some(plan), Pace::OneAttempt) => app.runs.pause(id, plan),
        (None, _) => store(app, id),
    }
    if is_followed {
        app.runs.select_last_call();
        focus_on_result(app);
    }
    app.touch(Stale::Content);
}

fn put_paste_away(app: &mut App) {
    if app.focus.edits(Tab::Paste) {
        app.focus.stop_editing();
    }
    if app.focus.is_in_front(Tab::Paste) {
        app.focus.bring_to_front(Tab::Raw);
    }
}

/// Ends the run if nothing is left to ask.
fn next_plan(state: &mut Loop, standing: Result<Standing>) -> Result<Option<Plan>> {
    if !matches!(standing?, Standing::Answered) {
        return Ok(None);
    }
    match state.next()? {
        Next::Ask(plan) => Ok(Some(plan)),
        Next::Stop(outcome, reason) => {
            state.end(outcome, reason);
            Ok(None)
        }
    }
}

/// Moves to what the user will want next, unless they are in the middle of something.
fn focus_on_result(app: &mut App) {
    let is_occupied = app.focus.is_editing() || app.focus.is_zoomed() || app.notice().is_some();
    if is_occupied || app.runs.flight().is_some() {
        return;
    }
    let last = app.runs.run().and_then(|run| run.attempts.last());
    let pane = if app.runs.holds_feedback() {
        Pane::Feedback
    } else if last.is_some_and(|last| !last.issues.is_empty()) {
        Pane::Errors
    } else {
        Pane::Output
    };
    app.focus.move_to(pane);
}

fn store(app: &mut App, id: BranchId) {
    if let Some(run) = app.runs.run_of(id) {
        let run = Box::new(run.clone());
        app.outbox.push_disk(DiskJob::StoreBranch(id, run));
    }
}

fn branch(app: &mut App) {
    if app.shows_tapped_run() && app.workspace.job().is_none() {
        return task::show_first_problem(app);
    }
    let Some(trunk) = app.runs.state() else {
        return;
    };
    let task = &trunk.job.task;
    let is_outdated = app.can_recheck()
        || app.buffers[Tab::Prompt].text() != task.prompt
        || app.buffers[Tab::Turns].text() != turns_of(task)
        || app.buffers[Tab::System].text() != task.system;
    let is_tapped = app.shows_tapped_run();
    let settings = app.workspace.settings();
    if let Err(error) = app.runs.branch_off(settings, app.wording()) {
        return task::show_mistake(app, error);
    }
    app.feed.let_go();
    app.show_tab(Tab::Feedback);
    let mut notice = tr!(
        "Branch {name} is paused after attempt {number}. Enter edits the feedback; s, M and m switch \
         strategy, mode and model; F6 steps.",
        name = branch_name(app.runs.branch_index()),
        number = app.runs.attempt_index() + 1
    );
    if is_tapped {
        notice += &tr!(" From here the feedback is reask's, not your app's.");
    }
    if is_outdated {
        notice += &tr!(" It keeps that run's prompt and schema, not your edits since.");
    }
    app.say(notice);
}

pub fn cancel(app: &mut App) {
    app.outbox.push(Effect::Cancel);
    if app.cases.is_running() {
        app.say(tr!(
            "The batch is stopped. F5 on the cases screen goes on with it."
        ));
    }
    app.cases.stop();
    super::batches::read_those_on_screen(app);
    if app.improving.is_running() {
        app.improving.stop();
        app.say(tr!(
            "The search is stopped. With the same folder, it goes on from here."
        ));
    }
    app.touch(Stale::Content);
}

pub fn ask_to_give_up(app: &mut App) {
    let yes = Choice::new(tr!("Yes, stop it"), Action::Run(Running::GiveUp));
    let dialog = Dialog::confirmation(
        &tr!("Stop this paused run?"),
        tr!("No, keep it paused"),
        yes,
        "",
    );
    app.overlay.open(dialog);
}

/// Ends the selected run, if it is paused.
fn give_up(app: &mut App) {
    if app.runs.is_paused() {
        app.runs.give_up();
        store(app, app.runs.selected());
        app.touch(Stale::Content);
    }
}

/// Stores the runs that have not ended, since their calls were paid for.
pub fn wind_down(app: &mut App) {
    for id in app.runs.unended() {
        store(app, id);
    }
}
