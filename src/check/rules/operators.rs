//! The operators that evaluate all their operands. `evaluate` has those that may skip one.

use super::cost::{self, StepMeter};
use super::errors::{Evaluated, mistake, unknown_syntax};
use super::values::{decimal, holds, huge_result, list, number, order, string};
use crate::json::same;
use crate::wording::phrase;
use cel::common::ast::operators as cel_name;
use rust_decimal::Decimal;
use serde_json::Value;

#[derive(Clone, Copy)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Negate,
    Arithmetic(Arithmetic),
}

impl Operator {
    /// The parser writes an operator as a call to a name such as `_+_`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            cel_name::EQUALS => Some(Self::Equal),
            cel_name::NOT_EQUALS => Some(Self::NotEqual),
            cel_name::LESS => Some(Self::Less),
            cel_name::LESS_EQUALS => Some(Self::LessOrEqual),
            cel_name::GREATER => Some(Self::Greater),
            cel_name::GREATER_EQUALS => Some(Self::GreaterOrEqual),
            cel_name::IN => Some(Self::In),
            cel_name::NEGATE => Some(Self::Negate),
            _ => Arithmetic::from_name(name).map(Self::Arithmetic),
        }
    }

    pub fn apply(self, operands: &[&Value], meter: &StepMeter) -> Evaluated<Value> {
        let price = match self {
            Self::In => cost::of_searching,
            _ => cost::of_reading,
        };
        meter.spend_on(operands, price)?;
        match (self, operands) {
            (Self::Equal, [left, right]) => Ok(same(left, right).into()),
            (Self::NotEqual, [left, right]) => Ok((!same(left, right)).into()),
            (Self::Less, [left, right]) => Ok(order(left, right)?.is_lt().into()),
            (Self::LessOrEqual, [left, right]) => Ok(order(left, right)?.is_le().into()),
            (Self::Greater, [left, right]) => Ok(order(left, right)?.is_gt().into()),
            (Self::GreaterOrEqual, [left, right]) => Ok(order(left, right)?.is_ge().into()),
            (Self::In, [item, container]) => Ok(holds(container, item)?.into()),
            (Self::Negate, [operand]) => number(-decimal(operand)?),
            (Self::Arithmetic(arithmetic), [left, right]) => arithmetic.apply(left, right),
            _ => Err(unknown_syntax()),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Arithmetic {
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            cel_name::ADD => Some(Self::Add),
            cel_name::SUBSTRACT => Some(Self::Subtract),
            cel_name::MULTIPLY => Some(Self::Multiply),
            cel_name::DIVIDE => Some(Self::Divide),
            cel_name::MODULO => Some(Self::Remainder),
            _ => None,
        }
    }

    pub fn symbol(self) -> char {
        match self {
            Self::Add => '+',
            Self::Subtract => '-',
            Self::Multiply => '*',
            Self::Divide => '/',
            Self::Remainder => '%',
        }
    }

    /// The higher binds tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Add | Self::Subtract => 1,
            Self::Multiply | Self::Divide | Self::Remainder => 2,
        }
    }

    fn apply(self, left: &Value, right: &Value) -> Evaluated<Value> {
        match (self, left) {
            (Self::Add, Value::String(left)) => Ok([left, string(right)?].concat().into()),
            (Self::Add, Value::Array(left)) => Ok([left, list(right)?].concat().into()),
            _ => number(self.compute(decimal(left)?, decimal(right)?)?),
        }
    }

    fn compute(self, left: Decimal, right: Decimal) -> Evaluated<Decimal> {
        let result = match self {
            Self::Divide | Self::Remainder if right.is_zero() => {
                return Err(mistake(phrase!(
                    "it divides by zero; test the divisor first"
                )));
            }
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
        };
        result.ok_or_else(huge_result)
    }
}
