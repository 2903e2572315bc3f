//! Runs a rule's tree over JSON values, counting its cost.

use super::cost::{STEPS_PER_ERROR, StepMeter};
use super::errors::{Evaluated, mistake, unknown_syntax};
use super::functions::Function;
use super::operators::Operator;
use super::patterns::PatternCache;
use super::selector::Selected;
use super::{nodes, values};
use crate::json::{brief, canonical};
use crate::named::Named;
use crate::task::Vars;
use crate::wording::phrase;
use cel::IdedExpr;
use cel::common::ast::{
    CallExpr, ComprehensionExpr, Expr, LiteralValue, MapExpr, SelectExpr, operators as cel_name,
};
use serde_json::{Map, Value};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;

/// The variables of the enclosing loops, innermost first.
type Scope<'s> = Option<&'s LoopVariable<'s>>;

struct LoopVariable<'s> {
    name: &'s str,
    value: &'s Value,
    outer: Scope<'s>,
}

/// The first `count` earlier values as a set, so that `value in earlier` is not quadratic.
#[derive(Default)]
struct EarlierSet {
    count: usize,
    canonical: HashSet<String>,
}

/// Runs one rule over one reply, moving from each value that the rule selects to the next.
pub struct Evaluator<'v> {
    output: &'v Value,
    input: &'v Value,
    vars: &'v Vars,
    parent: &'v Value,
    index: Value,
    /// The values that the rule has been moved to, ending with the current one.
    visited: Vec<&'v Value>,
    earlier_set: RefCell<EarlierSet>,
    patterns: PatternCache,
    meter: StepMeter,
}

impl<'v> Evaluator<'v> {
    pub fn new(output: &'v Value, input: &'v Value, vars: &'v Vars) -> Self {
        Self {
            output,
            input,
            vars,
            parent: &Value::Null,
            index: Value::Null,
            visited: Vec::new(),
            earlier_set: RefCell::default(),
            patterns: PatternCache::default(),
            meter: StepMeter::default(),
        }
    }

    pub fn move_to(&mut self, selected: &Selected<'v>) {
        self.visited.push(selected.value);
        self.parent = selected.parent;
        self.index = selected.index().into();
    }

    pub fn test(&self, node: &IdedExpr) -> Evaluated<bool> {
        self.condition(node, None)
    }

    pub fn value_of(&self, node: &IdedExpr) -> Evaluated<Cow<'_, Value>> {
        self.evaluate(node, None)
    }

    pub fn variable(&self, name: &str) -> Evaluated<Cow<'_, Value>> {
        let value = match name {
            "value" => self.visited.last().copied().unwrap_or(self.output),
            "output" => self.output,
            "input" => self.input,
            "parent" => self.vars.get(name).unwrap_or(self.parent),
            "index" => self.vars.get(name).unwrap_or(&self.index),
            "earlier" => return self.earlier_as_list().map(Cow::Owned),
            _ => match self.vars.get(name) {
                Some(value) => value,
                None => return Err(mistake(phrase!("`{name}` is not defined", name))),
            },
        };
        Ok(Cow::Borrowed(value))
    }

    fn earlier(&self) -> &[&'v Value] {
        match self.visited.as_slice() {
            [earlier @ .., _current] => earlier,
            [] => &[],
        }
    }

    fn earlier_as_list(&self) -> Evaluated<Value> {
        self.earlier()
            .iter()
            .map(|value| self.meter.own(Cow::Borrowed(value)))
            .collect()
    }

    fn is_in_earlier(&self, item: &Value) -> bool {
        let earlier = self.earlier();
        let mut set = self.earlier_set.borrow_mut();
        for value in &earlier[set.count..] {
            set.canonical.insert(canonical(value));
        }
        set.count = earlier.len();
        set.canonical.contains(&canonical(item))
    }

    fn evaluate<'s>(&'s self, node: &IdedExpr, scope: Scope<'s>) -> Evaluated<Cow<'s, Value>> {
        self.meter.spend(1)?;
        match &node.expr {
            Expr::Literal(written) => literal(written).map(Cow::Owned),
            Expr::Ident(name) => match loop_variable(name, scope) {
                Some(value) => Ok(Cow::Borrowed(value)),
                None => self.variable(name),
            },
            Expr::Select(select) => self.field(select, scope),
            Expr::List(list) => self.list(&list.elements, scope).map(Cow::Owned),
            Expr::Map(map) => self.map(map, scope).map(Cow::Owned),
            Expr::Call(call) => self.call(call, scope),
            Expr::Comprehension(each) => self.comprehension(each, scope).map(Cow::Owned),
            _ => Err(unknown_syntax()),
        }
    }

    fn condition(&self, node: &IdedExpr, scope: Scope<'_>) -> Evaluated<bool> {
        let value = self.evaluate(node, scope)?;
        value.as_bool().ok_or_else(|| {
            mistake(phrase!(
                "it gives {value} where true or false is needed; compare it with something",
                value = brief(&value)
            ))
        })
    }

    fn owned(&self, node: &IdedExpr, scope: Scope<'_>) -> Evaluated<Value> {
        self.meter.own(self.evaluate(node, scope)?)
    }

    /// `a.b`, or `has(a.b)`, which the parser marks as a test.
    fn field<'s>(&'s self, select: &SelectExpr, scope: Scope<'s>) -> Evaluated<Cow<'s, Value>> {
        let container = self.evaluate(&select.operand, scope)?;
        if select.test {
            return Ok(boolean(container.get(&select.field).is_some()));
        }
        child(container, &Value::from(select.field.as_str()))
    }

    fn list(&self, elements: &[IdedExpr], scope: Scope<'_>) -> Evaluated<Value> {
        elements
            .iter()
            .map(|element| self.owned(element, scope))
            .collect()
    }

    fn map(&self, map: &MapExpr, scope: Scope<'_>) -> Evaluated<Value> {
        let mut members = Map::new();
        for entry in nodes::entries(map) {
            let key = self.owned(&entry.key, scope)?;
            let value = self.owned(&entry.value, scope)?;
            members.insert(values::plain(&key), value);
        }
        Ok(Value::Object(members))
    }

    fn call<'s>(&'s self, call: &CallExpr, scope: Scope<'s>) -> Evaluated<Cow<'s, Value>> {
        match (call.func_name.as_str(), call.args.as_slice()) {
            (cel_name::CONDITIONAL, [test, yes, no]) => {
                if self.condition(test, scope)? {
                    self.evaluate(yes, scope)
                } else {
                    self.evaluate(no, scope)
                }
            }
            (cel_name::LOGICAL_AND, [left, right]) => self.and(left, right, scope).map(boolean),
            (cel_name::LOGICAL_OR, [left, right]) => self.or(left, right, scope).map(boolean),
            (cel_name::LOGICAL_NOT, [operand]) => Ok(boolean(!self.condition(operand, scope)?)),
            (cel_name::NOT_STRICTLY_FALSE, [operand]) => self.evaluate(operand, scope),
            (cel_name::INDEX, [container, key]) => {
                let container = self.evaluate(container, scope)?;
                let key = self.evaluate(key, scope)?;
                child(container, &key)
            }
            (cel_name::IN, [item, list]) if is_earlier(list, scope) => {
                let item = self.evaluate(item, scope)?;
                Ok(boolean(self.is_in_earlier(&item)))
            }
            _ => self.apply(call, scope).map(Cow::Owned),
        }
    }

    /// As in CEL, either side may decide, even if the other cannot be evaluated.
    fn and(&self, left: &IdedExpr, right: &IdedExpr, scope: Scope<'_>) -> Evaluated<bool> {
        match self.condition(left, scope) {
            Ok(false) => Ok(false),
            Ok(true) => self.condition(right, scope),
            Err(cause) => match self.condition(right, scope) {
                Ok(false) => Ok(false),
                _ => Err(cause),
            },
        }
    }

    /// The mirror of [`Self::and`].
    fn or(&self, left: &IdedExpr, right: &IdedExpr, scope: Scope<'_>) -> Evaluated<bool> {
        match self.condition(left, scope) {
            Ok(true) => Ok(true),
            Ok(false) => self.condition(right, scope),
            Err(cause) => match self.condition(right, scope) {
                Ok(true) => Ok(true),
                _ => Err(cause),
            },
        }
    }

    /// A call that needs all its arguments.
    fn apply(&self, call: &CallExpr, scope: Scope<'_>) -> Evaluated<Value> {
        let evaluated: Vec<Cow<'_, Value>> = nodes::arguments(call)
            .map(|argument| self.evaluate(argument, scope))
            .collect::<Evaluated<_>>()?;
        let arguments: Vec<&Value> = evaluated.iter().map(AsRef::as_ref).collect();
        let name = &call.func_name;
        if let Some(operator) = Operator::from_name(name) {
            return operator.apply(&arguments, &self.meter);
        }
        if let Some(function) = Function::from_name(name) {
            return function.apply(&arguments, &self.meter, &self.patterns);
        }
        Err(mistake(phrase!("rules do not have `{name}`", name)))
    }

    /// `all`, `exists`, `exists_one`, `map` and `filter`, which the parser expands to one loop form.
    fn comprehension(&self, each: &ComprehensionExpr, outer: Scope<'_>) -> Evaluated<Value> {
        let range = self.evaluate(&each.iter_range, outer)?;
        let total = self.accumulate(each, &loop_items(&range)?, outer)?;
        if nodes::is_variable(&each.result, &each.accu_var) {
            return Ok(total);
        }
        let with_total = LoopVariable {
            name: &each.accu_var,
            value: &total,
            outer,
        };
        let result = self.evaluate(&each.result, Some(&with_total))?;
        Ok(result.into_owned())
    }

    fn accumulate(
        &self,
        each: &ComprehensionExpr,
        items: &[Value],
        outer: Scope<'_>,
    ) -> Evaluated<Value> {
        let mut total = self.evaluate(&each.accu_init, outer)?.into_owned();
        // Of `all` and `exists`: the answer unless some item decides otherwise.
        let undecided = total.as_bool();
        let mut first_error = None;
        for item in items {
            let with_item = LoopVariable {
                name: &each.iter_var,
                value: item,
                outer,
            };
            let with_total = LoopVariable {
                name: &each.accu_var,
                value: &total,
                outer: Some(&with_item),
            };
            let scope = Some(&with_total);
            if !self.condition(&each.loop_cond, scope)? {
                break;
            }
            if total.is_array() {
                let added = self.added(&each.loop_step, scope)?;
                if let Value::Array(list) = &mut total {
                    list.extend(added);
                }
                continue;
            }
            match self.evaluate(&each.loop_step, scope).map(Cow::into_owned) {
                Ok(next) => total = next,
                // As with `&&` and `||`, a later item may still decide.
                Err(cause) if undecided.is_some() => {
                    self.meter.spend(STEPS_PER_ERROR)?;
                    first_error.get_or_insert(cause);
                }
                Err(cause) => return Err(cause),
            }
        }
        match first_error {
            Some(cause) if total.as_bool() == undecided => Err(cause),
            _ => Ok(total),
        }
    }

    /// What one step of `map` or `filter` adds. Evaluating `total + [item]` would copy the list each time.
    fn added(&self, step: &IdedExpr, scope: Scope<'_>) -> Evaluated<Vec<Value>> {
        let Expr::Call(call) = &step.expr else {
            return Ok(Vec::new());
        };
        match call.args.as_slice() {
            [test, yes, no] => {
                if self.condition(test, scope)? {
                    self.added(yes, scope)
                } else {
                    self.added(no, scope)
                }
            }
            [_total, list] => match self.evaluate(list, scope)?.into_owned() {
                Value::Array(items) => Ok(items),
                _ => Ok(Vec::new()),
            },
            _ => Ok(Vec::new()),
        }
    }
}

fn loop_variable<'s>(name: &str, mut scope: Scope<'s>) -> Option<&'s Value> {
    while let Some(variable) = scope {
        if variable.name == name {
            return Some(variable.value);
        }
        scope = variable.outer;
    }
    None
}

/// Whether `node` is the rule's own `earlier`, which a loop's variable may hide.
fn is_earlier(node: &IdedExpr, scope: Scope<'_>) -> bool {
    nodes::is_variable(node, "earlier") && loop_variable("earlier", scope).is_none()
}

/// The items of a list, or the keys of an object.
fn loop_items(range: &Value) -> Evaluated<Cow<'_, [Value]>> {
    match range {
        Value::Array(items) => Ok(Cow::Borrowed(items)),
        Value::Object(members) => Ok(members.keys().cloned().map(Value::String).collect()),
        other => Err(mistake(phrase!(
            "it loops over {value}, which is not a list",
            value = brief(other)
        ))),
    }
}

fn boolean<'any>(flag: bool) -> Cow<'any, Value> {
    Cow::Owned(Value::Bool(flag))
}

fn literal(literal: &LiteralValue) -> Evaluated<Value> {
    match literal {
        LiteralValue::Null => Ok(Value::Null),
        LiteralValue::Boolean(flag) => Ok(Value::from(**flag)),
        LiteralValue::Int(number) => Ok(Value::from(**number)),
        LiteralValue::UInt(number) => Ok(Value::from(**number)),
        // The shortest spelling of the float is the decimal that was typed, up to 15 digits.
        LiteralValue::Double(number) => Ok(Value::from(**number)),
        LiteralValue::String(text) => Ok(Value::from(&**text)),
        LiteralValue::Bytes(_) => Err(mistake(phrase!(
            "it has a bytes literal, which JSON does not have; use a string"
        ))),
    }
}

/// Borrows the child of a borrowed container, so that `output.items[0]` copies nothing.
fn child<'v>(container: Cow<'v, Value>, key: &Value) -> Evaluated<Cow<'v, Value>> {
    match container {
        Cow::Borrowed(container) => Ok(Cow::Borrowed(values::child(container, key)?)),
        Cow::Owned(container) => Ok(Cow::Owned(values::child(&container, key)?.clone())),
    }
}
