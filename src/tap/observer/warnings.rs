//! Warnings, each given once however many calls meet the same trouble.

use crate::text::{clip, inert};
use crate::wording::{shown, tr};
use std::collections::HashSet;
use std::fmt::Display;

const MOST: usize = 100;
const CHARS: usize = 600;

#[derive(Default)]
pub struct TapWarnings {
    given: HashSet<String>,
    new: Vec<String>,
}

impl TapWarnings {
    pub fn add(&mut self, warning: impl Display) {
        let warning = inert(&clip(&shown(warning), CHARS)).into_owned();
        if self.given.len() == MOST || !self.given.insert(warning.clone()) {
            return;
        }
        self.new.push(warning);
        if self.given.len() == MOST {
            self.new.push(tr!(
                "that makes {most} different warnings, and no more are shown",
                most = MOST
            ));
        }
    }

    pub fn take(&mut self) -> Vec<String> {
        std::mem::take(&mut self.new)
    }
}
