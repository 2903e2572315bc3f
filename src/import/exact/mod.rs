//! The task that sends what an app sent.

mod differences;
#[cfg(test)]
mod tests;

pub use differences::differences;

use crate::json;
use crate::prompt::template::literal;
use crate::provider::api::logged::{LoggedRequest, embedded_schema};
use crate::repair::Message;
use crate::task::{Case, FixedTurn, TaskSpec};

/// Templates that give the texts of [`LoggedRequest::opening`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Texts {
    pub system: String,
    pub turns: Vec<FixedTurn>,
    pub prompt: String,
}

impl Texts {
    /// Whether this text is written out in one of the templates.
    fn hold(&self, text: &str) -> bool {
        let source = literal(text);
        let turns = self.turns.iter().map(|turn| &turn.content);
        let mut templates = [&self.system, &self.prompt].into_iter().chain(turns);
        templates.any(|template| template.contains(&source))
    }
}

/// With no schema in the request or in its system text, the task's is `{}`.
pub fn task_for(logged: &LoggedRequest, texts: Texts) -> TaskSpec {
    let schema = logged.schema.clone();
    let schema = schema.or_else(|| embedded_schema(&logged.messages));
    let (request, settings) = logged.form(&|part| texts.hold(part));
    TaskSpec {
        system: texts.system,
        messages: texts.turns,
        prompt: texts.prompt,
        schema: schema.map_or("{}".into(), |schema| json::pretty(&schema)),
        settings,
        request: Some(request),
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
