//! All that an import skips or cannot keep, grouped by cause.

use super::entry::Whence;
use crate::wording::{shown, tr};
use std::fmt::Display;

/// Past these, causes and places are counted and not listed.
const CAUSES: usize = 100;
const PLACES: usize = 12;

#[derive(Default)]
pub struct Remarks {
    listed: Vec<Remark>,
    unlisted: u64,
}

struct Remark {
    text: String,
    first: Whence,
    /// Runs of numbers in a row, each as its first and its last.
    places: Vec<(u64, u64)>,
    more: u64,
}

impl Remarks {
    pub fn add(&mut self, whence: Whence, text: impl Display) {
        let text = shown(text);
        let number = whence.number();
        if let Some(remark) = self.listed.iter_mut().find(|remark| remark.text == text) {
            remark.add(number);
        } else if self.listed.len() < CAUSES {
            self.listed.push(Remark {
                text,
                first: whence,
                places: vec![(number, number)],
                more: 0,
            });
        } else {
            self.unlisted += 1;
        }
    }

    /// As in `lines 2, 7-9: skipped: …`.
    pub fn lines(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.listed.iter().map(Remark::line).collect();
        if self.unlisted > 0 {
            lines.push(tr!(
                "and {unlisted} more, of other causes",
                unlisted = self.unlisted
            ));
        }
        lines
    }
}

impl Remark {
    fn add(&mut self, number: u64) {
        let is_full = self.places.len() == PLACES;
        match self.places.last_mut() {
            Some((_, last)) if number == *last || number == *last + 1 => *last = number,
            _ if is_full => self.more += 1,
            _ => self.places.push((number, number)),
        }
    }

    fn line(&self) -> String {
        let is_one = matches!(self.places[..], [(first, last)] if first == last);
        let mut places = self
            .places
            .iter()
            .map(run_of)
            .collect::<Vec<_>>()
            .join(", ");
        if self.more > 0 {
            places += &tr!(" and {more} more", more = self.more);
        }
        let text = &self.text;
        match (self.first, is_one) {
            (Whence::Line(_), true) => tr!("line {places}: {text}", places, text),
            (Whence::Line(_), false) => tr!("lines {places}: {text}", places, text),
            (Whence::Entry(_), true) => tr!("entry {places}: {text}", places, text),
            (Whence::Entry(_), false) => tr!("entries {places}: {text}", places, text),
        }
    }
}

fn run_of((first, last): &(u64, u64)) -> String {
    if first == last {
        first.to_string()
    } else {
        format!("{first}-{last}")
    }
}
