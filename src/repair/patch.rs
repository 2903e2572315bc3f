//! The `patch` strategy: ask for the failing paths alone, so that nothing else can change.

use super::judge::{Baseline, Subject, judge_restored};
use super::{Attempt, Loop, Verdict};
use crate::check;
use crate::error::Result;
use crate::issue::{Issue, IssueKind, Stage};
use crate::json::cleanup::{self, Cleaned, Sought};
use crate::json::{Locator, Path, Step, diff, schema_tree as tree};
use crate::limits;
use crate::prompt::feedback::REMOVE;
use crate::task::settings::Mode;
use crate::wording::for_model;
use serde_json::{Map, Value, json};

const LONGEST_TOOL_KEY: usize = 64;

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
pub fn schema(root: &Value, baseline: Baseline<'_>, pointers: &[String], mode: Mode) -> Value {
    let mut properties = Map::new();
    for (position, pointer) in pointers.iter().enumerate() {
        let path = Path::from_pointer(pointer, baseline.value);
        let mut schemas = vec![root];
        for step in &path.0 {
            schemas = tree::descend(root, schemas, step);
        }
        let mut choices: Vec<Value> = schemas.into_iter().cloned().collect();
        let must_go = |issue: &Issue| issue.may_remove && issue.path == *pointer;
        if choices.is_empty() && !baseline.issues.iter().any(must_go) {
            choices.push(json!({}));
        }
        choices.push(json!({"type": "string", "enum": [REMOVE]}));
        let mut property = json!({"anyOf": choices});
        let mut name = path.to_string();
        if mode == Mode::Tool && !is_plain_tool_key(&name) {
            property["description"] = for_model!("The new value of {name}", name).into();
            name = tool_key(position, &path);
        }
        properties.insert(name, property);
    }
    let mut schema = json!({
        "type": "object",
        "required": properties.keys().collect::<Vec<_>>(),
        "properties": properties,
        "additionalProperties": false,
    });
    if point_into_whole(&mut schema) {
        let mut whole = root.clone();
        point_into_whole(&mut whole);
        tree::make_embeddable(&mut whole);
        schema["$defs"] = json!({"whole": whole});
    }
    schema
}

/// Makes each reference point into the task's schema under `$defs`. Returns whether there is one.
fn point_into_whole(node: &mut Value) -> bool {
    let mut has_reference = false;
    if let Some(Value::String(reference)) = node.get_mut("$ref") {
        has_reference = true;
        if reference == "#" || reference.starts_with("#/") {
            reference.replace_range(..1, "#/$defs/whole");
        }
    }
    // Not only subschemas, since a reference may lead anywhere, as to OpenAPI's `components`.
    let children: Vec<&mut Value> = match node {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(members) => members.values_mut().collect(),
        _ => Vec::new(),
    };
    for child in children {
        has_reference |= point_into_whole(child);
    }
    has_reference
}

/// Whether every provider allows this key at the root of a tool's schema.
pub fn is_plain_tool_key(key: &str) -> bool {
    (1..=LONGEST_TOOL_KEY).contains(&key.len()) && key.chars().all(is_plain_in_tool_key)
}

fn is_plain_in_tool_key(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
}

/// `1-items.0.count`, for the first path that is asked for.
fn tool_key(position: usize, path: &Path) -> String {
    let steps: Vec<String> = Path::tokens(&path.pointer()).collect();
    let key = format!("{}-{}", position + 1, steps.join("."));
    let plain = key.chars().filter(|c| is_plain_in_tool_key(*c));
    plain.take(LONGEST_TOOL_KEY).collect()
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
        let sought = Sought {
            fits: &is_patch,
            asked: &self.job.checker.asked.as_patch(),
            tool: subject.missed_tool,
        };
        let reply = cleanup::clean_for(subject.text, sought);
        let root = &self.job.checker.schema.value;
        // Only strict mode has stand-ins.
        let sent = schema(root, baseline, subject.patch_paths, Mode::Strict);
        judge_restored(reply, subject.stand_ins, &sent, |cleaned| {
            self.judge_merged(baseline, &asked, cleaned)
        })
    }

    fn judge_merged(
        &self,
        baseline: Baseline<'_>,
        asked: &[Path],
        cleaned: Cleaned,
    ) -> Result<Verdict> {
        let reply = &cleaned.document;
        let answers = answers(asked, baseline.value, &reply.value);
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
            warnings: check::warnings(cleaned.warning, &issues),
            issues,
            damage: Vec::new(),
            value: Some(merged),
            ..Verdict::default()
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

/// The reply's keys that name an asked path, in any of its spellings.
fn answers_by_name<'a>(asked: &'a [Path], reply: &Value) -> Vec<Answer<'a>> {
    let mut answers = Vec::new();
    for key in reply.as_object().into_iter().flat_map(Map::keys) {
        let is_named = |path: &&Path| path.to_string() == *key || path.pointer() == *key;
        let by_tool_key = || {
            let mut numbered = asked.iter().enumerate();
            let (_, path) = numbered.find(|(position, path)| tool_key(*position, path) == *key)?;
            Some(path)
        };
        if let Some(path) = asked.iter().find(is_named).or_else(by_tool_key) {
            answers.push(Answer {
                asked: path,
                in_reply: Path::default().key(key),
            });
        }
    }
    answers
}

/// Where `path` of the merged value stands in a patch.
pub(super) fn path_in_reply(
    asked: &[Path],
    before: &Value,
    reply: &Value,
    path: &Path,
) -> Option<Path> {
    place_in_reply(&answers(asked, before, reply), path)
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
