//! Runs a rule's tree over JSON values, counting its cost.

use super::functions;
use crate::json::{brief, canonical};
use crate::task::Vars;
use crate::{limits, text};
use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators};
use regex::Regex;
use serde_json::Value;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

#[derive(Debug)]
pub enum Trouble {
    /// The rule's fault, with advice.
    Rule(String),
    /// The reply's fault: a number that exact arithmetic cannot hold.
    HugeNumber(String),
    TooCostly,
}

impl std::fmt::Display for Trouble {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Rule(message) | Self::HugeNumber(message) => formatter.write_str(message),
            Self::TooCostly => write!(
                formatter,
                "it takes more than the limit of {} steps; avoid loops inside loops",
                limits::RULE_STEPS
            ),
        }
    }
}

pub type Evaluated<'v> = Result<Cow<'v, Value>, Trouble>;

/// The variables of the enclosing loops, innermost first.
pub struct Scope<'s> {
    name: &'s str,
    value: &'s Value,
    outer: Option<&'s Scope<'s>>,
}

pub struct Evaluator<'v> {
    output: &'v Value,
    input: &'v Value,
    vars: &'v Vars,
    parent: &'v Value,
    index: Value,
    /// The values that the rule's path has matched, ending with the current one.
    matched: Vec<&'v Value>,
    /// The first so many of them, hashed, so that `value in earlier` is not quadratic.
    hashed: RefCell<(usize, HashSet<String>)>,
    pub patterns: RefCell<HashMap<String, Regex>>,
    steps: Cell<u64>,
}

impl<'v> Evaluator<'v> {
    pub fn new(output: &'v Value, input: &'v Value, vars: &'v Vars) -> Self {
        Self {
            output,
            input,
            vars,
            parent: &Value::Null,
            index: Value::Null,
            matched: Vec::new(),
            hashed: RefCell::default(),
            patterns: RefCell::default(),
            steps: Cell::new(0),
        }
    }

    pub fn move_to(&mut self, value: &'v Value, parent: &'v Value, index: Option<usize>) {
        self.matched.push(value);
        (self.parent, self.index) = (parent, index.into());
    }

    fn earlier(&self) -> &[&'v Value] {
        self.matched
            .split_last()
            .map_or(&[], |(_, earlier)| earlier)
    }

    pub fn spend(&self, steps: usize) -> Result<(), Trouble> {
        self.steps.set(self.steps.get() + steps as u64);
        if self.steps.get() > limits::RULE_STEPS {
            Err(Trouble::TooCostly)
        } else {
            Ok(())
        }
    }

    /// Copies a value, at a cost in proportion to its size.
    pub fn own(&self, value: Cow<'_, Value>) -> Result<Value, Trouble> {
        if let Cow::Borrowed(borrowed) = value {
            self.spend(functions::weight(borrowed))?;
        }
        Ok(value.into_owned())
    }

    pub fn variable(&self, name: &str) -> Evaluated<'_> {
        Ok(Cow::Borrowed(match name {
            "value" => self.matched.last().copied().unwrap_or(self.output),
            "output" => self.output,
            "input" => self.input,
            "parent" if !self.vars.contains_key(name) => self.parent,
            "index" if !self.vars.contains_key(name) => &self.index,
            "earlier" => {
                return self
                    .earlier()
                    .iter()
                    .map(|value| self.own(Cow::Borrowed(value)))
                    .collect::<Result<_, _>>()
                    .map(Cow::Owned);
            }
            _ => self
                .vars
                .get(name)
                .ok_or_else(|| Trouble::Rule(format!("`{name}` is not defined")))?,
        }))
    }

    pub fn test(&self, node: &IdedExpr) -> Result<bool, Trouble> {
        self.condition(node, None)
    }

    fn condition(&self, node: &IdedExpr, scope: Option<&Scope<'_>>) -> Result<bool, Trouble> {
        let value = self.evaluate(node, scope)?;
        value.as_bool().ok_or_else(|| {
            Trouble::Rule(format!(
                "it gives {} where true or false is needed; compare it with something",
                brief(&value)
            ))
        })
    }

    pub fn evaluate<'s>(&'s self, node: &IdedExpr, scope: Option<&'s Scope<'s>>) -> Evaluated<'s> {
        self.spend(1)?;
        let owned = |node: &IdedExpr| self.own(self.evaluate(node, scope)?);
        Ok(Cow::Owned(match &node.expr {
            Expr::Literal(literal) => self::literal(literal)?,
            Expr::Ident(name) => {
                let local = std::iter::successors(scope, |scope| scope.outer)
                    .find(|scope| scope.name == name);
                return local.map_or_else(
                    || self.variable(name),
                    |local| Ok(Cow::Borrowed(local.value)),
                );
            }
            Expr::Select(select) if select.test => self
                .evaluate(&select.operand, scope)?
                .get(&select.field)
                .is_some()
                .into(),
            Expr::Select(select) => {
                return child(
                    self.evaluate(&select.operand, scope)?,
                    &select.field.as_str().into(),
                );
            }
            Expr::List(list) => list.elements.iter().map(owned).collect::<Result<_, _>>()?,
            Expr::Map(map) => {
                let entries = map.entries.iter().filter_map(|entry| {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        Some(entry)
                    } else {
                        None
                    }
                });
                Value::Object(
                    entries
                        .map(|entry| {
                            Ok((functions::plain(&owned(&entry.key)?), owned(&entry.value)?))
                        })
                        .collect::<Result<_, _>>()?,
                )
            }
            Expr::Call(call) => return self.call(call, scope),
            Expr::Comprehension(each) => self.comprehension(each, scope)?,
            _ => {
                return Err(Trouble::Rule(
                    "it uses syntax that rules do not have".into(),
                ));
            }
        }))
    }

    fn call<'s>(&'s self, call: &CallExpr, scope: Option<&'s Scope<'s>>) -> Evaluated<'s> {
        let flag = |flag: bool| Cow::Owned(Value::Bool(flag));
        match (call.func_name.as_str(), call.args.as_slice()) {
            (operators::CONDITIONAL, [test, yes, no]) => self.evaluate(
                if self.condition(test, scope)? {
                    yes
                } else {
                    no
                },
                scope,
            ),
            (name @ (operators::LOGICAL_AND | operators::LOGICAL_OR), [left, right]) => {
                // As in CEL, either side may decide, even if the other cannot be evaluated.
                let decisive = name == operators::LOGICAL_OR;
                match self.condition(left, scope) {
                    Ok(left) if left == decisive => Ok(flag(decisive)),
                    Ok(_) => self.condition(right, scope).map(flag),
                    Err(trouble) => self
                        .condition(right, scope)
                        .ok()
                        .filter(|right| *right == decisive)
                        .map(flag)
                        .ok_or(trouble),
                }
            }
            (operators::LOGICAL_NOT, [operand]) => Ok(flag(!self.condition(operand, scope)?)),
            (operators::NOT_STRICTLY_FALSE, [operand]) => self.evaluate(operand, scope),
            (operators::INDEX, [container, key]) => child(
                self.evaluate(container, scope)?,
                &*self.evaluate(key, scope)?,
            ),
            (operators::IN, [item, list]) if is_name(list, "earlier") => {
                let item = canonical(&*self.evaluate(item, scope)?);
                let (count, hashed) = &mut *self.hashed.borrow_mut();
                hashed.extend(
                    self.earlier()[*count..]
                        .iter()
                        .map(|value| canonical(value)),
                );
                *count = self.earlier().len();
                Ok(flag(hashed.contains(&item)))
            }
            (name, arguments) => {
                let arguments: Vec<Cow<'_, Value>> = call
                    .target
                    .as_deref()
                    .into_iter()
                    .chain(arguments)
                    .map(|node| self.evaluate(node, scope))
                    .collect::<Result<_, _>>()?;
                let arguments: Vec<&Value> = arguments.iter().map(AsRef::as_ref).collect();
                functions::apply(self, name, &arguments).map(Cow::Owned)
            }
        }
    }

    /// `all`, `exists`, `exists_one`, `map` and `filter`, which the parser expands to one loop form.
    fn comprehension(
        &self,
        each: &ComprehensionExpr,
        outer: Option<&Scope<'_>>,
    ) -> Result<Value, Trouble> {
        let range = self.evaluate(&each.iter_range, outer)?;
        let keys: Vec<Value> = range
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| key.as_str().into())
            .collect();
        let items = match &*range {
            Value::Array(items) => items,
            Value::Object(_) => &keys,
            other => {
                return Err(Trouble::Rule(format!(
                    "it loops over {}, which is not a list",
                    brief(other)
                )));
            }
        };
        let mut total = self.evaluate(&each.accu_init, outer)?.into_owned();
        for item in items {
            let with_item = Scope {
                name: &each.iter_var,
                value: item,
                outer,
            };
            let scope = Scope {
                name: &each.accu_var,
                value: &total,
                outer: Some(&with_item),
            };
            if !self.condition(&each.loop_cond, Some(&scope))? {
                break;
            }
            if total.is_array() {
                let added = self.added(&each.loop_step, &scope)?;
                total
                    .as_array_mut()
                    .into_iter()
                    .zip([added])
                    .for_each(|(list, added)| list.extend(added));
            } else {
                total = self.evaluate(&each.loop_step, Some(&scope))?.into_owned();
            }
        }
        if is_name(&each.result, &each.accu_var) {
            return Ok(total);
        }
        Ok(self
            .evaluate(
                &each.result,
                Some(&Scope {
                    name: &each.accu_var,
                    value: &total,
                    outer,
                }),
            )?
            .into_owned())
    }

    /// What one step of `map` or `filter` adds. Evaluating `list + [item]` would copy the list each time.
    fn added(&self, step: &IdedExpr, scope: &Scope<'_>) -> Result<Vec<Value>, Trouble> {
        let Expr::Call(call) = &step.expr else {
            return Ok(Vec::new());
        };
        match call.args.as_slice() {
            [test, yes, no] => self.added(
                if self.condition(test, Some(scope))? {
                    yes
                } else {
                    no
                },
                scope,
            ),
            [_, list] => Ok(
                if let Value::Array(items) = self.evaluate(list, Some(scope))?.into_owned() {
                    items
                } else {
                    Vec::new()
                },
            ),
            _ => Ok(Vec::new()),
        }
    }
}

pub fn is_name(node: &IdedExpr, name: &str) -> bool {
    matches!(&node.expr, Expr::Ident(other) if other == name)
}

fn literal(literal: &LiteralValue) -> Result<Value, Trouble> {
    Ok(match literal {
        LiteralValue::Null => Value::Null,
        LiteralValue::Boolean(flag) => (**flag).into(),
        LiteralValue::Int(number) => (**number).into(),
        LiteralValue::UInt(number) => (**number).into(),
        // The shortest spelling of the float is the decimal that was typed, up to 15 digits.
        LiteralValue::Double(number) => (**number).into(),
        LiteralValue::String(text) => Value::from(&**text),
        LiteralValue::Bytes(_) => {
            return Err(Trouble::Rule(
                "it has a bytes literal, which JSON does not have; use a string".into(),
            ));
        }
    })
}

fn child<'v>(container: Cow<'v, Value>, key: &Value) -> Evaluated<'v> {
    fn get<'c>(container: &'c Value, key: &Value) -> Result<&'c Value, Trouble> {
        let found = match container {
            Value::Array(items) => functions::whole_number(key).and_then(|index| items.get(index)),
            _ => container.get(functions::plain(key)),
        };
        found.ok_or_else(|| {
            let near = container.as_object().and_then(|members| {
                text::nearest(key.as_str()?, members.keys().map(String::as_str))
            });
            let advice = near.map_or_else(
                || "test for it first, with has(), size() or `!= null`".into(),
                |near| format!("did you mean `{near}`?"),
            );
            Trouble::Rule(format!(
                "there is no {key} in {}; {advice}",
                brief(container)
            ))
        })
    }
    match container {
        Cow::Borrowed(container) => get(container, key).map(Cow::Borrowed),
        Cow::Owned(container) => get(&container, key).cloned().map(Cow::Owned),
    }
}
