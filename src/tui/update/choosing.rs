//! The pickers for commands, model, mode, strategy, examples and case.

use super::{batches, improving, keeping, running, task};
use crate::error::Result;
use crate::files::task_setting::Setting;
use crate::provider::{self, WithoutHttp};
use crate::task::examples::{Examples, Pick};
use crate::task::settings::{Mode, Strategy};
use crate::text::clip;
use crate::tui::action::{Action, AfterModel, BatchAction, Choosing, Navigation, Question};
use crate::tui::app::{App, Stale};
use crate::tui::commands;
use crate::tui::effect::{DiskJob, Effect};
use crate::tui::parts::{Choice, Dialog};
use crate::tui::tabs::{Pane, Tab};
use crate::wording::{marked, tr, translated};
use std::path::Path;

const PREVIEW_COLUMNS: usize = 2000;

pub fn perform(app: &mut App, action: Choosing) {
    match action {
        Choosing::AskCommand => ask_command(app),
        Choosing::AskModel => ask_model(app, AfterModel::Nothing),
        Choosing::AskMode => ask_mode(app),
        Choosing::AskStrategy => ask_strategy(app),
        Choosing::AskExamples => ask_examples(app),
        Choosing::AskPick => ask_pick(app),
        Choosing::AskCase => ask_case(app),
        Choosing::Provider(provider, then) => list_models(app, provider, then),
        Choosing::Model(model, then) => use_model(app, model, then),
        Choosing::Mode(mode) => {
            app.workspace.override_mode(mode);
            keeping::keep_choice(app, Setting::Mode(mode));
            app.touch(Stale::Task);
        }
        Choosing::Strategy(strategy) => {
            app.workspace.override_strategy(strategy);
            keeping::keep_choice(app, Setting::Strategy(strategy));
            app.touch(Stale::Task);
        }
        Choosing::Examples(count) => use_example_count(app, count),
        Choosing::Pick(pick) => use_pick(app, pick),
        Choosing::Case(index) => switch_case(app, index),
    }
}

fn choice(label: impl ToString, action: Choosing) -> Choice {
    Choice::new(label.to_string(), Action::Choose(action))
}

fn ask_command(app: &mut App) {
    let mut choices = Vec::new();
    for command in commands::all() {
        let is_palette = matches!(command.action, Action::Choose(Choosing::AskCommand));
        if is_palette || !command.is_enabled(app) {
            continue;
        }
        let name = translated(command.name);
        let mut choice = Choice::new(name, command.action.clone()).in_english(command.name);
        if let Some(key) = command.live_key(app) {
            choice = choice.detail(key.to_string());
        }
        choices.push(choice);
    }
    for pane in Pane::ALL {
        for tab in app.tabs(pane) {
            let show = Action::Navigate(Navigation::Show(tab));
            let english = format!("Go to {}", tab.name());
            let label = tr!("Go to {tab}", tab = tab.title());
            choices.push(Choice::new(label, show).in_english(&english));
        }
    }
    app.overlay.open(Dialog::list(&tr!("Commands"), choices));
}

pub fn ask_model(app: &mut App, then: AfterModel) {
    let mut choices = Vec::new();
    for provider in app.connector().http_providers() {
        if app.connector().is_ready(&provider) {
            let list = Choosing::Provider(provider.clone(), then);
            choices.push(choice(provider, list).detail(tr!("list its models")));
        }
    }
    if let Some(name) = provider::LOCAL_DEFAULT {
        let local = Choosing::Model(format!("{}:{name}", WithoutHttp::Local), then);
        choices
            .push(choice(WithoutHttp::Local, local).detail(tr!("a small built-in model; no key")));
    }
    let paste = Choosing::Model(WithoutHttp::Paste.to_string(), then);
    choices.push(choice(WithoutHttp::Paste, paste).detail(tr!("any chat window; no key")));
    if app.workspace.has_logged_reply() {
        let logged = Choosing::Model(WithoutHttp::Logged.to_string(), then);
        choices
            .push(choice(WithoutHttp::Logged, logged).detail(tr!("the reply in the log; no call")));
    }
    let dialog = Dialog::list(&tr!("Choose a model, or type PROVIDER:NAME"), choices);
    app.overlay.open(dialog.or_typed(Question::Model(then)));
}

fn list_models(app: &mut App, provider: String, then: AfterModel) {
    let dialog = Dialog::list(
        &tr!("Asking {provider} for its models…", provider),
        Vec::new(),
    );
    app.outbox.push(Effect::ListModels(provider.clone()));
    app.overlay
        .open(dialog.or_typed(Question::ModelOf { provider, then }));
}

pub fn offer_models(app: &mut App, provider: &str, models: Result<Vec<String>>) {
    let Some(then) = awaited_listing(app, provider) else {
        return;
    };
    let mut names = Vec::new();
    match models {
        Ok(listed) => names = listed,
        Err(error) => app.complain(error),
    }
    names.sort();
    let title = if names.is_empty() {
        tr!("{provider} listed no model. Type a name", provider)
    } else {
        tr!("Models of {provider}", provider)
    };
    let choices = names
        .iter()
        .map(|name| choice(name, Choosing::Model(model_of(provider, name), then)))
        .collect();
    let question = Question::ModelOf {
        provider: provider.into(),
        then,
    };
    app.overlay
        .open(Dialog::list(&title, choices).or_typed(question));
}

/// What follows the choice, if the user still waits for this provider's list.
fn awaited_listing(app: &App, listed: &str) -> Option<AfterModel> {
    let dialog = app.overlay.dialog()?;
    match dialog.question()? {
        Question::ModelOf { provider, then }
            if provider == listed && dialog.choice_count() == 0 =>
        {
            Some(*then)
        }
        _ => None,
    }
}

/// `PROVIDER:NAME`, whether or not the name was typed with its provider.
pub fn model_of(provider: &str, name: &str) -> String {
    let prefix = format!("{provider}:");
    format!("{prefix}{}", name.trim_start_matches(&prefix))
}

pub fn use_model(app: &mut App, model: String, then: AfterModel) {
    if let Err(error) = app.connector().api_of(&model) {
        return app.complain(error);
    }
    // The first choice becomes the default. Later ones are this task's own.
    let is_first = app.workspace.settings().model.is_empty();
    let is_stored = matches!(
        WithoutHttp::of(&model),
        Some(WithoutHttp::Replay | WithoutHttp::Logged)
    );
    if is_first && !is_stored {
        app.outbox.push_disk(DiskJob::RememberModel(model.clone()));
    } else if !is_stored {
        keeping::keep_choice(app, Setting::Model(model.clone()));
    }
    app.workspace.override_model(model);
    app.touch(Stale::Task);
    match then {
        AfterModel::Nothing => {}
        AfterModel::Go(pace) => running::go(app, pace),
        AfterModel::RunCases => batches::perform(app, BatchAction::Run),
        AfterModel::Improve => improving::ask_budget(app),
    }
}

pub fn report_default_model(app: &mut App, config: &Path) {
    app.say(tr!(
        "Saved as the default model in {path}.",
        path = config.display()
    ));
}

fn ask_mode(app: &mut App) {
    let modes = [
        (Mode::Prompt, marked!("the prompt alone asks for JSON")),
        (Mode::Json, marked!("the provider forces some JSON")),
        (Mode::Strict, marked!("the provider enforces the schema")),
        (Mode::Tool, marked!("the answer is a tool call")),
    ];
    let current = app.workspace.settings().mode;
    app.overlay.open(setting_dialog(
        marked!("Mode"),
        &modes,
        current,
        Choosing::Mode,
    ));
}

fn ask_strategy(app: &mut App) {
    let strategies = [
        (
            Strategy::Append,
            marked!("the reply and its errors join the chat"),
        ),
        (
            Strategy::Regenerate,
            marked!("the first request plus the errors"),
        ),
        (Strategy::Patch, marked!("ask only for the failing paths")),
        (
            Strategy::Resample,
            marked!("the same request again: the control"),
        ),
    ];
    let current = app.workspace.settings().strategy;
    let dialog = setting_dialog(
        marked!("Strategy"),
        &strategies,
        current,
        Choosing::Strategy,
    );
    app.overlay.open(dialog);
}

fn examples_in_use(app: &App) -> Option<&Examples> {
    app.workspace.job()?.task.examples.as_ref()
}

fn ask_examples(app: &mut App) {
    let counts = [0, 2, 4, 8, 16, 32].map(|count| (count, ""));
    let current = examples_in_use(app).map_or(0, |examples| examples.count);
    let title = marked!("How many labelled cases to show as examples");
    let which = choice(tr!("Choose which examples"), Choosing::AskPick);
    let dialog = setting_dialog(title, &counts, current, Choosing::Examples);
    app.overlay.open(dialog.followed_by(which));
}

fn use_example_count(app: &mut App, count: usize) {
    app.workspace.override_examples(count);
    keeping::keep_choice(app, Setting::ExampleCount(count));
    app.touch(Stale::Task);
}

fn ask_pick(app: &mut App) {
    let picks = [
        (
            Pick::Nearest,
            marked!("their inputs are most like this one"),
        ),
        (
            Pick::Matching,
            marked!("their labels have the fields it likely needs"),
        ),
        (
            Pick::Hinted,
            marked!("matching, plus the terms that your labels know"),
        ),
        (Pick::First, marked!("the same ones for every input")),
    ];
    let current = examples_in_use(app).map_or(Pick::Nearest, |examples| examples.pick);
    let title = marked!("Which labelled cases to show as examples");
    app.overlay
        .open(setting_dialog(title, &picks, current, Choosing::Pick));
}

/// The count is written too, since it may come from a flag, or be 0.
fn use_pick(app: &mut App, pick: Pick) {
    let shown = examples_in_use(app).filter(|examples| examples.count > 0);
    let count = shown.map_or(Examples::default().count, |examples| examples.count);
    app.workspace.override_pick(pick);
    keeping::keep_choice(app, Setting::ExamplePick(pick));
    use_example_count(app, count);
}

fn setting_dialog<T: Copy + PartialEq + ToString>(
    title: &str,
    options: &[(T, &str)],
    current: T,
    action: fn(T) -> Choosing,
) -> Dialog {
    let choices = options
        .iter()
        .map(|(option, detail)| choice(*option, action(*option)).detail(translated(detail)))
        .collect();
    let selected = options.iter().position(|(option, _)| *option == current);
    Dialog::list(translated(title), choices).starting_at(selected.unwrap_or(0))
}

fn ask_case(app: &mut App) {
    let mut choices = Vec::new();
    for (index, case) in app.workspace.cases().iter().enumerate() {
        let preview = clip(&case.input, PREVIEW_COLUMNS);
        choices.push(choice(&case.id, Choosing::Case(index)).preview(preview));
    }
    if choices.is_empty() {
        return app.say(tr!("This task has no cases yet. + saves the input as one."));
    }
    let current = app.workspace.case_index().unwrap_or(0);
    app.overlay
        .open(Dialog::list(&tr!("Cases"), choices).starting_at(current));
}

pub fn switch_case(app: &mut App, index: usize) {
    let Some(case) = app.workspace.cases().get(index).cloned() else {
        return;
    };
    if app.is_unsaved(Tab::Input) {
        app.say(tr!(
            "Your edited input was replaced. Ctrl+Z in Input brings it back."
        ));
    }
    task::use_case(app, case);
    app.show_tab(Tab::Input);
}
