//! The verdict on one reply, given the attempts before it.

use super::{Attempt, Finish, Loop};
use crate::check::Report;
use crate::check::damage::{self, Damage};
use crate::error::Result;
use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::cleanup::{Edit, EditKind};
use crate::json::{Document, Locator, Path, Step, schema_tree as tree};
use crate::task::settings::OnDamage;
use serde_json::Value;
use std::collections::HashSet;

/// What the checks made of a reply. The default is that of a reply that was not checked.
#[derive(Debug, Default)]
pub struct Verdict {
    pub cleanups: Vec<Edit>,
    pub issues: Vec<Issue>,
    pub damage: Vec<Damage>,
    /// The value that was checked, valid or not: after cleanup, and after merging a patch.
    pub value: Option<Value>,
}

impl From<Report> for Verdict {
    fn from(report: Report) -> Self {
        Self {
            cleanups: report.cleanups,
            issues: report.issues,
            damage: Vec::new(),
            value: report.document.map(|document| document.value),
        }
    }
}

/// All of a call that bears on its verdict.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub text: &'s str,
    pub finish: Finish,
    pub patch_paths: &'s [String],
    pub null_means_absent: bool,
}

impl<'s> Subject<'s> {
    pub fn of(attempt: &'s Attempt) -> Self {
        Self {
            text: &attempt.raw,
            finish: attempt.finish,
            patch_paths: &attempt.patch_paths,
            null_means_absent: attempt.null_means_absent,
        }
    }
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
    pub(super) fn judge(&self, earlier: &[Attempt], subject: Subject<'_>) -> Result<Verdict> {
        // A cut-off reply may parse, and still lack half of its items.
        if subject.finish != Finish::Complete {
            return Ok(Verdict::default());
        }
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
        let report = self.job.checker.check(subject.text, self.facts())?;
        if subject.null_means_absent
            && !report.issues.is_empty()
            && let Some(document) = &report.document
        {
            return self.without_stand_in_nulls(document, &report);
        }
        Ok(report.into())
    }

    /// A provider that has no optional keys was sent them as nullable. Each null that stands
    /// for "absent" is taken out again, as a recorded edit, and the rest is checked anew.
    fn without_stand_in_nulls(&self, document: &Document, report: &Report) -> Result<Verdict> {
        let checker = &self.job.checker;
        let mut value = document.value.clone();
        let mut cleanups = report.cleanups.clone();
        let mut locator = Locator::new(document);
        for issue in &report.issues {
            let path = Path::from_pointer(&issue.path, &document.value);
            if issue.stage == Stage::Schema
                && path.get(&value) == Some(&Value::Null)
                && let Some((Step::Key(key), parent)) = path.0.split_last()
                && is_optional(&checker.schema.value, parent, key)
                && let Some(Value::Object(members)) =
                    value.pointer_mut(&Path(parent.to_vec()).pointer())
            {
                members.shift_remove(key);
                cleanups.push(Edit {
                    kind: EditKind::StandInNull,
                    span: locator.member(&path),
                });
            }
        }
        let mut locate = |path: &Path, with_key| locator.locate(path, with_key);
        Ok(Verdict {
            cleanups,
            issues: checker.check_value(&value, self.facts(), &mut locate)?,
            damage: Vec::new(),
            value: Some(value),
        })
    }
}

/// Whether the schema lets the object at `parent` leave out `key`.
fn is_optional(root: &Value, parent: &[Step], key: &str) -> bool {
    let mut schemas = vec![root];
    for step in parent {
        schemas = tree::descend(root, schemas, step);
    }
    tree::alternatives(root, schemas).into_iter().any(|schema| {
        let mut required = schema["required"].as_array().into_iter().flatten();
        schema["properties"].get(key).is_some() && !required.any(|name| name == key)
    })
}

fn damage_as_issues(damage: &[Damage], baseline: Baseline<'_>, whole: Span) -> Vec<Issue> {
    let mut issues = Vec::new();
    for one in damage {
        let message = format!("{}, and no error asked for that; restore it", one.message);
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
