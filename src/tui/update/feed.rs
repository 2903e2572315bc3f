//! The runs of a live tap or of a file: following them, listing them, and taking one as a task.

use super::{browsing, saving, task};
use crate::files::record::SavedRuns;
use crate::files::task_file::TaskFile;
use crate::repair::Run;
use crate::tap::observer::TapNews;
use crate::text::clip;
use crate::tui::action::{Action, Browsing, Departure, Direction, FeedAction};
use crate::tui::app::{App, Stale};
use crate::tui::content::case_rows::padded;
use crate::tui::effect::Effect;
use crate::tui::parts::{Choice, Dialog, Feed, Opened, PageKind};
use crate::tui::tabs::Tab;
use crate::wording::{counted, shown, tr};

const NAME_COLUMNS: usize = 20;
const INPUT_COLUMNS: usize = 200;

pub fn perform(app: &mut App, action: FeedAction) {
    match action {
        FeedAction::AskRun => ask_run(app),
        FeedAction::Step(direction) => step(app, direction),
        FeedAction::ToggleFollowing => toggle_following(app),
        FeedAction::TakeAsTask => ask_to_take(app),
        FeedAction::ShowVariables => show_variables(app),
        FeedAction::CopyVariables => copy_variables(app),
    }
}

pub fn open_tap(app: &mut App, variables: Vec<(String, String)>) {
    app.feed = Feed::of_tap(variables);
    app.touch(Stale::Content);
    show_variables(app);
}

pub fn open_file(app: &mut App, file: SavedRuns) {
    app.feed = Feed::after(file.unread);
    for (number, run) in file.runs.into_iter().enumerate() {
        app.feed.put(number, run);
    }
    let first = app.feed.numbers().next();
    if let Some(first) = first {
        show(app, first);
    }
    if let Some(fault) = file.faults.first() {
        let lines = counted!(file.faults.len(), "line");
        app.complain(tr!("Skipped {lines}. {fault}", lines, fault));
    } else if app.feed.dropped() > 0 {
        let dropped = counted!(app.feed.dropped(), "run");
        app.say(tr!(
            "This leaves out the first {dropped}; split the file to see all.",
            dropped
        ));
    }
}

pub fn take_news(app: &mut App, news: TapNews) {
    match news {
        TapNews::Run { number, run } => {
            if app.feed.run_count() == 0 && app.overlay.shows(PageKind::Tap) {
                app.overlay.close();
                app.clear_notice();
            }
            app.feed.put(number, *run);
        }
        TapNews::Note(note) => app.say(note),
        TapNews::Warning(warning) => {
            app.complain(&warning);
            app.feed.warn(warning);
        }
    }
}

/// Brings the panes up to date with the tap. It runs only before a frame, so that a burst of runs
/// costs one pass, and a key acts on the run that the user saw.
pub fn catch_up(app: &mut App) {
    if let Some(run) = app.feed.take_grown() {
        app.runs.grow(run.clone());
        app.touch(Stale::Content);
    }
    if app.follows_tap()
        && !app.overlay.is_open()
        && let Some(newest) = app.feed.newest()
        && app.feed.shown() != Some(newest)
    {
        show(app, newest);
    }
}

/// Puts a run in the panes with its own task, whatever is unsaved.
pub fn show(app: &mut App, number: usize) {
    let Some(mut run) = app.feed.run(number).cloned() else {
        return app.complain(tr!("That run is no longer in memory. H browses history."));
    };
    let was_in_feed = app.feed.shown().is_some();
    let focus = app.focus.clone();
    // Nothing of the run before may stay, even if this one has no task or cannot be opened.
    let opened = Opened {
        case: Some(run.case()),
        ..Opened::read(TaskFile::of_task(run.task.get_or_insert_default()))
    };
    task::open(app, opened);
    browsing::show_beside_task(app, run);
    if was_in_feed {
        // Whoever is reading the wire or the input wants the same of the next run.
        app.focus = focus;
        app.focus.stop_editing();
        app.focus.put_scratch_away();
    } else {
        app.focus.bring_to_front(Tab::Input);
    }
    app.feed.note_shown(number);
}

fn step(app: &mut App, direction: Direction) {
    match (app.feed.beside_shown(direction), direction) {
        (Some(number), _) => saving::guard_edits(app, Departure::ShowFromFeed(number)),
        (None, Direction::Back) => app.say(tr!("There is no earlier run here.")),
        (None, Direction::Forward) => app.say(tr!("There is no later run.")),
    }
}

fn toggle_following(app: &mut App) {
    if app.follows_tap() {
        app.feed.set_following(false);
        app.say(tr!("This run stays on screen. f follows the newest again."));
    } else if let Some(newest) = app.feed.newest() {
        saving::guard_edits(app, Departure::ShowFromFeed(newest));
    }
}

fn ask_run(app: &mut App) {
    let feed = &app.feed;
    let mut choices = Vec::new();
    let mut current = 0;
    for number in feed.numbers().rev() {
        let Some(run) = feed.run(number) else {
            continue;
        };
        if feed.shown() == Some(number) {
            current = choices.len();
        }
        let label = format!("{:>3} {}", feed.ordinal(number), line(run));
        let show = Browsing::LeaveFor(Departure::ShowFromFeed(number));
        choices.push(Choice::new(label, Action::Browse(show)));
    }
    let mut title = tr!("Runs, newest first");
    if feed.dropped() > 0 {
        title += &tr!(" (without the {dropped} oldest)", dropped = feed.dropped());
    }
    app.overlay
        .open(Dialog::list(&title, choices).starting_at(current));
}

fn line(run: &Run) -> String {
    let mark = if run.value.is_some() { '✓' } else { '✗' };
    format!(
        "{mark} {}{}{}  {}",
        padded(&shown(run.outcome), 10),
        padded(&shown(counted!(run.attempts.len(), "attempt")), 11),
        clip(run.task_name(), NAME_COLUMNS),
        clip(run.input.trim_start(), INPUT_COLUMNS),
    )
}

fn ask_to_take(app: &mut App) {
    if app.workspace.is_from_record() {
        // The panes hold its task already, perhaps with edits.
        begin_work(app);
    } else if let Some(run) = app.runs.run() {
        saving::guard_edits(app, Departure::TakeAsTask(Box::new(run.clone())));
    }
}

pub fn take_as_task(app: &mut App, run: Run) {
    browsing::show_with_own_task(app, run);
    super::refresh(app);
    begin_work(app);
}

fn begin_work(app: &mut App) {
    app.feed.let_go();
    if app.workspace.unsent().is_none() {
        return task::show_first_problem(app);
    }
    if app.buffers[Tab::System].text().is_empty() {
        app.show_tab(Tab::Prompt);
    } else {
        app.show_tab(Tab::System);
    }
    let mut notice = tr!("This is now your task: Enter edits it, F5 runs it, and Ctrl+S saves it.");
    if app.feed.run_count() > 0 {
        notice += &tr!(" L goes back to the runs.");
    }
    app.say(notice);
}

fn show_variables(app: &mut App) {
    // Its text depends on the width, so it is filled as it is drawn.
    app.overlay.open_page(PageKind::Tap, "");
}

pub fn copy_variables(app: &mut App) {
    app.outbox.push(Effect::Copy(app.feed.exports()));
    app.say(tr!(
        "Copied the variables, if this terminal allows it (OSC 52)."
    ));
}
