//! A line of text with a part of it underlined, as compilers show errors.

use crate::issue::Span;
use crate::text::{self, inert, width};

/// Characters kept on each side of the span, and of the span itself.
const CONTEXT: usize = 36;

pub fn excerpt(name: &str, source: &str, span: Span) -> String {
    let start = source.floor_char_boundary(span.start);
    let (line, column) = text::line_column(source, start);
    let line_start = source[..start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = source[start..]
        .find(['\r', '\n'])
        .map_or(source.len(), |at| start + at);
    let end = source.floor_char_boundary(span.end.clamp(start, line_end));
    let before = match source[line_start..start].char_indices().rev().nth(CONTEXT) {
        Some((cut, _)) => format!("…{}", &source[line_start + cut..start]),
        None => source[line_start..start].into(),
    };
    let show = |part: &str| inert(part).replace('\t', " ");
    let (before, marked, after) = (
        show(&before),
        show(&text::clip(&source[start..end], CONTEXT)),
        show(&text::clip(&source[end..line_end], CONTEXT)),
    );
    let gutter = " ".repeat(line.to_string().len());
    let underline = " ".repeat(width(&before)) + &"^".repeat(width(&marked).max(1));
    format!(
        "{gutter}--> {}:{line}:{column}\n{gutter} |\n{line} | {before}{marked}{after}\n{gutter} | {underline}\n",
        inert(name)
    )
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
