//! The `patch` strategy: ask for the failing paths alone, so that nothing else can change.

use super::judge::{Baseline, Subject};
use super::{Attempt, Loop, Verdict};
use crate::error::Result;
use crate::issue::{Issue, IssueKind, Stage};
use crate::json::{Locator, Path, Step, cleanup, diff, schema_tree as tree};
use crate::limits;
use crate::prompt::feedback::REMOVE;
use serde_json::{Map, Value, json};

/// The paths to ask for. None if a patch cannot mend this attempt, which then goes back whole.
pub fn paths(attempt: &Attempt) -> Vec<Path> {
    let Some(value) = attempt.value() else {
        return Vec::new();
    };
    let needs_whole_value = |issue: &Issue| issue.path.is_empty() || issue.is(IssueKind::Damage);
    if attempt.issues.iter().any(needs_whole_value) {
        return Vec::new();
    }
    // Of two paths, one inside the other, the outer is enough.
    let mut paths: Vec<Path> = Vec::new();
    for issue in attempt.issues.iter().take(limits::FEEDBACK_ERRORS) {
        let path = Path::from_pointer(&issue.path, value);
        if !paths.iter().any(|other| path.0.starts_with(&other.0)) {
            paths.retain(|other| !other.0.starts_with(&path.0));
            paths.push(path);
        }
    }
    paths
}

/// The schema of the patch itself, for the modes in which the provider enforces one.
pub fn schema(root: &Value, earlier: &[Attempt], pointers: &[String]) -> Value {
    let patched = Baseline::among(earlier).map_or(&Value::Null, |baseline| baseline.value);
    let mut properties = Map::new();
    for pointer in pointers {
        let path = Path::from_pointer(pointer, patched);
        let mut schemas = vec![root];
        for step in &path.0 {
            schemas = tree::descend(root, schemas, step);
        }
        let mut choices: Vec<Value> = schemas.into_iter().cloned().collect();
        choices.push(json!({"type": "string", "enum": [REMOVE]}));
        properties.insert(path.to_string(), json!({"anyOf": choices}));
    }
    let mut schema = json!({
        "type": "object",
        "required": properties.keys().collect::<Vec<_>>(),
        "properties": properties,
        "additionalProperties": false,
    });
    for keyword in ["$defs", "definitions"] {
        if let Some(definitions) = root.get(keyword) {
            schema[keyword] = definitions.clone();
        }
    }
    schema
}

/// A path that was asked for, and where the reply gives its new value.
struct Answer<'a> {
    asked: &'a Path,
    in_reply: Path,
}

impl Loop {
    /// Reads a patch, lays it over the baseline, and checks the result.
    pub(super) fn judge_patch(
        &self,
        baseline: Baseline<'_>,
        subject: Subject<'_>,
    ) -> Result<Verdict> {
        let asked: Vec<Path> = subject
            .patch_paths
            .iter()
            .map(|pointer| Path::from_pointer(pointer, baseline.value))
            .collect();
        let is_patch = |value: &Value| !answers_by_name(&asked, value).is_empty();
        let cleaned = match cleanup::clean(subject.text, &is_patch) {
            Ok(cleaned) => cleaned,
            Err(fault) => {
                return Ok(Verdict {
                    issues: vec![fault.into_issue()],
                    ..Verdict::default()
                });
            }
        };
        let reply = &cleaned.document;
        let answers = answers(&asked, baseline.value, &reply.value);
        let merged = merge(baseline, &answers, &reply.value);
        let mut locator = Locator::new(reply);
        let mut locate = |path: &Path, with_key| match place_in_reply(&answers, path) {
            Some(in_reply) => locator.locate(&in_reply, with_key),
            None => reply.spans.value,
        };
        let issues = self
            .job
            .checker
            .check_value(&merged, self.facts(), &mut locate)?;
        Ok(Verdict {
            cleanups: cleaned.edits,
            issues,
            damage: Vec::new(),
            value: Some(merged),
        })
    }
}

/// Last path first, so that deleting an item does not move those still to be deleted.
fn answers<'a>(asked: &'a [Path], before: &Value, reply: &Value) -> Vec<Answer<'a>> {
    let mut answers = answers_by_name(asked, reply);
    if answers.is_empty() && keeps_its_items(before, reply) {
        // Models often send the whole value anyway. Only the asked paths are taken from it.
        for path in asked {
            answers.push(Answer {
                asked: path,
                in_reply: path.clone(),
            });
        }
    }
    answers.sort_by(|a, b| b.asked.cmp(a.asked));
    answers
}

/// The reply's keys that name an asked path, in either spelling.
fn answers_by_name<'a>(asked: &'a [Path], reply: &Value) -> Vec<Answer<'a>> {
    let mut answers = Vec::new();
    for key in reply.as_object().into_iter().flat_map(Map::keys) {
        let is_named = |path: &&Path| path.to_string() == *key || path.pointer() == *key;
        if let Some(path) = asked.iter().find(is_named) {
            answers.push(Answer {
                asked: path,
                in_reply: Path::default().key(key),
            });
        }
    }
    answers
}

fn place_in_reply(answers: &[Answer<'_>], path: &Path) -> Option<Path> {
    answers.iter().find_map(|answer| {
        let below = path.0.strip_prefix(answer.asked.0.as_slice())?;
        Some(Path([&answer.in_reply.0, below].concat()))
    })
}

fn merge(baseline: Baseline<'_>, answers: &[Answer<'_>], reply: &Value) -> Value {
    let mut merged = baseline.value.clone();
    let mut deletions = Vec::new();
    for Answer { asked, in_reply } in answers {
        let pointer = asked.pointer();
        let mut removable = baseline
            .issues
            .iter()
            .filter(|issue| issue.may_remove && issue.path == pointer)
            .peekable();
        let is_deleted = match in_reply.get(reply) {
            Some(value) if value == REMOVE => true,
            Some(value) => {
                set(&mut merged, asked, value.clone());
                false
            }
            None => removable.peek().is_some(),
        };
        if !is_deleted {
            continue;
        }
        // Under a rule against duplicates, it is the whole item that must go.
        if removable.any(|issue| issue.stage == Stage::Rule) {
            deletions.push(asked.enclosing_item());
        } else {
            deletions.push((*asked).clone());
        }
    }
    deletions.dedup();
    for path in &deletions {
        delete(&mut merged, path);
    }
    merged
}

/// Whether an index means the same item in both values.
fn keeps_its_items(before: &Value, reply: &Value) -> bool {
    diff::changes(before, reply).iter().all(|change| {
        let is_item = matches!(change.path.0.last(), Some(Step::Index(_)));
        let Some(after) = change.after else {
            return !is_item;
        };
        let is_in_place = change
            .path
            .get(reply)
            .is_some_and(|there| std::ptr::eq(there, after));
        let is_new_item = is_item && change.before.is_none();
        is_in_place && !is_new_item
    })
}

/// The container of what `path` names, and the last step into it.
fn parent_of<'v, 'p>(root: &'v mut Value, path: &'p Path) -> Option<(&'v mut Value, &'p Step)> {
    let (last, parent) = path.0.split_last()?;
    Some((root.pointer_mut(&Path(parent.to_vec()).pointer())?, last))
}

fn set(root: &mut Value, path: &Path, value: Value) {
    match parent_of(root, path) {
        Some((Value::Object(members), Step::Key(key))) => {
            members.insert(key.clone(), value);
        }
        Some((Value::Array(items), Step::Index(index))) if *index < items.len() => {
            items[*index] = value;
        }
        _ => {}
    }
}

fn delete(root: &mut Value, path: &Path) {
    match parent_of(root, path) {
        Some((Value::Object(members), Step::Key(key))) => {
            members.shift_remove(key);
        }
        Some((Value::Array(items), Step::Index(index))) if *index < items.len() => {
            items.remove(*index);
        }
        _ => {}
    }
}
