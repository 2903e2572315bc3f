//! `reask export`: a task as a request or a program.

use crate::error::{Result, bail};
use crate::named::{Named, named_enum};
use crate::provider::Connector;
use crate::repair::Loop;

named_enum!(
    /// What a task is exported as.
    Target { Json = "json", Curl = "curl", Python = "python", TypeScript = "typescript" }
);

/// The first call of `state`, whatever attempts it holds. Nothing is sent, and no key is read.
pub fn render(target: Target, _state: &Loop, _connector: &Connector) -> Result<String> {
    bail!("a task cannot be exported as {} yet", target.name())
}
