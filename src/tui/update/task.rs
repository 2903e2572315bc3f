//! Taking in a task from disk, and taking the user to its mistakes.

use super::{batches, refresh};
use crate::error::Error;
use crate::task::Case;
use crate::tui::app::{App, Stale};
use crate::tui::effect::DiskJob;
use crate::tui::parts::{Absorbed, CaseBoard, Labelling, Opened, Problem, Runs};
use crate::tui::tabs::Tab;
use crate::wording::tr;

/// Starts afresh on a task.
pub fn open(app: &mut App, mut opened: Opened) {
    if let Some(warning) = opened.warning.take() {
        app.complain(warning);
    }
    app.feed.let_go();
    app.workspace.start_over(opened);
    app.buffers.start_over(app.workspace.saved_texts());
    app.focus.start_over();
    app.runs = Runs::default();
    app.cases = CaseBoard::default();
    app.labelling = Labelling::default();
    batches::look_for_stored(app);
    app.touch(Stale::Task);
    refresh(app);
}

pub fn use_case(app: &mut App, case: Case) {
    app.workspace.use_case(case, &mut app.buffers);
    app.touch(Stale::Task);
}

pub fn reload(app: &mut App) {
    app.outbox.push_disk(DiskJob::Reload {
        file: app.workspace.file().clone(),
        input_file: app.workspace.input_file().cloned(),
    });
}

/// Takes in what is on disk. A tab with unsaved edits keeps them.
pub fn absorb(app: &mut App, mut opened: Opened, input: Option<String>) {
    // Another task may have been opened in the meantime.
    if opened.file.path != app.workspace.file().path {
        return;
    }
    let warning = app.workspace.news_in(opened.warning.take());
    let Absorbed { reloaded, kept } = app.workspace.absorb(opened, input, &mut app.buffers);
    if let Some(warning) = warning {
        app.complain(warning);
    } else if !kept.is_empty() {
        app.complain(tr!(
            "{titles} changed on disk. Your edits are kept: Ctrl+S overwrites the file, and \
             \"Revert this pane\" takes its text.",
            titles = titles(&kept, &tr!(" and "))
        ));
    } else if !reloaded.is_empty() {
        let titles = titles(&reloaded, &tr!(" and "));
        app.say(tr!("Reloaded {titles} from disk.", titles));
    }
    app.touch(Stale::Task);
}

pub fn titles(tabs: &[Tab], separator: &str) -> String {
    let titles: Vec<&str> = tabs.iter().map(|tab| tab.title()).collect();
    titles.join(separator)
}

pub fn show_problem(app: &mut App, problem: Problem) {
    app.show_tab(problem.tab);
    if let Some(span) = problem.span {
        app.buffers[problem.tab].place_cursor(span.start, false);
    }
    app.complain(problem.message);
}

/// Shows what keeps the task from running.
pub fn show_first_problem(app: &mut App) {
    if let Some(problem) = app.workspace.problems().first() {
        show_problem(app, problem.clone());
    }
}

/// Shows a mistake that only a run could find.
pub fn show_mistake(app: &mut App, error: Error) {
    if error.part.is_some() {
        show_problem(app, Problem::mistake(error, &app.buffers));
    } else {
        app.complain(error);
    }
}
