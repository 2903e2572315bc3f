//! A reply from an app's log, which is judged once and cannot be asked for again.

use super::{Attempt, Finish, Outcome, Reply};
use crate::task::Case;
use crate::task::case::ReplyFault;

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
pub fn ending(attempt: &Attempt) -> (Outcome, String) {
    let (outcome, fault) = match attempt.finish {
        Finish::Complete => (Outcome::Invalid, "is not valid"),
        Finish::Truncated => (Outcome::Truncated, "was cut off"),
        Finish::Refused => (Outcome::Refused, "is a refusal"),
        Finish::Unfinished => (Outcome::Invalid, "is not marked as complete"),
    };
    let reason = format!("the logged reply {fault}; choose a live model to ask again");
    (outcome, reason)
}
