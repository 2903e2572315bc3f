//! Why a case did not come out right.

use crate::check::Checker;
use crate::repair::Run;
use crate::score;

/// Nothing if it did come out right.
pub fn failure(checker: &Checker, run: &Run) -> Option<String> {
    if run.value.is_none() {
        return Some(why_no_value(run));
    }
    let fields = score::graded(checker, run)?;
    let mut differences = fields.iter().filter(|field| field.differs());
    let first = differences.next()?;
    match differences.count() {
        0 => Some(first.to_string()),
        more => Some(format!("{first} (and {more} more)")),
    }
}

fn why_no_value(run: &Run) -> String {
    match run.calls().last().and_then(|call| call.issues.first()) {
        Some(issue) => issue.to_string(),
        None => run.reason.clone(),
    }
}
