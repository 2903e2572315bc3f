//! Editing a buffer, with the keys of an ordinary text box and unlimited undo.

use super::Buffer;
use crate::issue::Span;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use unicode_segmentation::UnicodeSegmentation;

#[derive(Debug)]
struct Change {
    at: usize,
    removed: String,
    inserted: String,
}

#[derive(Debug, Default)]
pub struct History {
    undo: Vec<Change>,
    redo: Vec<Change>,
    /// Whether the last change was typing, which the next letter of the word joins.
    is_typing: bool,
}

impl Buffer {
    pub fn selection(&self) -> Span {
        let anchor = self.anchor.unwrap_or(self.cursor);
        Span::new(anchor.min(self.cursor), anchor.max(self.cursor))
    }

    pub fn place_cursor(&mut self, offset: usize, extends_selection: bool) {
        self.anchor = extends_selection.then(|| self.anchor.unwrap_or(self.cursor));
        self.cursor = self.text.floor_char_boundary(offset);
        self.history.is_typing = false;
        self.reveal(Span::new(self.cursor, self.cursor));
    }

    /// Puts the cursor where the reader is looking, unless it is in view already.
    pub fn bring_cursor_into_view(&mut self) {
        let (top, row) = (
            self.rows.index_of(&self.text, self.top),
            self.rows.index_of(&self.text, self.cursor),
        );
        if !(top..top + self.page_height).contains(&row) {
            self.place_cursor(
                self.highlight
                    .as_ref()
                    .map_or(self.top, |mark| mark.span.start),
                false,
            );
        }
    }

    pub fn insert(&mut self, text: &str) {
        self.replace(self.selection(), text);
    }

    /// Replaces all of the text as one step that can be undone.
    pub fn set(&mut self, text: &str) {
        if text != self.text {
            let cursor = self.cursor;
            self.replace(Span::new(0, self.text.len()), text);
            self.place_cursor(cursor, false);
        }
    }

    fn replace(&mut self, span: Span, text: &str) {
        if span.start < span.end || !text.is_empty() {
            let change = Change {
                at: span.start,
                removed: span.of(&self.text).into(),
                inserted: text.into(),
            };
            self.splice(span, text);
            self.history.redo.clear();
            self.history.undo.push(change);
        }
    }

    fn splice(&mut self, span: Span, text: &str) {
        self.rows.forget_from(span.start);
        self.text.replace_range(span.start..span.end, text);
        (self.found, self.top) = (None, self.top.min(self.text.len()));
        self.place_cursor(span.start + text.len(), false);
    }

    fn type_char(&mut self, c: char) {
        let joins = self.history.is_typing && !c.is_whitespace();
        self.insert(c.encode_utf8(&mut [0; 4]));
        if let (true, [.., word, letter]) = (joins, self.history.undo.as_mut_slice()) {
            word.inserted += &letter.inserted;
            self.history.undo.pop();
        }
        self.history.is_typing = true;
    }

    fn step_history(&mut self, backwards: bool) {
        let Some(Change {
            at,
            removed,
            inserted,
        }) = (if backwards {
            self.history.undo.pop()
        } else {
            self.history.redo.pop()
        })
        else {
            return;
        };
        self.splice(Span::new(at, at + inserted.len()), &removed);
        let reverse = Change {
            at,
            removed: inserted,
            inserted: removed,
        };
        if backwards {
            self.history.redo.push(reverse)
        } else {
            self.history.undo.push(reverse)
        }
    }

    fn left(&self, by_word: bool) -> usize {
        let before = &self.text[..self.cursor];
        let in_word = if by_word {
            before
                .trim_end()
                .trim_end_matches(char::is_alphanumeric)
                .len()
        } else {
            self.cursor
        };
        in_word.min(self.cursor - before.graphemes(true).next_back().map_or(0, str::len))
    }

    fn right(&self, by_word: bool) -> usize {
        let after = &self.text[self.cursor..];
        let word = if by_word {
            after.len()
                - after
                    .trim_start()
                    .trim_start_matches(char::is_alphanumeric)
                    .len()
        } else {
            0
        };
        self.cursor + word.max(after.graphemes(true).next().map_or(0, str::len))
    }

    fn line(&self) -> Span {
        let start = self.text[..self.cursor].rfind('\n').map_or(0, |at| at + 1);
        Span::new(
            start,
            self.text[self.cursor..]
                .find(['\r', '\n'])
                .map_or(self.text.len(), |at| self.cursor + at),
        )
    }

    fn vertical(&mut self, rows: isize) -> usize {
        let index = self.rows.index_of(&self.text, self.cursor);
        let column = self.rows.get(index).column_of(&self.text, self.cursor);
        match self
            .rows
            .nearest(&self.text, index.saturating_add_signed(rows))
        {
            same if same == index => {
                if rows < 0 {
                    0
                } else {
                    self.text.len()
                }
            }
            other => self.rows.get(other).offset_of(&self.text, column),
        }
    }

    /// Deletes the selection, or else from the cursor to `offset`.
    fn delete_to(&mut self, offset: usize) {
        let selection = self.selection();
        self.replace(
            if selection.start < selection.end {
                selection
            } else {
                Span::new(offset.min(self.cursor), offset.max(self.cursor))
            },
            "",
        );
    }

    /// Returns whether the key may have changed the text.
    pub fn edit(&mut self, key: KeyEvent) -> bool {
        let (control, alt) = (
            key.modifiers.contains(KeyModifiers::CONTROL),
            key.modifiers.contains(KeyModifiers::ALT),
        );
        let target = match key.code {
            KeyCode::Left => Some(self.left(control || alt)),
            KeyCode::Right => Some(self.right(control || alt)),
            KeyCode::Up => Some(self.vertical(-1)),
            KeyCode::Down => Some(self.vertical(1)),
            KeyCode::PageUp => Some(self.vertical(-self.page())),
            KeyCode::PageDown => Some(self.vertical(self.page())),
            KeyCode::Home => Some(if control { 0 } else { self.line().start }),
            KeyCode::End => Some(if control {
                self.text.len()
            } else {
                self.line().end
            }),
            _ => None,
        };
        if let Some(target) = target {
            self.place_cursor(target, key.modifiers.contains(KeyModifiers::SHIFT));
            return false;
        }
        match key.code {
            // AltGr arrives as both modifiers.
            KeyCode::Char(c) if control == alt => self.type_char(c),
            KeyCode::Char('z') if control => self.step_history(true),
            KeyCode::Char('y') if control => self.step_history(false),
            KeyCode::Char('a') if control => {
                (self.anchor, self.cursor, self.history.is_typing) =
                    (Some(0), self.text.len(), false)
            }
            KeyCode::Char('w') if control => self.delete_to(self.left(true)),
            KeyCode::Char('u') if control => self.delete_to(self.line().start),
            KeyCode::Char('k') if control => self.delete_to(self.line().end.max(self.right(false))),
            KeyCode::Char('h') if control => self.delete_to(self.left(false)),
            KeyCode::Char('j') if control => self.insert("\n"),
            KeyCode::Backspace => self.delete_to(self.left(control || alt)),
            KeyCode::Delete => self.delete_to(self.right(control || alt)),
            KeyCode::Enter => {
                let indent = self.text[self.line().start..self.cursor]
                    .bytes()
                    .take_while(|byte| *byte == b' ')
                    .count();
                self.insert(&format!("\n{}", " ".repeat(indent)));
            }
            _ => return false,
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typing_undoes_by_word_and_deleting_takes_whole_graphemes() {
        let mut buffer = Buffer::default();
        let mut press = |code, modifiers| {
            buffer.edit(KeyEvent::new(code, modifiers));
            buffer.text().to_owned()
        };
        "ab 日本ｶﾞ"
            .chars()
            .for_each(|c| drop(press(KeyCode::Char(c), KeyModifiers::NONE)));
        assert_eq!(press(KeyCode::Backspace, KeyModifiers::NONE), "ab 日本");
        assert_eq!(press(KeyCode::Char('z'), KeyModifiers::CONTROL), "ab 日本ｶﾞ");
        assert_eq!(press(KeyCode::Char('z'), KeyModifiers::CONTROL), "ab");
        assert_eq!(press(KeyCode::Char('y'), KeyModifiers::CONTROL), "ab 日本ｶﾞ");
        press(KeyCode::Left, KeyModifiers::CONTROL | KeyModifiers::SHIFT);
        assert_eq!(press(KeyCode::Char('x'), KeyModifiers::NONE), "ab x");
    }
}
