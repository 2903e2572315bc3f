//! Looks for a broken answer in the brackets that the scan passed over as prose.
//!
//! Beside one, a value that can be read is likely an example or a draft, however well it fits.

use super::asked::{Asked, RootKind};
use super::chars::{is_space, is_word, narrow, opens_container, opens_string};
use super::choice::record_of;
use super::context::Around;
use super::forms::starts_with_form;
use super::parser::Parser;
use super::{Cleaned, Fault, Parsed};
use crate::issue::{FaultKind, Span};
use crate::wording::for_model;
use std::collections::HashSet;

/// After a key in braces, these go on to describe it.
const LINKING_WORDS: &[&str] = &["and", "or", "of", "in", "as", "here", "goes", "field"];

/// Fails if one of the `unread` spans is another try at what was `asked`, or at one of the `values`.
pub(super) fn refuse(raw: &str, unread: &[Span], values: &[Cleaned], asked: &Asked) -> Parsed<()> {
    if unread.is_empty() {
        return Ok(());
    }
    let keys = key_words(values, asked);
    let has_list = values.iter().any(|one| one.value().is_array());
    let may_be_list = has_list && asked.root != RootKind::Object;
    for span in unread {
        if gives_a_key(span.of(raw), &keys) || (may_be_list && is_like_list(raw, *span)) {
            return Err(fault_in(raw, *span));
        }
    }
    Ok(())
}

/// The last word of each key that an answer may have, in lower case.
fn key_words(values: &[Cleaned], asked: &Asked) -> HashSet<String> {
    let records = values.iter().filter_map(|one| record_of(one.value()));
    let keys = records.flat_map(|record| record.keys()).chain(&asked.keys);
    keys.map(|key| last_word(key)).collect()
}

/// In lower case, and without the quote that closes it.
fn last_word(text: &str) -> String {
    let text = text.trim_end_matches(|c| is_space(c) || opens_string(c));
    let start = text.trim_end_matches(is_word).len();
    text[start..].to_lowercase()
}

/// Whether one of `keys` is given a value after a brace in `text`, which does not just show a form.
fn gives_a_key(text: &str, keys: &HashSet<String>) -> bool {
    let Some(brace) = text.find(|c| narrow(c) == '{') else {
        return false;
    };
    if lacks_only_colon(&text[brace..], keys) {
        return true;
    }
    let pieces = text[brace..].split([':', '：', '=']);
    let mut shows_form = false;
    for (before, after) in pieces.clone().zip(pieces.skip(1)) {
        let key = last_word(before);
        if key.is_empty() || !keys.contains(&key) {
            continue;
        }
        let value = after.trim_start_matches(|c| is_space(c) || opens_string(c) || c == '[');
        shows_form |= starts_with_form(value);
        if !shows_form || value.starts_with(|c: char| c.is_ascii_digit()) {
            return true;
        }
    }
    false
}

/// As does `{n five}`, but not `{name and age}` or `{name here}`.
fn lacks_only_colon(braces: &str, keys: &HashSet<String>) -> bool {
    let inside = braces.trim_start_matches(opens_container);
    let mut words = inside.split_whitespace();
    let (Some(key), Some(value)) = (words.next(), words.next()) else {
        return false;
    };
    let value = value.trim_start_matches(opens_string);
    let word = last_word(value.trim_end_matches([',', '}']));
    let describes_key = keys.contains(&word) || LINKING_WORDS.contains(&word.as_str());
    let is_data = value.starts_with(char::is_alphanumeric) && !starts_with_form(value);
    keys.contains(&last_word(key)) && is_data && !describes_key
}

/// Whether the brackets at `span` hold a list, or stand where an answer would, as `[Note: …]`,
/// `[0, 1)` and a link do not.
fn is_like_list(raw: &str, span: Span) -> bool {
    let Some(inside) = span.of(raw).strip_prefix('[') else {
        return false;
    };
    if ["[\"", "['", "[{"]
        .iter()
        .any(|start| inside.contains(start))
    {
        return true;
    }
    let is_link = raw[span.end..].starts_with('(');
    let is_remark = !inside.starts_with('{') && inside.contains(':');
    let is_set_apart = Around::new(raw, span).is_set_apart();
    is_set_apart && inside.ends_with(']') && !is_link && !is_remark && !starts_with_form(inside)
}

/// Faults are not kept for all the brackets in prose, so this one is found again.
fn fault_in(raw: &str, span: Span) -> Box<Fault> {
    let mut parser = Parser::new(raw, span.start);
    if let Err(fault) = parser.cleaned()
        && parser.seen.key
    {
        return fault;
    }
    let message =
        for_model!("holds a second answer that cannot be read; give exactly one, as valid JSON");
    Fault::new(FaultKind::Competing, span, message)
}
