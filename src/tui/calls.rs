//! The background work of calling a model, reported back as updates to the app.

use super::app::App;
use super::effect::Update;
use crate::error::Result;
use crate::provider::{FailureKind, Progress, Provider};
use crate::repair::{Call, Loop, Outcome};
use crate::runner::{self, Step};
use futures_util::StreamExt;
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
            state.abandon(call.attempt, Outcome::ProviderError, error.to_string());
            Ok(Step::Ended(None))
        }
    };
    tell(&sender, move |app| app.answered(id, state, result));
}

pub async fn many(
    id: u64,
    cases: Vec<(usize, Loop)>,
    provider: Result<Provider>,
    sender: UnboundedSender<Update>,
    cancelled: impl Future<Output = ()>,
) {
    let work = async {
        let provider = &provider.map_err(|error| error.to_string())?;
        let notify = &|progress: Progress<'_>| {
            if !matches!(progress, Progress::Sent(_) | Progress::Text(_)) {
                forward(id, &sender, progress);
            }
        };
        let run = |(index, mut state): (usize, Loop)| async move {
            let result =
                runner::run(&mut state, provider, notify, |_| {}, std::future::pending()).await;
            (index, state, result)
        };
        let mut finished = futures_util::stream::iter(cases)
            .map(run)
            .buffer_unordered(CASES_AT_ONCE);
        while let Some((index, state, result)) = finished.next().await {
            tell(&sender, move |app| app.case_finished(id, index, state));
            match result {
                Ok(Some(failure)) if failure.kind != FailureKind::Request => {
                    return Err(failure.message);
                }
                Err(error) => return Err(error.to_string()),
                Ok(_) => {}
            }
        }
        Ok(())
    };
    let problem = tokio::select! {
        () = cancelled => None,
        result = work => result.err(),
    };
    tell(&sender, move |app| app.cases_finished(id, problem));
}
