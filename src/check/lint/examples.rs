//! Examples that fail their own schema. Rules are left out: they may read an input.

use super::mistakes::SchemaMistakes;
use crate::check::schema::Schema;
use crate::issue::Span;
use crate::json::{Path, schema_tree as tree};
use crate::task::TaskSpec;
use crate::wording::phrase;
use serde_json::{Map, Value};
use std::collections::HashSet;

pub fn lint(
    task: &TaskSpec,
    root: &Schema,
    path: &Path,
    node: &Value,
    mistakes: &mut SchemaMistakes<'_>,
) {
    let Some(examples) = node["examples"].as_array() else {
        return;
    };
    if path.0.is_empty() {
        check_each(examples, root, path, mistakes);
    } else if let Some(subschema) = compile_alone(task, &root.value, node) {
        check_each(examples, &subschema, path, mistakes);
    }
}

fn check_each(examples: &[Value], schema: &Schema, path: &Path, mistakes: &mut SchemaMistakes<'_>) {
    for (index, example) in examples.iter().enumerate() {
        if let Ok(issues) = schema.check(example, &mut |_, _| Span::default())
            && let Some(issue) = issues.first()
        {
            let message = phrase!(
                "this example fails its own schema, and the model will copy it; mend {issue}",
                issue
            );
            mistakes.add(path.key("examples").index(index), message);
        }
    }
}

/// `node` as a schema of its own, with the definitions that it may refer to.
fn compile_alone(task: &TaskSpec, root: &Value, node: &Value) -> Option<Schema> {
    let mut members = node.as_object()?.clone();
    if let Some(draft) = root.get("$schema") {
        members.insert("$schema".into(), draft.clone());
    }
    // Compiling every definition for each example would take quadratic time.
    let reached = reached_from(root, node);
    for keyword in ["$defs", "definitions"] {
        let Value::Object(definitions) = &root[keyword] else {
            continue;
        };
        if reached.is_empty() {
            continue;
        }
        let mut needed = Map::new();
        for (name, definition) in definitions {
            let mut is_needed = false;
            tree::walk(definition, &mut |_, part| {
                is_needed |= reached.contains(&std::ptr::from_ref(part));
            });
            if is_needed {
                needed.insert(name.clone(), definition.clone());
            }
        }
        members.insert(keyword.into(), needed.into());
    }
    let alone = TaskSpec {
        schema: Value::Object(members).to_string(),
        assert_formats: task.assert_formats,
        ..TaskSpec::default()
    };
    Schema::new(&alone).ok()
}

/// The addresses of the subschemas that references lead to, from `node` on.
fn reached_from(root: &Value, node: &Value) -> HashSet<*const Value> {
    let mut reached = HashSet::new();
    let mut pending = vec![node];
    while let Some(next) = pending.pop() {
        tree::walk(next, &mut |_, part| {
            if let Some(reference) = part["$ref"].as_str()
                && let Some(target) = tree::target(root, reference)
                && reached.insert(std::ptr::from_ref(target))
            {
                pending.push(target);
            }
        });
    }
    reached
}
