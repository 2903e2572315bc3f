//! What the last frame put where, so that a click can be given a meaning.

use crate::tui::key::Key;
use crate::tui::tabs::{Pane, Tab};
use ratatui::layout::{Position, Rect};

#[derive(Clone, Copy)]
pub enum Target {
    Pane(Pane),
    Tab(Tab),
    Attempt {
        branch: usize,
        index: usize,
    },
    /// A row of a dialog, among those that match its query.
    Choice(usize),
    /// A row of the cases screen, among those that are listed.
    CaseRow(usize),
    CasePreview,
    Key(Key),
}

pub struct Mouse {
    is_on: bool,
    /// Later ones lie over earlier ones.
    targets: Vec<(Rect, Target)>,
}

impl Mouse {
    pub fn new(is_on: bool) -> Self {
        Self {
            is_on,
            targets: Vec::new(),
        }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn toggle(&mut self) {
        self.is_on = !self.is_on;
    }

    pub fn forget_targets(&mut self) {
        self.targets.clear();
    }

    pub fn add_target(&mut self, area: Rect, target: Target) {
        self.targets.push((area, target));
    }

    pub fn target_at(&self, position: Position) -> Option<Target> {
        let (_, target) = self
            .targets
            .iter()
            .rfind(|(area, _)| area.contains(position))?;
        Some(*target)
    }
}
