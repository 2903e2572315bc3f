//! Reads the text of a schema, which must be strict JSON.

use crate::error::{Error, Result, bail};
use crate::issue::{FaultKind, IssueKind};
use crate::json::{Document, cleanup};
use crate::limits;
use crate::wording::{Phrase, for_model, phrase};

/// Reads the text of a schema, or of a file that it refers to.
pub fn parse(text: &str) -> Result<Document> {
    if text.len() > limits::SCHEMA_BYTES {
        bail!(
            "the schema is larger than the limit of {limit} MB; split the task",
            limit = limits::SCHEMA_BYTES >> 20
        );
    }
    cleanup::strict(text).map_err(|fault| {
        let problem = Phrase::of_model_text(|| problem_in(text).unwrap_or_default());
        Error::new(phrase!("the schema is not valid JSON: {problem}", problem)).at(fault.span)
    })
}

fn problem_in(text: &str) -> Option<String> {
    let issue = cleanup::strict(text).err()?.into_issue();
    Some(if !issue.path.is_empty() {
        for_model!(
            "{place} {message}",
            place = issue.place,
            message = issue.message
        )
    } else if issue.is(IssueKind::Syntax(FaultKind::Unexpected)) {
        // "expected …" needs no subject.
        issue.message
    } else {
        for_model!("it {message}", message = issue.message)
    })
}
