//! A run as text for people: diagnostics, shareable reports, and the wire.

pub mod diagnostics;
pub mod document;
pub mod eval;
pub mod stats;
pub mod wire;

use crate::check::damage::Damage;
use crate::repair::Run;
use crate::text::{self, width};
use crate::wording::{Phrase, counted, phrase};
use std::collections::HashSet;

const COLUMN_GAP: usize = 3;
const PLACES_NAMED: usize = 3;
const PLACE_CHARS: usize = 40;

/// `text` as the content or an attribute of HTML or XML.
pub fn escape_markup(text: &str) -> String {
    let escaped = text::inert(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;");
    // XML allows these two in no form.
    escaped.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Rows as left-aligned columns.
pub fn table(rows: &[Vec<String>]) -> String {
    let widths = column_widths(rows);
    let mut out = String::new();
    for row in rows {
        let mut line = String::new();
        for (cell, column_width) in row.iter().zip(&widths) {
            line += cell;
            line += &" ".repeat(column_width - width(cell) + COLUMN_GAP);
        }
        out += line.trim_end();
        out += "\n";
    }
    out
}

fn column_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut widths = vec![0; columns];
    for row in rows {
        for (cell, widest) in row.iter().zip(&mut widths) {
            *widest = width(cell).max(*widest);
        }
    }
    widths
}

/// A line for each file that was sent, in any turn.
pub fn attachments(run: &Run) -> Vec<Phrase> {
    let turns = run.calls().flat_map(|call| &call.messages);
    let in_turns = turns.flat_map(|turn| &turn.attachments);
    let mut lines = Vec::new();
    for file in run.attachments.iter().chain(in_turns) {
        let line = phrase!(
            "{name} · {media_type} · {bytes} · sha256 {sha256} · bytes not stored",
            name = file.name.replace('\n', " "),
            media_type = file.media_type,
            bytes = counted!(file.size, "byte"),
            sha256 = file.sha256
        );
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}

/// `valid after 2 attempts · 612 tokens · 2.1 s`, with what is wrong or damaged in the value.
pub fn summary(run: &Run) -> Phrase {
    let attempts = counted!(run.attempts.len(), "attempt");
    let wrong = run.wrong_fields().unwrap_or_default();
    let mut parts = Vec::new();
    if wrong.is_empty() {
        parts.push(phrase!(
            "{outcome} after {attempts}",
            outcome = run.outcome,
            attempts
        ));
    } else {
        parts.push(phrase!("valid but wrong after {attempts}", attempts));
        parts.push(counted!(wrong.len(), "wrong field"));
    }
    let damage = run.lasting_damage();
    if !damage.is_empty() {
        parts.push(phrase!("damage to {places}", places = places(&damage)));
    }
    if run.tokens() > 0 {
        parts.push(counted!(run.tokens(), "token"));
    }
    if run.ms() > 0 {
        parts.push(text::duration(run.ms()).into());
    }
    if !run.origin.is_live() {
        parts.push(Phrase::of(&run.origin));
    }
    Phrase::join(&parts, " · ")
}

fn places(damage: &[&Damage]) -> Phrase {
    let mut places = Vec::new();
    let mut seen = HashSet::new();
    for one in damage {
        if seen.insert(&one.place) {
            places.push(text::clip(&one.place, PLACE_CHARS));
        }
    }
    if places.len() <= PLACES_NAMED {
        return places.join(", ").into();
    }
    let (named, rest) = places.split_at(PLACES_NAMED);
    phrase!(
        "{named} and {count} more",
        named = named.join(", "),
        count = rest.len()
    )
}
