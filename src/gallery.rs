//! The failure gallery. Only replies are stored: the real loop judges them each time.

use crate::error::{Result, bail};
use crate::files::parse_toml;
use crate::files::task_file::TaskFile;
use crate::provider::plain_body;
use crate::repair::{
    Finish, Job, Loop, Next, Origin, Reply, Retry, TOOL_NAME, ToolTurn, Trace, Usage,
};
use crate::task::Case;
use crate::task::config::Config;
use crate::task::settings::{ModelLayer, RepairLayer};
use crate::text;
use crate::wording::translated;
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::json;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/gallery");

/// What bare `reask` opens.
pub const WELCOME: &str = "first-repair";

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exhibit {
    #[serde(skip)]
    pub name: String,
    pub failure: String,
    pub remedy: String,
    /// A sample's name.
    pub task: String,
    input: String,
    /// The right answer, as JSON, since TOML has no null.
    expect: Option<String>,
    /// The attempt that makes the point, from 1, if it is not the first.
    opens_on: Option<usize>,
    /// The model that gave the replies. Without one, they are scripted.
    recorded_from: Option<String>,
    #[serde(default)]
    model: ModelLayer,
    #[serde(default)]
    repair: RepairLayer,
    replies: Vec<StoredReply>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StoredReply {
    text: String,
    finish: Finish,
    stop_reason: String,
    tool_call_id: Option<String>,
    retries: Vec<Retry>,
    usage: Option<Usage>,
    ms: u64,
}

/// Each entry's name and text. The files are `NN-name.toml`, which fixes the order of a talk.
fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.files().filter_map(|file| {
        let (_, name) = file.path().file_stem()?.to_str()?.split_once('-')?;
        Some((name, file.contents_utf8()?))
    })
}

pub fn names() -> Vec<&'static str> {
    files().map(|(name, _)| name).collect()
}

/// An entry's number, from 1, and how many there are.
pub fn position(name: &str) -> Option<(usize, usize)> {
    let index = files().position(|(other, _)| other == name)?;
    Some((index + 1, files().count()))
}

pub fn exhibit(name: &str) -> Result<Exhibit> {
    let Some((name, source)) = files().find(|(other, _)| *other == name.replace('_', "-")) else {
        bail!(
            "the gallery has no entry `{name}`; {suggestion}",
            name,
            suggestion = text::suggest(name, &names())
        );
    };
    let stored: Exhibit = parse_toml(source)?;
    Ok(Exhibit {
        name: name.into(),
        failure: translated(&stored.failure).into(),
        remedy: translated(&stored.remedy).into(),
        ..stored
    })
}

impl Exhibit {
    pub fn origin(&self) -> Origin {
        match &self.recorded_from {
            Some(model) => Origin::Recorded(model.clone()),
            None => Origin::Scripted,
        }
    }

    /// The index of the attempt to show to someone who opens this entry alone.
    pub fn telling_attempt(&self) -> usize {
        self.opens_on.unwrap_or(1).saturating_sub(1)
    }

    fn case(&self) -> Result<Case> {
        let mut case = Case::of(&self.input);
        if let Some(expect) = &self.expect {
            match expect.parse() {
                Ok(value) => case.expect = Some(value),
                Err(error) => bail!(
                    "the gallery's `{name}` has a bad expect: {error}",
                    name = self.name,
                    error
                ),
            }
        }
        Ok(case)
    }

    /// Puts the stored replies through the loop.
    pub fn play(&self) -> Result<Loop> {
        let mut task = TaskFile::sample(&self.task)?.task(&Config::default())?;
        task.settings.apply(&self.model, &self.repair);
        task.settings.model = format!("replay:{}", self.name);
        let mut state = Loop::new(Job::new(task)?, self.case()?)?;
        state.run.origin = self.origin();
        loop {
            let call = match state.next()? {
                Next::Ask(plan) => state.call(plan),
                Next::Stop(outcome, reason) => {
                    state.end(outcome, reason);
                    return Ok(state);
                }
            };
            let Some(stored) = self.replies.get(call.number) else {
                bail!(
                    "the gallery's `{name}` has too few replies",
                    name = self.name
                );
            };
            let trace = Trace {
                body: plain_body(&call.request),
                retries: stored.retries.clone(),
                ms: stored.ms,
                ..Trace::default()
            };
            state.receive(call.request, trace, stored.reply())?;
        }
    }
}

impl StoredReply {
    fn reply(&self) -> Reply {
        Reply {
            stop_reason: self.stop_reason.clone(),
            tool_turn: self.tool_turn(),
            usage: self.usage,
            ..Reply::new(&self.text, self.finish)
        }
    }

    fn tool_turn(&self) -> Option<ToolTurn> {
        let id = self.tool_call_id.clone()?;
        let call = json!({
            "id": id,
            "type": "function",
            "function": {"name": TOOL_NAME, "arguments": self.text},
        });
        Some(ToolTurn {
            turn: json!({"role": "assistant", "content": null, "tool_calls": [call]}),
            call_ids: vec![Some(id)],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repair::Attempt;

    #[test]
    fn an_entry_has_its_place_however_its_name_was_spelt() {
        let name = exhibit("bad_enum").unwrap().name;
        assert_eq!(position(&name), Some((9, names().len())));
        assert_eq!(position("nothing"), None);
    }

    #[test]
    fn each_caption_is_japanese_and_fits_80_columns() {
        crate::wording::Language::Japanese.show_in_this_test();
        for name in names() {
            let entry = exhibit(name).unwrap();
            for line in [entry.failure, entry.remedy] {
                assert!(!line.is_ascii() && text::width(&line) <= 78, "{line}");
            }
        }
    }

    #[test]
    fn each_entry_shows_the_failure_that_it_names() {
        let story = |name: &&str| {
            let entry = exhibit(name).unwrap();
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
                    attempt.label(),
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
