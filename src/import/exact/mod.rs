//! The task that sends what an app sent.

use crate::json;
use crate::provider::api::logged::{LoggedRequest, embedded_schema};
use crate::repair::{Job, Message};
use crate::task::{AppRequest, Case, FixedTurn, TaskSpec};
use std::sync::Arc;

/// Templates that give the texts of [`LoggedRequest::opening`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Texts {
    pub system: String,
    pub turns: Vec<FixedTurn>,
    pub prompt: String,
}

pub fn task_for(logged: &LoggedRequest, texts: Texts) -> TaskSpec {
    let schema = logged.schema.clone();
    let schema = schema.or_else(|| embedded_schema(&logged.messages));
    TaskSpec {
        system: texts.system,
        messages: texts.turns,
        prompt: texts.prompt,
        schema: schema.map_or("{}".into(), |schema| json::pretty(&schema)),
        settings: logged.settings.clone(),
        request: Some(AppRequest {
            api: logged.api.name().into(),
            name: logged.schema_name.clone(),
            mode: Some(logged.settings.mode),
            body: String::new(),
        }),
        ..TaskSpec::default()
    }
}

/// The task of one call alone, whose input is the whole of the user's last turn.
pub fn whole_task(logged: &LoggedRequest) -> (TaskSpec, Case) {
    let (system, turns, last) = logged.opening();
    let fixed = |turn: &Message| FixedTurn {
        role: turn.role,
        content: literal(&turn.text),
    };
    let texts = Texts {
        system: literal(system),
        turns: turns.iter().map(fixed).collect(),
        prompt: "{{ input }}".into(),
    };
    let mut case = Case::default();
    if let Some(last) = last {
        case.input = last.text.clone();
        case.attachments = last.attachments.clone();
    }
    (task_for(logged, texts), case)
}

/// Each place where the first body of this case is not the logged one, in words.
pub fn differences(_job: &Arc<Job>, _case: &Case, _logged: &LoggedRequest) -> Vec<String> {
    vec!["the body has not been compared with the logged one".into()]
}

fn literal(text: &str) -> String {
    text.replace('{', "{{ '{' }}")
}
