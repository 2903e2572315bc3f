//! The verdict of the user's own program, added to an attempt that passed the rest.

use super::judge::{Baseline, judge_restored};
use super::{Attempt, Finish, Job, Loop, Outcome, Run, Verdict, patch};
use crate::error::Result;
use crate::issue::{Issue, Span, Stage};
use crate::json::cleanup::{self, Cleaned};
use crate::json::{Locator, Path};
use crate::task::settings::Mode;
use crate::wording::{Phrase, phrase};
use serde_json::Value;

impl Job {
    /// The value of an attempt that passed the rest, if the task's validator has yet to judge it.
    pub fn awaiting_validator<'a>(&self, attempt: &'a Attempt) -> Option<&'a Value> {
        let validator = self.task.validator.as_ref()?;
        if !attempt.is_valid() || attempt.validator.as_ref() == Some(&validator.command) {
            return None;
        }
        attempt.value()
    }

    /// Adds what the validator found, if anything, each at its place in the reply.
    pub fn add_ruling(
        &self,
        earlier: &[Attempt],
        attempt: &mut Attempt,
        mut issues: Vec<Issue>,
    ) -> Result<()> {
        if !issues.is_empty() {
            for issue in &mut issues {
                issue.span = Span::new(0, attempt.raw.len());
            }
            if attempt.patch_paths.is_empty() {
                issues = self.placed_in_whole(attempt, issues)?;
            } else if let Some(baseline) = Baseline::among(earlier) {
                place_in_patch(attempt, baseline.value, &mut issues);
            }
            issues.sort_by_key(|issue| issue.span.end);
            attempt.issues = issues;
            attempt.warnings.clear();
        }
        attempt.validator = self.validator_command();
        Ok(())
    }

    /// Gives a rechecked attempt the ruling of its record, if the same command saw the same value.
    pub fn keep_ruling(&self, recorded: &Attempt, rechecked: &mut Attempt) {
        rechecked.keep_apps_rejection(recorded);
        let Some(value) = self.awaiting_validator(rechecked) else {
            return;
        };
        if recorded.validator != self.validator_command() || recorded.value() != Some(value) {
            return;
        }
        rechecked.validator = recorded.validator.clone();
        for issue in &recorded.issues {
            if issue.stage == Stage::Validator {
                rechecked.issues.push(issue.clone());
            }
        }
    }

    fn validator_command(&self) -> Option<String> {
        Some(self.task.validator.as_ref()?.command.clone())
    }

    /// An attempt keeps no spans, so its reply is read again.
    fn placed_in_whole(&self, attempt: &Attempt, issues: Vec<Issue>) -> Result<Vec<Issue>> {
        let tool = Some(self.task.tool_name()).filter(|_| attempt.mode == Some(Mode::Tool));
        let Ok(reply) = self.checker.read(&attempt.raw, tool) else {
            return Ok(issues);
        };
        let place = |reply: Cleaned| {
            let mut locator = Locator::new(&reply.document);
            let mut issues = issues.clone();
            for issue in &mut issues {
                let path = Path::from_pointer(&issue.path, &reply.document.value);
                issue.span = locator.locate(&path, issue.may_remove);
            }
            Ok(Verdict {
                issues,
                ..Verdict::default()
            })
        };
        let schema = &self.checker.schema.value;
        Ok(judge_restored(Ok(reply), attempt.stand_ins(), schema, place)?.issues)
    }
}

/// An issue at a path that the patch did not touch keeps the whole reply as its place.
fn place_in_patch(attempt: &Attempt, before: &Value, issues: &mut [Issue]) {
    let (Ok(reply), Some(merged)) = (
        cleanup::clean(&attempt.raw, &Value::is_object),
        attempt.value(),
    ) else {
        return;
    };
    let pointers = attempt.patch_paths.iter();
    let asked: Vec<Path> = pointers
        .map(|pointer| Path::from_pointer(pointer, before))
        .collect();
    let mut locator = Locator::new(&reply.document);
    for issue in issues {
        let path = Path::from_pointer(&issue.path, merged);
        if let Some(path) = patch::path_in_reply(&asked, before, &reply.document.value, &path) {
            issue.span = locator.value(&path);
        }
    }
}

impl Loop {
    /// No driver can end a run as valid by forgetting the validator.
    pub(super) fn unless_unvalidated(&self, outcome: Outcome, reason: Phrase) -> (Outcome, Phrase) {
        if outcome == Outcome::Valid
            && let Some(last) = self.run.attempts.last()
            && self.job.awaiting_validator(last).is_some()
        {
            let reason = phrase!("the validator has not judged the last reply; run it again");
            return (Outcome::Invalid, reason);
        }
        (outcome, reason)
    }

    /// Ends the run on a reply that the validator did not judge. It is kept, but as no attempt.
    pub fn end_unvalidated(&mut self, outcome: Outcome, reason: Phrase) {
        if let Some(last) = self.run.attempts.pop() {
            self.run.unfinished = Some(Attempt {
                finish: Finish::Unfinished,
                validator: self.job.validator_command(),
                ..last.with_verdict(Verdict::default())
            });
        }
        self.end(outcome, reason);
        // The model has not failed, so nothing stands in for its answer.
        self.run.default = None;
    }
}

impl Attempt {
    /// A tapped app's own checks cannot be run again, so a value that it rejected stays rejected.
    pub(crate) fn keep_apps_rejection(&mut self, recorded: &Self) {
        if self.is_valid() && self.value() == recorded.value() {
            let issues = recorded.issues.iter();
            self.issues
                .extend(issues.filter(|issue| issue.kind == "app").cloned());
        }
    }
}

impl Run {
    /// Whether this run ended because its validator crashed or ran out of time.
    pub(crate) fn validator_crashed(&self) -> bool {
        let call = self.unfinished.as_ref();
        self.outcome == Outcome::Invalid && call.is_some_and(|call| call.validator.is_some())
    }
}
