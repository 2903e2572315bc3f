//! The changes to a task that need no teacher.

use crate::task::examples::Pick;
use crate::task::settings::{Mode, Strategy};
use crate::task::{ExamplePool, Examples, SchemaStyle, TaskSpec};
use crate::wording::phrase;
use std::fmt;
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tweak {
    Examples(usize, Pick),
    Mode(Mode),
    Strategy(Strategy),
    Style(SchemaStyle),
}

/// Each is tried on the best task so far. Those that help most often come first, since a small
/// budget ends before the last. Many examples cost thrice the tokens, so they must beat a few.
pub const ROUNDS: [&[Tweak]; 7] = [
    &[Tweak::Examples(8, Pick::Nearest)],
    &[Tweak::Mode(Mode::Strict), Tweak::Style(SchemaStyle::None)],
    &[Tweak::Examples(24, Pick::Nearest)],
    &[
        Tweak::Strategy(Strategy::Append),
        Tweak::Strategy(Strategy::Regenerate),
        Tweak::Strategy(Strategy::Resample),
        Tweak::Strategy(Strategy::Patch),
    ],
    &[
        Tweak::Style(SchemaStyle::Json),
        Tweak::Style(SchemaStyle::Sketch),
        Tweak::Mode(Mode::Tool),
    ],
    &[
        Tweak::Examples(8, Pick::First),
        Tweak::Examples(3, Pick::Nearest),
        Tweak::Examples(0, Pick::Nearest),
    ],
    &[Tweak::Mode(Mode::Json), Tweak::Mode(Mode::Prompt)],
];

impl Tweak {
    /// Nothing, if it would send what `task` sends already.
    pub fn apply(self, task: &TaskSpec, pool: &Arc<ExamplePool>) -> Option<TaskSpec> {
        let mut changed = task.clone();
        match self {
            Self::Examples(0, _) => changed.examples = None,
            Self::Examples(count, pick) => {
                changed.examples = Some(Examples {
                    file: task.examples.as_ref().and_then(|own| own.file.clone()),
                    count: count.min(pool.cases().len()),
                    pick,
                    pool: Arc::clone(pool),
                });
            }
            Self::Mode(mode) => changed.settings.mode = mode,
            Self::Strategy(Strategy::Resample) if task.settings.temperature == Some(0.0) => {}
            Self::Strategy(strategy) => changed.settings.strategy = strategy,
            Self::Style(_) if !shows_schema(task) => {}
            Self::Style(style) => changed.schema_style = style,
        }
        (changed != *task).then_some(changed)
    }
}

/// Nothing is appended to an app's request.
fn shows_schema(task: &TaskSpec) -> bool {
    let mut templates = task.templates().into_iter();
    task.request.is_none() || templates.any(|(_, _, source)| source.contains("{{ schema }}"))
}

impl fmt::Display for Tweak {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Examples(0, _) => phrase!("no examples").fmt(formatter),
            Self::Examples(count, pick) => {
                phrase!("{count} {pick} examples", count, pick).fmt(formatter)
            }
            Self::Mode(mode) => phrase!("{mode} mode", mode).fmt(formatter),
            Self::Strategy(strategy) => phrase!("strategy {strategy}", strategy).fmt(formatter),
            Self::Style(style) => write!(formatter, "schema_style {style}"),
        }
    }
}
