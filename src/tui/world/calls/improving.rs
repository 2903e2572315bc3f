//! A search for a better task, in the background.

use super::{CASES_AT_ONCE, Caller, Errand, cut};
use crate::error::{Error, Result};
use crate::eval::Halt;
use crate::improve::{self, Improve, ImproveNews, Improvement};
use crate::provider::{Connector, Progress, Provider};
use crate::report::diagnostics;
use crate::tui::effect::ImproveErrand;
use crate::tui::message::{AppMessage, SearchNews};
use crate::tui::parts::Ticket;
use crate::tui::world::Courier;
use crate::wording::{phrase, shown};

impl Caller {
    pub fn improve(&mut self, ticket: Ticket, asked: ImproveErrand) {
        let Errand {
            provider,
            courier,
            lifeline,
            ..
        } = self.errand(ticket, &asked.job.task.settings);
        let plan = provider.and_then(|provider| plan(asked, self.connector.clone(), provider));
        self.runtime.spawn(async move {
            tokio::select! {
                () = cut(lifeline) => {}
                result = search(plan, ticket, &courier) => {
                    courier.send(AppMessage::Improve(ticket, SearchNews::Ended(result.map(Box::new))));
                }
            }
        });
    }
}

fn plan(asked: ImproveErrand, connector: Connector, provider: Provider) -> Result<Improve> {
    let ImproveErrand {
        file,
        job,
        cases,
        order,
        out,
    } = asked;
    let connect = |model: String| improve::teacher(&connector, &model, &job.task.settings);
    Ok(Improve {
        teacher: order.teacher.map(connect).transpose()?,
        budget: order.budget,
        at_once: CASES_AT_ONCE,
        file,
        job,
        cases,
        connector,
        provider,
        out,
    })
}

async fn search(plan: Result<Improve>, ticket: Ticket, courier: &Courier) -> Result<Improvement> {
    let send = |news| courier.send(AppMessage::Improve(ticket, news));
    let notify = |progress: Progress<'_>| match progress {
        Progress::Consent(question, answer) => {
            courier.send(AppMessage::ConsentNeeded(question, answer))
        }
        Progress::Waiting(retry) => send(SearchNews::Stage(shown(diagnostics::retry(&retry)))),
        Progress::Status(status) => send(SearchNews::Stage(status)),
        Progress::Sent(_) | Progress::Text(_) | Progress::Paste(..) => {}
    };
    let observe = |news: ImproveNews<'_>| match news {
        ImproveNews::Stage(stage) => send(SearchNews::Stage(shown(stage))),
        ImproveNews::Calls(calls) => send(SearchNews::Calls(calls)),
        ImproveNews::Noted(line) => send(SearchNews::Noted(shown(line))),
        ImproveNews::Ran(run) => send(SearchNews::Ran(Box::new(run.clone()))),
    };
    plan?
        .run(&notify, &observe)
        .await
        .map_err(|halt| match halt {
            Halt::Mistake(error) => error,
            Halt::Provider(message) => Error::new(phrase!(
                "{message}. With the same folder, the search goes on from here.",
                message
            )),
            Halt::Interrupted | Halt::Budget(_) => Error::new(phrase!("The search was stopped.")),
        })
}
