//! A reply from an app's log, which is judged once and cannot be asked for again.

use super::{Attempt, Finish, Outcome, Reply};
use crate::task::Case;
use crate::task::case::ReplyFault;
use crate::wording::{Phrase, phrase};

pub fn reply_of(case: &Case) -> Option<Reply> {
    let finish = match case.reply_was {
        None if case.reply.is_none() => return None,
        None => Finish::Complete,
        Some(ReplyFault::Truncated) => Finish::Truncated,
        Some(ReplyFault::Refused) => Finish::Refused,
        Some(ReplyFault::Unfinished) => Finish::Unfinished,
    };
    Some(Reply::new(case.reply.clone().unwrap_or_default(), finish))
}

/// How a run ends whose logged reply did not pass.
pub fn ending(attempt: &Attempt) -> (Outcome, Phrase) {
    let (outcome, fault) = match attempt.finish {
        Finish::Complete => (Outcome::Invalid, phrase!("is not valid")),
        Finish::Truncated => (Outcome::Truncated, phrase!("was cut off")),
        Finish::Refused => (Outcome::Refused, phrase!("is a refusal")),
        Finish::Unfinished => (Outcome::Invalid, phrase!("is not marked as complete")),
    };
    let reason = phrase!(
        "the logged reply {fault}; choose a live model to ask again",
        fault
    );
    (outcome, reason)
}
