//! The pickers for commands, model, mode, strategy and case.

use super::dialog::{Dialog, Item};
use super::{App, Stale};
use crate::error::Result;
use crate::provider::{self, split_model};
use crate::task::settings::{Mode, Strategy};
use crate::text::clip;
use crate::tui::commands::COMMANDS;
use crate::tui::effect::Effect;
use crate::tui::tabs::{Pane, Tab};
use std::rc::Rc;

/// What was waiting for a model to be chosen.
pub type AfterModel = Rc<dyn Fn(&mut App)>;

impl App {
    pub fn open_palette(&mut self) {
        let enabled = COMMANDS
            .iter()
            .filter(|command| (command.is_enabled)(self) && command.name != "Commands");
        let commands = enabled.map(|command| {
            Item::new(command.name, command.run)
                .detail(command.live_keys(self).next().unwrap_or_default())
        });
        let tabs = Pane::ALL
            .into_iter()
            .flat_map(|pane| self.tabs(pane))
            .map(|tab| {
                Item::new(format!("Go to {}", tab.title()), move |app| {
                    app.show_tab(tab)
                })
            });
        self.dialog = Some(Dialog::list("Commands", commands.chain(tabs).collect()));
    }

    pub fn pick_model(&mut self) {
        self.pick_model_then(|_| {});
    }

    pub(super) fn pick_model_then(&mut self, then: impl Fn(&mut Self) + 'static) {
        self.after_model = Some(Rc::new(then));
        let ready = self
            .connector
            .http_providers()
            .into_iter()
            .filter(|provider| self.connector.is_ready(provider));
        let mut items: Vec<Item> = ready
            .map(|provider| {
                Item::new(provider.clone(), move |app| app.list_models(provider))
                    .detail("list its models")
            })
            .collect();
        if let Some(model) = provider::LOCAL_DEFAULT {
            items.push(
                Item::new("local", move |app| app.use_model(format!("local:{model}")))
                    .detail("a small built-in model; no key"),
            );
        }
        items.push(
            Item::new("paste", |app| app.use_model("paste".into()))
                .detail("any chat window; no key"),
        );
        self.dialog = Some(
            Dialog::list("Choose a model, or type PROVIDER:NAME", items).or_text(Self::use_model),
        );
    }

    fn list_models(&mut self, provider: String) {
        self.dialog = Some(
            Dialog::list(&format!("Asking {provider} for its models…"), Vec::new())
                .or_text(in_provider(&provider)),
        );
        self.effects.push(Effect::ListModels(provider));
    }

    pub fn listed_models(&mut self, provider: &str, models: Result<Vec<String>>) {
        if !self
            .dialog
            .as_ref()
            .is_some_and(|dialog| dialog.title.starts_with(&format!("Asking {provider} ")))
        {
            return;
        }
        let mut models = models
            .map_err(|error| self.complain(error))
            .unwrap_or_default();
        models.sort();
        let item = |name: String| {
            let choose = in_provider(provider);
            Item::new(name.clone(), move |app| choose(app, name))
        };
        let title = if models.is_empty() {
            format!("{provider} listed no model. Type a name")
        } else {
            format!("Models of {provider}")
        };
        self.dialog = Some(
            Dialog::list(&title, models.into_iter().map(item).collect())
                .or_text(in_provider(provider)),
        );
    }

    fn use_model(&mut self, model: String) {
        if let Err(error) = self.connector.api_of(&model) {
            return self.complain(error);
        }
        // The first choice becomes the default. Later ones are experiments.
        if self.workspace.settings.model.is_empty() && split_model(&model).0 != "replay" {
            let (config, name) = (self.connector.config.clone(), model.clone());
            self.on_disk(
                move |_| crate::files::config::remember_model(&config.path, &name),
                |_, ()| {},
            );
        }
        self.overrides.model.name = Some(model);
        self.touch(Stale::Task);
        self.after_model
            .take()
            .into_iter()
            .for_each(|then| then(self));
    }

    fn pick<T: Copy + PartialEq + ToString + 'static>(
        &mut self,
        title: &str,
        current: T,
        options: [(T, &str); 4],
        set: fn(&mut Self, T),
    ) {
        let item = |(option, detail): (T, &str)| {
            let choose = move |app: &mut Self| {
                set(app, option);
                app.touch(Stale::Task);
            };
            Item::new(option.to_string(), choose).detail(detail)
        };
        self.dialog = Some(
            Dialog::list(title, options.map(item).into())
                .starting_at(options.iter().position(|(option, _)| *option == current)),
        );
    }

    pub fn pick_mode(&mut self) {
        let modes = [
            (Mode::Prompt, "the prompt alone asks for JSON"),
            (Mode::Json, "the provider forces some JSON"),
            (Mode::Strict, "the provider enforces the schema"),
            (Mode::Tool, "the answer is a tool call"),
        ];
        self.pick("Mode", self.workspace.settings.mode, modes, |app, mode| {
            app.overrides.model.mode = Some(mode)
        });
    }

    pub fn pick_strategy(&mut self) {
        let strategies = [
            (Strategy::Append, "the reply and its errors join the chat"),
            (Strategy::Regenerate, "the first request plus the errors"),
            (Strategy::Patch, "ask only for the failing paths"),
            (Strategy::Resample, "the same request again: the control"),
        ];
        self.pick(
            "Strategy",
            self.workspace.settings.strategy,
            strategies,
            |app, strategy| app.overrides.repair.strategy = Some(strategy),
        );
    }

    pub fn pick_case(&mut self) {
        let item = |(index, case): (usize, &crate::task::Case)| {
            Item::new(&case.id, move |app| app.switch_case(index)).preview(clip(&case.input, 2000))
        };
        let cases = &self.workspace.cases;
        if cases.is_empty() {
            return self.say("This task has no cases yet. + saves the input as one.");
        }
        self.dialog = Some(
            Dialog::list("Cases", cases.iter().enumerate().map(item).collect()).starting_at(
                cases
                    .iter()
                    .position(|case| case.id == self.workspace.case.id),
            ),
        );
    }

    pub(super) fn switch_case(&mut self, index: usize) {
        let Some(case) = self.workspace.cases.get(index).cloned() else {
            return;
        };
        if self.is_unsaved(Tab::Input) {
            self.say("Your edited input was replaced. Ctrl+Z in Input brings it back.");
        }
        self.use_case(case);
        self.show_tab(Tab::Input);
    }
}

fn in_provider(provider: &str) -> impl Fn(&mut App, String) + use<> {
    let prefix = format!("{provider}:");
    move |app, name| app.use_model(format!("{prefix}{}", name.trim_start_matches(&prefix)))
}
