//! Counts the work of one rule over one reply, so that no rule can hang a run.

use super::errors::{Evaluated, Unevaluable};
use crate::limits;
use serde_json::Value;
use std::borrow::Cow;
use std::cell::Cell;

pub const BYTES_COPIED_PER_STEP: usize = 16;
/// Wording an error is slow, and a loop may pass over many.
pub const STEPS_PER_ERROR: usize = 50;
const BYTES_SEARCHED_PER_STEP: usize = 1024;
const STEPS_PER_ITEM: usize = 3;
const STEPS_PER_MEMBER: usize = 6;

#[derive(Default)]
pub struct StepMeter(Cell<u64>);

impl StepMeter {
    pub fn spend(&self, steps: usize) -> Evaluated<()> {
        let spent = self.0.get() + steps as u64;
        self.0.set(spent);
        if spent > limits::RULE_STEPS {
            return Err(Unevaluable::TooCostly);
        }
        Ok(())
    }

    /// Pays for the arguments of a call, at `price` each.
    pub fn spend_on(&self, arguments: &[&Value], price: fn(&Value) -> usize) -> Evaluated<()> {
        self.spend(arguments.iter().copied().map(price).sum())
    }

    /// Takes a value, and pays for the copy if it needs one.
    pub fn own(&self, value: Cow<'_, Value>) -> Evaluated<Value> {
        if let Cow::Borrowed(borrowed) = value {
            self.spend(of_reading(borrowed))?;
        }
        Ok(value.into_owned())
    }
}

/// The steps that reading or copying all of a value costs.
pub fn of_reading(value: &Value) -> usize {
    let of_item = |item| STEPS_PER_ITEM + of_reading(item);
    let of_member = |member| STEPS_PER_MEMBER + of_reading(member);
    let of_content = match value {
        Value::String(text) => text.len() / BYTES_COPIED_PER_STEP,
        Value::Array(items) => items.iter().map(of_item).sum(),
        Value::Object(members) => members.values().map(of_member).sum(),
        _ => 0,
    };
    1 + of_content
}

/// Searching a text is far quicker than copying it.
pub fn of_searching(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() / BYTES_SEARCHED_PER_STEP,
        other => of_reading(other),
    }
}

/// A container knows its size, but a text's characters must be counted.
pub fn of_sizing(value: &Value) -> usize {
    match value {
        Value::Array(_) | Value::Object(_) => 1,
        other => of_reading(other),
    }
}
