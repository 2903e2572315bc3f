//! `reask export`: a task as a request or a program.

mod curl;
mod differences;
mod placement;
mod program;

use crate::error::Result;
use crate::named::named_enum;
use crate::provider::Connector;
use crate::provider::api::Preview;
use crate::provider::api::programs::ProgramLanguage;
use crate::repair::Loop;
use crate::{json, text};

named_enum!(
    /// What a task is exported as.
    Target { Json = "json", Curl = "curl", Python = "python", TypeScript = "typescript" }
);

/// The first call of `state`, whatever attempts it holds. Nothing is sent, and no key is needed.
pub fn render(target: Target, state: &Loop, connector: &Connector) -> Result<String> {
    let first = first_request(state.clone(), connector)?;
    match target {
        Target::Json => Ok(format!(
            "{}\n",
            text::inert_json(&json::pretty(&first.body))
        )),
        Target::Curl => Ok(curl::command(&first)),
        Target::Python => program::write(ProgramLanguage::Python, state, connector),
        Target::TypeScript => program::write(ProgramLanguage::TypeScript, state, connector),
    }
}

fn first_request(mut state: Loop, connector: &Connector) -> Result<Preview> {
    state.run.attempts.clear();
    let plan = state.plan()?;
    connector.preview(&state.call(plan))
}
