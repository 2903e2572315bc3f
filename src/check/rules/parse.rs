//! Turns a rule's text into a tree, and finds what can be found wrong without a reply.

use super::{functions, in_rule};
use crate::error::{Error, Result};
use crate::task::Rule;
use crate::{limits, text};
use cel::IdedExpr;
use cel::common::ast::{EntryExpr, Expr, LiteralValue};
use std::collections::BTreeSet;

/// The parser takes about 100 KB of stack for each level of nesting in a debug build.
const PARSER_STACK_BYTES: usize = 64 << 20;
/// `a + b + c + …` deepens the tree without nesting in the text.
const TREE_DEPTH: usize = 100;

#[derive(Debug)]
pub struct Expression {
    pub tree: IdedExpr,
    pub reads: Reads,
}

#[derive(Debug, Default)]
pub struct Reads {
    pub variables: BTreeSet<String>,
    /// Each `NAME` of an `output.NAME`.
    pub fields: BTreeSet<String>,
}

pub fn all(rules: &[Rule]) -> Result<Vec<Expression>> {
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let parse_each = || {
        rules
            .iter()
            .enumerate()
            .map(|(index, rule)| one(&rule.check).map_err(|problem| in_rule(index, problem)))
            .collect()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(PARSER_STACK_BYTES)
            .spawn_scoped(scope, parse_each);
        thread
            .ok()
            .and_then(|thread| thread.join().ok())
            .unwrap_or_else(|| Err(Error::new("the rules could not be parsed; simplify them")))
    })
}

fn one(source: &str) -> Result<Expression, String> {
    if source.len() > limits::RULE_BYTES {
        return Err(format!(
            "is longer than the limit of {} bytes; split it into several rules",
            limits::RULE_BYTES
        ));
    }
    let parsed = cel::parser::Parser::new()
        .max_recursion_depth(limits::RULE_NESTING)
        .parse(source);
    let tree = parsed.map_err(|errors| {
        errors.errors.first().map_or_else(
            || "does not parse".into(),
            |error| reword(source, error.pos, &error.msg),
        )
    })?;
    let mut reads = Reads::default();
    inspect(&tree, &mut Vec::new(), &mut reads, 0)?;
    Ok(Expression { tree, reads })
}

fn too_deep() -> String {
    format!(
        "is nested deeper than the limit of {}; split it into several rules",
        limits::RULE_NESTING
    )
}

/// The parser's own messages list grammar tokens, which help nobody.
fn reword(source: &str, (line, column): (isize, isize), message: &str) -> String {
    if message.to_lowercase().contains("recursion") {
        return too_deep();
    }
    let line = source
        .lines()
        .nth(line.unsigned_abs().saturating_sub(1))
        .unwrap_or_default();
    let rest: String = line
        .chars()
        .skip(column.unsigned_abs().saturating_sub(1))
        .collect();
    let advice = match rest.trim_start().chars().next() {
        None => return format!("`{source}` ends too early; finish the expression"),
        Some(c) if !c.is_ascii() && c.is_alphanumeric() => {
            "write a key that is not ASCII in brackets, as in output['合計']"
        }
        Some(c) if !c.is_ascii() => "use ASCII punctuation",
        Some('=') => "compare with ==",
        _ if ["and ", "or ", "not "]
            .iter()
            .any(|word| rest.starts_with(word)) =>
        {
            "write &&, || and !"
        }
        _ => "see the rules page of the manual for the syntax",
    };
    format!(
        "`{source}` does not parse at column {column}, `{}`; {advice}",
        text::clip(&rest, 20)
    )
}

/// Collects free variables, and refuses unknown functions and bad patterns.
fn inspect<'e>(
    node: &'e IdedExpr,
    bound: &mut Vec<&'e str>,
    reads: &mut Reads,
    depth: usize,
) -> Result<(), String> {
    if depth > TREE_DEPTH {
        return Err(too_deep());
    }
    let below: Vec<&IdedExpr> = match &node.expr {
        Expr::Ident(name) => {
            reads
                .variables
                .extend((!bound.contains(&name.as_str())).then(|| name.clone()));
            Vec::new()
        }
        Expr::Literal(_) => Vec::new(),
        Expr::Select(select) => {
            let is_of_output =
                matches!(&select.operand.expr, Expr::Ident(name) if name == "output");
            reads
                .fields
                .extend(is_of_output.then(|| select.field.clone()));
            vec![&select.operand]
        }
        Expr::List(list) => list.elements.iter().collect(),
        Expr::Map(map) => map
            .entries
            .iter()
            .flat_map(|entry| {
                if let EntryExpr::MapEntry(entry) = &entry.expr {
                    vec![&entry.key, &entry.value]
                } else {
                    Vec::new()
                }
            })
            .collect(),
        Expr::Call(call) => {
            let arguments: Vec<&IdedExpr> = call
                .target
                .as_deref()
                .into_iter()
                .chain(&call.args)
                .collect();
            functions::require(&call.func_name, arguments.len())?;
            if let ("matches", Some(Expr::Literal(LiteralValue::String(pattern)))) = (
                call.func_name.as_str(),
                arguments.last().map(|last| &last.expr),
            ) {
                functions::compile_pattern(pattern)?;
            }
            arguments
        }
        Expr::Comprehension(each) => {
            inspect(&each.iter_range, bound, reads, depth + 1)?;
            bound.extend([each.iter_var.as_str(), each.accu_var.as_str()]);
            inspect(&each.loop_step, bound, reads, depth + 1)?;
            bound.truncate(bound.len() - 2);
            Vec::new()
        }
        _ => return Err("builds a message type, which JSON does not have; use a map".into()),
    };
    below
        .into_iter()
        .try_for_each(|child| inspect(child, bound, reads, depth + 1))
}
