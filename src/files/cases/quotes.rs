//! Finds a quote that ends in the middle of a cell. The csv crate reads on past it, and so drops
//! the user's quote marks, or merges all the rows between two of them.

use std::collections::VecDeque;
use std::io::{self, Read};

/// Passes a table through, and notes where its stray quotes are.
pub struct QuoteWatch<R> {
    source: R,
    separator: u8,
    place: CellPlace,
    offset: u64,
    strays: VecDeque<u64>,
}

#[derive(Clone, Copy)]
enum CellPlace {
    Start,
    Unquoted,
    Quoted,
    /// It closes the cell, unless another follows.
    AfterQuote,
    /// In spaces after the closing quote.
    Closed,
}

impl<R> QuoteWatch<R> {
    pub fn new(source: R, separator: u8) -> Self {
        Self {
            source,
            separator,
            place: CellPlace::Start,
            offset: 0,
            strays: VecDeque::new(),
        }
    }

    /// Whether there was one before `offset`, since this was last asked.
    pub fn take_stray_before(&mut self, offset: u64) -> bool {
        let count = self.strays.partition_point(|stray| *stray < offset);
        self.strays.drain(..count);
        count > 0
    }

    fn pass(&mut self, byte: u8) {
        let ends_cell = byte == self.separator || byte == b'\n' || byte == b'\r';
        self.place = match (self.place, byte) {
            (CellPlace::Quoted, b'"') => CellPlace::AfterQuote,
            (CellPlace::Quoted, _) => CellPlace::Quoted,
            _ if ends_cell => CellPlace::Start,
            (CellPlace::Start | CellPlace::AfterQuote, b'"') => CellPlace::Quoted,
            (CellPlace::Start | CellPlace::Unquoted, _) => CellPlace::Unquoted,
            (CellPlace::AfterQuote | CellPlace::Closed, b' ') => CellPlace::Closed,
            (CellPlace::AfterQuote | CellPlace::Closed, _) => {
                self.strays.push_back(self.offset);
                CellPlace::Unquoted
            }
        };
        self.offset += 1;
    }
}

impl<R: Read> Read for QuoteWatch<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        for byte in &buffer[..count] {
            self.pass(*byte);
        }
        Ok(count)
    }
}
