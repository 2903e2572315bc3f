//! The background work of calling a model, reported back as updates to the app.

use super::app::App;
use super::effect::Update;
use crate::error::Result;
use crate::eval::batch::{Batch, Finished, Halt, Listener, Trouble, Variant};
use crate::provider::{Progress, Provider};
use crate::repair::Job;
use crate::repair::{Call, Loop, Outcome};
use crate::runner::{self, Standing};
use crate::task::Case;
use std::sync::Arc;
use tokio::sync::mpsc::UnboundedSender;

/// Local servers work on few requests at once, and the rest would wait against their time-out.
const CASES_AT_ONCE: usize = 2;

fn tell(sender: &UnboundedSender<Update>, update: impl FnOnce(&mut App) + Send + 'static) {
    // The app may have quit.
    let _ = sender.send(Box::new(update));
}

fn forward(id: u64, sender: &UnboundedSender<Update>, progress: Progress<'_>) {
    match progress {
        Progress::Sent(attempt) => {
            let attempt = attempt.clone();
            tell(sender, move |app| app.sent(id, attempt));
        }
        Progress::Text(text) => {
            let text = text.to_owned();
            tell(sender, move |app| app.streamed(id, &text));
        }
        Progress::Waiting(retry) => tell(sender, move |app| app.waiting(id, &retry)),
        Progress::Status(status) => tell(sender, move |app| app.progressed(id, status)),
        Progress::Paste(request, reply) => {
            tell(sender, move |app| app.asked_paste(id, request, reply))
        }
        Progress::Consent(question, answer) => {
            tell(sender, move |app| app.asked_consent(&question, answer))
        }
    }
}

pub async fn one(
    id: u64,
    mut state: Loop,
    call: Call,
    provider: Result<Provider>,
    sender: UnboundedSender<Update>,
    cancelled: impl Future<Output = ()>,
) {
    let result = match provider {
        Ok(provider) => {
            runner::step(
                &mut state,
                call,
                &provider,
                &|progress| forward(id, &sender, progress),
                cancelled,
            )
            .await
        }
        Err(error) => {
            state.abandon(
                call.request,
                Default::default(),
                Outcome::ProviderError,
                error.to_string(),
            );
            Ok(Standing::Ended)
        }
    };
    tell(&sender, move |app| app.answered(id, state, result));
}

struct CaseListener {
    id: u64,
    sender: UnboundedSender<Update>,
    mistake: Option<String>,
}

impl Listener for CaseListener {
    fn finished(&mut self, finished: Finished) -> Result<()> {
        if let Some(Trouble::Unjudged(error)) = &finished.trouble {
            self.mistake.get_or_insert(error.to_string());
        }
        self.halted_by(finished);
        Ok(())
    }
    fn halted_by(&mut self, finished: Finished) {
        let id = self.id;
        tell(&self.sender, move |app| app.case_finished(id, finished));
    }
}

pub async fn many(
    id: u64,
    job: Arc<Job>,
    cases: Vec<Case>,
    provider: Result<Provider>,
    sender: UnboundedSender<Update>,
    cancelled: impl Future<Output = ()>,
) {
    let variants = match provider {
        Ok(provider) => [Variant { job, provider }],
        Err(error) => {
            return tell(&sender, move |app| {
                app.cases_finished(id, Some(error.to_string()))
            });
        }
    };
    let notify = &|progress: Progress<'_>| {
        if !matches!(progress, Progress::Sent(_) | Progress::Text(_)) {
            forward(id, &sender, progress);
        }
    };
    let batch = Batch {
        variants: &variants,
        jobs: CASES_AT_ONCE,
        budget: Default::default(),
        notify,
    };
    let mut listener = CaseListener {
        id,
        sender: sender.clone(),
        mistake: None,
    };
    let assignments: Vec<_> =
        crate::eval::assignments(cases.into_iter().map(Ok), &variants, 1).collect();
    let problem = match batch
        .run(assignments.into_iter(), &mut listener, cancelled)
        .await
    {
        Ok(Some(Halt::Provider(message))) => Some(message),
        Ok(Some(Halt::Mistake(error))) | Err(error) => Some(error.to_string()),
        Ok(_) => listener.mistake,
    };
    tell(&sender, move |app| app.cases_finished(id, problem));
}
