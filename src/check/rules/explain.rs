//! The values behind a failed rule, such as `19.99 - 5.00 = 14.99`.

use super::evaluate::{Evaluator, is_name};
use crate::json::brief;
use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue, operators as op};

const MOST_SHOWN: usize = 6;

/// One phrase for each operand of each comparison, bar those that the message already shows.
pub fn involved(
    tree: &IdedExpr,
    evaluator: &Evaluator<'_>,
    is_shown: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let mut phrases = Vec::new();
    let mut pending = vec![tree];
    while let Some(node) = pending.pop() {
        if let Expr::Call(call) = &node.expr
            && evaluator.test(node).is_ok()
        {
            pending.extend(call.args.iter().rev().chain(call.target.as_deref()));
            continue;
        }
        let is_known = ["value", "output", "input", "earlier"]
            .iter()
            .any(|name| is_name(node, name))
            || matches!(&node.expr, Expr::Ident(name) if is_shown(name));
        if let Some(phrase) =
            phrase(node, evaluator).filter(|phrase| !is_known && !phrases.contains(phrase))
        {
            phrases.push(phrase);
        }
    }
    phrases.truncate(MOST_SHOWN);
    phrases
}

fn phrase(node: &IdedExpr, evaluator: &Evaluator<'_>) -> Option<String> {
    let value = || {
        evaluator
            .evaluate(node, None)
            .ok()
            .map(|value| brief(&value))
    };
    match (&node.expr, name(node)) {
        (_, Some(name)) => Some(format!("{name} is {}", value()?)),
        (Expr::Call(call), _) if symbol(&call.func_name).is_some() => {
            Some(format!("{} = {}", working(node, evaluator)?, value()?))
        }
        (Expr::Call(call), _) if call.func_name.starts_with(char::is_alphabetic) => {
            let operand = call.target.as_deref().or(call.args.first())?;
            match call.func_name.as_str() {
                "timestamp" => phrase(operand, evaluator).filter(|_| !is_name(operand, "value")),
                "size" | "sum" | "min" | "max" => {
                    Some(format!("the {} is {}", call.func_name, value()?))
                }
                function => {
                    let arguments = call
                        .target
                        .as_deref()
                        .into_iter()
                        .chain(&call.args)
                        .map(|node| working(node, evaluator));
                    Some(format!(
                        "{function}({}) = {}",
                        arguments.collect::<Option<Vec<_>>>()?.join(", "),
                        value()?
                    ))
                }
            }
        }
        _ => None,
    }
}

/// The last name in a reference such as `output.total` or `parent['合計']`.
fn name(node: &IdedExpr) -> Option<&str> {
    match &node.expr {
        Expr::Ident(name) => Some(name),
        Expr::Select(select) if !select.test => Some(&select.field),
        Expr::Call(call) if call.func_name == op::INDEX => match &call.args.last()?.expr {
            Expr::Literal(LiteralValue::String(key)) => Some(key),
            _ => None,
        },
        _ => None,
    }
}

fn symbol(function: &str) -> Option<&str> {
    [op::ADD, op::SUBSTRACT, op::MULTIPLY, op::DIVIDE, op::MODULO]
        .contains(&function)
        .then(|| function.trim_matches('_'))
}

/// Arithmetic with its operands filled in.
fn working(node: &IdedExpr, evaluator: &Evaluator<'_>) -> Option<String> {
    let operation = |node: &'_ IdedExpr| {
        if let Expr::Call(call) = &node.expr {
            symbol(&call.func_name).map(String::from)
        } else {
            None
        }
    };
    let (Expr::Call(call), Some(outer)) = (&node.expr, operation(node)) else {
        return evaluator
            .evaluate(node, None)
            .ok()
            .map(|value| brief(&value));
    };
    let is_sum = |symbol: &str| symbol == "+" || symbol == "-";
    let operands = call.args.iter().enumerate().map(|(position, operand)| {
        let needs_brackets = operation(operand).is_some_and(|inner| {
            (is_sum(&inner) && !is_sum(&outer))
                || (position > 0 && is_sum(&inner) == is_sum(&outer))
        });
        working(operand, evaluator).map(|text| {
            if needs_brackets {
                format!("({text})")
            } else {
                text
            }
        })
    });
    Some(
        operands
            .collect::<Option<Vec<_>>>()?
            .join(&format!(" {outer} ")),
    )
}
