//! Templates that do not parse, or whose variables will not be filled in.

use crate::error::{Error, Result};
use crate::issue::Span;
use crate::prompt::feedback::Feedback;
use crate::prompt::template::Template;
use crate::task::{TaskSpec, Vars};
use crate::wording::phrase;

pub fn lint(task: &TaskSpec, vars: &Vars) -> Vec<Error> {
    let mut known = vec!["input", "schema"];
    known.extend(vars.keys().map(String::as_str));

    let mut errors = Vec::new();
    for (part, _, source) in task.templates() {
        for error in lint_template(source, &known) {
            errors.push(error.within(part));
        }
    }
    if let Err(error) = lint_feedback(task, vars) {
        errors.push(error);
    }
    errors
}

fn lint_template(source: &str, known: &[&str]) -> Vec<Error> {
    let mut errors = match Template::new(source) {
        Ok(template) => template.undefined(known),
        Err(error) => vec![error],
    };
    errors.extend(known.iter().filter_map(|name| single_braces(source, name)));
    errors
}

fn lint_feedback(task: &TaskSpec, vars: &Vars) -> Result<()> {
    Feedback::new(task.feedback.as_deref())?.require(vars)
}

/// The first `{name}` that was meant as `{{ name }}`.
fn single_braces(source: &str, name: &str) -> Option<Error> {
    let written = format!("{{{name}}}");
    let (start, _) = source
        .match_indices(&written)
        .find(|(start, _)| !source[..*start].ends_with('{'))?;
    let message = phrase!(
        "`{written}` is sent as it stands; write `{{{{ {name} }}}}`",
        written,
        name
    );
    Some(Error::new(message).at(Span::new(start, start + written.len())))
}
