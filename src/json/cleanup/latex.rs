//! Control characters that were the start of a LaTeX command, as in `\frac` with one backslash.

use super::doubt::Odds;
use super::garbled::Control;

/// LaTeX commands that are no word without their first letter.
const COMMANDS: &[&str] = &[
    "forall",
    "frac",
    "nabla",
    "newcommand",
    "newline",
    "noindent",
    "nonumber",
    "notin",
    "rangle",
    "rbrace",
    "rceil",
    "rfloor",
    "rho",
    "right",
    "rightarrow",
    "rightleftharpoons",
    "rvert",
    "textbf",
    "textit",
    "textrm",
    "texttt",
    "therefore",
    "theta",
    "tilde",
    "times",
    "triangle",
];

/// Those that could be a control character and a word, so that the text around them decides.
const SHORT_COMMANDS: &[&str] = &[
    "flat", "footnote", "ne", "neg", "neq", "nexists", "ngeq", "ni", "nleq", "nmid", "not", "nu",
    "ref", "rm", "tag", "tan", "tanh", "tau", "text", "tfrac", "to", "top",
];

pub(super) fn begins_command(control: Control<'_>) -> Option<Odds> {
    if control.spells_one_of(COMMANDS) {
        return Some(Odds::Certain);
    }
    if !control.spells_one_of(SHORT_COMMANDS) {
        return None;
    }
    let (_, tail) = control.split_after_letters();
    let has_argument = tail.starts_with(['{', '^']) || tail.starts_with("_{");
    let breaks_line = control.character == '\n';
    if has_argument && !breaks_line {
        return Some(Odds::Certain);
    }

    let before = control.near_before();
    let opens_display = breaks_line && before.ends_with("$$");
    // Who doubles other backslashes likely meant this one as it stands.
    let knows_escapes = before.contains('\\') || control.near_after().contains('\\');
    if is_between_dollars(control) {
        if opens_display || knows_escapes {
            return Some(Odds::Possible);
        }
        return Some(Odds::Certain);
    }

    // As in `a \to b`. Text seldom has a space before a break.
    let stands_apart = before.is_empty() || before.ends_with(' ');
    let is_function = !breaks_line && tail.starts_with('(') && !before.ends_with(['\n', '\t']);
    let is_symbol = has_argument && control.spells_one_of(&["nu"]);
    let may_be_symbol = is_symbol && !opens_display && !knows_escapes;
    (stands_apart || is_function || may_be_symbol).then_some(Odds::Possible)
}

/// Whether a formula opens before `control` and closes after it, with no other line break.
fn is_between_dollars(control: Control<'_>) -> bool {
    let before = control
        .near_before()
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    let after = control.near_after().split('\n').next().unwrap_or_default();
    let Some((_, after_dollar)) = after.split_once('$') else {
        return false;
    };
    let signs = before.matches('$').count() - before.matches("$$").count();
    let is_open = signs % 2 == 1;
    // A sign before a word or a number begins a variable or a price, and `e)` is a bullet.
    let begins_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '{' | '(');
    let (_, tail) = control.split_after_letters();
    is_open && !after_dollar.starts_with(begins_name) && !tail.starts_with([')', '.'])
}
