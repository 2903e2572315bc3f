//! The changes to a task that need no teacher.

use crate::task::examples::Pick;
use crate::task::settings::{Mode, Strategy};
use crate::task::{ExamplePool, Examples, SchemaStyle, TaskSpec};
use crate::wording::{Phrase, phrase};
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tweak {
    Count(usize),
    Pick(Pick),
    Mode(Mode),
    Strategy(Strategy),
    Style(SchemaStyle),
}

/// Each is tried on the best task so far. Those that help most often come first, since a small
/// budget ends before the last. Many examples cost thrice the tokens, so they must beat a few.
pub const ROUNDS: [&[Tweak]; 7] = [
    &[Tweak::Pick(Pick::Hinted)],
    &[Tweak::Mode(Mode::Strict), Tweak::Style(SchemaStyle::None)],
    &[
        Tweak::Count(24),
        Tweak::Pick(Pick::Nearest),
        Tweak::Pick(Pick::Matching),
    ],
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
    &[Tweak::Pick(Pick::First), Tweak::Count(3), Tweak::Count(0)],
    &[Tweak::Mode(Mode::Json), Tweak::Mode(Mode::Prompt)],
];

impl Tweak {
    /// Nothing, if it would send what `task` sends already.
    pub fn apply(self, task: &TaskSpec, pool: &Arc<ExamplePool>) -> Option<TaskSpec> {
        let mut changed = task.clone();
        match self {
            Self::Count(0) => changed.examples = None,
            Self::Count(count) => {
                examples_of(&mut changed, pool).count = count.min(pool.cases().len())
            }
            Self::Pick(pick) => examples_of(&mut changed, pool).pick = pick,
            Self::Mode(mode) => changed.settings.mode = mode,
            Self::Strategy(Strategy::Resample) if task.settings.temperature == Some(0.0) => {}
            Self::Strategy(strategy) => changed.settings.strategy = strategy,
            Self::Style(_) if !shows_schema(task) => {}
            Self::Style(style) => changed.schema_style = style,
        }
        (changed != *task).then_some(changed)
    }

    /// `changed` is the task that it gave.
    pub fn name(self, changed: &TaskSpec) -> Phrase {
        match self {
            Self::Count(_) | Self::Pick(_) => match &changed.examples {
                Some(examples) => Phrase::of(examples),
                None => phrase!("no examples"),
            },
            Self::Mode(mode) => phrase!("{mode} mode", mode),
            Self::Strategy(strategy) => phrase!("strategy {strategy}", strategy),
            Self::Style(style) => Phrase::of(format_args!("schema_style {style}")),
        }
    }
}

/// A task that shows none gets the usual number of hinted ones.
fn examples_of<'t>(task: &'t mut TaskSpec, pool: &Arc<ExamplePool>) -> &'t mut Examples {
    let examples = task.examples.get_or_insert_with(|| Examples {
        count: 0,
        pool: Arc::clone(pool),
        ..Examples::default()
    });
    if examples.count == 0 {
        examples.count = Examples::default().count.min(pool.cases().len());
        examples.pick = Pick::Hinted;
    }
    examples
}

/// Nothing is appended to an app's request.
fn shows_schema(task: &TaskSpec) -> bool {
    let mut templates = task.templates().into_iter();
    task.request.is_none() || templates.any(|(_, _, source)| source.contains("{{ schema }}"))
}
