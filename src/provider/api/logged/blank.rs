//! The blanks in the body of `[request]`, which the rest of the task fills.

use crate::task::Attachment;
use serde_json::Value;

pub const MODEL: &str = "<model>";
pub const SCHEMA: &str = "<schema>";
/// That of the tool or the response format, or of a file.
pub const NAME: &str = "<name>";
pub const MEDIA_TYPE: &str = "<type>";
/// The alphabet of base64 that has `-` and `_`.
pub const URL_SAFE: &str = "url-safe";
const JSON: &str = "json";
const LINES: &str = "lines=";

/// The word in the blank for a file's bytes.
pub fn kind_of(file: &Attachment) -> &'static str {
    if file.is_pdf() { "pdf" } else { "image" }
}

pub fn of(words: &[&str]) -> String {
    format!("<{}>", words.join(" "))
}

/// Nothing, if the text is no blank.
pub fn words(blank: &str) -> Option<Vec<&str>> {
    let inside = blank.strip_prefix('<')?.strip_suffix('>')?;
    Some(inside.split_whitespace().collect())
}

/// The blank for a text, or for one of its parts, as in `<system lines=3>`.
#[derive(Default)]
pub struct TextBlank {
    /// Nothing, for the part that takes the lines that the others leave.
    pub lines: Option<usize>,
    /// Whether it is sent as a JSON object, as some APIs take a tool's arguments.
    pub is_json: bool,
}

impl TextBlank {
    pub fn read(blank: &str) -> Option<Self> {
        // An empty text is shown as it is.
        if blank.is_empty() {
            return Some(Self::default());
        }
        let words = words(blank)?;
        let lines = |word: &&str| word.strip_prefix(LINES)?.parse().ok();
        Some(Self {
            lines: words.iter().find_map(lines),
            is_json: words.contains(&JSON),
        })
    }

    pub fn written(&self, label: &str) -> String {
        let lines = self.lines.map(|count| format!("{LINES}{count}"));
        let mut words = vec![label];
        words.extend(lines.as_deref());
        if self.is_json {
            words.push(JSON);
        }
        of(&words)
    }
}

/// Cuts a text into a value for each blank. Nothing, if it has no empty line at each cut.
pub fn deal(text: &str, blanks: &[TextBlank]) -> Option<Vec<Value>> {
    if blanks.is_empty() {
        return text.is_empty().then(Vec::new);
    }
    let mut lines = text.split('\n');
    let mut spare = lines.clone().count().checked_sub(blanks.len() - 1)?;
    for blank in blanks {
        spare = spare.checked_sub(blank.lines.unwrap_or(0))?;
    }
    let mut values = Vec::new();
    for blank in blanks {
        let count = blank.lines.unwrap_or_else(|| std::mem::take(&mut spare));
        let part: Vec<&str> = lines.by_ref().take(count).collect();
        if part.is_empty() || lines.next().is_some_and(|between| !between.is_empty()) {
            return None;
        }
        let part = part.join("\n");
        if blank.is_json {
            values.push(part.parse().ok().filter(Value::is_object)?);
        } else {
            values.push(part.into());
        }
    }
    (spare == 0).then_some(values)
}
