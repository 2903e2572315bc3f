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
    browsing::show_run(app, state, Some(exhibit));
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
            .detail(exhibit.origin().to_string())
            .preview(format!("{}\n{}", exhibit.failure, exhibit.remedy));
        choices.push(choice);
    }
    app.overlay.open(Dialog::list("Failure gallery", choices));
}

pub fn step(app: &mut App, direction: Direction) {
    let names = gallery::names();
    let current = app
        .runs
        .exhibit()
        .and_then(|exhibit| names.iter().position(|name| *name == exhibit.name));
    let next = match current {
        Some(index) => direction.around(index, names.len()),
        None => 0,
    };
    saving::guard_edits(app, Departure::OpenExhibit(names[next].into()));
}

/// Starts from the entry on screen.
pub fn play(app: &mut App) {
    let name = match app.runs.exhibit() {
        Some(exhibit) => exhibit.name.clone(),
        None => WELCOME.into(),
    };
    open(app, &name);
    let ticket = app.outbox.new_ticket();
    app.slideshow.start(ticket);
    schedule_slide(app, ticket);
}

pub fn next_slide(app: &mut App, ticket: Ticket) {
    if !app.slideshow.awaits(ticket) {
        return;
    }
    if app.runs.attempt_index() + 1 < app.runs.call_count(0) {
        navigation::step_attempt(app, Direction::Forward);
    } else {
        step(app, Direction::Forward);
    }
    schedule_slide(app, ticket);
}

fn schedule_slide(app: &mut App, ticket: Ticket) {
    app.say("Playing the gallery. Any key stops it.");
    app.outbox.push(Effect::ScheduleSlide(ticket, READING_TIME));
}
