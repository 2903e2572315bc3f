//! Questions about the nodes of the parser's tree.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, MapEntryExpr, MapExpr};

pub fn is_variable(node: &IdedExpr, name: &str) -> bool {
    matches!(&node.expr, Expr::Ident(other) if other == name)
}

pub fn string_literal(node: &IdedExpr) -> Option<&str> {
    match &node.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text),
        _ => None,
    }
}

/// Whether a call is to a name such as `size`, and not to an operator such as `_+_`.
pub fn is_function(call: &CallExpr) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    call.func_name.chars().all(is_in_name)
}

/// The arguments of a call, starting with the one before the dot.
pub fn arguments(call: &CallExpr) -> impl Iterator<Item = &IdedExpr> {
    call.target.as_deref().into_iter().chain(&call.args)
}

pub fn entries(map: &MapExpr) -> impl Iterator<Item = &MapEntryExpr> {
    map.entries.iter().filter_map(|entry| match &entry.expr {
        EntryExpr::MapEntry(entry) => Some(entry),
        EntryExpr::StructField(_) => None,
    })
}
