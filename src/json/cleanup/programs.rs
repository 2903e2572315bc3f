//! Fenced code that shows how to use an answer.

use super::chars::opens_container;

const LANGUAGES: &[&str] = &[
    "bash",
    "c",
    "cpp",
    "csharp",
    "go",
    "java",
    "javascript",
    "js",
    "jsx",
    "kotlin",
    "php",
    "py",
    "python",
    "ruby",
    "rust",
    "sh",
    "swift",
    "ts",
    "tsx",
    "typescript",
];

/// The length of the program between the opening `fence` and the next one, which is in `after`.
/// A block that only states a value is no program.
pub(super) fn length(fence: &str, after: &str) -> Option<usize> {
    let language = fence.strip_prefix("```")?;
    if !LANGUAGES
        .iter()
        .any(|known| known.eq_ignore_ascii_case(language))
    {
        return None;
    }
    let (code, _) = after.split_once("```")?;
    if code.trim_start().starts_with(opens_container) || !calls_or_looks_up(code) {
        return None;
    }
    Some(code.len())
}

/// As do `print(x)`, `data.name` and `data["name"]`.
fn calls_or_looks_up(code: &str) -> bool {
    code.as_bytes().windows(3).any(|bytes| match bytes {
        [name, b'(' | b'[', _] => name.is_ascii_alphabetic(),
        [name, b'.', field] => name.is_ascii_alphabetic() && field.is_ascii_alphabetic(),
        _ => false,
    })
}
