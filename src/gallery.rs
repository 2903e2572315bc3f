//! The failure gallery. Only replies are stored: the real loop judges them each time.

use crate::error::{Error, Result, bail};
use crate::files::{parse_toml, task_file::TaskFile};
use crate::repair::record::{Retry, ToolTurn, Usage};
use crate::repair::{Attempt, Finish, Job, Loop, Next, Run};
use crate::task::Case;
use crate::task::config::Config;
use crate::task::settings::{ModelLayer, RepairLayer};
use crate::{provider, text};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/gallery");

/// What bare `reask` opens.
pub const WELCOME: &str = "first-repair";

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    #[serde(skip)]
    pub name: String,
    pub failure: String,
    pub remedy: String,
    /// A sample's name.
    pub task: String,
    input: String,
    /// The model that gave the replies. Without one, they are scripted.
    recorded_from: Option<String>,
    #[serde(default)]
    model: ModelLayer,
    #[serde(default)]
    repair: RepairLayer,
    replies: Vec<Reply>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Reply {
    text: String,
    finish: Finish,
    stop_reason: String,
    tool_call_id: Option<String>,
    retries: Vec<Retry>,
    usage: Option<Usage>,
    ms: u64,
}

/// The files are named `NN-name.toml`, which fixes the order of a talk.
fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.files().filter_map(|file| {
        Some((
            file.path().file_stem()?.to_str()?.split_once('-')?.1,
            file.contents_utf8()?,
        ))
    })
}

pub fn names() -> Vec<&'static str> {
    files().map(|(name, _)| name).collect()
}

pub fn entry(name: &str) -> Result<Entry> {
    let Some((_, source)) = files().find(|(other, _)| *other == name.replace('_', "-")) else {
        bail!(
            "the gallery has no entry `{name}`; {}",
            text::suggest(name, &names())
        );
    };
    Ok(Entry {
        name: name.into(),
        ..parse_toml(source)?
    })
}

impl Entry {
    pub fn label(&self) -> String {
        self.recorded_from
            .as_ref()
            .map_or("scripted".into(), |model| format!("recorded from {model}"))
    }

    /// Puts the stored replies through the loop.
    pub fn play(&self) -> Result<Loop> {
        let mut task = TaskFile::sample(&self.task)?.task(&Config::default())?;
        task.settings.apply(&self.model, &self.repair);
        task.settings.model = format!("replay:{}", self.name);
        let mut state = Loop::new(Job::new(task)?, Case::of(&self.input))?;
        state.run.label = self.label();
        let script = Run {
            attempts: self
                .replies
                .iter()
                .cloned()
                .map(Reply::into_attempt)
                .collect(),
            ..Run::default()
        };
        loop {
            let mut call = match state.next()? {
                Next::Ask(plan) => state.call(plan),
                Next::Stop(outcome, reason) => {
                    state.end(outcome, reason);
                    return Ok(state);
                }
            };
            provider::replay(&script, &mut call, &|_| {})
                .map_err(|failure| Error::new(failure.message))?;
            state.receive(call.attempt)?;
        }
    }
}

impl Reply {
    fn into_attempt(self) -> Attempt {
        let Self {
            text,
            finish,
            stop_reason,
            tool_call_id,
            retries,
            usage,
            ms,
        } = self;
        let tool_turn = tool_call_id.map(|id| {
            let call = serde_json::json!({
                "id": id,
                "type": "function",
                "function": {"name": crate::repair::TOOL_NAME, "arguments": text},
            });
            ToolTurn {
                turn: serde_json::json!({
                    "role": "assistant",
                    "content": null,
                    "tool_calls": [call],
                }),
                call_ids: vec![Some(id)],
            }
        });
        Attempt {
            raw: text,
            finish,
            stop_reason,
            tool_turn,
            retries,
            usage,
            ms,
            ..Attempt::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_entry_shows_the_failure_that_it_names() {
        let story = |name: &&str| {
            let entry = entry(name).unwrap();
            let run = entry.play().unwrap().run;
            assert_eq!(run.attempts.len(), entry.replies.len(), "{name}");
            assert!(
                [&entry.failure, &entry.remedy]
                    .iter()
                    .all(|line| (20..=78).contains(&crate::text::width(line))),
                "{name} must fit 80 columns"
            );
            let step = |attempt: &Attempt| {
                let kinds: Vec<&str> = attempt
                    .issues
                    .iter()
                    .map(|issue| issue.kind.as_str())
                    .chain(attempt.damage.iter().map(|_| "damage"))
                    .chain(attempt.retries.iter().map(|_| "wait"))
                    .collect();
                format!(
                    "{} [{}] {kinds:?}",
                    attempt.verdict(),
                    attempt.cleanup_summary()
                )
            };
            format!(
                "{name}: {}; {}\n",
                run.attempts
                    .iter()
                    .map(step)
                    .collect::<Vec<_>>()
                    .join(" → "),
                run.outcome
            )
        };
        assert!(names().len() >= 18);
        insta::assert_snapshot!(names().iter().map(story).collect::<String>());
    }
}
