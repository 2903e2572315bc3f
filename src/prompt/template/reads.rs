//! The variables that a template reads and does not set itself.
//!
//! minijinja's list takes `{% set v = v | upper %}` to set `v` before reading it, and skips the
//! filters of a block. So it is also asked about the same code in the order in which it runs.

use super::tags::{self, CodeToken};
use minijinja::Environment;
use std::collections::BTreeSet;

pub fn find(source: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for source in [source, &in_running_order(source)] {
        if let Ok(template) = Environment::empty().template_from_str(source) {
            names.extend(template.undeclared_variables(false));
        }
    }
    names
}

fn in_running_order(source: &str) -> String {
    let mut code = String::new();
    let mut block_targets = Vec::new();
    for tag in tags::find(source) {
        let (keyword, rest) = match &tag.tokens[..] {
            [first, rest @ ..] if tag.text.starts_with("{%") => (first.text, rest),
            _ => ("", &[][..]),
        };
        match keyword {
            "set" if rest.iter().any(is_outer("=")) => code += &assignment(source, rest),
            "set" => {
                let (target, filters) = split_before("|", rest);
                code += &["{{ 0", text(source, filters), " }}{% with %}"].concat();
                block_targets.push(text(source, target));
            }
            "endset" => {
                let target = block_targets.pop().unwrap_or_default();
                code += &["{% endwith %}{% set ", target, " = 0 %}"].concat();
            }
            "with" => {
                code += "{% with %}";
                for tokens in rest.split(is_outer(",")).filter(|part| !part.is_empty()) {
                    code += &assignment(source, tokens);
                }
            }
            "filter" => code += &["{{ 0 | ", text(source, rest), " }}", tag.text].concat(),
            _ => code += tag.text,
        }
    }
    code
}

/// `target = value`, as one tag that reads and one that sets.
fn assignment(source: &str, tokens: &[CodeToken<'_>]) -> String {
    let (target, value) = split_before("=", tokens);
    let (target, value) = (text(source, target), text(source, value));
    format!("{{% set _ {value} %}}{{% set {target} = 0 %}}")
}

fn is_outer(mark: &str) -> impl Fn(&CodeToken<'_>) -> bool {
    move |token| token.depth == 0 && token.text == mark
}

fn split_before<'t, 's>(
    mark: &str,
    tokens: &'t [CodeToken<'s>],
) -> (&'t [CodeToken<'s>], &'t [CodeToken<'s>]) {
    let index = tokens.iter().position(is_outer(mark));
    tokens.split_at(index.unwrap_or(tokens.len()))
}

fn text<'s>(source: &'s str, tokens: &[CodeToken<'_>]) -> &'s str {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => &source[first.start..last.end()],
        _ => "",
    }
}
