//! Getting text out: the clipboard, saved runs, reports and programs.

use super::task;
use crate::export::Target;
use crate::repair::Run;
use crate::report::{document, wire};
use crate::tui::action::{Action, Export, ExportFormat, ExportKind, Question, Sharing};
use crate::tui::app::App;
use crate::tui::content::case_rows;
use crate::tui::effect::{DiskJob, Effect};
use crate::tui::parts::{Choice, Dialog};
use crate::wording::{marked, tr, translated};
use std::path::{Path, PathBuf};

/// An attachment makes one line of megabytes.
const PREVIEW_CHARACTERS: usize = 20_000;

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
        Sharing::ExportTask(target) => export_task(app, target),
        Sharing::CopyExport(text) => {
            app.outbox.push(Effect::Copy(text));
            app.say(tr!(
                "Copied the export, if this terminal allows it (OSC 52)."
            ));
        }
        Sharing::AskExportPath(export) => {
            let suggestion = export.path.display().to_string();
            let question = Question::FileToExportTaskTo(export);
            app.overlay
                .open(Dialog::text(&tr!("Save as"), &suggestion, question));
        }
        Sharing::Replace(export) => app.outbox.push_disk(DiskJob::ExportOver(export)),
    }
}

fn copy(app: &mut App) {
    let tab = app.focus.tab();
    let buffer = &app.buffers[tab];
    let selection = buffer.selection().of(buffer.text());
    let rows;
    let (name, text) = if app.focus.shows_cases() {
        rows = case_rows::all(&app.cases);
        (translated(marked!("the cases")), rows.as_str())
    } else if app.focus.is_editing() && !selection.is_empty() {
        (translated(marked!("the selection")), selection)
    } else {
        (tab.title(), buffer.text())
    };
    app.outbox.push(Effect::Copy(text.into()));
    app.say(tr!(
        "Copied {name}, if this terminal allows it (OSC 52).",
        name
    ));
}

fn copy_curl(app: &mut App) {
    match app.runs.attempt().and_then(wire::curl) {
        Some(command) => {
            app.outbox.push(Effect::Copy(command));
            app.say(tr!("Copied as curl, with the key as a variable."));
        }
        None => app.complain(tr!("This attempt made no HTTP request.")),
    }
}

fn ask_export(app: &mut App, format: ExportFormat) {
    let Some(run) = app.runs.run() else {
        return;
    };
    let suggestion = format!(
        "{}-run-{}.{}",
        app.workspace.file_stem(),
        app.runs.trial_index() + 1,
        format.extension()
    );
    let question = Question::FileToExportTo(format, Box::new(run.clone()));
    app.overlay
        .open(Dialog::text(&tr!("Save as"), &suggestion, question));
}

pub fn export(app: &mut App, path: PathBuf, format: ExportFormat, run: Run) {
    let text = match format {
        ExportFormat::Record => run.to_json() + "\n",
        ExportFormat::Markdown => document::markdown(&run),
        ExportFormat::Html => document::html(&[run]),
    };
    let kind = match format {
        ExportFormat::Record => ExportKind::Record,
        ExportFormat::Markdown | ExportFormat::Html => ExportKind::Other,
    };
    app.outbox
        .push_disk(DiskJob::Export(Export { path, text, kind }));
}

fn export_task(app: &mut App, target: Target) {
    let Some(unsent) = app.workspace.unsent() else {
        return task::show_first_problem(app);
    };
    if unsent.settings.model.is_empty() {
        return app.complain(tr!("An export is for one model. Press m to choose it."));
    }
    app.outbox
        .push(Effect::ExportTask(target, Box::new(unsent.clone())));
}

pub fn offer_export(app: &mut App, target: Target, text: String) {
    let ending = match target {
        Target::Json => "request.json",
        Target::Curl => "request.sh",
        Target::Python => "export.py",
        Target::TypeScript => "export.ts",
    };
    let mut preview: String = text.chars().take(PREVIEW_CHARACTERS).collect();
    if preview.len() < text.len() {
        preview.push('…');
    }
    let export = Export {
        path: format!("{}-{ending}", app.workspace.file_stem()).into(),
        text: text.clone(),
        kind: ExportKind::Other,
    };
    let choices = vec![
        Choice::new(tr!("Copy it"), Action::Share(Sharing::CopyExport(text)))
            .key('c')
            .preview(&preview),
        Choice::new(
            tr!("Save it in a file"),
            Action::Share(Sharing::AskExportPath(export)),
        )
        .key('s')
        .preview(&preview),
    ];
    app.overlay
        .open(Dialog::menu(&tr!("Export as {target}", target), choices));
}

pub fn report_export(app: &mut App, path: &Path, kind: ExportKind) {
    let is_json = path.extension() == Some(ExportFormat::Record.extension().as_ref());
    let path = path.display();
    if is_json && matches!(kind, ExportKind::Record) {
        app.say(tr!(
            "Saved. `reask {path}` opens it, and --model replay:{path} plays it.",
            path
        ));
    } else {
        app.say(tr!("Saved {path}.", path));
    }
}

pub fn ask_to_replace(app: &mut App, export: Export) {
    let title = tr!("{path} exists. Replace it?", path = export.path.display());
    let yes = Choice::new(
        tr!("Yes, replace it"),
        Action::Share(Sharing::Replace(export)),
    );
    let dialog = Dialog::confirmation(&title, tr!("No"), yes, "");
    app.overlay.open(dialog);
}
