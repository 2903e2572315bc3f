//! Jinja templates that print values as JSON.

use crate::error::{Error, Result};
use crate::issue::Span;
use crate::{limits, text};
use minijinja::value::ValueKind;
use minijinja::{Environment, ErrorKind, UndefinedBehavior};
use serde_json::Value;
use std::collections::BTreeSet;

pub type Binding = minijinja::Value;

const NAME: &str = "template";

#[derive(Debug)]
pub struct Template {
    environment: Environment<'static>,
    source: String,
    names: BTreeSet<String>,
}

impl Template {
    pub fn new(source: &str) -> Result<Self> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_fuel(Some(limits::TEMPLATE_STEPS));
        // The default prints `True` and `None`, which would show a model invalid JSON.
        environment.set_formatter(|output, _, value| {
            let printed = match value.as_str() {
                Some(text) => output.write_str(text),
                None if value.is_undefined() => Ok(()),
                None => output.write_str(&as_json(value)),
            };
            Ok(printed?)
        });
        environment
            .add_template_owned(NAME, source.to_owned())
            .map_err(explain)?;
        let mut names: BTreeSet<String> = environment
            .get_template(NAME)
            .map_err(explain)?
            .undeclared_variables(false)
            .into_iter()
            .collect();
        names.retain(|name| environment.globals().all(|(global, _)| global != name));
        Ok(Self {
            environment,
            source: source.into(),
            names,
        })
    }

    pub fn uses(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// An error for each variable that is used, not `known`, and not given a fallback.
    pub fn undefined(&self, known: &[&str]) -> Vec<Error> {
        let unknown = self
            .names
            .iter()
            .filter(|name| !known.contains(&name.as_str()));
        unknown
            .filter_map(|name| {
                let uses: Vec<Span> = self.uses_of(name).collect();
                let has_fallback = |span: &Span| {
                    let after: String = self.source[span.end..]
                        .chars()
                        .take(20)
                        .filter(|c| *c != ' ')
                        .collect();
                    ["|default", "isdefined", "isnotdefined", "isundefined"]
                        .iter()
                        .any(|test| after.starts_with(test))
                        || self.source[..span.start].ends_with("if ")
                };
                let message = format!(
                    "the template variable `{name}` is not set under [vars] or by --var; {}",
                    text::suggest(name, known)
                );
                (!uses.iter().any(has_fallback))
                    .then(|| Error::new(message).at(uses.first().copied()))
            })
            .collect()
    }

    /// Where `name` stands inside `{{ }}` or `{% %}`.
    fn uses_of<'t>(&'t self, name: &'t str) -> impl Iterator<Item = Span> + 't {
        self.source
            .match_indices(name)
            .map(move |(at, _)| Span::new(at, at + name.len()))
            .filter(|span| {
                let before = &self.source[..span.start];
                before.rfind("{{").max(before.rfind("{%"))
                    > before.rfind("}}").max(before.rfind("%}"))
            })
    }

    /// Renders with the values that `lookup` gives. Only the names in use are looked up.
    pub fn render(
        &self,
        lookup: &dyn Fn(&str) -> Option<Binding>,
        known: &dyn Fn() -> Vec<String>,
    ) -> Result<String> {
        let context = Binding::from_pairs(
            self.names
                .iter()
                .filter_map(|name| Some((name.as_str(), lookup(name)?))),
        );
        let template = self.environment.get_template(NAME).map_err(explain)?;
        template.render(context).map_err(|error| {
            let known = known();
            let undefined = self
                .undefined(&known.iter().map(String::as_str).collect::<Vec<_>>())
                .into_iter()
                .next();
            undefined
                .filter(|_| error.kind() == ErrorKind::UndefinedError)
                .unwrap_or_else(|| explain(error))
        })
    }
}

fn explain(error: minijinja::Error) -> Error {
    let message = match error.kind() {
        ErrorKind::OutOfFuel => {
            format!(
                "the template takes more than the limit of {} steps; loop or print less",
                limits::TEMPLATE_STEPS
            )
        }
        ErrorKind::SyntaxError => format!(
            "the template does not parse: {}; put literal braces between {{% raw %}} and {{% endraw %}}",
            error.detail().unwrap_or_default()
        ),
        kind => format!(
            "the template cannot be filled in: {kind} {}",
            error.detail().unwrap_or_default()
        ),
    };
    Error::new(message.trim_end()).at(error.range().map(Span::from))
}

/// A JSON value as a template sees it.
pub fn value(json: &Value) -> Binding {
    match json {
        Value::Null => Binding::from(()),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number
            .as_i128()
            .map(Binding::from)
            .or(number.as_f64().map(Binding::from))
            .unwrap_or_else(|| number.as_str().into()),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(value).collect::<Vec<_>>().into(),
        Value::Object(members) => Binding::from_pairs(
            members
                .iter()
                .map(|(key, member)| (key.as_str(), value(member))),
        ),
    }
}

fn as_json(value: &Binding) -> String {
    let join = |entry: &dyn Fn(Binding) -> String| {
        value
            .try_iter()
            .into_iter()
            .flatten()
            .map(entry)
            .collect::<Vec<_>>()
            .join(", ")
    };
    match value.kind() {
        ValueKind::None | ValueKind::Undefined => "null".into(),
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::Number => value.to_string(),
        ValueKind::Seq | ValueKind::Iterable => format!("[{}]", join(&|item| as_json(&item))),
        ValueKind::Map => format!(
            "{{{}}}",
            join(&|key| format!(
                "{}: {}",
                Value::from(key.to_string()),
                as_json(&value.get_item(&key).unwrap_or_default())
            ))
        ),
        _ => Value::from(value.to_string()).to_string(),
    }
}
