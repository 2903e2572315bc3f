//! A task's `[[messages]]` as one text to edit.
//!
//! A line that is `[user]`, `[assistant]` or `[system]` begins a turn. Within a turn, such a line
//! has a backslash before it.

use super::task_text::{document, set_text};
use crate::error::{Error, Result};
use crate::issue::Span;
use crate::named::Named;
use crate::task::{FixedTurn, Role};
use crate::wording::phrase;
use serde::Deserialize;
use toml_edit::{Array, ArrayOfTables, InlineTable, Item};

const KEY: &str = "messages";
const ESCAPE: char = '\\';

/// The fixed turns of the task file `source`.
pub fn read(source: &str) -> String {
    let mut blocks = Vec::new();
    for turn in turns_in(source) {
        let mut block = format!("[{}]\n", turn.role);
        for line in turn.content.split_inclusive('\n') {
            if role_of(line.trim_start_matches(ESCAPE)).is_some() {
                block.push(ESCAPE);
            }
            block += line;
        }
        blocks.push(block + "\n");
    }
    blocks.join("\n")
}

/// The task file `source` with the turns of `text`. An error's span is in `text`.
pub fn write(source: &str, text: &str) -> Result<String> {
    let old = turns_in(source);
    let new: Vec<FixedTurn> = blocks(text)?.iter().map(TurnBlock::turn).collect();
    if old == new {
        return Ok(source.into());
    }
    let mut document = document(source).map_err(|error| error.at(None))?;
    if new.is_empty() {
        document.remove(KEY);
        return Ok(document.to_string());
    }
    match document.get_mut(KEY) {
        Some(Item::Value(toml_edit::Value::Array(list))) => revise_list(list, &old, &new),
        Some(Item::ArrayOfTables(tables)) => *tables = revised_tables(tables, &old, &new),
        _ => document[KEY] = revised_tables(&ArrayOfTables::new(), &[], &new).into(),
    }
    Ok(document.to_string())
}

/// The place in `text` of an error at `span` within a turn. Without a span, the turn's heading.
pub fn span_of(text: &str, turn: usize, span: Option<Span>) -> Option<Span> {
    let blocks = blocks(text).ok()?;
    let block = blocks.get(turn)?;
    Some(match span {
        Some(span) => Span::new(block.offset_of(span.start), block.offset_of(span.end)),
        None => block.heading,
    })
}

fn turns_in(source: &str) -> Vec<FixedTurn> {
    #[derive(Default, Deserialize)]
    struct TurnsKey {
        messages: Vec<FixedTurn>,
    }
    let key: TurnsKey = toml::from_str(source).unwrap_or_default();
    key.messages
}

fn role_of(line: &str) -> Option<Role> {
    let name = line.trim_end().strip_prefix('[')?.strip_suffix(']')?;
    Role::from_name(&name.to_ascii_lowercase())
}

fn unescaped(line: &str) -> &str {
    match line.strip_prefix(ESCAPE) {
        Some(rest) if role_of(rest.trim_start_matches(ESCAPE)).is_some() => rest,
        _ => line,
    }
}

/// One turn as it stands in the text.
struct TurnBlock {
    role: Role,
    heading: Span,
    body_start: usize,
    /// With its escapes.
    body: String,
}

impl TurnBlock {
    fn turn(&self) -> FixedTurn {
        FixedTurn {
            role: self.role,
            content: self.body.split_inclusive('\n').map(unescaped).collect(),
        }
    }

    /// Where an offset into the turn's content lies in the whole text.
    fn offset_of(&self, offset: usize) -> usize {
        let mut line_start = 0;
        let mut escapes = 0;
        for line in self.body.split_inclusive('\n') {
            if line_start > offset {
                break;
            }
            line_start += unescaped(line).len();
            escapes += line.len() - unescaped(line).len();
        }
        self.body_start + self.body.len().min(offset + escapes)
    }

    fn drop_newline(&mut self) {
        if self.body.ends_with('\n') {
            self.body.pop();
        }
    }
}

fn blocks(text: &str) -> Result<Vec<TurnBlock>> {
    let mut blocks: Vec<TurnBlock> = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let span = Span::new(start, start + line.trim_end().len());
        start += line.len();
        if let Some(role) = role_of(line) {
            // The blank line between two turns belongs to neither.
            if let Some(before) = blocks.last_mut() {
                before.drop_newline();
            }
            blocks.push(TurnBlock {
                role,
                heading: span,
                body_start: start,
                body: String::new(),
            });
        } else if let Some(block) = blocks.last_mut() {
            block.body += line;
        } else if !line.trim().is_empty() {
            let message = phrase!(
                "this text is in no turn; put [user], [assistant] or [system] on a line above it"
            );
            return Err(Error::new(message).at(span));
        }
    }
    for block in &mut blocks {
        block.drop_newline();
    }
    Ok(blocks)
}

fn revised_tables(tables: &ArrayOfTables, old: &[FixedTurn], new: &[FixedTurn]) -> ArrayOfTables {
    let items = tables.iter().cloned().map(Item::Table).collect();
    let items = revised(items, old, new).into_iter();
    let mut revised: ArrayOfTables = items.filter_map(|item| item.into_table().ok()).collect();
    // Tables are written by position, and a new first one would otherwise take any neighbour's.
    if let Some(first) = revised.get_mut(0)
        && first.position().is_none()
    {
        first.set_position(tables.get(0).and_then(|table| table.position()));
    }
    revised
}

fn revise_list(list: &mut Array, old: &[FixedTurn], new: &[FixedTurn]) {
    let items = list.iter().cloned().map(Item::Value).collect();
    list.clear();
    for item in revised(items, old, new) {
        if let Item::Value(value) = item {
            list.push_formatted(value);
        }
    }
}

/// `items`, which hold the `old` turns, made to hold the `new`. Comments stay with their turns.
fn revised(mut items: Vec<Item>, old: &[FixedTurn], new: &[FixedTurn]) -> Vec<Item> {
    let from_end = old.iter().rev().zip(new.iter().rev());
    let unchanged = from_end.take_while(|(old, new)| old == new).count();
    let tail = items.split_off(items.len().saturating_sub(unchanged));
    items.resize(
        new.len() - unchanged,
        Item::Value(InlineTable::new().into()),
    );
    for (item, turn) in items.iter_mut().zip(new) {
        set_text(item, "role", turn.role.name());
        set_text(item, "content", &turn.content);
    }
    items.extend(tail);
    items
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::task_text::{self, Pieces};

    const SOURCE: &str = "prompt = 'p' # why\nschema = 's'\n\n# ask\n[[messages]]\nrole = 'user'\n\
        content = 'one' # short\n\n# answer\n[[messages]]\nrole = 'assistant'\ncontent = 'two'\n\n\
        [model] # fast\nname = 'm'\n";

    #[test]
    fn an_edit_to_one_turn_leaves_every_other_byte() {
        let text = read(SOURCE);
        assert_eq!(text, "[user]\none\n\n[assistant]\ntwo\n");
        assert_eq!(write(SOURCE, &text).unwrap(), SOURCE);
        assert_eq!(
            write(SOURCE, "\n[User] \n日本\n[assistant]\ntwo").unwrap(),
            SOURCE.replace("'one'", "\"日本\"")
        );
    }

    #[test]
    fn comments_stay_with_their_turns() {
        let added = write(SOURCE, &format!("[system]\nzero\n{}", read(SOURCE))).unwrap();
        let turn = "[[messages]]\nrole = \"system\"\ncontent = \"zero\"\n\n# ask";
        assert_eq!(added, SOURCE.replace("# ask", turn));
        assert_eq!(write(&added, &read(SOURCE)).unwrap(), SOURCE);
    }

    #[test]
    fn an_edit_to_the_settings_keeps_the_turns() {
        let inline = "prompt = 'p'\nmessages = [{role = 'user', content = 'one'}] # ask\n\
                      rules = [{check = 'true'}]\n[model]\nname = 'm'\n";
        for source in [SOURCE, inline] {
            let before = task_text::split(source);
            assert!(!before.settings.contains("messages"));
            let settings = format!("cases = 'c'\n{}", before.settings);
            let pieces = Pieces { settings, ..before };
            let joined = task_text::join(source, &pieces).unwrap();
            assert_eq!(read(&joined), read(source));
            assert_eq!(task_text::split(&joined), pieces);
            assert!(joined.contains("# ask"), "{joined}");
        }
    }

    #[test]
    fn any_turns_come_back_exactly() {
        let pieces = [
            "[user]",
            "[SYSTEM] ",
            "\\",
            "\n",
            "\n",
            "\r",
            "日",
            "\"\"\"",
            "'",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let sources = [SOURCE, "prompt = ''\n[model]\n", "messages = [\n]\n"];
        let mut sources = sources.map(String::from);
        for _ in 0..300 {
            let mut turns = Vec::new();
            for _ in 0..random.usize(1..4) {
                let length = random.usize(..6);
                let content = (0..length).map(|_| pieces[random.usize(..pieces.len())]);
                let content = content.collect();
                let role = Role::ALL[random.usize(..3)];
                turns.push(FixedTurn { role, content });
            }
            let table = std::collections::BTreeMap::from([(KEY, &turns)]);
            let text = read(&toml::to_string(&table).unwrap());
            for source in &mut sources {
                *source = write(source, &text).unwrap();
                assert_eq!(turns_in(source), turns, "{text:?}");
            }
        }
    }

    #[test]
    fn errors_are_placed_in_the_text() {
        let text = "[user]\na\n\n[assistant]\n\\[user]\n日本 {{ x }}\n";
        let place = |span| span_of(text, 1, span).unwrap().of(text);
        assert_eq!(place(Some(Span::new(17, 18))), "x");
        assert_eq!(place(None), "[assistant]");
        let error = write(SOURCE, "\nstray\n[user]\n").unwrap_err();
        assert_eq!(error.span, Some(Span::new(1, 6)));
    }
}
