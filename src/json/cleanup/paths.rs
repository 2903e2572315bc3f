//! Control characters that were a step of a Windows path, as in `C:\temp` with one backslash.

use super::doubt::Odds;
use super::garbled::{Control, controls};

/// Common folders whose first letter makes an escape, and which are no word without it.
const FOLDERS: &[&str] = &[
    "files",
    "fonts",
    "new",
    "node",
    "notes",
    "npm",
    "reports",
    "repos",
    "temp",
    "templates",
    "test",
    "tests",
    "tmp",
    "tools",
];

/// `control` is followed by a small letter.
pub(super) fn begins_step(control: Control<'_>) -> Option<Odds> {
    let is_folder = control.spells_one_of(FOLDERS);
    if is_folder || is_out_of_place(control) {
        let lead = last_word(control);
        let is_in_path = is_rooted(lead) || (control.character == '\r' && lead.contains('\\'));
        if is_in_path || (is_folder && has_next_step(control)) {
            return Some(Odds::Certain);
        }
        let follows_name = lead.ends_with(char::is_alphanumeric);
        return (follows_name || control.character == '\r').then_some(Odds::Possible);
    }
    // `C:\tcat` may as well be a label and a tab.
    if is_drive(control.before) {
        return Some(Odds::Possible);
    }
    let is_in_path = reads_as_name(control) && (is_account(control) || is_below_root(control));
    is_in_path.then_some(Odds::Possible)
}

/// Text seldom has these before a word.
fn is_out_of_place(control: Control<'_>) -> bool {
    matches!(control.character, '\r' | '\x0c')
}

/// What stands right before `control`, back to a space, a quote or a line break.
fn last_word(control: Control<'_>) -> &str {
    let mut words = control
        .near_before()
        .rsplit([' ', '\n', '"', '\'', '`', '(', '=']);
    words.next().unwrap_or_default()
}

fn is_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [b'C'..=b'H' | b'c' | b'd', b':'])
}

/// As are `C:`, `C:\Users`, `%APPDATA%` and `..`.
fn is_rooted(path: &str) -> bool {
    let root = path.split('\\').next().unwrap_or(path);
    let is_variable = root.len() > 2 && root.starts_with('%') && root.ends_with('%');
    is_drive(root) || is_variable || matches!(root, "." | "..")
}

/// A drive alone may be a label, as in `Plan C:`.
fn is_below_root(control: Control<'_>) -> bool {
    let lead = last_word(control);
    is_rooted(lead) && !is_drive(lead)
}

/// As in `\tests\run.py`.
fn has_next_step(control: Control<'_>) -> bool {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let rest = control.near_after().trim_start_matches(is_in_name);
    controls(rest).next().is_some_and(|next| {
        let is_step = is_out_of_place(next) || next.spells_one_of(FOLDERS);
        is_step && next.before.is_empty() && next.after.starts_with(char::is_lowercase)
    })
}

/// Whether the word can be spoken with the escape's letter before it, and no sentence goes on.
fn reads_as_name(control: Control<'_>) -> bool {
    let (letters, tail) = control.split_after_letters();
    let has_vowel = letters.starts_with(['a', 'e', 'i', 'o', 'u', 'y']);
    let has_cluster = control.character == '\t' && letters.starts_with(['h', 'r']);
    (has_vowel || has_cluster) && !tail.starts_with(' ')
}

/// Whether the whole string is like `CORP\nancy`.
fn is_account(control: Control<'_>) -> bool {
    let domain = control.before;
    // The longest name that Windows gives a domain.
    let is_short = (2..=15).contains(&domain.len());
    is_short
        && domain.chars().all(|c| c.is_ascii_uppercase())
        && control
            .after
            .chars()
            .all(|c| c.is_ascii_lowercase() || c == '.')
}
