//! The text behind every tab, and the search in it.

use crate::tui::action::Direction;
use crate::tui::tabs::Tab;
use crate::tui::widget::Buffer;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

pub type TabTexts = BTreeMap<Tab, String>;

pub struct Buffers {
    /// In the order of `Tab`.
    buffers: Vec<Buffer>,
    /// Empty when nothing is searched for.
    query: String,
}

impl Buffers {
    pub fn holding(texts: &TabTexts) -> Self {
        let mut buffers = Self {
            buffers: Vec::new(),
            query: String::new(),
        };
        buffers.start_over(texts);
        buffers
    }

    /// Empties every tab and forgets its undo steps, and then shows `texts`.
    pub fn start_over(&mut self, texts: &TabTexts) {
        self.buffers.clear();
        for tab in Tab::all() {
            let mut buffer = Buffer::default();
            buffer.syntax = tab.syntax();
            if let Some(text) = texts.get(&tab) {
                buffer.show(text);
            }
            self.buffers.push(buffer);
        }
    }

    /// The text of the tabs that are saved with the task.
    pub fn saved_texts(&self) -> TabTexts {
        Tab::saved()
            .map(|tab| (tab, self[tab].text().to_owned()))
            .collect()
    }

    pub fn query(&self) -> &str {
        &self.query
    }

    pub fn set_query(&mut self, query: String) {
        self.query = query;
    }

    /// Moves to a match of the query. Returns its number, and how many there are.
    pub fn search(&mut self, tab: Tab, direction: Direction) -> Option<(usize, usize)> {
        self.buffers[tab as usize].search(&self.query, direction == Direction::Forward)
    }

    pub fn clear_search(&mut self) {
        self.query.clear();
        for buffer in &mut self.buffers {
            buffer.found = None;
        }
    }
}

impl Index<Tab> for Buffers {
    type Output = Buffer;

    fn index(&self, tab: Tab) -> &Buffer {
        &self.buffers[tab as usize]
    }
}

impl IndexMut<Tab> for Buffers {
    fn index_mut(&mut self, tab: Tab) -> &mut Buffer {
        &mut self.buffers[tab as usize]
    }
}
