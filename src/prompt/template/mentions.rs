//! Where a template's source names a variable, and what it does with it there.
//! minijinja lists a template's variables, but not their places.

use super::tags;
use crate::issue::Span;
use std::collections::BTreeSet;

const ARITHMETIC: [&str; 7] = ["+", "-", "*", "/", "%", "<", ">"];

pub struct Mention {
    pub span: Span,
    pub usage: VarUsage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum VarUsage {
    /// `x | default(…)`, or `x is defined`.
    Defaulted,
    /// `if x`, or `x or …`.
    Tested,
    /// `x + 1`, or `x < 1`.
    Computed,
    /// `x(…)`.
    Called,
    Other,
}

/// Every word that may be a variable, which a field, a filter or a function is not.
pub fn words(source: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for tag in tags::find(source) {
        let words: Vec<&str> = tag.tokens.iter().map(|token| token.text).collect();
        for (index, word) in words.iter().enumerate() {
            let is_name = word.starts_with(|c: char| c.is_alphabetic() || c == '_');
            let is_called = words.get(index + 1) == Some(&"(");
            if is_name && !is_called && !is_field_or_filter(&words[..index]) {
                found.insert(word.to_string());
            }
        }
    }
    found
}

pub fn find(source: &str, name: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for tag in tags::find(source) {
        let words: Vec<&str> = tag.tokens.iter().map(|token| token.text).collect();
        for (index, token) in tag.tokens.iter().enumerate() {
            let before = &words[..index];
            if token.text == name && !is_field_or_filter(before) {
                mentions.push(Mention {
                    span: Span::new(token.start, token.end()),
                    usage: usage(before, &words[index + 1..]),
                });
            }
        }
    }
    mentions
}

fn is_field_or_filter(before: &[&str]) -> bool {
    matches!(before, [.., "." | "|"])
}

fn usage(before: &[&str], after: &[&str]) -> VarUsage {
    match (before, after) {
        (_, ["(", ..]) => VarUsage::Called,
        (_, ["|", "default" | "d", ..])
        | (_, ["is", "defined" | "undefined", ..])
        | (_, ["is", "not", "defined" | "undefined", ..]) => VarUsage::Defaulted,
        (_, [sign, ..]) if ARITHMETIC.contains(sign) => VarUsage::Computed,
        ([.., "if" | "elif" | "not" | "and"], _) | (_, ["or" | "and", ..]) => VarUsage::Tested,
        ([.., "<" | ">", "="], _) => VarUsage::Computed,
        ([.., sign], _) if ARITHMETIC.contains(sign) => VarUsage::Computed,
        _ => VarUsage::Other,
    }
}
