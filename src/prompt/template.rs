//! Jinja templates that print values as JSON.

use crate::error::{Error, Result};
use crate::issue::Span;
use crate::task::Vars;
use crate::{limits, text};
use minijinja::value::ValueKind;
use minijinja::{Environment, ErrorKind, UndefinedBehavior};
use serde_json::{Number, Value};
use std::collections::BTreeSet;

/// A value as a template sees it.
pub type Binding = minijinja::Value;

/// What the one template in each environment is called.
const NAME: &str = "template";

/// What may follow a variable that need not be set, without its spaces.
const FALLBACKS: &[&str] = &["|default", "isdefined", "isnotdefined", "isundefined"];
/// How far after a variable one of those is looked for.
const FALLBACK_CHARS: usize = 20;

#[derive(Debug)]
pub struct Template {
    environment: Environment<'static>,
    source: String,
    /// The variables that it reads and does not set itself.
    variables: BTreeSet<String>,
}

impl Template {
    pub fn new(source: &str) -> Result<Self> {
        let mut environment = environment();
        environment
            .add_template_owned(NAME, source.to_owned())
            .map_err(explain)?;
        let compiled = environment.get_template(NAME).map_err(explain)?;
        let mut variables = BTreeSet::from_iter(compiled.undeclared_variables(false));
        // Functions such as `range` count as undeclared too.
        for (global, _) in environment.globals() {
            variables.remove(global);
        }
        Ok(Self {
            environment,
            source: source.into(),
            variables,
        })
    }

    pub fn uses(&self, name: &str) -> bool {
        self.variables.contains(name)
    }

    /// An error for each variable that is used, not `known`, and not given a fallback.
    pub fn undefined(&self, known: &[&str]) -> Vec<Error> {
        let mut errors = Vec::new();
        for name in &self.variables {
            if known.contains(&name.as_str()) {
                continue;
            }
            let uses = self.uses_of(name);
            if uses.iter().any(|span| self.has_fallback(*span)) {
                continue;
            }
            let advice = text::suggest(name, known);
            let message = format!(
                "the template variable `{name}` is not set under [vars] or by --var; {advice}"
            );
            errors.push(Error::new(message).at(uses.first().copied()));
        }
        errors
    }

    /// Where `name` stands inside `{{ }}` or `{% %}`.
    fn uses_of(&self, name: &str) -> Vec<Span> {
        let mut uses = Vec::new();
        for (at, _) in self.source.match_indices(name) {
            let before = &self.source[..at];
            let last_opening = before.rfind("{{").max(before.rfind("{%"));
            let last_closing = before.rfind("}}").max(before.rfind("%}"));
            if last_opening > last_closing {
                uses.push(Span::new(at, at + name.len()));
            }
        }
        uses
    }

    /// Whether the variable at `span` is tested or given a default there.
    fn has_fallback(&self, span: Span) -> bool {
        let is_condition = self.source[..span.start].ends_with("if ");
        let after = self.source[span.end..].chars().take(FALLBACK_CHARS);
        let after: String = after.filter(|c| *c != ' ').collect();
        is_condition || FALLBACKS.iter().any(|fallback| after.starts_with(fallback))
    }

    /// Renders with the values that `lookup` gives. Only the names in use are looked up.
    /// `known` is asked only to explain an undefined variable.
    pub fn render(
        &self,
        lookup: &dyn Fn(&str) -> Option<Binding>,
        known: &dyn Fn() -> Vec<String>,
    ) -> Result<String> {
        let mut context = Vec::new();
        for name in &self.variables {
            if let Some(binding) = lookup(name) {
                context.push((name.as_str(), binding));
            }
        }
        let compiled = self.environment.get_template(NAME).map_err(explain)?;
        let error = match compiled.render(Binding::from_pairs(context)) {
            Ok(text) => return Ok(text),
            Err(error) => error,
        };
        // minijinja's own error does not name the variable.
        if error.kind() == ErrorKind::UndefinedError {
            let known = known();
            let known: Vec<&str> = known.iter().map(String::as_str).collect();
            if let Some(undefined) = self.undefined(&known).into_iter().next() {
                return Err(undefined);
            }
        }
        Err(explain(error))
    }
}

/// The variables that a template may use: those `built_in` for it, and the task's.
pub(super) fn known_names<'n>(built_in: &[&'n str], vars: &'n Vars) -> Vec<&'n str> {
    let mut names = built_in.to_vec();
    names.extend(vars.keys().map(String::as_str));
    names
}

fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_fuel(Some(limits::TEMPLATE_STEPS));
    // The default prints `True` and `None`, which would show a model invalid JSON.
    environment.set_formatter(|output, _, value| {
        match value.as_str() {
            Some(text) => output.write_str(text)?,
            None if value.is_undefined() => {}
            None => output.write_str(&as_json(value))?,
        }
        Ok(())
    });
    environment
}

fn explain(error: minijinja::Error) -> Error {
    let detail = error.detail().unwrap_or_default();
    let message = match error.kind() {
        ErrorKind::OutOfFuel => format!(
            "the template takes more than the limit of {} steps; loop or print less",
            limits::TEMPLATE_STEPS
        ),
        ErrorKind::SyntaxError => format!(
            "the template does not parse: {detail}; \
             put literal braces between {{% raw %}} and {{% endraw %}}"
        ),
        kind => format!("the template cannot be filled in: {kind} {detail}"),
    };
    Error::new(message.trim_end()).at(error.range().map(Span::from))
}

/// A JSON value as a template sees it.
pub fn value(json: &Value) -> Binding {
    match json {
        Value::Null => Binding::from(()),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number_binding(number),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(value).collect::<Vec<_>>().into(),
        Value::Object(members) => Binding::from_pairs(
            members
                .iter()
                .map(|(key, member)| (key.as_str(), value(member))),
        ),
    }
}

fn number_binding(number: &Number) -> Binding {
    if let Some(integer) = number.as_i128() {
        integer.into()
    } else if let Some(float) = number.as_f64() {
        float.into()
    } else {
        number.as_str().into()
    }
}

fn as_json(value: &Binding) -> String {
    match value.kind() {
        ValueKind::None | ValueKind::Undefined => "null".into(),
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::Number => value.to_string(),
        ValueKind::Seq | ValueKind::Iterable => {
            let items: Vec<String> = entries(value).map(|item| as_json(&item)).collect();
            format!("[{}]", items.join(", "))
        }
        ValueKind::Map => {
            let mut members = Vec::new();
            for key in entries(value) {
                let member = value.get_item(&key).unwrap_or_default();
                members.push(format!("{}: {}", quoted(&key), as_json(&member)));
            }
            format!("{{{}}}", members.join(", "))
        }
        _ => quoted(value),
    }
}

/// The items of a list, or the keys of a map.
fn entries(value: &Binding) -> impl Iterator<Item = Binding> {
    value.try_iter().into_iter().flatten()
}

fn quoted(value: &Binding) -> String {
    Value::from(value.to_string()).to_string()
}
