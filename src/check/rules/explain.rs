//! The values behind a failed rule, such as `19.99 - 5.00 = 14.99`.

use super::evaluate::Evaluator;
use super::functions::Function;
use super::nodes;
use super::operators::Arithmetic;
use crate::json::brief;
use crate::named::Named;
use crate::wording::for_model;
use cel::IdedExpr;
use cel::common::ast::{CallExpr, Expr, operators as cel_name};

const MOST_SHOWN: usize = 6;
/// The variables whose values the model has in front of it already.
const OBVIOUS: [&str; 4] = ["value", "output", "input", "earlier"];

/// One phrase for each operand of each comparison, bar those that the message already shows.
pub fn involved(
    tree: &IdedExpr,
    evaluator: &Evaluator<'_>,
    is_shown: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let is_known = |node: &IdedExpr| match &node.expr {
        Expr::Ident(name) => OBVIOUS.contains(&name.as_str()) || is_shown(name),
        _ => false,
    };
    let mut phrases = Vec::new();
    let mut pending = vec![tree];
    while phrases.len() < MOST_SHOWN
        && let Some(node) = pending.pop()
    {
        // Before anything is evaluated, since `earlier` would be copied for each value that fails.
        if is_known(node) {
            continue;
        }
        if let Expr::Call(call) = &node.expr
            && (is_connective(call) || evaluator.test(node).is_ok())
        {
            // A true or false explains nothing, so look at its operands, leftmost first.
            pending.extend(call.args.iter().rev());
            pending.extend(call.target.as_deref());
        } else if let Some(phrase) = phrase(node, evaluator)
            && !phrases.contains(&phrase)
        {
            phrases.push(phrase);
        }
    }
    phrases
}

/// These give true or false, which is known without running their operands again at each level.
fn is_connective(call: &CallExpr) -> bool {
    matches!(
        call.func_name.as_str(),
        cel_name::LOGICAL_AND | cel_name::LOGICAL_OR | cel_name::LOGICAL_NOT
    )
}

fn phrase(node: &IdedExpr, evaluator: &Evaluator<'_>) -> Option<String> {
    if let Some(name) = last_name(node) {
        return Some(for_model!(
            "{name} is {value}",
            name,
            value = shown(node, evaluator)?
        ));
    }
    if as_arithmetic(node).is_some() {
        let working = working(node, evaluator)?;
        return Some(format!("{working} = {}", shown(node, evaluator)?));
    }
    match &node.expr {
        Expr::Call(call) => function_phrase(node, call, evaluator),
        _ => None,
    }
}

fn function_phrase(node: &IdedExpr, call: &CallExpr, evaluator: &Evaluator<'_>) -> Option<String> {
    let function = Function::from_name(&call.func_name)?;
    match function {
        // The date as written says more than its count of seconds.
        Function::Timestamp => {
            let date = nodes::arguments(call).next()?;
            let phrase = phrase(date, evaluator)?;
            if nodes::is_variable(date, "value") {
                return None;
            }
            Some(phrase)
        }
        Function::Size | Function::Sum | Function::Min | Function::Max => Some(for_model!(
            "the {function} is {value}",
            function,
            value = shown(node, evaluator)?
        )),
        _ => {
            let arguments: Vec<String> = nodes::arguments(call)
                .map(|argument| working(argument, evaluator))
                .collect::<Option<_>>()?;
            let result = shown(node, evaluator)?;
            Some(format!("{function}({}) = {result}", arguments.join(", ")))
        }
    }
}

/// The value of `node`, short enough for a message.
fn shown(node: &IdedExpr, evaluator: &Evaluator<'_>) -> Option<String> {
    let value = evaluator.value_of(node).ok()?;
    Some(brief(&value))
}

/// The last name in a reference such as `output.total` or `parent['合計']`.
fn last_name(node: &IdedExpr) -> Option<&str> {
    match &node.expr {
        Expr::Ident(name) => Some(name),
        Expr::Select(select) if !select.test => Some(&select.field),
        Expr::Call(call) if call.func_name == cel_name::INDEX => {
            nodes::string_literal(call.args.last()?)
        }
        _ => None,
    }
}

/// The operator and its operands.
fn as_arithmetic(node: &IdedExpr) -> Option<(Arithmetic, &[IdedExpr])> {
    let Expr::Call(call) = &node.expr else {
        return None;
    };
    Some((Arithmetic::from_name(&call.func_name)?, &call.args))
}

/// Arithmetic with its operands filled in.
fn working(node: &IdedExpr, evaluator: &Evaluator<'_>) -> Option<String> {
    let Some((outer, [left, right])) = as_arithmetic(node) else {
        return shown(node, evaluator);
    };
    let mut left_text = working(left, evaluator)?;
    if let Some((inner, _)) = as_arithmetic(left)
        && inner.precedence() < outer.precedence()
    {
        left_text = format!("({left_text})");
    }
    // Equals group to the left, so `a - (b - c)` needs its brackets too.
    let mut right_text = working(right, evaluator)?;
    if let Some((inner, _)) = as_arithmetic(right)
        && inner.precedence() <= outer.precedence()
    {
        right_text = format!("({right_text})");
    }
    Some(format!("{left_text} {} {right_text}", outer.symbol()))
}
