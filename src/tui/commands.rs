//! The one table behind the keys, the footer, the help and the palette.

use super::app::App;
use super::tabs::{Pane, Tab};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

const HEADING: &str = "heading";

pub struct Command {
    pub name: &'static str,
    /// Inside an editor, only function keys, Ctrl keys, Tab and Esc count.
    pub keys: &'static [&'static str],
    /// Its words in the footer, if it is shown there.
    pub hint: &'static str,
    pub is_enabled: fn(&App) -> bool,
    pub run: fn(&mut App),
}

const fn command(
    name: &'static str,
    keys: &'static [&'static str],
    hint: &'static str,
    is_enabled: fn(&App) -> bool,
    run: fn(&mut App),
) -> Command {
    Command {
        name,
        keys,
        hint,
        is_enabled,
        run,
    }
}

/// Begins a section of the help.
const fn heading(name: &'static str) -> Command {
    command(name, &[], HEADING, |_| false, |_| {})
}

fn always(_: &App) -> bool {
    true
}

fn on_panes(app: &App) -> bool {
    !app.cases.is_shown
}

fn on_cases(app: &App) -> bool {
    app.cases.is_shown
}

fn has_run(app: &App) -> bool {
    on_panes(app) && app.runs.branch().is_some()
}

fn has_attempt(app: &App) -> bool {
    on_panes(app) && app.runs.attempt().is_some()
}

fn is_idle(app: &App) -> bool {
    !app.is_busy()
}

fn in_review(app: &App) -> bool {
    on_panes(app) && app.review_id().is_some()
}

/// Where two enabled commands share a key, the first has it.
#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    heading("Run"),
    command("Cancel the call", &["Esc", "Ctrl+C"], "cancel", |app| app.is_busy() && !(app.awaits_paste() && app.is_editing), App::cancel),
    command("Stop editing", &["Esc"], "done", |app| app.is_editing, |app| app.is_editing = false),
    command("Submit the pasted reply", &["F5", "F6", "Ctrl+R"], "submit reply", App::awaits_paste, App::submit_paste),
    command("Run all cases", &["F5", "Ctrl+R"], "run all", |app| on_cases(app) && is_idle(app), App::run_cases),
    command("Continue the paused run", &["F5", "Ctrl+R"], "continue", |app| is_idle(app) && app.can_continue(), |app| app.go(false)),
    command("Run", &["F5", "Ctrl+R"], "run", |app| is_idle(app) && !app.can_continue(), |app| app.go(false)),
    command("Step: one attempt, then pause", &["F6", "Ctrl+T"], "step", |app| on_panes(app) && is_idle(app), |app| app.go(true)),
    command("Previous attempt", &["F7", "["], "", has_run, |app| app.step_attempt(-1)),
    command("Next attempt", &["F8", "]"], "attempt", has_run, |app| app.step_attempt(1)),
    heading("Review and gallery"),
    command("Approve this result", &["A"], "approve", in_review, App::approve),
    command("Correct this result, from Scratch", &["C"], "correct", in_review, App::correct),
    command("Reject this result", &["R"], "reject", in_review, App::reject),
    command("Next gallery entry", &[">"], "next entry", |app| on_panes(app) && app.is_in_gallery(), |app| app.step_gallery(1)),
    command("Previous gallery entry", &["<"], "", |app| on_panes(app) && app.is_in_gallery(), |app| app.step_gallery(-1)),
    heading("The cases screen"),
    command("Open this case", &["Enter"], "open", on_cases, App::open_selected_case),
    command("Show only failing cases", &["f"], "failures", on_cases, App::filter_failures),
    command("Show only the cases of one error path", &["p"], "path", on_cases, App::pick_path),
    command("Back to the panes", &["Esc", "F4"], "back", on_cases, |app| app.cases.is_shown = false),
    heading("Panes"),
    command("Edit the feedback about to be sent", &["Enter"], "edit feedback", |app| on_panes(app) && !app.is_editing && app.focus == Pane::Feedback && app.runs.holds_feedback(), App::start_editing),
    command("Edit this pane", &["Enter", "i"], "edit", |app| on_panes(app) && !app.is_editing && app.is_editable(app.tab()), App::start_editing),
    command("Go to the broken keyword or rule", &["Enter"], "", |app| on_panes(app) && app.focus == Pane::Errors && app.selected_issue().is_some(), App::go_to_source),
    command("Next pane", &["Tab"], "pane", on_panes, |app| app.step_pane(1)),
    command("Previous pane", &["Shift+Tab"], "", on_panes, |app| app.step_pane(-1)),
    command("Next tab (or attempt)", &["→", "l"], "", on_panes, |app| app.step_tab(1)),
    command("Previous tab (or attempt)", &["←", "h"], "", on_panes, |app| app.step_tab(-1)),
    command("Down (or next error)", &["↓", "j"], "", always, |app| app.step_line(1)),
    command("Up (or previous error)", &["↑", "k"], "", always, |app| app.step_line(-1)),
    command("Page down", &["PgDn", "Space"], "", always, |app| app.step_page(1)),
    command("Page up", &["PgUp"], "", always, |app| app.step_page(-1)),
    command("To the top", &["Home", "g"], "", always, |app| app.step_line(-isize::MAX)),
    command("To the bottom", &["End", "G"], "", always, |app| app.step_line(isize::MAX)),
    command("Save", &["Ctrl+S"], "save", App::has_unsaved_edits, App::save),
    heading("Debug"),
    command("Branch from this attempt", &["b", "Ctrl+B"], "branch", |app| on_panes(app) && is_idle(app) && app.runs.can_branch(), App::branch),
    command("Switch branch", &["B"], "", |app| on_panes(app) && app.runs.branch_count() > 1, App::switch_branch),
    command("Edit a scratch copy of the output", &["x", "Enter"], "", |app| has_attempt(app) && !app.is_editing, App::open_scratch),
    command("Show the diff", &["d"], "", on_panes, |app| app.show_tab(Tab::Diff)),
    command("Show the wire", &["w"], "", on_panes, |app| app.show_tab(Tab::Wire)),
    command("Show the request as sent", &["v"], "", on_panes, |app| app.show_tab(Tab::Sent)),
    command("Switch between rechecked and recorded", &["o"], "", App::can_recheck, App::toggle_recheck),
    command("Zoom this pane", &["z", "F2"], "", on_panes, |app| app.is_zoomed = !app.is_zoomed),
    command("Search this pane", &["/", "Ctrl+F"], "", on_panes, App::ask_search),
    command("Next match (or error)", &["n", "F3"], "", on_panes, |app| app.search_again(true)),
    command("Previous match (or error)", &["N"], "", on_panes, |app| app.search_again(false)),
    command("Leave zoom, search or pause", &["Esc"], "", always, App::back_out),
    heading("Iterate"),
    command("Choose the model", &["m"], "", always, App::pick_model),
    command("Choose the mode", &["M"], "", always, App::pick_mode),
    command("Choose the strategy", &["s"], "", always, App::pick_strategy),
    command("Choose a case", &["c"], "", on_panes, App::pick_case),
    command("Open a task", &["t", "Ctrl+O"], "", is_idle, App::pick_task),
    command("New task", &["Ctrl+N"], "", is_idle, App::ask_new_task),
    command("Earlier runs, with prompt diffs", &["r"], "", has_run, App::pick_run),
    command("Restore this run's prompt", &["U"], "", has_run, App::restore_prompt),
    command("Cases: run all, filter and compare", &["F4", "a"], "", on_panes, App::show_cases),
    command("Save the input as a case", &["+"], "", on_panes, App::save_case),
    command("Add the standard edge cases", &[], "", always, App::add_edge_cases),
    command("Failure gallery", &["F"], "", is_idle, App::pick_gallery),
    command("Play the gallery", &[], "", is_idle, App::play_gallery),
    command("Browse history", &["H"], "", is_idle, |app| app.pick_history(false)),
    command("Review queue", &[], "", is_idle, |app| app.pick_history(true)),
    heading("Share"),
    command("Open this pane in $EDITOR", &["e", "Ctrl+E"], "", on_panes, App::open_editor),
    command("Copy this pane, or the selection", &["y", "Ctrl+G"], "", always, App::copy),
    command("Copy as curl", &["Y"], "", has_attempt, App::copy_curl),
    command("Save the run for replay", &[], "", has_run, |app| app.ask_export("json")),
    command("Export a Markdown report", &[], "", has_run, |app| app.ask_export("md")),
    command("Export an HTML report", &[], "", has_run, |app| app.ask_export("html")),
    command("Save a copy of the task", &[], "", always, App::ask_save_copy),
    command("Revert this pane to its file", &[], "", |app| on_panes(app) && app.is_unsaved(app.tab()), App::revert),
    command("Turn the mouse on or off", &[], "", always, App::toggle_mouse),
    command("Commands", &["Ctrl+P", ":"], "commands", always, App::open_palette),
    command("Help", &["F1", "?"], "help", always, App::toggle_help),
    command("Quit", &["Ctrl+Q", "q", "Ctrl+C"], "", always, App::quit),
];

/// A key as the table spells it.
pub fn key_name(key: KeyEvent) -> String {
    match key.code {
        KeyCode::Char(c) if key.modifiers == KeyModifiers::CONTROL => {
            format!("Ctrl+{}", c.to_ascii_uppercase())
        }
        KeyCode::Char(_)
            if key
                .modifiers
                .intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) =>
        {
            String::new()
        }
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(c) => c.into(),
        KeyCode::F(number) => format!("F{number}"),
        KeyCode::BackTab => "Shift+Tab".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::PageUp => "PgUp".into(),
        KeyCode::PageDown => "PgDn".into(),
        KeyCode::Enter => "Enter".into(),
        other => other.to_string(),
    }
}

fn works_in_editor(key: &str) -> bool {
    key.starts_with("Ctrl+")
        || key.ends_with("Tab")
        || key == "Esc"
        || (key.starts_with('F') && key.len() > 1)
}

impl Command {
    /// The keys that would run it just now.
    pub fn live_keys(&self, app: &App) -> impl Iterator<Item = &'static str> {
        self.keys
            .iter()
            .copied()
            .filter(move |key| for_key(app, key).is_some_and(|command| command.name == self.name))
    }
}

pub fn for_key(app: &App, key: &str) -> Option<&'static Command> {
    COMMANDS
        .iter()
        .find(|command| command.keys.contains(&key) && (command.is_enabled)(app))
        .filter(|_| !app.is_editing || works_in_editor(key))
}

pub fn help() -> String {
    let line = |command: &Command| {
        if command.hint == HEADING {
            format!("\n── {}\n", command.name)
        } else {
            format!("{:<20} {}\n", command.keys.join(" "), command.name)
        }
    };
    let commands: String = COMMANDS
        .iter()
        .filter(|command| !command.keys.is_empty() || command.hint == HEADING)
        .map(line)
        .collect();
    format!(
        "Ctrl+P finds these and more by name. Ctrl+Q quits.\nIn an editor, only F keys, Ctrl keys, Tab and Esc are commands.\n{commands}\n── In an editor\n\
         Ctrl+Z Ctrl+Y        Undo, redo\nShift+arrows Ctrl+A  Select, select all\nCtrl+← Ctrl+→        Move by word\nCtrl+W Ctrl+U Ctrl+K Delete a word, to the line's start, to its end\n"
    )
}
