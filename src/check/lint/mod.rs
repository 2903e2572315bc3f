//! Mistakes in a task that would otherwise pass in silence. Each has its place and its fix.

mod drafts;
mod examples;
mod formats;
mod keywords;
mod mistakes;
mod objects;
mod templates;
mod unchecked;

pub use unchecked::unchecked;

use super::Checker;
use super::schema::Schema;
use crate::error::Error;
use crate::json::schema_tree as tree;
use crate::task::{TaskSpec, Vars};
use mistakes::SchemaMistakes;

/// `vars` are the task's, with those that its cases or flags supply.
pub fn lint(task: &TaskSpec, checker: &Checker, vars: &Vars) -> Vec<Error> {
    [unchecked(&checker.schema), advice(task, checker, vars)].concat()
}

/// The findings other than [`unchecked`].
pub fn advice(task: &TaskSpec, checker: &Checker, vars: &Vars) -> Vec<Error> {
    let mut errors = lint_schema(task, &checker.schema);
    errors.extend(templates::lint(task, vars));
    errors.extend(checker.rules.undefined(vars));
    errors.extend(checker.rules.unknown_fields(&checker.schema.value));
    errors
}

fn lint_schema(task: &TaskSpec, schema: &Schema) -> Vec<Error> {
    let root = &schema.document.value;
    let mut mistakes = SchemaMistakes::new(&schema.document);
    tree::walk(root, &mut |path, node| {
        formats::unbounded(path, node, &mut mistakes);
        keywords::unmeetable(path, node, &mut mistakes);
        objects::lint(root, path, node, &mut mistakes);
        examples::lint(task, schema, path, node, &mut mistakes);
    });
    mistakes.into_errors()
}
