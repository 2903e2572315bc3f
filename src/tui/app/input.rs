//! Routes keys, pastes and the mouse.

use super::{App, Stale, Target};
use crate::tui::commands::{self, key_name};
use crate::tui::tabs::{Pane, Tab};
use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

/// These close a pop-up and then do their usual work.
const FROM_ANYWHERE: [&str; 8] = ["F1", "F5", "F6", "F7", "F8", "Ctrl+R", "Ctrl+Q", "Ctrl+P"];
const WHEEL_ROWS: isize = 3;

impl App {
    /// Returns whether the screen may have changed.
    pub fn handle(&mut self, event: Event) -> bool {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Event::Paste(text) => self.paste(&text.replace("\r\n", "\n").replace('\r', "\n")),
            Event::Mouse(mouse) if self.has_mouse && mouse.kind != MouseEventKind::Moved => {
                self.mouse(mouse)
            }
            Event::Resize(..) => {}
            _ => return false,
        }
        true
    }

    fn key(&mut self, key: KeyEvent) {
        let name = key_name(key);
        self.notice = None;
        if self.playing.take().is_some() && name != "Ctrl+Q" {
            return;
        }
        if FROM_ANYWHERE.contains(&name.as_str()) {
            self.dialog = None;
            self.help.take_if(|_| name != "F1");
        } else if self.dialog.is_some() {
            return self.dialog_key(if name == "Ctrl+C" {
                KeyCode::Esc.into()
            } else {
                key
            });
        } else if let Some(help) = &mut self.help {
            return match name.as_str() {
                "↓" | "j" => help.scroll(1),
                "↑" | "k" => help.scroll(-1),
                "PgDn" | "Space" => help.scroll(help.page()),
                "PgUp" => help.scroll(-help.page()),
                _ => self.help = None,
            };
        }
        let tab = self.tab();
        if !self.is_editing || !matches!(key.code, KeyCode::Char(_)) || name.starts_with("Ctrl+") {
            self.refresh();
        }
        if let Some(command) = commands::for_key(self, &name) {
            (command.run)(self);
            self.touch(Stale::Selection);
        } else if self.is_editing && self.buffers[tab].edit(key) {
            self.edited(tab);
        } else if !self.is_editing && !key.code.as_char().is_none_or(|c| c.is_ascii()) {
            self.say("Enter starts editing. With an IME on, the F keys and Ctrl+P still work.");
        }
    }

    fn paste(&mut self, text: &str) {
        if let Some(dialog) = &mut self.dialog {
            return dialog.paste(text);
        }
        if self.awaits_paste() && !self.is_editing {
            self.show_tab(Tab::Paste);
        }
        let tab = self.tab();
        if self.help.is_some() || self.cases.is_shown || !self.is_editable(tab) {
            return self.complain("Nothing was pasted, since this pane cannot be edited.");
        }
        self.start_editing();
        self.buffers[tab].insert(text);
        self.edited(tab);
    }

    pub(super) fn edited(&mut self, tab: Tab) {
        let text = (tab == Tab::Feedback).then(|| self.buffers[tab].text().to_owned());
        match self
            .runs
            .branch_mut()
            .and_then(|branch| branch.held.as_mut())
        {
            Some(plan) if text.is_some() => plan.edited = text,
            _ => self.touch(if Tab::SAVED.contains(&tab) {
                Stale::Task
            } else {
                Stale::Content
            }),
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let target = self
            .targets
            .iter()
            .rev()
            .find(|(area, _)| area.contains(Position::new(mouse.column, mouse.row)))
            .map(|(_, target)| *target);
        match mouse.kind {
            MouseEventKind::ScrollDown => self.wheel(target, 1),
            MouseEventKind::ScrollUp => self.wheel(target, -1),
            MouseEventKind::Down(MouseButton::Left) => self.click(target, mouse),
            MouseEventKind::Drag(MouseButton::Left) if self.is_editing && self.dialog.is_none() => {
                let buffer = &mut self.buffers[self.front[self.focus as usize]];
                buffer
                    .offset_at(mouse.column, mouse.row)
                    .into_iter()
                    .for_each(|offset| buffer.place_cursor(offset, true));
            }
            _ => {}
        }
    }

    fn wheel(&mut self, target: Option<Target>, direction: isize) {
        match (&mut self.dialog, &mut self.help, target) {
            (Some(dialog), ..) => dialog.select(dialog.selected.saturating_add_signed(direction)),
            (_, Some(help), _) => help.scroll(direction * WHEEL_ROWS),
            (.., Some(Target::Pane(pane))) => {
                self.buffers[self.front[pane as usize]].scroll(direction * WHEEL_ROWS)
            }
            (.., Some(Target::CaseList)) => self.step_case(direction),
            _ => {}
        }
    }

    fn click(&mut self, target: Option<Target>, mouse: MouseEvent) {
        (self.notice, self.playing) = (None, None);
        match (target, self.dialog.is_some()) {
            (Some(Target::Item(index)), true) => {
                self.dialog
                    .iter_mut()
                    .for_each(|dialog| dialog.select(index));
                self.choose();
            }
            (_, true) => {}
            _ if self.help.take().is_some() => {}
            (Some(Target::Tab(tab)), _) if self.tabs(tab.pane()).contains(&tab) => {
                self.show_tab(tab)
            }
            (Some(Target::Attempt { branch, index }), _) if branch < self.runs.branch_count() => {
                self.select_attempt(branch, index)
            }
            (Some(Target::Key(name)), _) => commands::for_key(self, name)
                .into_iter()
                .for_each(|command| (command.run)(self)),
            (Some(Target::CaseList), _) => self.click_case(mouse.column, mouse.row),
            (Some(Target::Pane(pane)), _) => self.click_pane(pane, mouse),
            _ => {}
        }
        self.touch(Stale::Selection);
    }

    fn click_pane(&mut self, pane: Pane, mouse: MouseEvent) {
        let tab = self.front[pane as usize];
        // The first click focuses a pane, and the second edits it.
        self.is_editing = self.focus == pane && self.is_editable(tab);
        self.focus = pane;
        let Some(offset) = self.buffers[tab].offset_at(mouse.column, mouse.row) else {
            return;
        };
        let issues = self.subject().map_or(&[][..], |attempt| &attempt.issues);
        let clicked = match tab {
            Tab::Errors => Some(self.buffers[tab].text()[..offset].matches('\n').count())
                .filter(|line| *line < issues.len()),
            Tab::Raw => issues
                .iter()
                .position(|issue| (issue.span.start..issue.span.end).contains(&offset)),
            _ => None,
        };
        self.runs.issue = clicked.unwrap_or(self.runs.issue);
        if self.is_editing {
            self.buffers[tab].place_cursor(offset, false);
        }
    }
}
