//! Editing a buffer, with the keys of an ordinary text box and unlimited undo.

use super::undo::Splice;
use super::{Buffer, Syntax};
use crate::issue::Span;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use unicode_segmentation::UnicodeSegmentation;

const INDENT_STEP: &str = "  ";

/// How far a key reaches to the left or the right.
#[derive(Clone, Copy)]
enum Stride {
    Grapheme,
    Word,
}

impl Stride {
    fn of(key: KeyEvent) -> Self {
        let by_word = KeyModifiers::CONTROL | KeyModifiers::ALT;
        if key.modifiers.intersects(by_word) {
            Self::Word
        } else {
            Self::Grapheme
        }
    }
}

impl Buffer {
    /// Returns whether the key may have changed the text.
    pub fn edit(&mut self, key: KeyEvent) -> bool {
        if let Some(offset) = self.destination(key) {
            self.place_cursor(offset, key.modifiers.contains(KeyModifiers::SHIFT));
            return false;
        }
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        let alt = key.modifiers.contains(KeyModifiers::ALT);
        match key.code {
            // AltGr arrives as both modifiers.
            KeyCode::Char(c) if control == alt => self.type_char(c),
            KeyCode::Char('z') if control => self.undo(),
            KeyCode::Char('y') if control => self.redo(),
            KeyCode::Char('a') if control => self.select_all(),
            KeyCode::Char('w') if control => self.delete_to(self.left(Stride::Word)),
            KeyCode::Char('u') if control => self.delete_to(self.line_start()),
            KeyCode::Char('k') if control => self.delete_rest_of_line(),
            KeyCode::Char('h') if control => self.delete_to(self.left(Stride::Grapheme)),
            KeyCode::Char('j') if control => self.insert("\n"),
            KeyCode::Backspace => self.delete_to(self.left(Stride::of(key))),
            KeyCode::Delete => self.delete_to(self.right(Stride::of(key))),
            KeyCode::Enter => self.start_indented_line(),
            _ => return false,
        }
        true
    }

    /// Empty, and at the cursor, when nothing is selected.
    pub fn selection(&self) -> Span {
        self.span_to(self.anchor.unwrap_or(self.cursor))
    }

    pub fn place_cursor(&mut self, offset: usize, extends_selection: bool) {
        if !extends_selection {
            self.anchor = None;
        } else if self.anchor.is_none() {
            self.anchor = Some(self.cursor);
        }
        self.cursor = self.text.floor_char_boundary(offset);
        self.undo_log.is_typing = false;
        self.reveal(self.cursor_span());
    }

    /// Puts the cursor where the reader is looking, unless it is in view already.
    pub fn bring_cursor_into_view(&mut self) {
        let top_row = self.row_of(self.top);
        let rows_in_view = top_row..top_row + self.page_height;
        if rows_in_view.contains(&self.row_of(self.cursor)) {
            return;
        }
        let offset = match &self.highlight {
            Some(mark) => mark.span.start,
            None => self.top,
        };
        self.place_cursor(offset, false);
    }

    /// Puts `text` at the cursor, in place of any selection.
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

    /// Where `key` takes the cursor, if it is a key that moves it.
    fn destination(&mut self, key: KeyEvent) -> Option<usize> {
        let control = key.modifiers.contains(KeyModifiers::CONTROL);
        let offset = match key.code {
            KeyCode::Left => self.left(Stride::of(key)),
            KeyCode::Right => self.right(Stride::of(key)),
            KeyCode::Up => self.rows_away(-1),
            KeyCode::Down => self.rows_away(1),
            KeyCode::PageUp => self.rows_away(-self.page()),
            KeyCode::PageDown => self.rows_away(self.page()),
            KeyCode::Home if control => 0,
            KeyCode::Home => self.line_start(),
            KeyCode::End if control => self.text.len(),
            KeyCode::End => self.line_end(),
            _ => return None,
        };
        Some(offset)
    }

    fn left(&self, stride: Stride) -> usize {
        let before = &self.text[..self.cursor];
        let grapheme = before.graphemes(true).next_back().unwrap_or_default();
        let word_length = match stride {
            Stride::Grapheme => 0,
            Stride::Word => {
                let rest = before.trim_end().trim_end_matches(char::is_alphanumeric);
                before.len() - rest.len()
            }
        };
        // Punctuation is no word, and is passed a grapheme at a time.
        self.cursor - word_length.max(grapheme.len())
    }

    fn right(&self, stride: Stride) -> usize {
        let after = &self.text[self.cursor..];
        let grapheme = after.graphemes(true).next().unwrap_or_default();
        let word_length = match stride {
            Stride::Grapheme => 0,
            Stride::Word => {
                let rest = after.trim_start().trim_start_matches(char::is_alphanumeric);
                after.len() - rest.len()
            }
        };
        self.cursor + word_length.max(grapheme.len())
    }

    fn line_start(&self) -> usize {
        match self.text[..self.cursor].rfind('\n') {
            Some(line_break) => line_break + 1,
            None => 0,
        }
    }

    fn line_end(&self) -> usize {
        match self.text[self.cursor..].find(['\r', '\n']) {
            Some(distance) => self.cursor + distance,
            None => self.text.len(),
        }
    }

    /// The offset in the cursor's column that many rows down, or up if `rows` is negative.
    /// Where there is no row to go to, it is that end of the text.
    fn rows_away(&mut self, rows: isize) -> usize {
        let from = self.row_of(self.cursor);
        let to = self.nearest_row(from.saturating_add_signed(rows));
        if to == from {
            return if rows < 0 { 0 } else { self.text.len() };
        }
        let column = self.rows.get(from).column_of(&self.text, self.cursor);
        self.rows.get(to).offset_of(&self.text, column)
    }

    /// What lies between the cursor and `offset`, on either side of it.
    fn span_to(&self, offset: usize) -> Span {
        Span::new(offset.min(self.cursor), offset.max(self.cursor))
    }

    fn select_all(&mut self) {
        self.anchor = Some(0);
        self.cursor = self.text.len();
        self.undo_log.is_typing = false;
    }

    fn type_char(&mut self, c: char) {
        let continues_word = self.undo_log.is_typing && !c.is_whitespace();
        self.insert(c.encode_utf8(&mut [0; 4]));
        if continues_word {
            self.undo_log.join_last_letter();
        }
        self.undo_log.is_typing = true;
    }

    fn start_indented_line(&mut self) {
        let line = &self.text[self.line_start()..self.cursor];
        let indent = line.len() - line.trim_start_matches(' ').len();
        let new_line = format!("\n{}", &line[..indent]);
        let selection = self.selection();
        let before = self.text[..selection.start].trim_end_matches(' ');
        if self.syntax != Syntax::Json || !before.ends_with(['{', '[']) {
            return self.insert(&new_line);
        }
        let mut inserted = format!("{new_line}{INDENT_STEP}");
        let cursor = selection.start + inserted.len();
        if self.text[selection.end..].starts_with(['}', ']']) {
            inserted += &new_line;
        }
        self.insert(&inserted);
        self.place_cursor(cursor, false);
    }

    /// At the end of a line, this deletes the line break.
    fn delete_rest_of_line(&mut self) {
        self.delete_to(self.line_end().max(self.right(Stride::Grapheme)));
    }

    /// Deletes the selection, or else from the cursor to `offset`.
    fn delete_to(&mut self, offset: usize) {
        let selection = self.selection();
        if selection.start < selection.end {
            self.replace(selection, "");
        } else {
            self.replace(self.span_to(offset), "");
        }
    }

    fn undo(&mut self) {
        if let Some(splice) = self.undo_log.undo.pop() {
            self.revert(&splice);
            self.undo_log.redo.push(splice.reversed());
        }
    }

    fn redo(&mut self) {
        if let Some(splice) = self.undo_log.redo.pop() {
            self.revert(&splice);
            self.undo_log.undo.push(splice.reversed());
        }
    }

    fn revert(&mut self, splice: &Splice) {
        self.replace_unrecorded(splice.inserted_span(), &splice.removed);
    }

    fn replace(&mut self, span: Span, text: &str) {
        if span.start == span.end && text.is_empty() {
            return;
        }
        self.undo_log.record(Splice {
            at: span.start,
            removed: span.of(&self.text).into(),
            inserted: text.into(),
        });
        self.replace_unrecorded(span, text);
    }

    fn replace_unrecorded(&mut self, span: Span, text: &str) {
        self.rows.forget_from(span.start);
        self.text.replace_range(span.start..span.end, text);
        self.found = None;
        self.top = self.top.min(self.text.len());
        self.place_cursor(span.start + text.len(), false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enter_after_an_opening_bracket_indents_json_by_a_level() {
        for (syntax, before, after) in [
            (Syntax::Json, "{|", "{\n  |"),
            (Syntax::Json, "  \"a\": [ |", "  \"a\": [ \n    |"),
            (Syntax::Json, "  \"a\": {|},", "  \"a\": {\n    |\n  },"),
            (Syntax::Json, "  1,|", "  1,\n  |"),
            (Syntax::Plain, "{|", "{\n|"),
        ] {
            let mut buffer = Buffer::with(&before.replace('|', ""));
            buffer.syntax = syntax;
            buffer.place_cursor(before.find('|').unwrap(), false);
            buffer.edit(KeyCode::Enter.into());
            buffer.insert("|");
            assert_eq!(buffer.text(), after);
        }
    }

    #[test]
    fn typing_after_a_search_is_a_step_of_its_own() {
        let mut buffer = Buffer::with("日本");
        buffer.edit(KeyCode::Char('a').into());
        buffer.search("日", true);
        buffer.edit(KeyCode::Char('b').into());
        assert_eq!(buffer.text(), "b日本a");
        buffer.edit(KeyEvent::new(KeyCode::Char('z'), KeyModifiers::CONTROL));
        assert_eq!(buffer.text(), "日本a");
    }

    #[test]
    fn typing_undoes_by_word_and_deleting_takes_whole_graphemes() {
        let mut buffer = Buffer::default();
        let mut press = |code, modifiers| {
            buffer.edit(KeyEvent::new(code, modifiers));
            buffer.text().to_owned()
        };
        for c in "ab 日本ｶﾞ".chars() {
            press(KeyCode::Char(c), KeyModifiers::NONE);
        }
        assert_eq!(press(KeyCode::Backspace, KeyModifiers::NONE), "ab 日本");
        assert_eq!(press(KeyCode::Char('z'), KeyModifiers::CONTROL), "ab 日本ｶﾞ");
        assert_eq!(press(KeyCode::Char('z'), KeyModifiers::CONTROL), "ab");
        assert_eq!(press(KeyCode::Char('y'), KeyModifiers::CONTROL), "ab 日本ｶﾞ");
        press(KeyCode::Left, KeyModifiers::CONTROL | KeyModifiers::SHIFT);
        assert_eq!(press(KeyCode::Char('x'), KeyModifiers::NONE), "ab x");
    }
}
