//! What has been done to a buffer's text, and what has been undone.

use crate::issue::Span;

/// One change to the text.
#[derive(Debug)]
pub struct Splice {
    pub at: usize,
    pub removed: String,
    pub inserted: String,
}

impl Splice {
    /// Where the inserted text is, once the change is made.
    pub fn inserted_span(&self) -> Span {
        Span::new(self.at, self.at + self.inserted.len())
    }

    pub fn reversed(self) -> Self {
        Self {
            at: self.at,
            removed: self.inserted,
            inserted: self.removed,
        }
    }
}

#[derive(Debug, Default)]
pub struct UndoLog {
    /// The changes that undo reverts, with the latest last.
    pub undo: Vec<Splice>,
    /// The changes that undo itself made, which redo reverts.
    pub redo: Vec<Splice>,
    /// Whether the last change was typing, which the next letter of the word joins.
    pub is_typing: bool,
}

impl UndoLog {
    pub fn record(&mut self, splice: Splice) {
        self.redo.clear();
        self.undo.push(splice);
    }

    /// Makes the letter just typed part of the word before it, so that one undo takes both.
    pub fn join_last_letter(&mut self) {
        if let [.., word, letter] = self.undo.as_mut_slice() {
            word.inserted += &letter.inserted;
            self.undo.pop();
        }
    }
}
