//! The verdict on one reply, given the attempts before it.

use super::{Attempt, Finish, Loop, patch};
use crate::check::damage;
use crate::error::Result;
use crate::issue::{Issue, IssueKind, Span, Stage};
use crate::json::cleanup::{Edit, EditKind};
use crate::json::{Document, Locator, Path, Step, schema_tree as tree};
use crate::task::settings::OnDamage;
use serde_json::Value;

/// A continuation that begins with this much of what came before is repeating it.
const OVERLAP_BYTES: usize = 6;

/// The attempt that a repair is measured against: the last that parsed and was not rejected for damage.
pub fn baseline(earlier: &[Attempt]) -> Option<(&Attempt, &Value)> {
    let sound = earlier.iter().rev().filter(|attempt| {
        attempt
            .issues
            .iter()
            .all(|issue| !issue.is(IssueKind::Damage))
    });
    sound
        .into_iter()
        .find_map(|attempt| Some((attempt, attempt.parsed.as_ref()?)))
}

/// Puts the cut-off text in front of its continuation, unless the model began again or repeated
/// itself: joined inside a string, that would pass as data. Such a reply is judged alone.
pub fn join(cut: &str, attempt: &mut Attempt) {
    let rest = attempt.raw.trim_start();
    let answer = &cut[cut.find(['{', '[']).unwrap_or(0)..];
    let head = &answer[..answer.floor_char_boundary(2 * OVERLAP_BYTES)];
    // After a comma, the next item may well begin as the first one did.
    let begins_again = rest.starts_with("```") && !cut.trim_end().ends_with(['}', ']'])
        || rest.starts_with(head) && !cut.trim_end().ends_with([',', '[', ':']);
    let repeats = (OVERLAP_BYTES..=rest.len().min(400)).any(|length| {
        rest.get(..length)
            .is_some_and(|start| cut.trim_end().ends_with(start))
    });
    if !begins_again && !repeats {
        attempt.raw.insert_str(0, cut);
        attempt.continued_at = Some(cut.len());
    }
}

impl Loop {
    pub(super) fn judge(&self, earlier: &[Attempt], attempt: &mut Attempt) -> Result<()> {
        (
            attempt.cleanups,
            attempt.issues,
            attempt.damage,
            attempt.parsed,
        ) = (Vec::new(), Vec::new(), Vec::new(), None);
        // A cut-off reply may parse, and still lack half of its items.
        if attempt.finish != Finish::Complete {
            return Ok(());
        }
        let baseline = baseline(earlier);
        match baseline.filter(|_| !attempt.patch_paths.is_empty()) {
            Some((base, value)) => patch::merge(self, base, value, attempt)?,
            None => {
                let report = self.job.checker.check(&attempt.raw, self.facts())?;
                (attempt.cleanups, attempt.issues) = (report.cleanups, report.issues);
                if let Some(document) = report.document {
                    attempt.parsed = Some(self.without_stand_in_nulls(document, attempt)?);
                }
            }
        }
        if let (Some((base, before)), Some(after)) = (baseline, &attempt.parsed) {
            attempt.damage = damage::find(before, &base.issues, after);
        }
        if self.settings.on_damage == OnDamage::Reject {
            let whole = Span::new(0, attempt.raw.len());
            attempt.issues.extend(attempt.damage.iter().map(|damage| {
                let message = format!(
                    "{}, and no error asked for that; restore it",
                    damage.message
                );
                Issue {
                    path: damage.path.clone(),
                    place: damage.place.clone(),
                    ..Path::default().issue(Stage::Rule, IssueKind::Damage, whole, message)
                }
            }));
            // The errors that the deletion hid still stand.
            if let Some((base, _)) = baseline {
                let removed: std::collections::HashSet<&str> = attempt
                    .damage
                    .iter()
                    .map(|damage| damage.path.as_str())
                    .collect();
                let was_removed = |issue: &&Issue| {
                    issue
                        .path
                        .match_indices('/')
                        .map(|(at, _)| &issue.path[..at])
                        .chain([&*issue.path])
                        .any(|path| removed.contains(path))
                };
                attempt
                    .issues
                    .extend(base.issues.iter().filter(was_removed).map(|issue| Issue {
                        span: whole,
                        ..issue.clone()
                    }));
            }
        }
        Ok(())
    }

    /// OpenAI's strict mode has no optional keys, so they were sent as nullable. Each null that
    /// stands for "absent" is taken out again, as a recorded edit.
    fn without_stand_in_nulls(&self, document: Document, attempt: &mut Attempt) -> Result<Value> {
        if !attempt.null_means_absent || attempt.issues.is_empty() {
            return Ok(document.value);
        }
        let root = &*self.job.checker.schema.value;
        let (mut value, mut locator) = (document.value.clone(), Locator::new(&document));
        for issue in attempt
            .issues
            .iter()
            .filter(|issue| issue.stage == Stage::Schema)
        {
            let path = Path::from_pointer(&issue.path, &document.value);
            let Some((Step::Key(key), parent)) = path
                .0
                .split_last()
                .filter(|_| path.get(&value).is_some_and(Value::is_null))
            else {
                continue;
            };
            let schemas = tree::alternatives(
                root,
                parent
                    .iter()
                    .fold(vec![root], |here, step| tree::descend(root, here, step)),
            );
            let is_optional = |node: &&Value| {
                node["properties"].get(key).is_some()
                    && !node["required"]
                        .as_array()
                        .is_some_and(|names| names.iter().any(|name| name == key))
            };
            if let Some(Value::Object(members)) = value
                .pointer_mut(&Path(parent.to_vec()).pointer())
                .filter(|_| schemas.iter().any(is_optional))
            {
                members.shift_remove(key);
                attempt.cleanups.push(Edit {
                    kind: EditKind::StandInNull,
                    span: locator.member(&path),
                });
            }
        }
        attempt.issues =
            self.job
                .checker
                .check_value(&value, self.facts(), &mut |path, with_key| {
                    locator.locate(path, with_key)
                })?;
        Ok(value)
    }
}
