//! Run, step, pause, branch and cancel.

use super::dialog::{Dialog, Item};
use super::runs::{Branch, Flight, branch_name};
use super::{App, Stale};
use crate::error::Result;
use crate::issue::Span;
use crate::repair::Retry;
use crate::repair::{Ask, Attempt, Loop, Next, Outcome, Plan};
use crate::report::diagnostics;
use crate::runner::Standing;
use crate::task::settings::Settings;
use crate::tui::effect::Effect;
use crate::tui::tabs::{Pane, Tab};
use tokio::sync::oneshot;

impl App {
    /// A paused run keeps the task and input that it began with, so an edit to them means a new run.
    pub fn can_continue(&self) -> bool {
        let is_paused = self
            .runs
            .branch()
            .is_some_and(|branch| branch.held.is_some());
        is_paused && !self.cases.is_shown && self.runs.begun_with == self.wording()
    }

    fn wording(&self) -> Vec<String> {
        Tab::SAVED
            .into_iter()
            .filter(|tab| *tab != Tab::Settings)
            .map(|tab| self.buffers[tab].text().into())
            .collect()
    }

    /// Starts a run, or goes on with the paused one.
    pub fn go(&mut self, pauses_after: bool) {
        let continues = self.can_continue();
        if self.is_busy() || self.require_job(!continues).is_none() {
            return;
        }
        if self.workspace.settings.model.is_empty() {
            return self.pick_model_then(move |app| app.go(pauses_after));
        }
        if let Some(unsent) = self.workspace.unsent.clone().filter(|_| !continues) {
            self.end_pause();
            self.runs.add(unsent, None);
            self.runs.begun_with = self.wording();
        }
        let (trial, branch) = (self.runs.trial, self.runs.branch);
        let Some(selected) = self.runs.branch_mut() else {
            return;
        };
        match selected
            .held
            .take()
            .map_or_else(|| selected.state.plan(), Ok)
        {
            Ok(plan) => self.send(trial, branch, plan, pauses_after),
            Err(error) => self.show_mistake(error),
        }
        self.runs.select(trial, branch, usize::MAX);
        self.is_editing &= self.focus == Pane::Request || self.focus == Pane::Contract;
        if self.front[Pane::Output as usize] == Tab::Scratch {
            self.front[Pane::Output as usize] = Tab::Raw;
        }
    }

    fn send(&mut self, trial: usize, branch: usize, plan: Plan, pauses_after: bool) {
        let id = self.next_id();
        let Some(Branch { state, .. }) = self
            .runs
            .trials
            .get_mut(trial)
            .and_then(|trial| trial.branches.get_mut(branch))
        else {
            return;
        };
        let call = state.call(plan);
        let attempt = Attempt::unfinished(call.request.clone(), Default::default());
        let request = call.request.clone();
        let status = format!("Waiting for {}", attempt.model);
        self.effects.push(Effect::Call {
            id,
            state: Box::new(state.clone()),
            call: Box::new(call),
        });
        self.runs.flight = Some(Flight {
            id,
            trial,
            branch,
            request,
            attempt,
            status,
            pauses_after,
            paste: None,
        });
        self.touch(Stale::Content);
    }

    fn flight(&mut self, id: u64) -> Option<&mut Flight> {
        self.runs.flight.as_mut().filter(|flight| flight.id == id)
    }

    pub fn sent(&mut self, id: u64, trace: crate::repair::Trace) {
        if let Some(flight) = self.flight(id) {
            flight.status = format!("Waiting for {}", flight.request.model);
            flight.attempt = Attempt::unfinished(flight.request.clone(), trace);
            self.touch(Stale::Content);
        }
    }

    pub fn streamed(&mut self, id: u64, text: &str) {
        let Some(flight) = self.flight(id) else {
            return;
        };
        flight.attempt.raw += text;
        flight.status = format!("Receiving from {}", flight.attempt.model);
        if self.runs.is_live() && self.stale < Stale::Content {
            let raw = &mut self.buffers[Tab::Raw];
            raw.append(text);
            raw.reveal(Span::new(raw.text().len(), raw.text().len()));
        }
    }

    pub fn waiting(&mut self, id: u64, retry: &Retry) {
        self.progressed(id, diagnostics::retry(retry));
    }

    pub fn progressed(&mut self, id: u64, status: String) {
        if let Some(flight) = self.flight(id) {
            flight.status = status;
        } else if self.cases.running == Some(id) {
            self.say(status);
        }
    }

    pub fn asked_consent(
        &mut self,
        question: &str,
        answer: tokio::sync::mpsc::UnboundedSender<bool>,
    ) {
        // The call may have been cancelled in the meantime.
        let agree = move |_: &mut Self| answer.send(true).unwrap_or(());
        if self.overrides.agrees_to_download {
            return agree(self);
        }
        let items = vec![
            Item::new("Yes, download it", agree)
                .key('y')
                .preview(question),
            Item::new("No", |_| {}).key('n').preview(question),
        ];
        self.dialog = Some(Dialog::menu("Download the model?", items));
    }

    pub fn asked_paste(&mut self, id: u64, request: String, reply: oneshot::Sender<String>) {
        let Some(flight) = self.flight(id) else {
            return;
        };
        let retry = if flight.attempt.ask == Ask::First {
            ""
        } else {
            "That reply failed; F7 shows why. "
        };
        (flight.paste, flight.status) = (
            Some(reply),
            format!("{retry}The request is copied. Paste the chat's reply, then press F5"),
        );
        self.effects.push(Effect::Copy(request));
        self.buffers[Tab::Paste].set("");
        self.front[Pane::Request as usize] = Tab::Sent;
        self.show_tab(Tab::Paste);
        self.is_editing = true;
    }

    pub fn awaits_paste(&self) -> bool {
        self.runs
            .flight
            .as_ref()
            .is_some_and(|flight| flight.paste.is_some())
    }

    pub fn submit_paste(&mut self) {
        let reply = self.buffers[Tab::Paste].text().to_owned();
        if reply.trim().is_empty() {
            self.show_tab(Tab::Paste);
            self.is_editing = true;
            return self.complain("Paste the reply first.");
        }
        if let Some(sender) = self
            .runs
            .flight
            .as_mut()
            .and_then(|flight| flight.paste.take())
        {
            let _ = sender.send(reply);
        }
    }

    /// Takes the loop back after a call, and decides what comes next.
    pub fn answered(&mut self, id: u64, mut state: Loop, result: Result<Standing>) {
        let is_following = self.runs.is_live();
        let Some(Flight {
            trial,
            branch,
            pauses_after,
            ..
        }) = self.runs.flight.take_if(|flight| flight.id == id)
        else {
            return;
        };
        if self.front[Pane::Output as usize] == Tab::Paste {
            self.is_editing &= self.focus != Pane::Output;
            self.front[Pane::Output as usize] = Tab::Raw;
        }
        // The model, mode and strategy may have been switched while the call was out.
        self.adopt_settings(&mut state);
        let next = result.and_then(|step| {
            matches!(step, Standing::Answered)
                .then(|| state.next())
                .transpose()
        });
        let plan = match next {
            Ok(Some(Next::Ask(plan))) => Some(plan),
            Ok(Some(Next::Stop(outcome, reason))) => {
                state.end(outcome, reason);
                None
            }
            Ok(None) => None,
            Err(error) => {
                state.end(Outcome::Invalid, error.to_string());
                self.show_mistake(error);
                None
            }
        };
        let has_errors = state
            .run
            .attempts
            .last()
            .is_some_and(|last| !last.issues.is_empty());
        let Some(slot) = self
            .runs
            .trials
            .get_mut(trial)
            .and_then(|trial| trial.branches.get_mut(branch))
        else {
            return;
        };
        *slot = Branch {
            state,
            held: plan.clone().filter(|_| pauses_after),
        };
        match plan {
            Some(plan) if !pauses_after => self.send(trial, branch, plan, false),
            Some(_) => {}
            None => self.store(trial, branch),
        }
        if is_following {
            self.runs.select(trial, branch, usize::MAX);
            if !self.is_editing
                && !self.is_zoomed
                && self.runs.flight.is_none()
                && self.notice.is_none()
            {
                self.focus = if self.runs.holds_feedback() {
                    Pane::Feedback
                } else if has_errors {
                    Pane::Errors
                } else {
                    Pane::Output
                };
            }
        }
        self.touch(Stale::Content);
    }

    fn store(&mut self, trial: usize, branch: usize) {
        let Some(mut run) = self
            .runs
            .trials
            .get(trial)
            .and_then(|trial| trial.branches.get(branch))
            .map(|branch| branch.state.run.clone())
        else {
            return;
        };
        let started = run.started;
        self.on_disk(
            move |recorder| recorder.store(&mut run).map(|()| run.review),
            move |app, review| {
                let stored = app
                    .runs
                    .trials
                    .get_mut(trial)
                    .and_then(|trial| trial.branches.get_mut(branch));
                stored
                    .filter(|stored| stored.state.run.started == started)
                    .into_iter()
                    .for_each(|stored| stored.state.run.review = review);
            },
        );
    }

    fn adopt_settings(&self, state: &mut Loop) {
        let current = &self.workspace.settings;
        state.settings = Settings {
            max_attempts: current.max_attempts.max(state.settings.max_attempts),
            ..current.clone()
        };
    }

    /// Plans the paused call again, after the settings changed. An edit to its feedback stays.
    pub(super) fn replan(&mut self) {
        let Some(Branch {
            state,
            held: Some(old),
        }) = self.runs.branch()
        else {
            return;
        };
        let (mut state, old) = (state.clone(), old.clone());
        self.adopt_settings(&mut state);
        if let (Ok(mut plan), Some(branch)) = (state.plan(), self.runs.branch_mut()) {
            plan.edited = old.edited;
            *branch = Branch {
                state,
                held: Some(plan),
            };
        }
        self.is_editing &= self.is_editable(self.tab());
    }

    pub fn branch(&mut self) {
        let (trial, index) = (self.runs.trial, self.runs.index);
        let Some(mut state) = self
            .runs
            .branch()
            .map(|branch| branch.state.branch(index + 1))
        else {
            return;
        };
        self.adopt_settings(&mut state);
        let held = match state.plan() {
            Ok(plan) => Some(plan),
            Err(error) => return self.show_mistake(error),
        };
        let task = &state.job.task;
        let is_outdated = self.can_recheck()
            || self.buffers[Tab::Prompt].text() != task.prompt
            || self.buffers[Tab::System].text() != task.system;
        let caveat = if is_outdated {
            " It keeps that run's prompt and schema, not your edits since."
        } else {
            ""
        };
        self.runs.begun_with = self.wording();
        let number = self.runs.branch_count();
        self.runs.trials[trial]
            .branches
            .push(Branch { state, held });
        self.runs.select(trial, number, index);
        self.show_tab(Tab::Feedback);
        self.say(format!(
            "Branch {} is paused after attempt {}. Enter edits the feedback; \
             s, M and m switch strategy, mode and model; F6 steps.{caveat}",
            branch_name(number),
            index + 1
        ));
    }

    pub fn cancel(&mut self) {
        self.effects.push(Effect::Cancel);
        self.cases.running = None;
        self.touch(Stale::Content);
    }

    /// Stores the runs that have not ended, since their calls were paid for.
    pub fn wind_down(&mut self) {
        let in_flight = self
            .runs
            .flight
            .take()
            .map(|flight| (flight.trial, flight.branch));
        for trial in 0..self.runs.trials.len() {
            for branch in 0..self.runs.trials[trial].branches.len() {
                if self.runs.trials[trial].branches[branch].held.is_some()
                    || in_flight == Some((trial, branch))
                {
                    self.store(trial, branch);
                }
            }
        }
    }

    /// Gives up the selected branch's pause, if it has one.
    pub(super) fn end_pause(&mut self) {
        if let Some(branch) = self
            .runs
            .branch_mut()
            .filter(|branch| branch.held.is_some())
        {
            branch.held = None;
            branch
                .state
                .end(Outcome::Cancelled, "stopped while paused".into());
            self.store(self.runs.trial, self.runs.branch);
            self.touch(Stale::Content);
        }
    }
}
