//! Commands. One table feeds the keys, the footer, the help and the palette.

mod conditions;
mod table;

use super::app::App;
use super::key::Key;
use crate::tui::action::Action;
use crate::wording::{marked, translated};
use table::SECTIONS;

type Condition = fn(&App) -> bool;

struct HelpSection {
    title: &'static str,
    commands: &'static [Command],
}

pub struct Command {
    pub name: &'static str,
    pub action: Action,
    pub keys: &'static [Key],
    condition: Condition,
    hint: Option<(&'static str, Condition)>,
}

impl Command {
    const fn new(name: &'static str, action: Action) -> Self {
        Self {
            name,
            action,
            keys: &[],
            condition: conditions::always,
            hint: None,
        }
    }

    const fn keys(mut self, keys: &'static [Key]) -> Self {
        self.keys = keys;
        self
    }

    const fn when(mut self, condition: Condition) -> Self {
        self.condition = condition;
        self
    }

    /// Puts it in the footer, with these words.
    const fn hint(self, words: &'static str) -> Self {
        self.hint_when(words, conditions::always)
    }

    const fn hint_when(mut self, words: &'static str, condition: Condition) -> Self {
        self.hint = Some((words, condition));
        self
    }

    pub fn is_enabled(&self, app: &App) -> bool {
        (self.condition)(app)
    }

    /// The first key that would run it just now.
    pub fn live_key(&self, app: &App) -> Option<Key> {
        let runs_this = |key: &Key| for_key(app, *key).is_some_and(|one| std::ptr::eq(one, self));
        self.keys.iter().copied().find(runs_this)
    }

    /// Its key and its words, if the footer shows it just now.
    pub fn live_hint(&self, app: &App) -> Option<(Key, &'static str)> {
        let (words, is_shown) = self.hint?;
        if !is_shown(app) {
            return None;
        }
        Some((self.live_key(app)?, words))
    }
}

pub fn all() -> impl Iterator<Item = &'static Command> {
    SECTIONS.iter().flat_map(|section| section.commands)
}

/// Where two enabled commands share a key, the first has it.
pub fn for_key(app: &App, key: Key) -> Option<&'static Command> {
    if app.focus.is_editing() && !key.works_in_editor() {
        return None;
    }
    all().find(|command| command.keys.contains(&key) && command.is_enabled(app))
}

const HELP_OPENING: &str = marked!(
    "\
Ctrl+P finds these and more by name. Ctrl+Q quits.
In an editor, only F keys, Ctrl keys, Tab and Esc are commands.
"
);

const HELP_CLOSING: &str = marked!(
    "
── In an editor
Ctrl+Z Ctrl+Y        Undo, redo
Shift+arrows Ctrl+A  Select, select all
Ctrl+← Ctrl+→        Move by word
Ctrl+W Ctrl+U Ctrl+K Delete a word, to the line's start, to its end
"
);

pub fn help() -> String {
    let mut text = String::from(translated(HELP_OPENING));
    for section in SECTIONS {
        text += &format!("\n── {}\n", translated(section.title));
        for command in section.commands {
            let keys: Vec<String> = command.keys.iter().map(Key::to_string).collect();
            if !keys.is_empty() {
                text += &format!("{:<20} {}\n", keys.join(" "), translated(command.name));
            }
        }
    }
    text + translated(HELP_CLOSING)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::tabs::Tab;
    use crate::wording::Language;

    /// The catalogues' test cannot see a text that was never marked.
    #[test]
    fn each_command_hint_and_tab_has_a_translation() {
        Language::Japanese.show_in_this_test();
        let mut texts: Vec<&str> = SECTIONS.iter().map(|section| section.title).collect();
        for command in all() {
            texts.push(command.name);
            texts.extend(command.hint.map(|(words, _)| words));
        }
        // System keeps its role's name, so that the five tabs of its pane fit 80 columns.
        texts.extend(Tab::all().filter(|tab| *tab != Tab::System).map(Tab::name));
        for text in texts {
            assert_ne!(translated(text), text);
        }
        for line in help().lines() {
            assert!(crate::text::width(line) <= 74, "{line}");
        }
    }
}
