//! Changing the text of a tab: in place, in a scratch copy, or in `$EDITOR`.

use super::keeping;
use crate::error::Result;
use crate::files::task_file::TaskFile;
use crate::files::turns_text;
use crate::json::{self, cleanup};
use crate::task::TaskSpec;
use crate::tui::action::Editing;
use crate::tui::app::{App, Stale};
use crate::tui::effect::Effect;
use crate::tui::tabs::{Tab, TabKind};
use crate::wording::{interface, tr};
use std::sync::Arc;

pub fn perform(app: &mut App, action: Editing) {
    match action {
        Editing::Start => start(app),
        Editing::Stop => app.focus.stop_editing(),
        Editing::OpenScratch => open_scratch(app),
        Editing::OpenEditor => app.outbox.push(Effect::OpenEditor(app.focus.tab())),
        Editing::Revert => revert(app),
        Editing::RestorePrompt => restore_prompt(app),
        Editing::KeepFeedback => keeping::keep_feedback(app),
        Editing::EditOutputRules => keeping::edit_output_rules(app),
        Editing::TidyJson => tidy_json(app),
    }
}

pub fn start(app: &mut App) {
    // A call may have ended since the palette listed this.
    if !app.is_editable(app.focus.tab()) {
        return;
    }
    app.focus.start_editing();
    app.buffers[app.focus.tab()].bring_cursor_into_view();
    app.touch(Stale::Highlight);
}

/// Passes a tab's new text on to what depends on it.
pub fn note_edit(app: &mut App, tab: Tab) {
    if tab == Tab::Feedback && app.runs.is_paused() {
        app.runs.edit_feedback(app.buffers[tab].text().into());
    } else if tab.kind() == TabKind::Saved {
        app.touch(Stale::Task);
    } else {
        app.touch(Stale::Content);
    }
}

pub fn open_scratch(app: &mut App) {
    let Some(attempt) = app.runs.attempt() else {
        return;
    };
    if !app.focus.is_in_front(Tab::Scratch) {
        let error_start = app.selected_issue().map_or(0, |issue| issue.span.start);
        app.buffers[Tab::Scratch].set(&attempt.raw);
        app.buffers[Tab::Scratch].place_cursor(error_start, false);
    }
    app.rulings.forget();
    app.show_tab(Tab::Scratch);
    app.focus.start_editing();
    app.say(tr!(
        "This is a copy: edit it to see what would pass. Ctrl+Z goes back to your last copy."
    ));
}

fn revert(app: &mut App) {
    let tab = app.focus.tab();
    if tab == Tab::Input {
        app.workspace.revert_attachments();
    }
    if let Some(saved) = app.workspace.saved_texts().get(&tab) {
        app.buffers[tab].set(saved);
        note_edit(app, tab);
    }
}

/// With the cleanup that a reply gets, so it mends form and guesses at nothing.
fn tidy_json(app: &mut App) {
    let tab = app.focus.tab();
    let cleaned = {
        // Its fault is for a person, not for a model.
        let _speaking = interface().speak();
        cleanup::clean(app.buffers[tab].text(), &|_| true)
    };
    match cleaned {
        Ok(cleaned) => {
            app.buffers[tab].set(&(json::pretty(&cleaned.document.value) + "\n"));
            note_edit(app, tab);
            app.say(tr!("Mended and indented. Ctrl+Z in the editor undoes it."));
        }
        Err(fault) => {
            app.buffers[tab].place_cursor(fault.span.start, false);
            app.complain(tr!(
                "This cannot be mended without a guess: {fault}",
                fault = fault.message
            ));
        }
    }
}

fn restore_prompt(app: &mut App) {
    let Some(state) = app.runs.state() else {
        return;
    };
    let task = Arc::clone(&state.job.task);
    app.buffers[Tab::System].set(&task.system);
    app.buffers[Tab::Turns].set(&turns_of(&task));
    app.buffers[Tab::Prompt].set(&task.prompt);
    app.show_tab(Tab::Prompt);
    app.touch(Stale::Task);
    app.say(tr!(
        "Restored the prompt of run {number}. Ctrl+Z in the editor undoes it.",
        number = app.runs.trial_index() + 1
    ));
}

/// A task's fixed turns, as the Turns tab has them.
pub fn turns_of(task: &TaskSpec) -> String {
    turns_text::read(&TaskFile::of_task(task).source)
}

pub fn take_from_editor(app: &mut App, tab: Tab, edited: Result<String>) {
    let mut text = match edited {
        Ok(text) => text,
        Err(error) => return app.complain(error),
    };
    let before = app.buffers[tab].text();
    if text.trim_end() == before.trim_end() {
        return;
    }
    if app.is_editable(tab) {
        // Editors end a file with a line break, which a prompt did not have.
        if text.ends_with('\n') && !before.ends_with('\n') {
            text.pop();
        }
        app.buffers[tab].set(&text);
        note_edit(app, tab);
    } else if tab == Tab::Raw && app.runs.attempt().is_some() {
        open_scratch(app);
        app.buffers[Tab::Scratch].set(&text);
    } else {
        app.complain(tr!(
            "{tab} is part of the record, so your changes were not taken.",
            tab = tab.title()
        ));
    }
}
