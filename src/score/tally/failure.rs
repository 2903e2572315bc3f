//! Why a case did not come out right.

use crate::check::Checker;
use crate::repair::Run;
use crate::score;
use crate::wording::{Phrase, phrase};

/// Nothing if it did come out right.
pub fn failure(checker: &Checker, run: &Run) -> Option<Phrase> {
    if run.value.is_none() {
        return Some(why_no_value(run));
    }
    let fields = score::graded(checker, run)?;
    let mut differences = fields.iter().filter(|field| field.differs());
    let first = differences.next()?;
    match differences.count() {
        0 => Some(Phrase::of(first)),
        more => Some(phrase!("{first} (and {more} more)", first, more)),
    }
}

fn why_no_value(run: &Run) -> Phrase {
    match run.calls().last().and_then(|call| call.issues.first()) {
        Some(issue) => Phrase::of(issue),
        None => run.reason_to_show(),
    }
}
