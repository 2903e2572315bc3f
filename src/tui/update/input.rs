//! Routes keys, pastes and the mouse to whatever is on top.

use super::{answer, cases, editing, feed, navigation, perform, probing, refresh};
use crate::tui::app::{App, Stale};
use crate::tui::commands;
use crate::tui::key::Key;
use crate::tui::parts::{DialogOutcome, Overlay, PageKind, Target};
use crate::tui::tabs::{Pane, Tab};
use crate::wording::tr;
use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

const HELP: Key = Key::F(1);
const QUIT: Key = Key::Ctrl('Q');
const OTHER_QUITS: [Key; 2] = [Key::Char('q'), Key::Ctrl('C')];
/// These close a pop-up and then do their usual work.
const FROM_ANYWHERE: [Key; 8] = [
    HELP,
    QUIT,
    Key::F(5),
    Key::F(6),
    Key::F(7),
    Key::F(8),
    Key::Ctrl('R'),
    Key::Ctrl('P'),
];
const WHEEL_ROWS: isize = 3;

/// Returns whether the screen may have changed.
pub fn take(app: &mut App, event: Event) -> bool {
    match event {
        _ if app.is_quitting => return false,
        Event::Key(key) if key.kind != KeyEventKind::Release => press(app, key),
        Event::Paste(text) => paste(app, &text.replace("\r\n", "\n").replace('\r', "\n")),
        Event::Mouse(mouse) if app.mouse.is_on() && mouse.kind != MouseEventKind::Moved => {
            point(app, mouse);
        }
        Event::Resize(..) => {}
        _ => return false,
    }
    true
}

fn press(app: &mut App, event: KeyEvent) {
    let key = Key::from(event);
    app.clear_notice();
    if app.slideshow.is_playing() {
        app.slideshow.stop();
        if key != QUIT {
            return;
        }
    }
    if app.overlay.is_open() {
        let closes_help = key == HELP && app.overlay.shows(PageKind::Help);
        // That page is the first screen of a tap, so the usual ways out must work there.
        let quits_tap = app.overlay.shows(PageKind::Tap) && OTHER_QUITS.contains(&key);
        if closes_help || !(quits_tap || FROM_ANYWHERE.contains(&key)) {
            return press_on_overlay(app, event);
        }
        app.overlay.close();
    }

    // A command must see the edits before it. Plain typing can wait for the frame.
    let is_typing = app.focus.is_editing() && matches!(key, Key::Char(_));
    if !is_typing {
        refresh(app);
    }
    let tab = app.focus.tab();
    if let Some(command) = commands::for_key(app, key) {
        perform(app, command.action.clone());
        app.touch(Stale::Highlight);
    } else if app.focus.is_editing() {
        if app.buffers[tab].edit(event) {
            editing::note_edit(app, tab);
        }
    } else if event.code.as_char().is_some_and(|typed| !typed.is_ascii()) {
        app.say(tr!(
            "Enter starts editing. With an IME on, the F keys and Ctrl+P still work."
        ));
    }
}

fn press_on_overlay(app: &mut App, event: KeyEvent) {
    let key = Key::from(event);
    match &mut app.overlay {
        Overlay::Nothing => {}
        Overlay::Dialog(_) if key == Key::Ctrl('C') => app.overlay.close(),
        Overlay::Dialog(dialog) => {
            let outcome = dialog.press(event);
            conclude_dialog(app, outcome);
        }
        Overlay::Page(kind, page) => match key {
            Key::Down | Key::Char('j') => page.scroll(1),
            Key::Up | Key::Char('k') => page.scroll(-1),
            Key::PageDown | Key::Char(' ') => page.scroll(page.page()),
            Key::PageUp => page.scroll(-page.page()),
            Key::Char('y') | Key::Ctrl('G') if *kind == PageKind::Tap => feed::copy_variables(app),
            _ => app.overlay.close(),
        },
    }
}

fn conclude_dialog(app: &mut App, outcome: DialogOutcome) {
    match outcome {
        DialogOutcome::StillOpen => {}
        DialogOutcome::Dismissed => app.overlay.close(),
        DialogOutcome::Chosen(action) => {
            app.overlay.close();
            perform(app, action);
        }
        DialogOutcome::Typed(question, text) => {
            app.overlay.close();
            answer(app, question, text);
        }
    }
}

fn paste(app: &mut App, text: &str) {
    if let Overlay::Dialog(dialog) = &mut app.overlay {
        return dialog.paste(text);
    }
    if app.runs.awaits_paste() && !app.focus.is_editing() {
        app.show_tab(Tab::Paste);
    }
    let tab = app.focus.tab();
    if app.overlay.is_open() || app.focus.shows_cases() || !app.is_editable(tab) {
        return app.complain(tr!("Nothing was pasted, since this pane cannot be edited."));
    }
    // Starting again would move a cursor that is out of view, and drop its selection.
    if !app.focus.is_editing() {
        editing::start(app);
    }
    app.buffers[tab].insert(text);
    editing::note_edit(app, tab);
}

fn point(app: &mut App, mouse: MouseEvent) {
    let at = Position::new(mouse.column, mouse.row);
    match mouse.kind {
        MouseEventKind::ScrollDown => turn_wheel(app, at, 1),
        MouseEventKind::ScrollUp => turn_wheel(app, at, -1),
        MouseEventKind::Down(MouseButton::Left) => click(app, at),
        MouseEventKind::Drag(MouseButton::Left) => drag(app, at),
        _ => {}
    }
}

fn turn_wheel(app: &mut App, at: Position, notches: isize) {
    match &mut app.overlay {
        Overlay::Dialog(dialog) => dialog.step(notches),
        Overlay::Page(_, page) => page.scroll(notches * WHEEL_ROWS),
        Overlay::Nothing => match app.mouse.target_at(at) {
            Some(Target::Pane(pane)) => {
                app.buffers[app.focus.front(pane)].scroll(notches * WHEEL_ROWS);
            }
            Some(Target::CaseRow(_)) => app.cases.step(notches),
            Some(Target::CasePreview) => app.cases.preview_mut().scroll(notches * WHEEL_ROWS),
            _ => {}
        },
    }
}

fn drag(app: &mut App, at: Position) {
    if !app.focus.is_editing() || app.overlay.dialog().is_some() {
        return;
    }
    let buffer = &mut app.buffers[app.focus.tab()];
    if let Some(offset) = buffer.offset_at(at.x, at.y) {
        buffer.place_cursor(offset, true);
    }
}

fn click(app: &mut App, at: Position) {
    app.clear_notice();
    app.slideshow.stop();
    match (&mut app.overlay, app.mouse.target_at(at)) {
        (Overlay::Dialog(dialog), Some(Target::Choice(row))) => {
            let outcome = dialog.choose(row);
            conclude_dialog(app, outcome);
        }
        (Overlay::Page(PageKind::Help, _), _) => app.overlay.close(),
        (Overlay::Nothing, Some(target)) => click_target(app, target, at),
        (Overlay::Dialog(_) | Overlay::Page(..) | Overlay::Nothing, _) => {}
    }
    app.touch(Stale::Highlight);
}

/// The target is from the last frame, and may be gone by now.
fn click_target(app: &mut App, target: Target, at: Position) {
    match target {
        Target::Tab(tab) if app.tabs(tab.pane()).contains(&tab) => app.show_tab(tab),
        Target::Attempt { branch, index } if branch < app.runs.branches().len() => {
            navigation::select_attempt(app, branch, index);
        }
        Target::Key(key) => {
            if let Some(command) = commands::for_key(app, key) {
                perform(app, command.action.clone());
            }
        }
        Target::CaseRow(row) => cases::click(app, row),
        Target::Pane(pane) => click_pane(app, pane, at),
        Target::Tab(_) | Target::Attempt { .. } | Target::Choice(_) | Target::CasePreview => {}
    }
}

fn click_pane(app: &mut App, pane: Pane, at: Position) {
    let tab = app.focus.front(pane);
    // The first click focuses a pane, and the second edits it.
    if app.focus.pane() == pane && app.is_editable(tab) {
        app.focus.start_editing();
    } else {
        app.focus.move_to(pane);
    }
    let Some(offset) = app.buffers[tab].offset_at(at.x, at.y) else {
        return;
    };
    let issue_count = app.issues().len();
    if let Some(index) = issue_at(app, tab, offset)
        && index < issue_count
    {
        app.runs.select_issue(index, issue_count);
        app.probe.clear();
    } else if tab == Tab::Raw {
        probing::point_at(app, offset);
    }
    if app.focus.is_editing() {
        app.buffers[tab].place_cursor(offset, false);
    }
}

fn issue_at(app: &App, tab: Tab, offset: usize) -> Option<usize> {
    match tab {
        Tab::Errors => Some(app.buffers[tab].text()[..offset].matches('\n').count()),
        Tab::Raw => app
            .issues()
            .iter()
            .position(|issue| (issue.span.start..issue.span.end).contains(&offset)),
        _ => None,
    }
}
