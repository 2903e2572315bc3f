//! The start of a large record, found without reading the rest.
//!
//! Only to scan the record of a 1 MB reply takes longer than a first frame may. The two pieces that
//! the frame needs lie at known places in a record as reask writes it: the attempts near its start,
//! and the task at its very end.

use super::{Attempt, Run, VERSION};
use crate::task::TaskSpec;
use memchr::memmem::{find, rfind};
use std::sync::Arc;

const BEFORE_ATTEMPTS: &[u8] = br#","attempts":["#;
const BEFORE_VALUE: &[u8] = br#","parsed":"#;
const BEFORE_TASK: &[u8] = br#","task":"#;

impl Run {
    /// The task and the first attempt, only to look at while `from_json` reads the whole. Nothing
    /// if the record is laid out in another way.
    pub(crate) fn glimpse(json: &[u8]) -> Option<Self> {
        if !json.starts_with(format!(r#"{{"version":{VERSION},"#).as_bytes()) {
            return None;
        }
        Some(Self {
            task: Some(Arc::new(task_at_end(json)?)),
            attempts: vec![first_attempt(json)?],
            ..Self::default()
        })
    }
}

/// A key of that name in one of the user's own values is followed by more than one brace.
fn task_at_end(json: &[u8]) -> Option<TaskSpec> {
    let start = rfind(json, BEFORE_TASK)? + BEFORE_TASK.len();
    let task = json[start..].trim_ascii_end().strip_suffix(b"}")?;
    serde_json::from_slice(task).ok()
}

/// Up to its value, which is slow to read and is not on screen.
fn first_attempt(json: &[u8]) -> Option<Attempt> {
    let rest = &json[find(json, BEFORE_ATTEMPTS)? + BEFORE_ATTEMPTS.len()..];
    let end = find(rest, BEFORE_VALUE)?;
    let closed = [&rest[..end], b"}"].concat();
    let mut attempts = serde_json::Deserializer::from_slice(&closed).into_iter::<Attempt>();
    let attempt = attempts.next()?.ok()?;
    // What the user's own value holds under that name was never sent.
    if attempt.messages.is_empty() {
        return None;
    }
    Some(attempt)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn recorded() -> Run {
        let exhibit = crate::gallery::exhibit(crate::gallery::WELCOME).unwrap();
        exhibit.play().unwrap().run
    }

    #[test]
    fn it_is_the_task_and_the_first_attempt_of_the_whole() {
        let run = recorded();
        let glimpse = Run::glimpse((run.to_json() + "\n").as_bytes()).unwrap();
        assert_eq!(glimpse.task, run.task);
        assert_eq!(glimpse.attempts.len(), 1);
        assert_eq!(glimpse.attempts[0].raw, run.attempts[0].raw);
        assert_eq!(glimpse.attempts[0].issues, run.attempts[0].issues);
        assert_eq!(glimpse.attempts[0].feedback, run.attempts[0].feedback);
    }

    #[test]
    fn the_users_own_keys_are_not_taken_for_the_records() {
        let mut run = recorded();
        run.value = Some(json!({"id": 1, "attempts": [{"raw": "mine"}]}));
        assert_eq!(Run::glimpse(run.to_json().as_bytes()), None);

        let mut run = recorded();
        let task = Arc::make_mut(run.task.as_mut().unwrap());
        task.default = Some(json!({"id": 1, "task": {"prompt": "mine"}}));
        assert_eq!(Run::glimpse(run.to_json().as_bytes()), None);
    }
}
