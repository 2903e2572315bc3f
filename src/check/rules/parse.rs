//! Turns a rule's text into a tree, and finds what can be found wrong without a reply.

use super::errors::in_rule;
use super::functions::Function;
use super::{nodes, patterns};
use crate::error::{Error, Result};
use crate::task::Rule;
use crate::wording::{Phrase, phrase};
use crate::{limits, text};
use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr};
use std::collections::BTreeSet;
use std::thread;

/// The parser takes about 100 KB of stack for each level of nesting in a debug build.
const PARSER_STACK_BYTES: usize = 64 << 20;
/// `a + b + c + …` deepens the tree without nesting in the text.
const TREE_DEPTH: usize = 100;

#[derive(Debug)]
pub struct Expression {
    pub tree: IdedExpr,
    pub reads: Reads,
}

/// What an expression takes from outside itself.
#[derive(Debug, Default)]
pub struct Reads {
    pub variables: BTreeSet<String>,
    /// Each `NAME` of an `output.NAME`.
    pub fields: BTreeSet<String>,
}

/// Parses every rule, on a thread whose stack is large enough for the parser.
pub fn all(rules: &[Rule]) -> Result<Vec<Expression>> {
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let failed = || Error::new(phrase!("the rules could not be parsed; simplify them"));
    thread::scope(|scope| {
        let parser = thread::Builder::new()
            .stack_size(PARSER_STACK_BYTES)
            .spawn_scoped(scope, || each(rules))
            .map_err(|_| failed())?;
        parser.join().map_err(|_| failed())?
    })
}

fn each(rules: &[Rule]) -> Result<Vec<Expression>> {
    rules
        .iter()
        .enumerate()
        .map(|(index, rule)| one(&rule.check).map_err(|problem| in_rule(index, problem)))
        .collect()
}

fn one(source: &str) -> Result<Expression, Phrase> {
    if source.len() > limits::RULE_BYTES {
        return Err(phrase!(
            "is longer than the limit of {limit} bytes; split it into several rules",
            limit = limits::RULE_BYTES
        ));
    }
    let parser = cel::parser::Parser::new().max_recursion_depth(limits::RULE_NESTING);
    let tree = parser
        .parse(source)
        .map_err(|failure| match failure.errors.first() {
            Some(first) => reword(source, first.pos, &first.msg),
            None => phrase!("does not parse"),
        })?;
    let mut inspector = TreeInspector::default();
    inspector.visit(&tree, 0)?;
    let reads = inspector.reads;
    Ok(Expression { tree, reads })
}

fn too_deep() -> Phrase {
    phrase!(
        "is nested deeper than the limit of {limit}; split it into several rules",
        limit = limits::RULE_NESTING
    )
}

/// The parser's own messages list grammar tokens, which help nobody.
fn reword(source: &str, (line, column): (isize, isize), message: &str) -> Phrase {
    // The parser's errors have no kinds, so only the text tells this one apart.
    if message.to_lowercase().contains("recursion") {
        return too_deep();
    }
    let from_zero = |position: isize| position.unsigned_abs().saturating_sub(1);
    let line = source.lines().nth(from_zero(line)).unwrap_or_default();
    let rest: String = line.chars().skip(from_zero(column)).collect();
    let Some(culprit) = rest.trim_start().chars().next() else {
        return phrase!("`{source}` ends too early; finish the expression", source);
    };
    phrase!(
        "`{source}` does not parse at column {column}, `{rest}`; {advice}",
        source,
        column,
        rest = text::clip(&rest, 20),
        advice = syntax_advice(culprit, &rest)
    )
}

/// `rest` is the line from where the parser stopped, and `culprit` its first visible character.
fn syntax_advice(culprit: char, rest: &str) -> Phrase {
    let word_operators = ["and ", "or ", "not "];
    if !culprit.is_ascii() && culprit.is_alphanumeric() {
        phrase!("write a key that is not ASCII in brackets, as in output['合計']")
    } else if !culprit.is_ascii() {
        phrase!("use ASCII punctuation")
    } else if culprit == '=' {
        phrase!("compare with ==")
    } else if word_operators.iter().any(|word| rest.starts_with(word)) {
        phrase!("write &&, || and !")
    } else {
        phrase!("see the rules page of the manual for the syntax")
    }
}

/// Collects what a tree reads, and refuses unknown functions and bad patterns.
#[derive(Default)]
struct TreeInspector<'t> {
    /// The variables of the enclosing loops.
    bound: Vec<&'t str>,
    reads: Reads,
}

impl<'t> TreeInspector<'t> {
    fn visit(&mut self, node: &'t IdedExpr, depth: usize) -> Result<(), Phrase> {
        if depth > TREE_DEPTH {
            return Err(too_deep());
        }
        let below = depth + 1;
        match &node.expr {
            Expr::Literal(_) => {}
            Expr::Ident(name) => {
                if !self.bound.contains(&name.as_str()) {
                    self.reads.variables.insert(name.clone());
                }
            }
            Expr::Select(select) => {
                if nodes::is_variable(&select.operand, "output") && !self.bound.contains(&"output")
                {
                    self.reads.fields.insert(select.field.clone());
                }
                self.visit(&select.operand, below)?;
            }
            Expr::List(list) => {
                for element in &list.elements {
                    self.visit(element, below)?;
                }
            }
            Expr::Map(map) => {
                for entry in nodes::entries(map) {
                    self.visit(&entry.key, below)?;
                    self.visit(&entry.value, below)?;
                }
            }
            Expr::Call(call) => {
                check_call(call)?;
                for argument in nodes::arguments(call) {
                    self.visit(argument, below)?;
                }
            }
            Expr::Comprehension(each) => self.visit_loop(each, below)?,
            _ => {
                return Err(phrase!(
                    "builds a message type, which JSON does not have; use a map"
                ));
            }
        }
        Ok(())
    }

    /// Only the range and the step hold the user's text. The parser makes up the rest.
    fn visit_loop(&mut self, each: &'t ComprehensionExpr, depth: usize) -> Result<(), Phrase> {
        self.visit(&each.iter_range, depth)?;
        let bound_outside = self.bound.len();
        self.bound.push(&each.iter_var);
        self.bound.push(&each.accu_var);
        self.visit(&each.loop_step, depth)?;
        self.bound.truncate(bound_outside);
        Ok(())
    }
}

fn check_call(call: &CallExpr) -> Result<(), Phrase> {
    if !nodes::is_function(call) {
        return Ok(());
    }
    let function = Function::resolve(&call.func_name, nodes::arguments(call).count())?;
    if function == Function::Matches
        && let Some(pattern) = call.args.last().and_then(nodes::string_literal)
    {
        patterns::compile(pattern)?;
    }
    Ok(())
}
