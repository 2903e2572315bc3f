//! A line of text with a part of it underlined, as compilers show errors.

use super::{clip, inert, last_line_start, line_column, width};
use crate::issue::Span;

/// Characters kept on each side of the span, and of the span itself.
const CONTEXT: usize = 36;

/// The line of `source` on which `span` starts, under a heading that gives `name` and the place.
pub fn excerpt(name: &str, source: &str, span: Span) -> String {
    let start = source.floor_char_boundary(span.start);
    let line_start = last_line_start(&source[..start]);
    let line_end = match source[start..].find(['\r', '\n']) {
        Some(distance) => start + distance,
        None => source.len(),
    };
    let end = source.floor_char_boundary(span.end.clamp(start, line_end));

    let before = printable(&clip_start(&source[line_start..start]));
    let marked = printable(&clip(&source[start..end], CONTEXT));
    let after = printable(&clip(&source[end..line_end], CONTEXT));

    let name = inert(name);
    let (line, column) = line_column(source, start);
    let gutter = " ".repeat(line.to_string().len());
    let indent = " ".repeat(width(&before));
    let carets = "^".repeat(width(&marked).max(1));
    format!(
        "{gutter}--> {name}:{line}:{column}\n\
         {gutter} |\n\
         {line} | {before}{marked}{after}\n\
         {gutter} | {indent}{carets}\n"
    )
}

/// The end of `text`, with an ellipsis where it was cut.
fn clip_start(text: &str) -> String {
    match text.char_indices().rev().nth(CONTEXT) {
        Some((cut, _)) => format!("…{}", &text[cut..]),
        None => text.into(),
    }
}

/// A tab has no fixed width, so the carets could not be lined up after one.
fn printable(text: &str) -> String {
    inert(text).replace('\t', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_underline_follows_wide_characters_and_escapes_are_inert() {
        assert_eq!(
            excerpt("reply", "a\n日本\x1b: ｶﾞ x\nb", Span::new(11, 17)),
            " --> reply:2:6\n  |\n2 | 日本␛: ｶﾞ x\n  |        ^^\n"
        );
    }

    #[test]
    fn a_very_long_line_is_cut_around_the_span() {
        assert!(excerpt("reply", &"x".repeat(100_000), Span::new(50_000, 90_000)).len() < 300);
    }
}
