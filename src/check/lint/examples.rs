//! Examples that fail their own schema. Rules are left out: they may read an input.

use super::mistakes::SchemaMistakes;
use crate::check::schema::Schema;
use crate::issue::Span;
use crate::json::Path;
use crate::task::TaskSpec;
use serde_json::Value;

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
            let message = format!(
                "this example fails its own schema, and the model will copy it; mend {issue}"
            );
            mistakes.add(path.key("examples").index(index), message);
        }
    }
}

/// `node` as a schema of its own, with the definitions that it may refer to.
fn compile_alone(task: &TaskSpec, root: &Value, node: &Value) -> Option<Schema> {
    let mut members = node.as_object()?.clone();
    for keyword in ["$schema", "$defs", "definitions"] {
        if let Some(value) = root.get(keyword) {
            members.insert(keyword.into(), value.clone());
        }
    }
    let alone = TaskSpec {
        schema: Value::Object(members).to_string(),
        assert_formats: task.assert_formats,
        ..TaskSpec::default()
    };
    Schema::new(&alone).ok()
}
