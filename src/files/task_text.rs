//! The text of `task.toml` in the pieces that the workbench edits, with comments kept.

use crate::error::{Error, Part, Result};
use crate::issue::Span;
use toml_edit::{Document, DocumentMut, Item};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pieces {
    pub prompt: String,
    pub system: String,
    /// The `[[rules]]` tables, as TOML.
    pub rules: String,
    /// All the rest but the fixed turns, which [`super::turns_text`] edits, as TOML.
    pub settings: String,
}

pub fn document(source: &str) -> Result<DocumentMut> {
    source.parse().map_err(|error: toml_edit::TomlError| {
        Error::new(error.message().trim()).at(error.span().map(Span::from))
    })
}

pub fn split(source: &str) -> Pieces {
    let mut rest = document(source).unwrap_or_default();
    let prompt = take_text(&mut rest, "prompt");
    let system = take_text(&mut rest, "system");
    rest.remove("messages");
    let mut rules = DocumentMut::new();
    if let Some(item) = rest.remove("rules") {
        rules.insert("rules", item);
    }
    Pieces {
        prompt,
        system,
        rules: rules.to_string().trim_start().into(),
        settings: rest.to_string().trim_start().into(),
    }
}

fn take_text(document: &mut DocumentMut, key: &str) -> String {
    let item = document.remove(key).unwrap_or_default();
    item.as_str().unwrap_or_default().into()
}

/// `original` with the pieces that differ put in. The rules and settings must each be valid TOML.
pub fn join(original: &str, pieces: &Pieces) -> Result<String> {
    let before = split(original);
    let mut whole = document(original).unwrap_or_default();
    if before.system != pieces.system {
        set_text(whole.as_item_mut(), "system", &pieces.system);
    }
    if before.prompt != pieces.prompt {
        set_text(whole.as_item_mut(), "prompt", &pieces.prompt);
    }
    if before.rules == pieces.rules && before.settings == pieces.settings {
        return Ok(whole.to_string());
    }

    whole.retain(|key, _| ["prompt", "system", "messages"].contains(&key));
    whole.set_trailing("");
    let mut turns = DocumentMut::new();
    if whole.contains_array_of_tables("messages") {
        turns["messages"] = whole.remove("messages").unwrap_or_default();
    }
    let turns = turns.to_string();
    let mut sections = [
        pieces.settings.trim_end(),
        turns.trim(),
        pieces.rules.trim_end(),
    ];
    // `rules = [...]` is a top-level key, so it must come before any table.
    if document(&pieces.rules)?.contains_value("rules") {
        sections.rotate_right(1);
    }
    let sections: Vec<&str> = sections
        .into_iter()
        .filter(|text| !text.is_empty())
        .collect();
    let templates = whole.to_string();
    let joined = format!("{}\n{}", templates.trim_end(), sections.join("\n\n"));
    Ok(format!("{}\n", joined.trim_end()))
}

/// Keeps the spacing and the comment around the value, and its spelling if it has not changed.
pub(super) fn set_text(table: &mut Item, key: &str, text: &str) {
    let mut value = toml_edit::Value::from(text);
    if let Some(old) = table.get(key).and_then(Item::as_value) {
        if old.as_str() == Some(text) {
            return;
        }
        *value.decor_mut() = old.decor().clone();
    }
    if let Some(item) = table.get_mut(key) {
        *item = Item::Value(value);
    }
}

/// The place in `source` of an error at `span` within `part`.
pub fn span_of(source: &str, part: Part, span: Option<Span>) -> Option<Span> {
    let parsed = Document::parse(source);
    let key = |name| parsed.as_ref().ok()?.get(name);
    match part {
        Part::Prompt => span_in_template(source, key("prompt")?, span),
        Part::System => span_in_template(source, key("system")?, span),
        Part::Turn(index) => {
            let content = key("messages")?.get(index)?.get("content")?;
            span_in_template(source, content, span)
        }
        Part::Rule(index) => key("rules")?
            .get(index)?
            .get("check")?
            .span()
            .map(Span::from),
        Part::Input | Part::Schema | Part::Settings => span,
    }
}

/// The whole template, if the place within it cannot be found.
fn span_in_template(source: &str, item: &Item, span: Option<Span>) -> Option<Span> {
    let whole = Span::from(item.span()?);
    if let Some(span) = span
        && let Some(template) = item.as_str()
        && let Some(inner) = same_occurrence(template, span, whole.of(source))
    {
        return Some(Span::new(
            whole.start + inner.start,
            whole.start + inner.end,
        ));
    }
    Some(whole)
}

/// Where `span` of `text` is in `written`, its TOML spelling. Escapes shift offsets, so the same
/// occurrence of the same characters is looked for.
fn same_occurrence(text: &str, span: Span, written: &str) -> Option<Span> {
    let needle = span.of(text);
    let earlier = text.get(..span.start)?.matches(needle).count();
    let (start, _) = written.match_indices(needle).nth(earlier)?;
    Some(Span::new(start, start + needle.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "# mine\nprompt = \"a\\n{{ x }}\" # why\nschema = \"s.json\"\n\n# first\n[[rules]]\ncheck = \"true\"\n\n[model] # fast\nname = \"m\"\n";

    #[test]
    fn an_edit_to_the_prompt_leaves_every_other_byte() {
        assert_eq!(join(SOURCE, &split(SOURCE)).unwrap(), SOURCE);
        assert_eq!(
            join(
                SOURCE,
                &Pieces {
                    prompt: "日本".into(),
                    ..split(SOURCE)
                }
            )
            .unwrap(),
            SOURCE.replace("a\\n{{ x }}", "日本")
        );
    }

    #[test]
    fn an_edit_to_the_rules_keeps_comments_and_settings() {
        let pieces = Pieces {
            rules: split(SOURCE).rules.replace("true", "false"),
            system: "s".into(),
            ..split(SOURCE)
        };
        let joined = join(SOURCE, &pieces).unwrap();
        assert_eq!(split(&joined), pieces);
        assert!(
            ["# mine", "# why", "# first", "# fast"]
                .iter()
                .all(|comment| joined.contains(comment)),
            "{joined}"
        );
    }

    #[test]
    fn errors_are_placed_through_escapes() {
        assert_eq!(
            span_of(SOURCE, Part::Prompt, Some(Span::new(5, 6)))
                .unwrap()
                .of(SOURCE),
            "x"
        );
        assert_eq!(
            span_of(SOURCE, Part::Rule(0), None).unwrap().of(SOURCE),
            "\"true\""
        );
    }
}
