//! JSON that was encoded a second time, as a string.

use super::parser::{Anchor, Parser};
use super::{Cleaned, Edit, EditKind};
use serde_json::Value;

/// Unwraps JSON that was encoded as a string, unless a string is what was asked for.
pub(super) fn decode(raw: &str, outer: Cleaned, fits: &dyn Fn(&Value) -> bool) -> Cleaned {
    let Value::String(text) = outer.value() else {
        return outer;
    };
    let looks_like_json = text.trim_start().starts_with(['{', '[', '"']);
    if !looks_like_json || fits(outer.value()) {
        return outer;
    }
    let Ok(inner) = Parser::whole(text) else {
        return outer;
    };
    let mut inner = decode(text, inner, fits);
    if inner.value().is_string() {
        return outer;
    }

    let span = outer.span();
    let anchors = anchors_of_string(raw, span.start);
    inner.remap(&|decoded| raw_offset(&anchors, decoded).unwrap_or(span.start));
    inner.edits.push(Edit::new(EditKind::DoubleEncoded, span));
    inner.edits.extend(outer.edits);
    inner
}

/// Reads `{\"a\": 1}`: the inside of an encoded string.
pub(super) fn decode_without_quotes(raw: &str, fits: &dyn Fn(&Value) -> bool) -> Option<Cleaned> {
    if !raw.starts_with(['{', '[']) {
        return None;
    }
    let (before_first_quote, _) = raw.split_once('"')?;
    if !before_first_quote.ends_with('\\') {
        return None;
    }

    let body = raw.trim_end();
    let quoted = format!("\"{body}\"");
    let string = Parser::whole(&quoted).ok()?;
    let mut cleaned = decode(&quoted, string, fits);
    if cleaned.value().is_string() {
        return None;
    }
    // The two quotes that were added are not in `raw`.
    cleaned.remap(&|offset| offset.saturating_sub(1).min(body.len()));
    Some(cleaned)
}

/// Reads the string at `start` again, so that no other string pays for keeping anchors.
fn anchors_of_string(raw: &str, start: usize) -> Vec<Anchor> {
    let mut parser = Parser::new(raw, start);
    parser.anchors = Some(Vec::new());
    // It was read once already, so this cannot fail.
    let _ = parser.cleaned();
    parser.anchors.unwrap_or_default()
}

/// Where an offset in a decoded string lies in the text that spelt it.
fn raw_offset(anchors: &[Anchor], decoded: usize) -> Option<usize> {
    let passed = anchors.partition_point(|anchor| anchor.decoded <= decoded);
    let anchor = anchors[..passed].last()?;
    Some(anchor.raw + (decoded - anchor.decoded))
}
