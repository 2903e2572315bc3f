//! Getting text out: the clipboard, `$EDITOR`, saved runs and reports.

use super::App;
use super::dialog::{Dialog, Item};
use crate::error::Result;
use crate::files::write_atomically;
use crate::report::{document, wire};
use crate::tui::effect::Effect;
use crate::tui::tabs::Tab;
use std::path::PathBuf;

impl App {
    pub fn copy(&mut self) {
        let (name, buffer) = if self.cases.is_shown {
            ("the cases", &self.cases.list)
        } else {
            (self.tab().title(), &self.buffers[self.tab()])
        };
        let selected = Some(buffer.selection().of(buffer.text()))
            .filter(|text| self.is_editing && !text.is_empty());
        let (name, text) = selected.map_or((name, buffer.text()), |text| ("the selection", text));
        self.effects.push(Effect::Copy(text.into()));
        self.say(format!(
            "Copied {name}, if this terminal allows it (OSC 52)."
        ));
    }

    pub fn copy_curl(&mut self) {
        match self.runs.attempt().and_then(wire::curl) {
            Some(command) => {
                self.effects.push(Effect::Copy(command));
                self.say("Copied as curl, with the key as a variable.");
            }
            None => self.complain("This attempt made no HTTP request."),
        }
    }

    pub fn open_editor(&mut self) {
        self.effects.push(Effect::OpenEditor(self.tab()));
    }

    pub fn editor_closed(&mut self, tab: Tab, text: Result<String>) {
        match text {
            Err(error) => self.complain(error),
            Ok(text) if text.trim_end() == self.buffers[tab].text().trim_end() => {}
            Ok(text) if self.is_editable(tab) => {
                // Editors end a file with a line break, which a prompt did not have.
                let had_break = self.buffers[tab].text().ends_with('\n');
                self.buffers[tab].set(
                    text.strip_suffix('\n')
                        .filter(|_| !had_break)
                        .unwrap_or(&text),
                );
                self.edited(tab);
            }
            Ok(text) if tab == Tab::Raw && self.runs.attempt().is_some() => {
                self.open_scratch();
                self.buffers[Tab::Scratch].set(&text);
            }
            Ok(_) => self.complain(format!(
                "{} is part of the record, so your changes were not taken.",
                tab.title()
            )),
        }
    }

    pub fn ask_export(&mut self, extension: &'static str) {
        let Some(run) = self.runs.branch().map(|branch| branch.state.run.clone()) else {
            return;
        };
        let suggestion = format!(
            "{}-run-{}.{extension}",
            self.workspace.file.name,
            self.runs.trial + 1
        );
        let export = move |app: &mut Self, path: String| {
            let text = match extension {
                "md" => document::markdown(&run),
                "html" => document::html(&[run]),
                _ => run.to_json() + "\n",
            };
            app.export(path.into(), text, false);
        };
        self.dialog = Some(Dialog::path("Save as", &suggestion, export));
    }

    fn export(&mut self, path: PathBuf, text: String, overwrites: bool) {
        let write = move |_: &mut _| {
            if path.exists() && !overwrites {
                Ok((path, Some(text)))
            } else {
                write_atomically(&path, &text).map(|()| (path, None))
            }
        };
        self.on_disk(write, |app, (path, unwritten)| match unwritten {
            None if path
                .extension()
                .is_some_and(|extension| extension == "json") =>
            {
                app.say(format!(
                    "Saved. `reask {0}` opens it, and --model replay:{0} plays it.",
                    path.display()
                ))
            }
            None => app.say(format!("Saved {}.", path.display())),
            Some(text) => {
                let title = format!("{} exists. Replace it?", path.display());
                app.dialog = Some(Dialog::menu(
                    &title,
                    vec![
                        Item::new("No", |_| {}).key('n'),
                        Item::new("Yes, replace it", |app| app.export(path, text, true)).key('y'),
                    ],
                ));
            }
        });
    }
}
