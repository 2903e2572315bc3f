//! The start of a large record, found without reading the rest.
//!
//! Only to scan the record of a 1 MB reply takes longer than a first frame may. The two pieces that
//! the frame needs lie at known places in a record as reask writes it: the attempts near its start,
//! and the task at its very end.

use super::{Attempt, Run};
use crate::task::TaskSpec;
use serde::de::DeserializeOwned;
use std::sync::Arc;

const BEFORE_ATTEMPTS: &str = r#","attempts":["#;
const BEFORE_TASK: &str = r#","task":"#;

impl Run {
    /// The task and the first attempt, only to look at while `from_json` reads the whole. Nothing
    /// if the record is laid out in another way.
    pub(crate) fn glimpse(text: &str) -> Option<Self> {
        let (_, from_task) = text.rsplit_once(BEFORE_TASK)?;
        let (task, after_task) = first_value::<TaskSpec>(from_task)?;
        let (_, from_attempts) = text.split_once(BEFORE_ATTEMPTS)?;
        let (attempt, _) = first_value::<Attempt>(from_attempts)?;
        // The user's own values may have keys of the same names.
        if after_task.trim_end() != "}" || attempt.messages.is_empty() {
            return None;
        }
        Some(Self {
            attempts: vec![attempt],
            task: Some(Arc::new(task)),
            ..Self::default()
        })
    }
}

/// With the text after it.
fn first_value<T: DeserializeOwned>(text: &str) -> Option<(T, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn recorded() -> Run {
        let exhibit = crate::gallery::entry(crate::gallery::WELCOME).unwrap();
        exhibit.play().unwrap().run
    }

    #[test]
    fn it_is_the_task_and_the_first_attempt_of_the_whole() {
        let run = recorded();
        let glimpse = Run::glimpse(&(run.to_json() + "\n")).unwrap();
        assert_eq!(glimpse.task, run.task);
        assert_eq!(glimpse.attempts, run.attempts[..1]);
    }

    #[test]
    fn the_users_own_keys_are_not_taken_for_the_records() {
        let mut run = recorded();
        run.value = Some(json!({"id": 1, "attempts": [{"raw": "mine"}]}));
        assert_eq!(Run::glimpse(&run.to_json()), None);

        let mut run = recorded();
        let task = Arc::make_mut(run.task.as_mut().unwrap());
        task.default = Some(json!({"id": 1, "task": {"prompt": "mine"}}));
        assert_eq!(Run::glimpse(&run.to_json()), None);
    }
}
