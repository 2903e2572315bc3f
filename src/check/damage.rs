//! What a repair broke: items removed and values changed that no error asked for.

use crate::issue::{Issue, Stage};
use crate::json::diff::{self, Change};
use crate::json::{Path, Step, brief};
use crate::wording::for_model;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::HashSet;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Damage {
    pub kind: DamageKind,
    /// A JSON Pointer into the earlier value.
    pub path: String,
    #[serde(default)]
    pub place: String,
    #[serde(default)]
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DamageKind {
    Removed,
    Changed,
}

/// Compares a repair with the value before it, whose errors were `issues`.
pub fn find(before: &Value, issues: &[Issue], after: &Value) -> Vec<Damage> {
    let leeway = Leeway::new(before, issues);
    diff::changes(before, after)
        .iter()
        .filter_map(|change| leeway.damage_in(change))
        .collect()
}

/// The places that the errors gave a repair reason to touch, each with all that lies under it.
#[derive(Default)]
struct Leeway {
    may_change: HashSet<Vec<Step>>,
    may_remove: HashSet<Vec<Step>>,
}

impl Leeway {
    fn new(value: &Value, issues: &[Issue]) -> Self {
        let mut leeway = Self::default();
        for issue in issues {
            let path = Path::from_pointer(&issue.path, value);
            if issue.may_remove {
                let removable = match issue.stage {
                    // A rule about a duplicate title lets the whole item go.
                    Stage::Rule => path.enclosing_item(),
                    Stage::Syntax | Stage::Schema | Stage::Validator => path.clone(),
                };
                leeway.may_remove.insert(removable.0);
            }
            leeway.may_change.insert(path.0);
        }
        leeway
    }

    fn damage_in(&self, change: &Change<'_>) -> Option<Damage> {
        let path = &change.path;
        match (change.before, change.after) {
            (Some(old), None) if !covers(&self.may_remove, path) => {
                Some(Damage::removal(path, old))
            }
            (Some(old), Some(new)) if !covers(&self.may_change, path) => {
                Some(Damage::replacement(path, old, new))
            }
            _ => None,
        }
    }
}

/// Whether `path` or an ancestor of it is among `paths`.
fn covers(paths: &HashSet<Vec<Step>>, path: &Path) -> bool {
    (0..=path.0.len()).any(|length| paths.contains(&path.0[..length]))
}

impl std::fmt::Display for Damage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.place, self.message)
    }
}

impl Damage {
    fn new(kind: DamageKind, path: &Path, message: String) -> Self {
        Self {
            kind,
            path: path.pointer(),
            place: path.to_string(),
            message,
        }
    }

    fn removal(path: &Path, old: &Value) -> Self {
        let message = for_model!("was removed; it was {old}", old = brief(old));
        Self::new(DamageKind::Removed, path, message)
    }

    fn replacement(path: &Path, old: &Value, new: &Value) -> Self {
        let lost_its_content = new.is_null() && (old.is_array() || old.is_object());
        let kind = if lost_its_content {
            DamageKind::Removed
        } else {
            DamageKind::Changed
        };
        let message = for_model!(
            "changed from {old} to {new}",
            old = brief(old),
            new = brief(new)
        );
        Self::new(kind, path, message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::issue::{IssueKind, Span};
    use serde_json::json;

    fn damage(error_at: &str, stage: Stage, may_remove: bool, after: Value) -> Vec<String> {
        let before = json!({"t": [{"a": "x", "p": 1}, {"a": "y", "p": "bad"}, {"a": "z", "p": 3}], "n": 1.0});
        let issue = Issue {
            may_remove,
            ..Path::from_pointer(error_at, &before).issue(
                stage,
                IssueKind::Rule,
                Span::default(),
                String::new(),
            )
        };
        find(&before, &[issue], &after)
            .iter()
            .map(|one| format!("{:?} {}", one.kind, one.path))
            .collect()
    }

    #[test]
    fn a_fair_repair_is_no_damage_even_reordered() {
        assert_eq!(
            damage(
                "/t/1/p",
                Stage::Schema,
                false,
                json!({"n": 1, "t": [{"a": "z", "p": 3}, {"a": "x", "p": 1}, {"a": "y", "p": 2}]})
            ),
            [""; 0]
        );
    }

    #[test]
    fn deleting_the_failing_item_or_key_is_damage_and_later_items_are_not_blamed() {
        assert_eq!(
            damage(
                "/t/1/p",
                Stage::Schema,
                false,
                json!({"t": [{"a": "x", "p": 1}, {"a": "z", "p": 3}], "n": 1})
            ),
            ["Removed /t/1"]
        );
        assert_eq!(
            damage(
                "/t/1/p",
                Stage::Schema,
                false,
                json!({"t": [{"a": "x", "p": 1}, {"a": "y"}, {"a": "z", "p": 3}], "n": 2})
            ),
            ["Removed /t/1/p", "Changed /n"]
        );
        assert_eq!(
            damage(
                "/t/1/p",
                Stage::Schema,
                false,
                json!({"t": [{"a": "y", "p": 2}, {"a": "z", "p": 4}], "n": 1})
            ),
            ["Removed /t/0", "Changed /t/2/p"]
        );
    }

    /// The damage in a repair of `before`, each of whose items had an error at `field`.
    fn damage_in_list(before: &[Value], field: &str, after: Vec<Value>) -> Vec<String> {
        let list = json!(before);
        let issue = |index| {
            let path = Path::from_pointer(&format!("/{index}{field}"), &list);
            path.issue(
                Stage::Schema,
                IssueKind::Rule,
                Span::default(),
                String::new(),
            )
        };
        let issues: Vec<Issue> = (0..before.len()).map(issue).collect();
        find(&list, &issues, &after.into())
            .iter()
            .map(|one| format!("{:?} {}", one.kind, one.path))
            .collect()
    }

    #[test]
    fn a_long_list_is_judged_as_a_short_one_is() {
        type ItemMaker = fn(usize, bool) -> Value;
        fn id(n: usize, is_mended: bool) -> Value {
            if is_mended {
                json!(n)
            } else {
                json!(n.to_string())
            }
        }
        let shapes: [(&str, ItemMaker); 6] = [
            ("", id),
            (
                "/id",
                |n, mended| json!({"id": id(n, mended), "name": format!("part {n}")}),
            ),
            (
                "/part/ok",
                |n, mended| json!({"part": {"ok": mended, "code": n}}),
            ),
            ("/0", |n, mended| json!([mended, n])),
            // No one member tells the cells of a grid apart.
            (
                "/ok",
                |n, mended| json!({"ok": mended, "row": n / 60, "column": n % 60}),
            ),
            // The wrong values are right ones of other items.
            (
                "/rank",
                |n, mended| json!({"rank": n + usize::from(mended) * 7, "a": n, "b": n}),
            ),
        ];
        for (field, item) in shapes {
            for size in [50, 3600] {
                let before: Vec<Value> = (0..size).map(|n| item(n, false)).collect();
                let good: Vec<Value> = (0..size).map(|n| item(n, true)).collect();
                let mut shuffled = good.clone();
                fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
                shuffled.insert(0, item(9000, true));
                assert_eq!(damage_in_list(&before, field, shuffled), [""; 0], "{field}");
                let mut dropped = good;
                dropped.remove(9);
                assert_eq!(
                    damage_in_list(&before, field, dropped),
                    ["Removed /9"],
                    "{field}"
                );
            }
        }
    }

    #[test]
    fn removal_is_fair_only_where_the_error_asks_for_it() {
        let without_item = json!({"t": [{"a": "x", "p": 1}, {"a": "z", "p": 3}], "n": 1});
        assert_eq!(
            damage("/t/1/a", Stage::Rule, true, without_item.clone()),
            [""; 0]
        );
        assert_eq!(
            damage("/t/1/p", Stage::Schema, true, without_item.clone()),
            ["Removed /t/1"]
        );
        assert_eq!(
            damage("", Stage::Rule, false, without_item),
            ["Removed /t/1"]
        );
    }
}
