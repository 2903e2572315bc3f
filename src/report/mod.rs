//! A run as text for people: diagnostics, shareable reports, and the wire.

pub mod diagnostics;
pub mod document;
pub mod eval;
pub mod wire;

use crate::repair::Run;
use crate::text::width;
use crate::text::{self, count};

/// `text` as the content or an attribute of HTML or XML.
pub fn escape_markup(text: &str) -> String {
    let escaped = text::inert(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;");
    escaped.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Rows as left-aligned columns.
pub fn table(rows: &[Vec<String>]) -> String {
    let column_width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| width(cell))
            .max()
            .unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        row.iter()
            .enumerate()
            .map(|(column, cell)| {
                format!(
                    "{cell}{}",
                    " ".repeat(column_width(column) - width(cell) + 3)
                )
            })
            .collect::<String>()
    };
    rows.iter()
        .map(|row| format!("{}\n", line(row).trim_end()))
        .collect()
}

/// `valid after 2 attempts · 612 tokens · 2.1 s`.
pub fn summary(run: &Run) -> String {
    let parts = [
        Some(format!(
            "{} after {}",
            run.outcome,
            count(run.attempts.len(), "attempt")
        )),
        (run.tokens() > 0).then(|| count(run.tokens(), "token")),
        (run.ms() > 0).then(|| text::duration(run.ms())),
        (!run.origin.is_live()).then(|| run.origin.to_string()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
