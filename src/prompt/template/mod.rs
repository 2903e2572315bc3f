//! Jinja templates that print values as JSON.

mod escape;
mod mentions;
mod reads;
mod slices;
mod spelling;
mod tags;
#[cfg(test)]
mod tests;

pub use escape::literal;
pub use spelling::variable;

use crate::error::{Error, Result};
use crate::issue::Span;
use crate::task::Vars;
use crate::wording::phrase;
use crate::{limits, text};
use mentions::VarUsage;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::ValueKind;
use minijinja::{Environment, ErrorKind, State, UndefinedBehavior};
use serde_json::{Number, Value};
use slices::SliceEdits;
use spelling::{Digits, TemplateContext};
use std::collections::BTreeSet;

/// A value as a template sees it.
pub type Binding = minijinja::Value;

/// What the one template in each environment is called.
const NAME: &str = "template";

/// What a template needs of a variable that is not set.
pub enum VarNeed {
    Nothing,
    Text,
    Number,
}

#[derive(Debug)]
pub struct Template {
    environment: Environment<'static>,
    source: String,
    /// The variables that it reads and does not set itself.
    variables: BTreeSet<String>,
    /// The names that it is given values for. They are more than `variables`, so that a construct
    /// which that list overlooks still gets its value.
    names: BTreeSet<String>,
    slices: SliceEdits,
}

impl Template {
    /// As in Jinja, one newline at the end of `source` is not part of the text.
    pub fn new(source: &str) -> Result<Self> {
        Self::compile(source, environment())
    }

    /// A template that keeps the newline at its end.
    pub fn untrimmed(source: &str) -> Result<Self> {
        let syntax = SyntaxConfig::builder().keep_trailing_newline(true).build();
        let mut environment = environment();
        environment.set_syntax(syntax.map_err(explain)?);
        Self::compile(source, environment)
    }

    fn compile(source: &str, mut environment: Environment<'static>) -> Result<Self> {
        // A syntax error is placed in the source as the user wrote it.
        Environment::empty()
            .template_from_str(source)
            .map_err(explain)?;
        let slices = SliceEdits::find(source);
        let rewritten = slices.apply(source);
        let mut variables = reads::find(&rewritten);
        environment
            .add_template_owned(NAME, rewritten)
            .map_err(|error| Error::new(explain(error).message))?;
        let mut names = mentions::words(source);
        // A name such as `range` is a function only where it is called.
        let functions: Vec<String> = environment.globals().map(|(name, _)| name.into()).collect();
        for function in functions {
            if !names.contains(&function) {
                variables.remove(&function);
            } else if !mentions::find(source, &function)
                .iter()
                .any(|mention| mention.usage == VarUsage::Called)
            {
                environment.remove_global(&function);
            }
        }
        names.extend(variables.iter().cloned());
        Ok(Self {
            environment,
            source: source.into(),
            variables,
            names,
            slices,
        })
    }

    pub fn uses(&self, name: &str) -> bool {
        self.variables.contains(name)
    }

    pub fn variables(&self) -> impl Iterator<Item = &String> {
        self.variables.iter()
    }

    pub fn need_of(&self, name: &str) -> VarNeed {
        let mentions = mentions::find(&self.source, name);
        let is = |usage| mentions.iter().any(|mention| mention.usage == usage);
        if !self.uses(name) || is(VarUsage::Defaulted) {
            VarNeed::Nothing
        } else if is(VarUsage::Computed) && !is(VarUsage::Tested) {
            VarNeed::Number
        } else {
            VarNeed::Text
        }
    }

    /// An error for each variable that is used, not `known`, and not given a fallback.
    pub fn undefined(&self, known: &[&str]) -> Vec<Error> {
        let mut errors = Vec::new();
        for name in &self.variables {
            if known.contains(&name.as_str()) {
                continue;
            }
            let mentions = mentions::find(&self.source, name);
            let mut usages = mentions.iter().map(|mention| mention.usage);
            if usages.any(|usage| matches!(usage, VarUsage::Defaulted | VarUsage::Tested)) {
                continue;
            }
            let advice = text::suggest(name, known);
            let message = phrase!(
                "the template variable `{name}` is not set under [vars] or by --var; {advice}",
                name,
                advice
            );
            let first = mentions.first().map(|mention| mention.span);
            errors.push(Error::new(message).at(first));
        }
        errors
    }

    /// Renders with the values that `lookup` gives. Only the names in use are looked up.
    /// `known` is asked only to explain an undefined variable.
    pub fn render(
        &self,
        lookup: &dyn Fn(&str) -> Option<Binding>,
        known: &dyn Fn() -> Vec<String>,
    ) -> Result<String> {
        let mut context = Vec::new();
        for name in &self.names {
            if let Some(binding) = lookup(name) {
                context.push((name.as_str(), binding));
            }
        }
        let compiled = self.environment.get_template(NAME).map_err(explain)?;
        let fill =
            |context: &TemplateContext<'_>| compiled.render(Binding::from_pairs(context.clone()));
        spelling::choose_forms(&mut context, &|context| fill(context).ok());
        let error = match fill(&context) {
            Ok(text) => return Ok(text),
            Err(error) => error,
        };
        // minijinja's own error does not name the variable.
        if error.kind() == ErrorKind::UndefinedError {
            let mut known = known();
            for name in &self.variables {
                if !known.contains(name) && lookup(name).is_some() {
                    known.push(name.clone());
                }
            }
            let known: Vec<&str> = known.iter().map(String::as_str).collect();
            if let Some(undefined) = self.undefined(&known).into_iter().next() {
                return Err(undefined);
            }
        }
        let original = |offset| self.slices.original(offset);
        let span = error
            .range()
            .map(|range| Span::new(original(range.start), original(range.end)));
        Err(Error {
            span,
            ..explain(error)
        })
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
    environment.set_unknown_method_callback(|state, value, method, arguments| {
        if method == slices::METHOD {
            return slices::call(state.env(), value, arguments);
        }
        minijinja_contrib::pycompat::unknown_method_callback(state, value, method, arguments)
    });
    // The default prints `True` and `None`, which would show a model invalid JSON.
    environment.set_formatter(|output, state, value| {
        match value.as_str() {
            Some(text) => output.write_str(text)?,
            None if value.is_undefined() => {}
            None => output.write_str(&as_json(value, state))?,
        }
        Ok(())
    });
    environment
}

fn explain(error: minijinja::Error) -> Error {
    let detail = error.detail().unwrap_or_default();
    let message = match error.kind() {
        ErrorKind::OutOfFuel => phrase!(
            "the template takes more than the limit of {limit} steps; loop or print less",
            limit = limits::TEMPLATE_STEPS
        ),
        ErrorKind::SyntaxError => phrase!(
            "the template does not parse: {detail}; put literal braces between {{% raw %}} and \
             {{% endraw %}}",
            detail
        ),
        ErrorKind::UnknownMethod => phrase!(
            "the template cannot be filled in: {detail}; use a filter, as in `input | trim`",
            detail
        ),
        kind => phrase!(
            "the template cannot be filled in: {kind} {detail}",
            kind,
            detail
        ),
    };
    Error::new(message.map(|text| text.trim_end().into())).at(error.range().map(Span::from))
}

/// A JSON value as a template sees it, with floats for its decimals.
pub fn value(json: &Value) -> Binding {
    value_with(json, &mut |_, float| float.into())
}

/// `decimal` binds each number that is not a whole one.
fn value_with(json: &Value, decimal: &mut dyn FnMut(&Number, f64) -> Binding) -> Binding {
    match json {
        Value::Null => Binding::from(()),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => {
            if let Some(integer) = number.as_i128() {
                integer.into()
            } else if let Some(float) = number.as_f64() {
                decimal(number, float)
            } else {
                number.as_str().into()
            }
        }
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => {
            let items = items.iter().map(|item| value_with(item, decimal));
            items.collect::<Vec<_>>().into()
        }
        Value::Object(members) => Binding::from_pairs(
            members
                .iter()
                .map(|(key, member)| (key.as_str(), value_with(member, decimal))),
        ),
    }
}

fn as_json(value: &Binding, state: &State<'_, '_>) -> String {
    if let Some(Digits(digits)) = value.downcast_object_ref() {
        return digits.clone();
    }
    match value.kind() {
        ValueKind::None | ValueKind::Undefined => "null".into(),
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::Number => {
            let printed = value.to_string();
            spelling::look_up(state, &printed).unwrap_or(printed)
        }
        ValueKind::Seq | ValueKind::Iterable => {
            let items: Vec<String> = entries(value).map(|item| as_json(&item, state)).collect();
            format!("[{}]", items.join(", "))
        }
        ValueKind::Map => {
            let mut members = Vec::new();
            for key in entries(value) {
                let member = value.get_item(&key).unwrap_or_default();
                members.push(format!("{}: {}", quoted(&key), as_json(&member, state)));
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
