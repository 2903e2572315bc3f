//! A task as read from disk.

use crate::files::cases::unscored_columns;
use crate::files::task_file::TaskFile;
use crate::files::{task_text, turns_text};
use crate::task::Case;
use crate::tui::parts::TabTexts;
use crate::tui::tabs::Tab;
use crate::wording::{shown, tr};
use std::path::PathBuf;

/// More than this belong to `reask eval`.
const MOST_CASES: usize = 5000;

pub struct Opened {
    pub file: TaskFile,
    pub cases: Vec<Case>,
    /// The input to show in place of the first case.
    pub case: Option<Case>,
    pub input_file: Option<PathBuf>,
    pub warning: Option<String>,
}

impl Opened {
    /// Reads the task's cases. One that cannot be read is a warning, so that the task still opens.
    pub fn read(file: TaskFile) -> Self {
        let stream = file.cases(encoding_rs::UTF_8);
        let mut opened = Self {
            file,
            cases: Vec::new(),
            case: None,
            input_file: None,
            warning: None,
        };
        let stream = match stream {
            Ok(stream) => stream,
            Err(error) => {
                opened.warning = Some(shown(error));
                return opened;
            }
        };
        for case in stream {
            if opened.cases.len() == MOST_CASES {
                opened.warning = Some(tr!(
                    "Only the first {most} cases are loaded; `reask eval` runs them all.",
                    most = MOST_CASES
                ));
                break;
            }
            match case {
                Ok(case) => opened.cases.push(case),
                Err(error) if opened.warning.is_none() => opened.warning = Some(shown(error)),
                Err(_) => {}
            }
        }
        if opened.warning.is_none() {
            opened.warning =
                unscored_columns(opened.cases.iter(), &|| opened.file.vars_in_use()).map(shown);
        }
        opened
    }

    pub(super) fn texts(&self, input: &str) -> TabTexts {
        let pieces = task_text::split(&self.file.source);
        TabTexts::from([
            (Tab::Prompt, pieces.prompt),
            (Tab::Input, input.into()),
            (Tab::System, pieces.system),
            (Tab::Turns, turns_text::read(&self.file.source)),
            (Tab::Schema, self.file.schema.clone()),
            (Tab::Rules, pieces.rules),
            (Tab::Settings, pieces.settings),
        ])
    }
}
