//! The `patch` strategy: ask for the failing paths alone, so that nothing else can change.

use super::{Attempt, Loop, judge};
use crate::error::Result;
use crate::issue::{Span, Stage};
use crate::json::{Locator, Path, Step, cleanup, diff, schema_tree as tree};
use crate::limits;
use crate::prompt::feedback::REMOVE;
use serde_json::{Map, Value, json};

/// The paths to ask for. None if a patch cannot mend this attempt, which then goes back whole.
pub fn paths(attempt: &Attempt) -> Vec<Path> {
    let needs_whole_value = attempt
        .issues
        .iter()
        .any(|issue| issue.path.is_empty() || issue.is(crate::issue::IssueKind::Damage));
    let Some(value) = attempt.parsed.as_ref().filter(|_| !needs_whole_value) else {
        return Vec::new();
    };
    let mut paths: Vec<Path> = Vec::new();
    for path in attempt
        .issues
        .iter()
        .take(limits::FEEDBACK_ERRORS)
        .map(|issue| Path::from_pointer(&issue.path, value))
    {
        if !paths.iter().any(|other| path.0.starts_with(&other.0)) {
            paths.retain(|other| !other.0.starts_with(&path.0));
            paths.push(path);
        }
    }
    paths
}

/// The schema of the patch itself, for the modes in which the provider enforces one.
pub fn schema(root: &Value, earlier: &[Attempt], pointers: &[String]) -> Value {
    let base = judge::baseline(earlier).map_or(&Value::Null, |(_, value)| value);
    let member = |pointer: &String| {
        let path = Path::from_pointer(pointer, base);
        let schemas = path
            .0
            .iter()
            .fold(vec![root], |here, step| tree::descend(root, here, step));
        let choices: Vec<Value> = schemas
            .into_iter()
            .cloned()
            .chain([json!({"type": "string", "enum": [REMOVE]})])
            .collect();
        (path.to_string(), json!({"anyOf": choices}))
    };
    let properties: Map<String, Value> = pointers.iter().map(member).collect();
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

/// Reads a patch, lays it over `before`, and checks the result.
pub fn merge(state: &Loop, base: &Attempt, before: &Value, attempt: &mut Attempt) -> Result<()> {
    let asked: Vec<Path> = attempt
        .patch_paths
        .iter()
        .map(|pointer| Path::from_pointer(pointer, before))
        .collect();
    let named = |key: &str| {
        asked
            .iter()
            .find(|path| path.to_string() == key || path.pointer() == key)
    };
    let is_patch = |value: &Value| {
        value
            .as_object()
            .is_some_and(|members| members.keys().any(|key| named(key).is_some()))
    };
    let cleaned = match cleanup::clean(&attempt.raw, &is_patch) {
        Ok(cleaned) => cleaned,
        Err(fault) => {
            attempt.issues = vec![fault.into_issue()];
            return Ok(());
        }
    };
    attempt.cleanups = cleaned.edits;
    let (reply, mut locator) = (&cleaned.document.value, Locator::new(&cleaned.document));
    // Each asked path, with the path of its new value in the reply.
    let mut given: Vec<(&Path, Path)> = reply
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, _)| Some((named(key)?, Path::default().key(key))))
        .collect();
    if given.is_empty() && keeps_its_items(before, reply) {
        // Models often send the whole value anyway. Only the asked paths are taken from it.
        given = asked.iter().map(|path| (path, path.clone())).collect();
    }
    // Last first, so that deleting an item does not move those still to be set.
    given.sort_by(|a, b| b.0.cmp(a.0));
    let (mut merged, mut deleted) = (before.clone(), Vec::new());
    for (path, source) in &given {
        match source.get(reply) {
            Some(value) if value != REMOVE => set(&mut merged, path, Some(value)),
            Some(_) => deleted.push(removal(base, path)),
            None if base
                .issues
                .iter()
                .any(|issue| issue.may_remove && issue.path == path.pointer()) =>
            {
                deleted.push(removal(base, path))
            }
            None => {}
        }
    }
    deleted.dedup();
    deleted.iter().for_each(|path| set(&mut merged, path, None));
    let whole = cleaned.document.spans.value;
    let mut locate = |path: &Path, with_key: bool| -> Span {
        let Some((asked, source)) = given.iter().find(|(asked, _)| path.0.starts_with(&asked.0))
        else {
            return whole;
        };
        locator.locate(
            &Path([&source.0, &path.0[asked.0.len()..]].concat()),
            with_key,
        )
    };
    attempt.issues = state
        .job
        .checker
        .check_value(&merged, state.facts(), &mut locate)?;
    attempt.parsed = Some(merged);
    Ok(())
}

/// Whether an index means the same item in both values.
fn keeps_its_items(before: &Value, reply: &Value) -> bool {
    let in_place = |change: &diff::Change<'_>| match change.after {
        Some(after) => {
            change
                .path
                .get(reply)
                .is_some_and(|there| std::ptr::eq(there, after))
                && (change.before.is_some() || !is_item(&change.path))
        }
        None => !is_item(&change.path),
    };
    diff::changes(before, reply).iter().all(in_place)
}

fn is_item(path: &Path) -> bool {
    matches!(path.0.last(), Some(Step::Index(_)))
}

/// What deleting at `path` takes out: under a rule against duplicates, the whole item.
fn removal(base: &Attempt, path: &Path) -> Path {
    let is_duplicate = base.issues.iter().any(|issue| {
        issue.stage == Stage::Rule && issue.may_remove && issue.path == path.pointer()
    });
    if is_duplicate {
        path.enclosing_item()
    } else {
        path.clone()
    }
}

fn set(root: &mut Value, path: &Path, value: Option<&Value>) {
    let Some((last, parent)) = path.0.split_last() else {
        return;
    };
    match (
        root.pointer_mut(&Path(parent.to_vec()).pointer()),
        last,
        value,
    ) {
        (Some(Value::Object(members)), Step::Key(key), Some(value)) => {
            drop(members.insert(key.clone(), value.clone()))
        }
        (Some(Value::Object(members)), Step::Key(key), None) => drop(members.shift_remove(key)),
        (Some(Value::Array(items)), Step::Index(index), value) if *index < items.len() => {
            drop(items.splice(*index..=*index, value.cloned()))
        }
        _ => {}
    }
}
