//! Reads the text of a schema, which must be strict JSON.

use crate::error::{Error, Result, bail};
use crate::issue::{FaultKind, Issue, IssueKind};
use crate::json::{Document, cleanup};
use crate::limits;

/// Reads the text of a schema, or of a file that it refers to.
pub fn parse(text: &str) -> Result<Document> {
    if text.len() > limits::SCHEMA_BYTES {
        bail!(
            "the schema is larger than the limit of {} MB; split the task",
            limits::SCHEMA_BYTES >> 20
        );
    }
    cleanup::strict(text).map_err(|fault| not_json(&fault.into_issue()))
}

fn not_json(issue: &Issue) -> Error {
    let problem = if !issue.path.is_empty() {
        format!("{} {}", issue.place, issue.message)
    } else if issue.is(IssueKind::Syntax(FaultKind::Unexpected)) {
        // "expected …" needs no subject.
        issue.message.clone()
    } else {
        format!("it {}", issue.message)
    };
    Error::new(format!("the schema is not valid JSON: {problem}")).at(issue.span)
}
