//! Finds a quote that ends in the middle of a cell. The csv crate reads on past it, and so drops
//! the user's quote marks, or merges all the rows between two of them. It also drops
//! the space that some files put after each separator, behind which the crate sees no quote.

use crate::issue::Span;
use std::collections::VecDeque;
use std::io::{self, Read};

/// Passes a table through, and notes where its stray quotes are.
pub struct QuoteWatch<R> {
    source: R,
    separator: u8,
    padding: CellPadding,
    follows_separator: bool,
    place: CellPlace,
    offset: u64,
    strays: VecDeque<u64>,
}

/// What comes between a separator and the next cell.
#[derive(Clone, Copy, PartialEq)]
pub enum CellPadding {
    Nothing,
    Space,
}

#[derive(Clone, Copy, PartialEq)]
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
    pub fn new(source: R, separator: u8, padding: CellPadding) -> Self {
        Self {
            source,
            separator,
            padding,
            follows_separator: false,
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
        self.follows_separator = byte == self.separator && self.place == CellPlace::Start;
        self.offset += 1;
    }

    /// Passes all but the padding, which is taken out of `bytes`. Returns how many are left.
    fn pass_all(&mut self, bytes: &mut [u8]) -> usize {
        let mut kept = 0;
        for index in 0..bytes.len() {
            let byte = bytes[index];
            if byte == b' ' && self.follows_separator && self.padding == CellPadding::Space {
                self.follows_separator = false;
                continue;
            }
            self.pass(byte);
            bytes[kept] = byte;
            kept += 1;
        }
        kept
    }
}

/// Where each cell of each row stands in `text`, with its padding and quotes. Empty lines are no
/// rows, as for the csv crate.
pub fn cell_spans(text: &str, from: usize, separator: u8, padding: CellPadding) -> Vec<Vec<Span>> {
    let mut watch = QuoteWatch::new((), separator, padding);
    let mut rows = Vec::new();
    let mut row = Vec::new();
    let mut start = from;
    // The last row may have no line break of its own.
    let bytes = text.bytes().chain([b'\n']);
    for (offset, byte) in bytes.enumerate().skip(from) {
        let is_padding = watch.pass_all(&mut [byte]) == 0;
        if is_padding || watch.place != CellPlace::Start {
            continue;
        }
        let is_empty_line = byte != separator && row.is_empty() && start == offset;
        if !is_empty_line {
            row.push(Span::new(start, offset));
            if byte != separator {
                rows.push(std::mem::take(&mut row));
            }
        }
        start = offset + 1;
    }
    rows
}

impl<R: Read> Read for QuoteWatch<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.source.read(buffer)?;
            let kept = self.pass_all(&mut buffer[..count]);
            // To return nothing would say that the file has ended.
            if kept > 0 || count == 0 {
                return Ok(kept);
            }
        }
    }
}
