//! Making what worked a part of the task. It is written into the Settings tab, where it is seen,
//! undone and saved like any edit.

use super::refresh;
use crate::error::Result;
use crate::files::task_setting::{self, Setting};
use crate::prompt::feedback;
use crate::tui::app::{App, Stale};
use crate::tui::tabs::Tab;
use crate::wording::tr;

/// For the choice of a picker. A sample or a record has no file, so there it waits for a save.
pub fn keep_choice(app: &mut App, setting: Setting) {
    if app.workspace.file().is_built_in {
        app.workspace.hold_choice(setting);
    } else if let Err(error) = write(app, &setting) {
        app.complain(tr!(
            "This choice is used, but cannot be saved: Settings has a mistake: {error}",
            error
        ));
    }
}

pub fn write_held_choices(app: &mut App) {
    for setting in app.workspace.take_held_choices() {
        // A save is about to name the mistake in Settings.
        let _ = write(app, &setting);
    }
}

fn write(app: &mut App, setting: &Setting) -> Result<()> {
    let text = task_setting::with_setting(app.buffers[Tab::Settings].text(), setting)?;
    app.buffers[Tab::Settings].set(&text);
    app.touch(Stale::Task);
    Ok(())
}

/// What reask had written and what the user made of it, at this attempt or else the last such.
fn edited_feedback(app: &App) -> Option<(&str, &str)> {
    if let Some(plan) = app.runs.plan()
        && let (Some(own), Some(edited)) = (&plan.feedback, &plan.edited)
        && own != edited
    {
        return Some((own, edited));
    }
    let attempts = app.runs.run()?.attempts.iter().rev();
    let mut nearest_first = app.runs.attempt().into_iter().chain(attempts);
    nearest_first.find_map(|attempt| {
        let own = attempt.feedback_before_edit.as_deref()?;
        Some((own, attempt.feedback.as_deref()?))
    })
}

pub fn keep_feedback(app: &mut App) {
    let Some((own, edited)) = edited_feedback(app) else {
        return app.say(tr!(
            "No feedback of this run was edited. F6 pauses a run, and Enter edits its feedback."
        ));
    };
    let setting = Setting::Feedback(feedback::as_template(own, edited));
    if show_written(app, &setting) {
        app.say(tr!(
            "This is now the task's feedback, with {errors} for the list. Ctrl+S saves it.",
            errors = "{{ errors }}"
        ));
    }
}

pub fn edit_output_rules(app: &mut App) {
    refresh(app);
    let Some(job) = app.workspace.job() else {
        return super::task::show_first_problem(app);
    };
    let setting = Setting::OutputRules(job.output_rules());
    if show_written(app, &setting) {
        app.focus.start_editing();
        app.say(tr!("output_rules comes before the schema's shape. \"\" turns it off, and schema_style = \"none\" the shape too."));
    }
}

/// Returns whether it could be written.
fn show_written(app: &mut App, setting: &Setting) -> bool {
    if write(app, setting).is_err() {
        super::task::show_first_problem(app);
        return false;
    }
    app.show_tab(Tab::Settings);
    let settings = &mut app.buffers[Tab::Settings];
    if let Some(span) = task_setting::span_of_setting(settings.text(), setting) {
        settings.place_cursor(span.start, false);
        settings.reveal(span);
    }
    true
}
