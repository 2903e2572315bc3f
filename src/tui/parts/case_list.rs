//! A list with one row selected, as the cases screen shows it.

use crate::issue::Span;
use crate::tui::theme;
use crate::tui::widget::{Buffer, Mark, Syntax};

#[derive(Default)]
pub struct CaseList {
    buffer: Buffer,
    /// For each row, the index of its case among the task's.
    cases: Vec<usize>,
    selected: usize,
}

impl CaseList {
    /// Each row is a case's index and its line.
    pub(super) fn show(&mut self, rows: Vec<(usize, String)>) {
        let (cases, lines): (Vec<usize>, Vec<String>) = rows.into_iter().unzip();
        self.cases = cases;
        self.buffer.syntax = Syntax::Marked;
        self.buffer.show(&lines.join("\n"));
        self.select(self.selected);
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    pub fn buffer_mut(&mut self) -> &mut Buffer {
        &mut self.buffer
    }

    pub fn selected_row(&self) -> usize {
        self.selected
    }

    pub fn selected_case(&self) -> Option<usize> {
        self.cases.get(self.selected).copied()
    }

    /// The row that is drawn at a place on screen.
    pub fn row_at(&mut self, column: u16, row: u16) -> Option<usize> {
        let offset = self.buffer.offset_at(column, row)?;
        Some(self.buffer.text()[..offset].matches('\n').count())
    }

    pub fn step(&mut self, rows: isize) {
        self.select(self.selected.saturating_add_signed(rows));
    }

    pub fn select(&mut self, row: usize) {
        self.selected = row.min(self.cases.len().saturating_sub(1));
        if self.cases.is_empty() {
            self.buffer.set_highlight(None);
            return;
        }
        let line = Span::of_line(self.buffer.text(), self.selected);
        let mark = Mark::signed(line, theme::SELECTED, '▶');
        self.buffer.set_highlight(Some(mark));
    }
}
