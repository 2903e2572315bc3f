//! The one kind of pop-up: a list to filter, a menu of keys, or a line of text to type.

use super::App;
use crate::tui::widget::{Buffer, Syntax};
use crossterm::event::{KeyCode, KeyEvent};

type Action = Box<dyn FnOnce(&mut App)>;
type TextAction = Box<dyn FnOnce(&mut App, String)>;

pub struct Item {
    pub label: String,
    pub detail: String,
    pub key: Option<char>,
    preview: String,
    action: Action,
}

impl Item {
    pub fn new(label: impl Into<String>, action: impl FnOnce(&mut App) + 'static) -> Self {
        Self {
            label: label.into(),
            detail: String::new(),
            key: None,
            preview: String::new(),
            action: Box::new(action),
        }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self {
            detail: detail.into(),
            ..self
        }
    }

    pub fn preview(self, preview: impl Into<String>) -> Self {
        Self {
            preview: preview.into(),
            ..self
        }
    }

    pub fn key(self, key: char) -> Self {
        Self {
            key: Some(key),
            ..self
        }
    }
}

pub struct Dialog {
    pub title: String,
    /// Nothing for a menu.
    pub query: Option<Buffer>,
    pub items: Vec<Item>,
    /// The indices of the items that match the query.
    pub matching: Vec<usize>,
    /// An index into `matching`.
    pub selected: usize,
    pub preview: Buffer,
    /// Takes the query when no item matches it.
    on_text: Option<TextAction>,
}

impl Dialog {
    pub fn menu(title: &str, items: Vec<Item>) -> Self {
        let mut dialog = Self {
            title: title.into(),
            query: None,
            matching: (0..items.len()).collect(),
            items,
            selected: 0,
            preview: Buffer::default(),
            on_text: None,
        };
        dialog.preview.syntax = Syntax::Marked;
        dialog.select(0);
        dialog
    }

    pub fn list(title: &str, items: Vec<Item>) -> Self {
        Self {
            query: Some(Buffer::default()),
            ..Self::menu(title, items)
        }
    }

    /// The suggestion is selected, so typing replaces it.
    pub fn text(
        title: &str,
        suggestion: &str,
        action: impl FnOnce(&mut App, String) + 'static,
    ) -> Self {
        let mut query = Buffer::with(suggestion);
        query.place_cursor(0, false);
        query.place_cursor(suggestion.len(), true);
        Self {
            query: Some(query),
            ..Self::menu(title, Vec::new())
        }
        .or_text(action)
    }

    /// Asks for a path. No shell is there to expand `~`.
    pub fn path(
        title: &str,
        suggestion: &str,
        action: impl FnOnce(&mut App, String) + 'static,
    ) -> Self {
        Self::text(title, suggestion, |app, path| {
            action(app, expand_home(path))
        })
    }

    pub fn or_text(self, action: impl FnOnce(&mut App, String) + 'static) -> Self {
        Self {
            on_text: Some(Box::new(action)),
            ..self
        }
    }

    pub fn starting_at(mut self, index: Option<usize>) -> Self {
        self.select(index.unwrap_or(0));
        self
    }

    pub fn takes_text(&self) -> bool {
        self.on_text.is_some()
    }

    pub fn has_previews(&self) -> bool {
        self.items.iter().any(|item| !item.preview.is_empty())
    }

    pub fn has_long_previews(&self) -> bool {
        self.items
            .iter()
            .any(|item| item.preview.len() > 240 || item.preview.lines().count() > 3)
    }

    pub fn select(&mut self, index: usize) {
        self.selected = index.min(self.matching.len().saturating_sub(1));
        self.preview.show(
            self.matching
                .get(self.selected)
                .map_or("", |index| &self.items[*index].preview),
        );
    }

    pub fn paste(&mut self, text: &str) {
        self.query
            .iter_mut()
            .for_each(|query| query.insert(text.lines().next().unwrap_or_default()));
        self.filter();
    }

    fn filter(&mut self) {
        let query = self
            .query
            .as_ref()
            .map(|query| query.text().to_lowercase())
            .unwrap_or_default();
        let labels: Vec<String> = self
            .items
            .iter()
            .map(|item| item.label.to_lowercase())
            .collect();
        self.matching = (0..labels.len())
            .filter(|index| {
                query
                    .split_whitespace()
                    .all(|word| labels[*index].contains(word))
            })
            .collect();
        self.matching
            .sort_by_key(|index| (labels[*index] != query, !labels[*index].starts_with(&query)));
        self.select(0);
    }
}

pub fn expand_home(path: String) -> String {
    let in_home = path
        .strip_prefix("~/")
        .or((path == "~").then_some(""))
        .zip(directories::BaseDirs::new());
    in_home
        .map(|(rest, folders)| folders.home_dir().join(rest).display().to_string())
        .unwrap_or(path)
}

impl App {
    pub(super) fn dialog_key(&mut self, key: KeyEvent) {
        let Some(dialog) = &mut self.dialog else {
            return;
        };
        let has_long_previews = dialog.has_long_previews();
        match (key.code, &mut dialog.query) {
            (KeyCode::Esc, _) => self.dialog = None,
            (KeyCode::Enter, _) => self.choose(),
            (KeyCode::Down | KeyCode::Tab, _) => dialog.select(dialog.selected + 1),
            (KeyCode::Up | KeyCode::BackTab, _) => dialog.select(dialog.selected.saturating_sub(1)),
            (KeyCode::PageDown, _) if has_long_previews => {
                dialog.preview.scroll(dialog.preview.page())
            }
            (KeyCode::PageUp, _) if has_long_previews => {
                dialog.preview.scroll(-dialog.preview.page())
            }
            (KeyCode::PageDown, _) => dialog.select(dialog.selected + 10),
            (KeyCode::PageUp, _) => dialog.select(dialog.selected.saturating_sub(10)),
            (_, Some(query)) => {
                if query.edit(key) {
                    dialog.filter();
                }
            }
            (code, None) => {
                if let Some(index) = dialog.items.iter().position(|item| {
                    item.key.is_some() && item.key == code.as_char().map(|c| c.to_ascii_lowercase())
                }) {
                    dialog.select(index);
                    self.choose();
                }
            }
        }
    }

    pub(super) fn choose(&mut self) {
        let Some(mut dialog) = self.dialog.take() else {
            return;
        };
        let text = dialog
            .query
            .as_ref()
            .map(|query| query.text().trim().to_owned())
            .unwrap_or_default();
        if let Some(index) = dialog.matching.get(dialog.selected) {
            (dialog.items.swap_remove(*index).action)(self);
        } else if let Some(action) = dialog.on_text.take_if(|_| !text.is_empty()) {
            action(self, text);
        } else {
            self.dialog = Some(dialog);
        }
    }
}
