//! Moving between panes, tabs, attempts, errors and matches.

use super::dialog::Dialog;
use super::{App, Stale};
use crate::tui::commands;
use crate::tui::effect::Effect;
use crate::tui::tabs::{Pane, Tab};
use crate::tui::widget::{Buffer, Syntax};

fn cycle<T: Copy + PartialEq>(items: &[T], current: T, step: isize) -> T {
    let index = items.iter().position(|item| *item == current).unwrap_or(0);
    items[(index + items.len()).saturating_add_signed(step) % items.len()]
}

impl App {
    /// The tabs that a pane has just now.
    pub fn tabs(&self, pane: Pane) -> Vec<Tab> {
        let is_there = |tab: &Tab| match tab {
            _ if self.front[pane as usize] == *tab => true,
            Tab::Scratch => self.scratch.is_some(),
            Tab::Paste => self.awaits_paste(),
            _ => true,
        };
        pane.tabs().filter(is_there).collect()
    }

    pub fn show_tab(&mut self, tab: Tab) {
        (
            self.focus,
            self.front[tab.pane() as usize],
            self.is_editing,
            self.cases.is_shown,
        ) = (tab.pane(), tab, false, false);
        self.touch(Stale::Content);
    }

    pub fn step_pane(&mut self, step: isize) {
        (self.focus, self.is_editing) = (cycle(&Pane::ALL, self.focus, step), false);
        self.touch(Stale::Selection);
    }

    pub fn step_tab(&mut self, step: isize) {
        match self.tabs(self.focus).as_slice() {
            [_] => self.step_attempt(step),
            tabs => self.show_tab(cycle(tabs, self.tab(), step)),
        }
    }

    pub fn step_attempt(&mut self, step: isize) {
        self.select_attempt(
            self.runs.branch,
            self.runs.index.saturating_add_signed(step),
        );
    }

    pub fn switch_branch(&mut self) {
        self.select_attempt(
            (self.runs.branch + 1) % self.runs.branch_count().max(1),
            self.runs.index,
        );
    }

    pub(super) fn select_attempt(&mut self, branch: usize, index: usize) {
        let changes_branch = branch != self.runs.branch;
        self.runs.select(self.runs.trial, branch, index);
        if self.shows_scratch() {
            self.front[Pane::Output as usize] = Tab::Raw;
        }
        self.is_editing &= Tab::SAVED.contains(&self.tab()) || self.tab() == Tab::Paste;
        self.touch(if changes_branch {
            Stale::Task
        } else {
            Stale::Content
        });
    }

    fn step_issue(&mut self, step: isize) {
        let count = self.subject().map_or(0, |attempt| attempt.issues.len());
        self.runs.issue = self
            .runs
            .issue
            .saturating_add_signed(step)
            .min(count.saturating_sub(1));
        self.touch(Stale::Selection);
    }

    pub fn step_line(&mut self, step: isize) {
        let (tab, before) = (self.tab(), self.runs.issue);
        if self.cases.is_shown {
            return self.step_case(step);
        }
        if tab == Tab::Errors {
            self.step_issue(step);
        }
        // Past the last error lie the notes under it.
        if self.runs.issue == before {
            self.buffers[tab].scroll(step);
        }
    }

    pub fn step_page(&mut self, direction: isize) {
        self.step_line(
            direction
                * if self.cases.is_shown {
                    self.cases.list.page()
                } else {
                    self.buffers[self.tab()].page()
                },
        );
    }

    pub fn is_editable(&self, tab: Tab) -> bool {
        Tab::SAVED.contains(&tab)
            || matches!(tab, Tab::Scratch | Tab::Paste)
            || (tab == Tab::Feedback && self.runs.holds_feedback())
    }

    pub fn start_editing(&mut self) {
        let tab = self.tab();
        self.is_editing = true;
        self.buffers[tab].bring_cursor_into_view();
        self.touch(Stale::Selection);
    }

    pub fn go_to_source(&mut self) {
        match self.source_of_issue() {
            Some((tab, span)) => {
                self.show_tab(tab);
                self.buffers[tab].place_cursor(span.start, false);
            }
            None => self.open_scratch(),
        }
    }

    pub fn open_scratch(&mut self) {
        let Some(raw) = self.runs.attempt().map(|attempt| attempt.raw.clone()) else {
            return;
        };
        let at = self.selected_issue().map_or(0, |issue| issue.span.start);
        if !self.shows_scratch() {
            self.buffers[Tab::Scratch].set(&raw);
            self.buffers[Tab::Scratch].place_cursor(at, false);
        }
        self.show_tab(Tab::Scratch);
        self.is_editing = true;
        self.say(
            "This is a copy: edit it to see what would pass. Ctrl+Z goes back to your last copy.",
        );
    }

    pub fn ask_search(&mut self) {
        let search = |app: &mut Self, query: String| {
            app.query = query;
            app.search_again(true);
        };
        self.dialog = Some(Dialog::text(
            &format!("Search {}", self.tab().title()),
            &self.query,
            search,
        ));
    }

    pub fn search_again(&mut self, forwards: bool) {
        let tab = self.tab();
        if self.query.is_empty() {
            return self.step_issue(if forwards { 1 } else { -1 });
        }
        match self.buffers[tab].search(&self.query, forwards) {
            Some((number, count)) => self.say(format!(
                "Match {number} of {count}. n and N move; Esc clears."
            )),
            None => self.complain(format!("{} has no \"{}\".", tab.title(), self.query)),
        }
    }

    pub fn back_out(&mut self) {
        if !self.query.is_empty() {
            self.query.clear();
            Pane::ALL
                .into_iter()
                .flat_map(Pane::tabs)
                .for_each(|tab| self.buffers[tab].found = None);
        } else if !std::mem::take(&mut self.is_zoomed) && self.runs.plan().is_some() {
            let stop = super::dialog::Item::new("Yes, stop it", Self::end_pause).key('y');
            self.dialog = Some(Dialog::menu(
                "Stop this paused run?",
                vec![
                    super::dialog::Item::new("No, keep it paused", |_| {}).key('n'),
                    stop,
                ],
            ));
        }
    }

    pub fn toggle_help(&mut self) {
        let mut help = Buffer::with(&commands::help());
        help.syntax = Syntax::Headed;
        self.help = self.help.take().xor(Some(help));
    }

    pub fn toggle_mouse(&mut self) {
        self.has_mouse = !self.has_mouse;
        self.effects.push(Effect::Mouse(self.has_mouse));
        self.say(if self.has_mouse {
            "The mouse is on."
        } else {
            "The mouse is off, so the terminal can select text. `mouse = false` in the config keeps it so."
        });
    }
}
