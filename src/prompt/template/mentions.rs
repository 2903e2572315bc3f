//! Where a template's source names a variable, and what it does with it there.
//! minijinja lists a template's variables, but not their places.

use crate::issue::Span;
use regex::{Match, Regex};
use std::sync::LazyLock;

const STRING: &str = r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"#;
const COMMENT: &str = r"\{#.*?#\}";
const RAW_BLOCK: &str = r"\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw";

/// Its group is the code inside `{{ }}` or `{% %}`.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let code = format!(r"\{{[{{%][-+]?((?:{STRING}|.)*?)[-+]?[}}%]\}}");
    Regex::new(&format!("(?s){COMMENT}|{RAW_BLOCK}|{code}")).expect("the pattern is fixed")
});
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"(?s){STRING}|\w+|\S")).expect("the pattern is fixed"));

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
    Other,
}

pub fn find(source: &str, name: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for code in TAG.captures_iter(source).filter_map(|tag| tag.get(1)) {
        let tokens: Vec<Match<'_>> = TOKEN.find_iter(code.as_str()).collect();
        let words: Vec<&str> = tokens.iter().map(Match::as_str).collect();
        for (index, token) in tokens.iter().enumerate() {
            let before = &words[..index];
            let is_field_or_filter = matches!(before, [.., "." | "|"]);
            if token.as_str() != name || is_field_or_filter {
                continue;
            }
            let start = code.start() + token.start();
            mentions.push(Mention {
                span: Span::new(start, start + name.len()),
                usage: usage(before, &words[index + 1..]),
            });
        }
    }
    mentions
}

fn usage(before: &[&str], after: &[&str]) -> VarUsage {
    match (before, after) {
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
