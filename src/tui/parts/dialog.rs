//! The one kind of pop-up: a list to filter, a menu of keys, or a line of text to type.

use crate::tui::action::{Action, Question};
use crate::tui::widget::{Buffer, Syntax};
use crossterm::event::{KeyCode, KeyEvent};
use std::cmp::Reverse;

const PAGE_ROWS: isize = 10;
const SHORT_PREVIEW_BYTES: usize = 240;
const SHORT_PREVIEW_LINES: usize = 3;

pub struct Choice {
    pub label: String,
    pub detail: String,
    /// The key that picks it from a menu.
    pub key: Option<char>,
    preview: String,
    /// What a query may match besides the label, in lower case.
    keywords: String,
    /// The English of a translated label, which finds it too.
    english: String,
    action: Action,
    /// What the Delete key does to it.
    removal: Option<Action>,
}

impl Choice {
    pub fn new(label: impl Into<String>, action: Action) -> Self {
        Self {
            label: label.into(),
            detail: String::new(),
            key: None,
            preview: String::new(),
            keywords: String::new(),
            english: String::new(),
            action,
            removal: None,
        }
    }

    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = detail.into();
        self
    }

    pub fn preview(mut self, preview: impl Into<String>) -> Self {
        self.preview = preview.into();
        self
    }

    /// Lets a query match the words of the preview too.
    pub fn found_by_preview(mut self) -> Self {
        self.keywords = self.preview.to_lowercase();
        self
    }

    pub fn removed_by(mut self, action: Action) -> Self {
        self.removal = Some(action);
        self
    }

    pub fn key(mut self, key: char) -> Self {
        self.key = Some(key);
        self
    }

    pub fn in_english(mut self, label: &str) -> Self {
        self.english = label.to_lowercase();
        self
    }

    /// The label in lower case, and in English if that is what was typed.
    fn label_for(&self, query: &str) -> String {
        let is_in_english = query
            .split_whitespace()
            .all(|word| self.english.contains(word));
        if is_in_english && !self.english.is_empty() {
            return self.english.clone();
        }
        self.label.to_lowercase()
    }
}

pub struct Dialog {
    title: String,
    /// A menu has none.
    query: Option<Buffer>,
    choices: Vec<Choice>,
    /// The indices of the choices that match the query.
    matching: Vec<usize>,
    /// An index into `matching`.
    selected: usize,
    preview: Buffer,
    /// The preview when no choice is selected.
    caption: String,
    /// What the query answers when no choice matches it.
    question: Option<Question>,
    /// What Esc does, where closing would lose work.
    way_back: Option<Action>,
    lines: QueryLines,
}

#[derive(Clone, Copy, PartialEq)]
enum QueryLines {
    One,
    Many,
}

pub enum DialogOutcome {
    StillOpen,
    Dismissed,
    Chosen(Action),
    Typed(Question, String),
}

impl Dialog {
    pub fn menu(title: &str, choices: Vec<Choice>) -> Self {
        let mut dialog = Self {
            title: title.into(),
            query: None,
            matching: (0..choices.len()).collect(),
            choices,
            selected: 0,
            preview: Buffer::default(),
            caption: String::new(),
            question: None,
            way_back: None,
            lines: QueryLines::One,
        };
        dialog.preview.syntax = Syntax::Marked;
        dialog.select(0);
        dialog
    }

    /// "No" is selected, so that a stray Enter loses nothing. `ground` is shown under both.
    pub fn confirmation(title: &str, no: String, yes: Choice, ground: &str) -> Self {
        let no = Choice::new(no, Action::Nothing).key('n').preview(ground);
        Self::menu(title, vec![no, yes.key('y').preview(ground)])
    }

    pub fn list(title: &str, choices: Vec<Choice>) -> Self {
        Self {
            query: Some(Buffer::default()),
            ..Self::menu(title, choices)
        }
    }

    /// With one more choice, at the end.
    pub fn followed_by(mut self, choice: Choice) -> Self {
        self.matching.push(self.choices.len());
        self.choices.push(choice);
        self
    }

    /// The suggestion is selected, so typing replaces it.
    pub fn text(title: &str, suggestion: &str, question: Question) -> Self {
        let mut query = Buffer::with(suggestion);
        query.place_cursor(0, false);
        query.place_cursor(suggestion.len(), true);
        Self {
            query: Some(query),
            question: Some(question),
            ..Self::menu(title, Vec::new())
        }
    }

    /// For a value that is pasted whole, such as indented JSON. Enter still answers.
    pub fn taking_many_lines(mut self) -> Self {
        self.lines = QueryLines::Many;
        if let Some(query) = &mut self.query {
            query.syntax = Syntax::Json;
        }
        self
    }

    pub fn takes_many_lines(&self) -> bool {
        self.lines == QueryLines::Many
    }

    /// Shows a text under the line that is typed in.
    pub fn above(mut self, text: &str) -> Self {
        self.caption = text.into();
        self.select(self.selected);
        self
    }

    pub fn or_typed(mut self, question: Question) -> Self {
        self.question = Some(question);
        self
    }

    pub fn going_back_by(mut self, action: Action) -> Self {
        self.way_back = Some(action);
        self
    }

    pub fn starting_at(mut self, index: usize) -> Self {
        self.select(index);
        self
    }

    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn question(&self) -> Option<&Question> {
        self.question.as_ref()
    }

    pub fn choice_count(&self) -> usize {
        self.choices.len()
    }

    pub fn matching(&self) -> impl ExactSizeIterator<Item = &Choice> {
        self.matching.iter().map(|index| &self.choices[*index])
    }

    pub fn selected(&self) -> usize {
        self.selected
    }

    /// What the Delete key would do to the selected choice.
    pub fn removal(&self) -> Option<&Action> {
        self.matching().nth(self.selected)?.removal.as_ref()
    }

    pub fn has_query(&self) -> bool {
        self.query.is_some()
    }

    pub fn query_mut(&mut self) -> Option<&mut Buffer> {
        self.query.as_mut()
    }

    pub fn preview_mut(&mut self) -> &mut Buffer {
        &mut self.preview
    }

    pub fn has_previews(&self) -> bool {
        self.previews().any(|preview| !preview.is_empty())
    }

    pub fn has_long_previews(&self) -> bool {
        // What a menu shows is the ground for an answer, so none of it may be cut off.
        if !self.has_query() {
            return self.has_previews();
        }
        self.previews().any(|preview| {
            preview.len() > SHORT_PREVIEW_BYTES || preview.lines().count() > SHORT_PREVIEW_LINES
        })
    }

    fn previews(&self) -> impl Iterator<Item = &String> {
        let of_choices = self.choices.iter().map(|choice| &choice.preview);
        of_choices.chain([&self.caption])
    }

    pub fn step(&mut self, rows: isize) {
        self.select(self.selected.saturating_add_signed(rows));
    }

    pub fn paste(&mut self, text: &str) {
        let kept = match self.lines {
            QueryLines::One => text.lines().next().unwrap_or_default(),
            QueryLines::Many => text,
        };
        if let Some(query) = &mut self.query {
            query.insert(kept);
        }
        self.filter();
    }

    pub fn press(&mut self, event: KeyEvent) -> DialogOutcome {
        if event.code == KeyCode::Delete
            && let Some(removal) = self.removal()
        {
            return DialogOutcome::Chosen(removal.clone());
        }
        match event.code {
            KeyCode::Esc => return self.leave(),
            KeyCode::Enter => return self.choose(self.selected),
            // With no list to move in, the arrows move in the text.
            _ if self.takes_many_lines() => return self.type_key(event),
            KeyCode::Down | KeyCode::Tab => self.step(1),
            KeyCode::Up | KeyCode::BackTab => self.step(-1),
            KeyCode::PageDown => self.turn_pages(1),
            KeyCode::PageUp => self.turn_pages(-1),
            _ => return self.type_key(event),
        }
        DialogOutcome::StillOpen
    }

    fn leave(&mut self) -> DialogOutcome {
        match self.way_back.take() {
            Some(action) => DialogOutcome::Chosen(action),
            None => DialogOutcome::Dismissed,
        }
    }

    /// Picks a row of those that match. With no such row, what was typed is the answer.
    pub fn choose(&mut self, row: usize) -> DialogOutcome {
        self.select(row);
        if let Some(index) = self.matching.get(self.selected) {
            return DialogOutcome::Chosen(self.choices[*index].action.clone());
        }
        let typed = self.typed().trim().to_owned();
        if !typed.is_empty()
            && let Some(question) = self.question.take()
        {
            return DialogOutcome::Typed(question, typed);
        }
        DialogOutcome::StillOpen
    }

    fn type_key(&mut self, event: KeyEvent) -> DialogOutcome {
        if let Some(query) = &mut self.query {
            if query.edit(event) {
                self.filter();
            }
        } else if let Some(letter) = event.code.as_char() {
            let key = Some(letter.to_ascii_lowercase());
            if let Some(row) = self.choices.iter().position(|choice| choice.key == key) {
                return self.choose(row);
            }
        }
        DialogOutcome::StillOpen
    }

    fn turn_pages(&mut self, pages: isize) {
        if self.has_long_previews() {
            self.preview.scroll(pages * self.preview.page());
        } else {
            self.step(pages * PAGE_ROWS);
        }
    }

    fn typed(&self) -> &str {
        self.query.as_ref().map_or("", Buffer::text)
    }

    fn select(&mut self, row: usize) {
        self.selected = row.min(self.matching.len().saturating_sub(1));
        match self.matching.get(self.selected) {
            Some(index) => self.preview.show(&self.choices[*index].preview),
            None => self.preview.show(&self.caption),
        }
    }

    fn filter(&mut self) {
        let query = self.typed().to_lowercase();
        let labels: Vec<String> = self
            .choices
            .iter()
            .map(|choice| choice.label_for(&query))
            .collect();
        self.matching.clear();
        let mut by_keywords = Vec::new();
        for (index, label) in labels.iter().enumerate() {
            let keywords = &self.choices[index].keywords;
            let is_in_either = |word| label.contains(word) || keywords.contains(word);
            if query.split_whitespace().all(|word| label.contains(word)) {
                self.matching.push(index);
            } else if query.split_whitespace().all(is_in_either) {
                by_keywords.push(index);
            }
        }
        // The label that was typed in full comes first, and then those that begin with it.
        self.matching.sort_by_key(|index| {
            let label = &labels[*index];
            (*label != query, !label.starts_with(&query))
        });
        // Of these, `damage` finds `damaging-repair` before one that only mentions it.
        by_keywords.sort_by_key(|index| Reverse(shared_start(&labels[*index], &query)));
        self.matching.extend(by_keywords);
        self.select(0);
    }
}

fn shared_start(a: &str, b: &str) -> usize {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_of(labels: &[&str]) -> Dialog {
        let choice = |label: &&str| Choice::new(*label, Action::Nothing);
        Dialog::list("", labels.iter().map(choice).collect())
    }

    #[test]
    fn the_closest_label_comes_first() {
        let mut dialog = list_of(&["Save the run", "Help", "Run all", "Run"]);
        dialog.paste("run");
        let labels: Vec<&str> = dialog.matching().map(|one| one.label.as_str()).collect();
        assert_eq!(labels, ["Run", "Run all", "Save the run"]);
    }

    #[test]
    fn a_paste_of_many_lines_is_kept_whole_and_can_be_mended() {
        let mut dialog = Dialog::text("", "old", Question::Search).taking_many_lines();
        dialog.paste("[\n1\n]");
        dialog.press(KeyCode::Up.into());
        dialog.press(KeyCode::Char('2').into());
        let outcome = dialog.press(KeyCode::Enter.into());
        assert!(matches!(outcome, DialogOutcome::Typed(_, text) if text == "[\n12\n]"));
    }

    #[test]
    fn text_that_matches_nothing_answers_the_question_if_there_is_one() {
        let mut dialog = list_of(&["a"]);
        dialog.paste(" b \nsecond line");
        assert!(matches!(dialog.choose(0), DialogOutcome::StillOpen));
        let outcome = dialog.or_typed(Question::Search).choose(0);
        assert!(matches!(outcome, DialogOutcome::Typed(Question::Search, text) if text == "b"));
    }
}
