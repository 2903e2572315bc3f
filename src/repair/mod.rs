//! The repair loop as a pure state machine: it plans a call, is handed the reply, and judges it.
//! Every front end drives this one type, so they cannot disagree.

mod judge;
mod patch;
mod plan;
pub mod record;
#[cfg(test)]
mod tests;

pub use plan::{Next, Plan};
pub use record::{Ask, Attempt, Finish, Message, Outcome, Role, Run};

use crate::check::{Checker, Facts};
use crate::error::{Error, Part, Result};
use crate::issue::Span;
use crate::limits;
use crate::prompt::{Opening, feedback::Feedback};
use crate::task::settings::{Mode, OnExhausted, Settings};
use crate::task::{Case, TaskSpec, Vars};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::sync::Arc;

/// The name of the tool that a model calls in `tool` mode.
pub const TOOL_NAME: &str = "answer";

/// A task, compiled once for any number of inputs.
#[derive(Debug)]
pub struct Job {
    pub task: Arc<TaskSpec>,
    pub checker: Checker,
    opening: Opening,
    feedback: Feedback,
    /// Covers the task and its settings, for idempotency keys.
    digest: Sha256,
}

impl Job {
    pub fn new(task: TaskSpec) -> Result<Arc<Self>> {
        let in_settings = |error: Error| error.within(Part::Settings);
        task.settings.validate().map_err(in_settings)?;
        let checker = Checker::new(&task)?;
        if task.settings.on_exhausted == OnExhausted::Default && task.default.is_none() {
            return Err(in_settings(Error::new(
                "on_exhausted is \"default\", but none is declared; add `default = …` under [repair]",
            )));
        }
        let opening = Opening::new(&task, &checker.schema.value)?;
        let feedback = Feedback::new(task.feedback.as_deref())?;
        // What cannot change the answer stays out of the key.
        let Settings {
            stream,
            timeout_seconds,
            transport_retries,
            ..
        } = Settings::default();
        let essence = TaskSpec {
            name: String::new(),
            settings: Settings {
                stream,
                timeout_seconds,
                transport_retries,
                ..task.settings.clone()
            },
            ..task.clone()
        };
        let digest = Sha256::new_with_prefix(serde_json::to_vec(&essence).unwrap_or_default());
        Ok(Arc::new(Self {
            task: Arc::new(task),
            checker,
            opening,
            feedback,
            digest,
        }))
    }

    /// The task's vars overlaid by the case's, which must cover all that the rules name.
    fn vars(&self, case: &Case) -> Result<Vars> {
        let mut vars = self.task.vars.clone();
        vars.extend(case.vars.clone());
        self.checker
            .rules
            .undefined(&vars)
            .into_iter()
            .next()
            .map_or(Ok(vars), Err)
    }

    pub fn require_valid_default(&self, input: &str, vars: &Vars) -> Result<()> {
        let Some(default) = &self.task.default else {
            return Ok(());
        };
        let issues = self
            .checker
            .check_value(default, Facts { input, vars }, &mut |_, _| Span::default())?;
        issues.first().map_or(Ok(()), |issue| {
            Err(Error::new(format!(
                "the default under [repair] is not valid; mend {issue}"
            ))
            .within(Part::Settings))
        })
    }

    /// Checks a reply that came from elsewhere, as a run of one attempt.
    pub fn check(&self, case: Case, raw: String, with_cleanup: bool) -> Result<Run> {
        let facts = Facts {
            input: &case.input,
            vars: &self.vars(&case)?,
        };
        let report = if with_cleanup {
            self.checker.check(&raw, facts)?
        } else {
            self.checker.check_without_cleanup(&raw, facts)?
        };
        let value = report.document.map(|document| document.value);
        // The value is held once: as the run's if it is valid, and as the attempt's if not.
        let (outcome, value, parsed) = if report.issues.is_empty() {
            (Outcome::Valid, value, None)
        } else {
            (Outcome::Invalid, None, value)
        };
        let attempts = vec![Attempt {
            raw,
            cleanups: report.cleanups,
            issues: report.issues,
            parsed,
            ..Attempt::default()
        }];
        Ok(Run {
            outcome,
            value,
            attempts,
            ..Run::begin(Arc::clone(&self.task), case)
        })
    }

    /// The same for the same task, settings, input and vars. `sample` tells repeats apart.
    pub fn key(&self, case: &Case, sample: usize) -> String {
        let case = serde_json::json!([
            case.input,
            crate::json::canonical(&case.vars.clone().into()),
            sample
        ]);
        crate::text::hex(
            &self
                .digest
                .clone()
                .chain_update(case.to_string())
                .finalize()[..16],
        )
    }
}

/// One request, ready for a provider, which fills in the attempt.
#[derive(Debug, Clone)]
pub struct Call {
    pub attempt: Attempt,
    /// How many attempts came before.
    pub number: usize,
    /// The schema for `strict` and `tool` mode.
    pub schema: Arc<Value>,
    pub settings: Settings,
}

#[derive(Debug, Clone)]
pub struct Loop {
    pub job: Arc<Job>,
    /// May be changed between calls.
    pub settings: Settings,
    pub run: Run,
    /// The task's vars, overlaid by the case's.
    vars: Vars,
    system: String,
    user: String,
}

impl Loop {
    /// Finds every mistake that can be found without spending a call.
    pub fn new(job: Arc<Job>, case: Case) -> Result<Self> {
        check_input(&case.input, job.task.max_input_chars)?;
        let vars = job.vars(&case)?;
        job.feedback.require(&vars)?;
        let (system, user) = job.opening.render(&case.input, &vars)?;
        job.require_valid_default(&case.input, &vars)?;
        let run = Run {
            key: job.key(&case, 0),
            ..Run::begin(Arc::clone(&job.task), case)
        };
        Ok(Self {
            settings: job.task.settings.clone(),
            job,
            run,
            vars,
            system,
            user,
        })
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts {
            input: &self.run.input,
            vars: &self.vars,
        }
    }

    /// The conversation of a first call.
    pub fn opening(&self) -> Vec<Message> {
        let mut user = self.user.clone();
        let says_json = || {
            [&self.system, &self.user]
                .iter()
                .any(|text| text.to_lowercase().contains("json"))
        };
        match self.settings.mode {
            // Some providers cannot force the call.
            Mode::Tool => user += &format!("\nGive the JSON by calling the `{TOOL_NAME}` tool."),
            // OpenAI refuses JSON mode otherwise.
            Mode::Json if !says_json() => user += "\nReply with JSON only.",
            _ => {}
        }
        let system = (!self.system.is_empty()).then(|| Message::new(Role::System, &self.system));
        system
            .into_iter()
            .chain([Message::new(Role::User, user)])
            .collect()
    }

    /// Judges a reply and adds it to the run. An error is the user's, and the reply is kept.
    pub fn receive(&mut self, mut attempt: Attempt) -> Result<()> {
        if let (Ask::Continue, Some(cut)) = (attempt.ask, self.run.attempts.last()) {
            judge::join(&cut.raw, &mut attempt);
        }
        match self.judge(&self.run.attempts, &mut attempt) {
            Ok(()) => self.run.attempts.push(attempt),
            Err(error) => {
                self.abandon(attempt, Outcome::Invalid, error.to_string());
                return Err(error);
            }
        }
        Ok(())
    }

    /// Ends the run on a call that gave nothing to judge.
    pub fn abandon(&mut self, call: Attempt, outcome: Outcome, reason: String) {
        self.run.unfinished = Some(Attempt {
            finish: Finish::Unfinished,
            ..call
        });
        self.end(outcome, reason);
    }

    pub fn end(&mut self, outcome: Outcome, reason: String) {
        let accepted = self
            .run
            .attempts
            .last()
            .filter(|last| outcome == Outcome::Valid && last.is_valid());
        self.run.value = accepted.and_then(|last| last.parsed.clone());
        (self.run.outcome, self.run.reason) = (outcome, reason);
        let uses_default =
            self.settings.on_exhausted == OnExhausted::Default && self.run.is_exhausted();
        self.run.default = self.job.task.default.clone().filter(|_| uses_default);
    }

    /// A new run that shares the first `kept` attempts, with room for at least one more.
    pub fn branch(&self, kept: usize) -> Self {
        let mut branch = self.clone();
        branch.run.attempts.truncate(kept);
        if let Some(last) = branch.run.attempts.last_mut() {
            (last.feedback, last.feedback_before_edit) = (None, None);
        }
        branch.run.unfinished = None;
        branch.run.branched_after = Some(kept);
        branch.settings.max_attempts = branch
            .settings
            .max_attempts
            .max(u32::try_from(kept + 1).unwrap_or(u32::MAX));
        branch.end(Outcome::Cancelled, String::new());
        branch
    }

    /// The verdicts that this loop's schema and rules give to another run's replies.
    pub fn recheck(&self, attempts: &[Attempt]) -> Result<Vec<Attempt>> {
        let mut rechecked: Vec<Attempt> = Vec::new();
        for attempt in attempts {
            let mut attempt = attempt.clone();
            self.judge(&rechecked, &mut attempt)?;
            rechecked.push(attempt);
        }
        Ok(rechecked)
    }
}

fn check_input(input: &str, max_chars: Option<usize>) -> Result<()> {
    let characters = input.chars().count();
    let message = match max_chars {
        Some(limit) if characters > limit => format!(
            "the input has {characters} characters, and max_input_chars is {limit}; shorten or split it, or raise \
             the limit"
        ),
        _ if input.len() > limits::TEXT_BYTES => {
            format!(
                "the input is larger than the limit of {} MB; split it",
                limits::TEXT_BYTES >> 20
            )
        }
        _ => return Ok(()),
    };
    Err(Error::new(message).within(Part::Input))
}
