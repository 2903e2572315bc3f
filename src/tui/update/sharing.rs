//! Getting text out: the clipboard, saved runs and reports.

use crate::repair::Run;
use crate::report::{document, wire};
use crate::tui::action::{Action, Export, ExportFormat, Question, Sharing};
use crate::tui::app::App;
use crate::tui::effect::{DiskJob, Effect};
use crate::tui::parts::{Choice, Dialog};
use std::path::{Path, PathBuf};

impl ExportFormat {
    fn extension(self) -> &'static str {
        match self {
            Self::Record => "json",
            Self::Markdown => "md",
            Self::Html => "html",
        }
    }
}

pub fn perform(app: &mut App, action: Sharing) {
    match action {
        Sharing::Copy => copy(app),
        Sharing::CopyCurl => copy_curl(app),
        Sharing::AskExport(format) => ask_export(app, format),
        Sharing::Replace(export) => app.outbox.push_disk(DiskJob::ExportOver(export)),
    }
}

fn copy(app: &mut App) {
    let tab = app.focus.tab();
    let buffer = &app.buffers[tab];
    let selection = buffer.selection().of(buffer.text());
    let (name, text) = if app.focus.shows_cases() {
        ("the cases", app.cases.list().buffer().text())
    } else if app.focus.is_editing() && !selection.is_empty() {
        ("the selection", selection)
    } else {
        (tab.title(), buffer.text())
    };
    app.outbox.push(Effect::Copy(text.into()));
    app.say(format!(
        "Copied {name}, if this terminal allows it (OSC 52)."
    ));
}

fn copy_curl(app: &mut App) {
    match app.runs.attempt().and_then(wire::curl) {
        Some(command) => {
            app.outbox.push(Effect::Copy(command));
            app.say("Copied as curl, with the key as a variable.");
        }
        None => app.complain("This attempt made no HTTP request."),
    }
}

fn ask_export(app: &mut App, format: ExportFormat) {
    let Some(run) = app.runs.run() else {
        return;
    };
    let suggestion = format!(
        "{}-run-{}.{}",
        app.workspace.file().name,
        app.runs.trial_index() + 1,
        format.extension()
    );
    let question = Question::FileToExportTo(format, Box::new(run.clone()));
    app.overlay
        .open(Dialog::text("Save as", &suggestion, question));
}

pub fn export(app: &mut App, path: PathBuf, format: ExportFormat, run: Run) {
    let text = match format {
        ExportFormat::Record => run.to_json() + "\n",
        ExportFormat::Markdown => document::markdown(&run),
        ExportFormat::Html => document::html(&[run]),
    };
    app.outbox.push_disk(DiskJob::Export(Export { path, text }));
}

pub fn report_export(app: &mut App, path: &Path) {
    let is_record = path.extension() == Some(ExportFormat::Record.extension().as_ref());
    let path = path.display();
    if is_record {
        app.say(format!(
            "Saved. `reask {path}` opens it, and --model replay:{path} plays it."
        ));
    } else {
        app.say(format!("Saved {path}."));
    }
}

pub fn ask_to_replace(app: &mut App, export: Export) {
    let title = format!("{} exists. Replace it?", export.path.display());
    let choices = vec![
        Choice::new("No", Action::Nothing).key('n'),
        Choice::new("Yes, replace it", Action::Share(Sharing::Replace(export))).key('y'),
    ];
    app.overlay.open(Dialog::menu(&title, choices));
}
