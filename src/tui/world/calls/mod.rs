//! Calling models in the background, and sending the news back.

mod improving;

use super::Courier;
use crate::error::Result;
use crate::eval::batch::{Batch, Finished, Halt, Listener, Trouble, Variant, assignments};
use crate::export::{self, Target};
use crate::provider::{Connector, Progress, Provider};
use crate::repair::{Call, Job, Loop, Outcome, Trace};
use crate::report::diagnostics;
use crate::runner::{self, Standing};
use crate::task::Case;
use crate::task::settings::Settings;
use crate::tui::effect::Hearing;
use crate::tui::message::{AppMessage, BatchNews, CallNews};
use crate::tui::parts::Ticket;
use crate::validator;
use crate::wording::{Phrase, shown};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinSet;

/// Local servers work on few requests at once, and the rest would wait against their time-out.
const CASES_AT_ONCE: usize = 2;
/// The user's program is not started at every letter.
const PAUSE_IN_TYPING: Duration = Duration::from_millis(250);

pub struct Caller {
    connector: Connector,
    /// Calls and checks run there, so that they never hold up a key.
    runtime: Handle,
    courier: Courier,
    /// By model. They are kept so that a connection or a loaded model is used again.
    providers: HashMap<String, Provider>,
    /// Dropping it cancels the work that is out.
    lifeline: Option<oneshot::Sender<()>>,
    /// Dropping it stops the validator.
    validation: JoinSet<()>,
}

/// What one piece of background work needs to report and to be cancelled.
struct Errand {
    ticket: Ticket,
    provider: Result<Provider>,
    courier: Courier,
    lifeline: oneshot::Receiver<()>,
}

impl Caller {
    pub fn new(connector: Connector, runtime: Handle, courier: Courier) -> Self {
        Self {
            connector,
            runtime,
            courier,
            providers: HashMap::new(),
            lifeline: None,
            validation: JoinSet::new(),
        }
    }

    pub fn call(&mut self, ticket: Ticket, state: Loop, call: Call) {
        let errand = self.errand(ticket, &call.settings);
        self.runtime.spawn(make_call(errand, state, call));
    }

    pub fn run_cases(&mut self, ticket: Ticket, job: Arc<Job>, cases: Vec<Case>) {
        let errand = self.errand(ticket, &job.task.settings);
        let courier = self.courier.clone();
        self.runtime.spawn(async move {
            let problem = run_batch(errand, job, cases).await;
            courier.send(AppMessage::Batch(ticket, BatchNews::Ended(problem)));
        });
    }

    pub fn cancel(&mut self) {
        self.lifeline = None;
    }

    pub fn list_models(&self, provider: String) {
        let connector = self.connector.clone();
        let courier = self.courier.clone();
        self.runtime.spawn(async move {
            let models = connector.models(&provider).await;
            courier.send(AppMessage::ModelsListed { provider, models });
        });
    }

    pub fn validate(&mut self, mut hearing: Hearing) {
        let courier = self.courier.clone();
        let work = async move {
            tokio::time::sleep(PAUSE_IN_TYPING).await;
            let attempt = &mut hearing.attempt;
            let judged = validator::judge(&hearing.job, &hearing.input, &[], attempt).await;
            let ruling = judged.map(|()| Box::new(hearing.attempt));
            courier.send(AppMessage::Validated(Box::new(hearing.petition), ruling));
        };
        self.validation = JoinSet::new();
        self.validation.spawn_on(work, &self.runtime);
    }

    pub fn try_request(&self, ticket: Ticket, state: Loop) {
        let connector = self.connector.clone();
        let courier = self.courier.clone();
        self.runtime.spawn(async move {
            courier.send(AppMessage::RequestTried(ticket, refusal(state, &connector)));
        });
    }

    /// Attachments may have to be read and encoded.
    pub fn export(&self, target: Target, state: Loop) {
        let connector = self.connector.clone();
        let courier = self.courier.clone();
        self.runtime.spawn_blocking(move || {
            let text = export::render(target, &state, &connector);
            courier.send(AppMessage::TaskExported(target, text));
        });
    }

    /// Cancels the errand before, if it is still out.
    fn errand(&mut self, ticket: Ticket, settings: &Settings) -> Errand {
        let (held, lifeline) = oneshot::channel();
        self.lifeline = Some(held);
        Errand {
            ticket,
            provider: self.provider(settings),
            courier: self.courier.clone(),
            lifeline,
        }
    }

    fn provider(&mut self, settings: &Settings) -> Result<Provider> {
        // A recording may have been saved anew, and a cost budget is checked on connecting.
        if let Some(known) = self.providers.get(&settings.model)
            && known.recording().is_none()
            && settings.max_cost.is_none()
        {
            return Ok(known.clone());
        }
        let provider = self.connector.connect(settings)?;
        self.providers
            .insert(settings.model.clone(), provider.clone());
        Ok(provider)
    }
}

fn refusal(mut state: Loop, connector: &Connector) -> Option<Phrase> {
    // Only a request over HTTP can be built with no call.
    connector.api_of(&state.settings.model).ok()??;
    let plan = state.plan().ok()?;
    let error = connector.preview(&state.call(plan)).err()?;
    Some(error.message)
}

async fn cut(lifeline: oneshot::Receiver<()>) {
    let _ = lifeline.await;
}

async fn make_call(errand: Errand, mut state: Loop, call: Call) {
    let Errand {
        ticket,
        provider,
        courier,
        lifeline,
    } = errand;
    let standing = match provider {
        Ok(provider) => {
            let notify = |progress: Progress<'_>| courier.send(call_message(ticket, progress));
            runner::step(&mut state, call, &provider, &notify, cut(lifeline)).await
        }
        Err(error) => {
            let reason = error.message;
            state.abandon(
                call.request,
                Trace::default(),
                Outcome::ProviderError,
                reason,
            );
            Ok(Standing::Ended)
        }
    };
    let news = CallNews::Ended(Box::new(state), standing);
    courier.send(AppMessage::Call(ticket, news));
}

fn call_message(ticket: Ticket, progress: Progress<'_>) -> AppMessage {
    let news = match progress {
        Progress::Sent(trace) => CallNews::Sent(Box::new(trace.clone())),
        Progress::Text(text) => CallNews::Text(text.into()),
        Progress::Waiting(retry) => CallNews::Status(shown(diagnostics::retry(&retry))),
        Progress::Status(status) => CallNews::Status(status),
        Progress::Paste(request, reply) => CallNews::PasteNeeded(request, reply),
        Progress::Consent(question, answer) => return AppMessage::ConsentNeeded(question, answer),
    };
    AppMessage::Call(ticket, news)
}

/// The cases screen shows no call while it is out.
fn batch_message(ticket: Ticket, progress: Progress<'_>) -> Option<AppMessage> {
    let status = match progress {
        Progress::Sent(_) | Progress::Text(_) | Progress::Paste(..) => return None,
        Progress::Consent(question, answer) => {
            return Some(AppMessage::ConsentNeeded(question, answer));
        }
        Progress::Waiting(retry) => shown(diagnostics::retry(&retry)),
        Progress::Status(status) => status,
    };
    Some(AppMessage::Batch(ticket, BatchNews::Status(status)))
}

/// Returns what went wrong, if anything did.
async fn run_batch(errand: Errand, job: Arc<Job>, cases: Vec<Case>) -> Option<String> {
    let variants = match errand.provider {
        Ok(provider) => [Variant { job, provider }],
        Err(error) => return Some(shown(error)),
    };
    let notify = |progress: Progress<'_>| {
        if let Some(message) = batch_message(errand.ticket, progress) {
            errand.courier.send(message);
        }
    };
    let batch = Batch {
        variants: &variants,
        at_once: CASES_AT_ONCE,
        budget: Default::default(),
        notify: &notify,
    };
    let mut listener = BoardListener {
        ticket: errand.ticket,
        courier: errand.courier.clone(),
        first_trouble: None,
    };
    let assignments: Vec<_> = assignments(cases.into_iter().map(Ok), &variants, 1).collect();
    let run = batch.run(assignments.into_iter(), &mut listener, cut(errand.lifeline));
    match run.await {
        Ok(Some(Halt::Provider(message))) => Some(shown(message)),
        Ok(Some(Halt::Mistake(error))) | Err(error) => Some(shown(error)),
        Ok(Some(Halt::Interrupted | Halt::Budget(_)) | None) => listener.first_trouble,
    }
}

/// Sends each case to the cases screen.
struct BoardListener {
    ticket: Ticket,
    courier: Courier,
    first_trouble: Option<String>,
}

impl BoardListener {
    fn show(&self, finished: Finished) {
        let news = BatchNews::CaseFinished(Box::new(finished));
        self.courier.send(AppMessage::Batch(self.ticket, news));
    }
}

impl Listener for BoardListener {
    fn finished(&mut self, finished: Finished) -> Result<()> {
        // An unsent case says why in its own row.
        let trouble = match &finished.trouble {
            Some(Trouble::Unjudged(error)) => Some(shown(error)),
            Some(Trouble::Unserved(failure)) => Some(shown(&failure.message)),
            Some(Trouble::Unsent(_)) | None => None,
        };
        if self.first_trouble.is_none() {
            self.first_trouble = trouble;
        }
        self.show(finished);
        Ok(())
    }

    fn halted_by(&mut self, finished: Finished) {
        self.show(finished);
    }
}
