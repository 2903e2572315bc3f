//! Where the user is: the screen, the pane, and the tab on top in each pane.

use crate::tui::tabs::{Pane, Tab};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Screen {
    Panes,
    /// The panes, with keys going to the text of the focused one.
    Editor,
    Cases,
}

#[derive(Clone)]
pub struct Focus {
    screen: Screen,
    pane: Pane,
    /// In the order of `Pane`.
    front: [Tab; Pane::ALL.len()],
    is_zoomed: bool,
}

impl Default for Focus {
    fn default() -> Self {
        Self {
            screen: Screen::Panes,
            pane: Pane::Request,
            front: Pane::ALL.map(Pane::first_tab),
            is_zoomed: false,
        }
    }
}

impl Focus {
    /// For another task. The zoom stays, since it suits the terminal and not the task.
    pub fn start_over(&mut self) {
        *self = Self {
            is_zoomed: self.is_zoomed,
            ..Self::default()
        };
    }

    pub fn pane(&self) -> Pane {
        self.pane
    }

    pub fn tab(&self) -> Tab {
        self.front(self.pane)
    }

    pub fn front(&self, pane: Pane) -> Tab {
        self.front[pane as usize]
    }

    pub fn is_in_front(&self, tab: Tab) -> bool {
        self.front(tab.pane()) == tab
    }

    /// Puts a tab on top in its pane, and leaves the focus where it is.
    pub fn bring_to_front(&mut self, tab: Tab) {
        self.front[tab.pane() as usize] = tab;
    }

    pub fn show(&mut self, tab: Tab) {
        self.screen = Screen::Panes;
        self.pane = tab.pane();
        self.bring_to_front(tab);
    }

    pub fn move_to(&mut self, pane: Pane) {
        self.stop_editing();
        self.pane = pane;
    }

    /// The tab that holds the text whose errors are on screen.
    pub fn reply_tab(&self) -> Tab {
        if self.is_in_front(Tab::Scratch) {
            Tab::Scratch
        } else {
            Tab::Raw
        }
    }

    /// Uncovers the reply, if the scratch copy hides it.
    pub fn put_scratch_away(&mut self) {
        if self.is_in_front(Tab::Scratch) {
            self.bring_to_front(Tab::Raw);
        }
    }

    pub fn is_editing(&self) -> bool {
        self.screen == Screen::Editor
    }

    pub fn edits(&self, tab: Tab) -> bool {
        self.is_editing() && self.tab() == tab
    }

    pub fn start_editing(&mut self) {
        self.screen = Screen::Editor;
    }

    pub fn stop_editing(&mut self) {
        if self.is_editing() {
            self.screen = Screen::Panes;
        }
    }

    pub fn shows_cases(&self) -> bool {
        self.screen == Screen::Cases
    }

    pub fn show_cases(&mut self) {
        self.screen = Screen::Cases;
    }

    pub fn show_panes(&mut self) {
        self.screen = Screen::Panes;
    }

    pub fn is_zoomed(&self) -> bool {
        self.is_zoomed
    }

    pub fn toggle_zoom(&mut self) {
        self.is_zoomed = !self.is_zoomed;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_moves_the_focus_does_not_close_the_cases_screen() {
        let mut focus = Focus::default();
        focus.start_editing();
        focus.show_cases();
        assert!(!focus.is_editing());
        focus.move_to(Pane::Errors);
        assert!(focus.shows_cases());
        focus.show(Tab::Wire);
        assert!(!focus.shows_cases());
        assert_eq!(focus.tab(), Tab::Wire);
    }
}
