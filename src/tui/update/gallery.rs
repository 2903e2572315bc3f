//! The failure gallery, by hand or playing by itself.

use super::browsing::{self};
use super::{navigation, saving, task};
use crate::error::Result;
use crate::files::task_file::TaskFile;
use crate::gallery::{self, WELCOME};
use crate::tui::action::{Action, Browsing, Departure, Direction};
use crate::tui::app::App;
use crate::tui::effect::Effect;
use crate::tui::parts::{Choice, Dialog, Opened, Ticket};
use crate::tui::tabs::Tab;
use crate::wording::{shown, tr};
use std::time::Duration;

/// Long enough to read the two lines and one attempt.
const READING_TIME: Duration = Duration::from_secs(7);

pub fn open(app: &mut App, name: &str) {
    if let Err(error) = try_to_open(app, name) {
        app.complain(error);
    }
}

fn try_to_open(app: &mut App, name: &str) -> Result<()> {
    let exhibit = gallery::exhibit(name)?;
    let mut opened = Opened::read(TaskFile::sample(&exhibit.task)?);
    let state = exhibit.play()?;
    opened.case = Some(state.run.case());
    task::open(app, opened);
    // A newcomer needs to see the prompt. In the other entries, the input is what matters.
    if name != WELCOME {
        app.focus.bring_to_front(Tab::Input);
    }
    let attempt = exhibit.telling_attempt();
    browsing::show_run(app, state, Some(exhibit));
    navigation::select_attempt(app, 0, attempt);
    Ok(())
}

pub fn ask(app: &mut App) {
    let mut choices = Vec::new();
    for name in gallery::names() {
        let Ok(exhibit) = gallery::exhibit(name) else {
            continue;
        };
        let open = Browsing::LeaveFor(Departure::OpenExhibit(name.into()));
        let choice = Choice::new(name, Action::Browse(open))
            .detail(shown(exhibit.origin()))
            .preview(format!("{}\n{}", exhibit.failure, exhibit.remedy))
            .found_by_preview();
        choices.push(choice);
    }
    let dialog = Dialog::list(&tr!("Failure gallery"), choices);
    let current = entry_index(app).unwrap_or(0);
    app.overlay.open(dialog.starting_at(current));
}

fn entry_index(app: &App) -> Option<usize> {
    let (number, _) = gallery::position(&app.runs.exhibit()?.name)?;
    Some(number - 1)
}

/// One key tells the whole story: each attempt of an entry, and then the next entry.
pub fn step(app: &mut App, direction: Direction) {
    let attempts = app.runs.call_count(app.runs.branch_index());
    let next = app
        .runs
        .attempt_index()
        .checked_add_signed(direction.step());
    if next.is_some_and(|next| next < attempts) {
        navigation::step_attempt(app, direction);
    } else {
        step_entry(app, direction);
    }
}

fn step_entry(app: &mut App, direction: Direction) {
    let names = gallery::names();
    let current = entry_index(app).unwrap_or(0);
    let next = direction.around(current, names.len());
    saving::guard_edits(app, Departure::OpenExhibit(names[next].into()));
    // The user may have been asked about unsaved edits instead.
    if entry_index(app) != Some(next) {
        return;
    }
    match direction {
        Direction::Forward => {
            navigation::select_attempt(app, 0, 0);
            if next < current {
                app.say(tr!("That was the last entry. This is the first again."));
            }
        }
        Direction::Back => {
            navigation::select_attempt(app, 0, usize::MAX);
            if next > current {
                app.say(tr!("That was the first entry. This is the last."));
            }
        }
    }
}

/// Starts from the entry on screen.
pub fn play(app: &mut App) {
    let name = match app.runs.exhibit() {
        Some(exhibit) => exhibit.name.clone(),
        None => WELCOME.into(),
    };
    open(app, &name);
    navigation::select_attempt(app, 0, 0);
    let ticket = app.outbox.new_ticket();
    app.slideshow.start(ticket);
    schedule_slide(app, ticket);
}

pub fn next_slide(app: &mut App, ticket: Ticket) {
    if !app.slideshow.awaits(ticket) {
        return;
    }
    step(app, Direction::Forward);
    schedule_slide(app, ticket);
}

fn schedule_slide(app: &mut App, ticket: Ticket) {
    app.say(tr!("Playing the gallery. Any key stops it."));
    app.outbox.push(Effect::ScheduleSlide(ticket, READING_TIME));
}
