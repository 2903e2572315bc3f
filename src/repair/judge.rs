//! The verdict on one reply, given the attempts before it.

use super::{Attempt, CutBy, Finish, Loop, Slip, ToolTurn, runaway};
use crate::check::damage::{self, Damage};
use crate::check::evidence::{self, FieldDoubt, Source, TokenOdds};
use crate::check::{Checker, Facts, Report};
use crate::error::Result;
use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::Path;
use crate::json::cleanup::{Cleaned, Edit, EditKind, Fault};
use crate::json::outline::{NullKeys, StandIns};
use crate::task::Attachment;
use crate::task::settings::{Mode, OnDamage};
use crate::wording::for_model;
use serde_json::Value;
use std::collections::HashSet;

/// What the checks made of a reply. The default is that of a reply that was not checked.
#[derive(Debug, Default)]
pub struct Verdict {
    pub cleanups: Vec<Edit>,
    pub issues: Vec<Issue>,
    pub warnings: Vec<Issue>,
    pub damage: Vec<Damage>,
    pub sources: Vec<Source>,
    pub doubts: Vec<FieldDoubt>,
    /// The value that was checked, valid or not: after cleanup, and after merging a patch.
    pub value: Option<Value>,
}

impl From<Report> for Verdict {
    fn from(report: Report) -> Self {
        Self {
            cleanups: report.cleanups,
            issues: report.issues,
            warnings: report.warnings,
            damage: Vec::new(),
            sources: Vec::new(),
            doubts: Vec::new(),
            value: report.document.map(|document| document.value),
        }
    }
}

impl Verdict {
    /// Looks for the value's fields in the input.
    pub(super) fn trace(&mut self, checker: &Checker, facts: Facts<'_>, files: &[Attachment]) {
        let Some(value) = &self.value else {
            return;
        };
        let (sources, doubts) = checker.trace(value, facts);
        self.sources = sources;
        // What the text lacks may stand in a file.
        if files.is_empty() {
            self.doubts.splice(..0, doubts);
        }
    }
}

/// All of a call that bears on its verdict.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub text: &'s str,
    pub reasoning: &'s str,
    pub logprobs: &'s [TokenOdds],
    pub finish: Finish,
    pub slip: Option<&'s Slip>,
    pub cut_by: CutBy,
    pub patch_paths: &'s [String],
    pub stand_ins: StandIns,
    /// The tool that was to be called, if text came instead.
    pub missed_tool: Option<&'s str>,
}

/// What a repair is measured against.
#[derive(Clone, Copy)]
pub struct Baseline<'b> {
    pub value: &'b Value,
    pub issues: &'b [Issue],
}

impl<'b> Baseline<'b> {
    /// The last attempt that parsed and was not rejected for damage.
    pub fn among(earlier: &'b [Attempt]) -> Option<Self> {
        for attempt in earlier.iter().rev() {
            let issues = &attempt.issues;
            let was_rejected = issues.iter().any(|issue| issue.is(IssueKind::Damage));
            if !was_rejected && let Some(value) = attempt.value() {
                return Some(Self { value, issues });
            }
        }
        None
    }
}

impl Loop {
    pub(super) fn subject_of<'s>(&'s self, attempt: &'s Attempt) -> Subject<'s> {
        Subject {
            text: &attempt.raw,
            reasoning: &attempt.reasoning,
            logprobs: &attempt.logprobs,
            finish: attempt.finish,
            slip: attempt.slip.as_ref(),
            cut_by: attempt.cut_by,
            patch_paths: &attempt.patch_paths,
            stand_ins: attempt.stand_ins(),
            missed_tool: self.missed_tool(attempt.mode, attempt.tool_turn.as_ref()),
        }
    }

    pub(super) fn missed_tool(&self, mode: Option<Mode>, call: Option<&ToolTurn>) -> Option<&str> {
        (mode == Some(Mode::Tool) && call.is_none()).then_some(self.job.task.tool_name())
    }

    pub(super) fn judge(&self, earlier: &[Attempt], subject: Subject<'_>) -> Result<Verdict> {
        let _speaking = self.job.task.language.speak();

        let mut verdict = Verdict::default();
        match subject.finish {
            Finish::Complete => {
                verdict = self.judge_complete(earlier, subject)?;
                if subject.cut_by == CutBy::Runaway {
                    verdict.cleanups.push(runaway::blanks_edit(subject.text));
                }
            }
            // It is not checked: it may parse, and still lack half of its items.
            Finish::Truncated => {
                let issue = self.runaway_issue(subject.text, subject.reasoning, subject.cut_by);
                verdict.issues.extend(issue);
            }
            Finish::Refused | Finish::Unfinished => {}
        }
        Ok(verdict)
    }

    fn judge_complete(&self, earlier: &[Attempt], subject: Subject<'_>) -> Result<Verdict> {
        let tool = self.job.task.tool_name();
        if let Some(slip) = subject.slip
            && let Some(issue) = slip.issue(subject.text, self.settings.mode, tool)
        {
            return Ok(Verdict {
                issues: vec![issue],
                ..Verdict::default()
            });
        }
        let mut verdict = self.judge_text(earlier, subject)?;
        verdict.trace(&self.job.checker, self.facts(), &self.run.attachments);
        if subject.slip == Some(&Slip::AnswerAsReasoning) {
            let edit = Edit {
                kind: EditKind::AnswerAsReasoning,
                span: Span::new(0, subject.text.len()),
            };
            verdict.cleanups.insert(0, edit);
        }
        Ok(verdict)
    }

    fn judge_text(&self, earlier: &[Attempt], subject: Subject<'_>) -> Result<Verdict> {
        let Some(baseline) = Baseline::among(earlier) else {
            return self.judge_whole(subject);
        };
        let mut verdict = if subject.patch_paths.is_empty() {
            self.judge_whole(subject)?
        } else {
            self.judge_patch(baseline, subject)?
        };
        if let Some(value) = &verdict.value {
            verdict.damage = damage::find(baseline.value, baseline.issues, value);
        }
        if self.settings.on_damage == OnDamage::Reject {
            let whole = Span::new(0, subject.text.len());
            let issues = damage_as_issues(&verdict.damage, baseline, whole);
            verdict.issues.extend(issues);
        }
        Ok(verdict)
    }

    fn judge_whole(&self, subject: Subject<'_>) -> Result<Verdict> {
        let checker = &self.job.checker;
        let reply = match checker.read(subject.text, subject.missed_tool) {
            Ok(reply) => reply,
            Err(fault) => {
                let schema = &checker.schema;
                return Ok(Verdict {
                    issues: schema.name_echoes(subject.text, fault.into_issue(), &self.run.input),
                    ..Verdict::default()
                });
            }
        };
        judge_restored(
            Ok(reply),
            subject.stand_ins,
            &checker.schema.value,
            |reply| {
                let doubts =
                    evidence::unlikely_values(subject.logprobs, subject.text, &reply.document);
                let report = checker.report(reply, self.facts())?;
                Ok(Verdict {
                    doubts,
                    ..report.into()
                })
            },
        )
    }
}

/// Turns back what stood in for parts of `schema` in strict mode, and hands the result to `judge`.
pub(super) fn judge_restored(
    reply: Result<Cleaned, Box<Fault>>,
    stand_ins: StandIns,
    schema: &Value,
    judge: impl Fn(Cleaned) -> Result<Verdict>,
) -> Result<Verdict> {
    let judge_read = |read: Result<Cleaned, Box<Fault>>| match read {
        Ok(cleaned) => judge(cleaned),
        Err(fault) => Ok(Verdict {
            issues: vec![fault.into_issue()],
            ..Verdict::default()
        }),
    };
    let reply = match reply {
        Ok(reply) if stand_ins != StandIns::default() => reply,
        as_it_is => return judge_read(as_it_is),
    };
    let verdict = judge_read(stand_ins.restore(schema, &reply, NullKeys::Keep))?;
    let breaks_schema = |verdict: &Verdict| {
        let mut stages = verdict.issues.iter().map(|issue| issue.stage);
        stages.any(|stage| stage <= Stage::Schema)
    };
    // A key may be allowed to be null, and yet have to be absent, as under `oneOf`.
    if stand_ins.null_means_absent && breaks_schema(&verdict) {
        let without_nulls = judge_read(stand_ins.restore(schema, &reply, NullKeys::Remove))?;
        if !breaks_schema(&without_nulls) {
            return Ok(without_nulls);
        }
    }
    Ok(verdict)
}

fn damage_as_issues(damage: &[Damage], baseline: Baseline<'_>, whole: Span) -> Vec<Issue> {
    let mut issues = Vec::new();
    for one in damage {
        let message = for_model!(
            "{message}, and no error asked for that; restore it",
            message = one.message
        );
        issues.push(Issue {
            path: one.path.clone(),
            place: one.place.clone(),
            ..Path::default().issue(Stage::Rule, IssueKind::Damage, whole, message)
        });
    }
    // The errors that a deletion hid still stand.
    let damaged: HashSet<&str> = damage.iter().map(|one| one.path.as_str()).collect();
    for issue in baseline.issues {
        let path = issue.path.as_str();
        let mut ancestors = path.match_indices('/').map(|(end, _)| &path[..end]);
        if damaged.contains(path) || ancestors.any(|ancestor| damaged.contains(ancestor)) {
            issues.push(Issue {
                span: whole,
                ..issue.clone()
            });
        }
    }
    issues
}
