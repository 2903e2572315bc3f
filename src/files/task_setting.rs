//! Setting one key in the text of a task.

use super::task_text::document;
use crate::error::{Error, Result};
use crate::issue::Span;
use crate::task::examples::Pick;
use crate::task::settings::{Mode, Strategy};
use toml_edit::{Document, Item};

/// A key that the workbench writes for the user.
#[derive(Debug, Clone)]
pub enum Setting {
    Model(String),
    Mode(Mode),
    Strategy(Strategy),
    ExampleCount(usize),
    ExamplePick(Pick),
    Feedback(String),
    OutputRules(String),
}

impl Setting {
    /// Its table, if it is in one, and its key.
    fn place(&self) -> (Option<&'static str>, &'static str) {
        match self {
            Self::Model(_) => (Some("model"), "name"),
            Self::Mode(_) => (Some("model"), "mode"),
            Self::Strategy(_) => (Some("repair"), "strategy"),
            Self::ExampleCount(_) => (Some("examples"), "count"),
            Self::ExamplePick(_) => (Some("examples"), "pick"),
            Self::Feedback(_) => (Some("repair"), "feedback"),
            Self::OutputRules(_) => (None, "output_rules"),
        }
    }

    fn value(&self) -> toml_edit::Value {
        match self {
            Self::Model(text) | Self::Feedback(text) | Self::OutputRules(text) => text.into(),
            Self::Mode(mode) => mode.to_string().into(),
            Self::Strategy(strategy) => strategy.to_string().into(),
            Self::ExamplePick(pick) => pick.to_string().into(),
            Self::ExampleCount(count) => i64::try_from(*count).unwrap_or(i64::MAX).into(),
        }
    }
}

/// `source` with one key set, and all its comments.
pub fn with_setting(source: &str, setting: &Setting) -> Result<String> {
    let mut whole = document(source)?;
    let (table, key) = setting.place();
    let holder = match table {
        Some(table) => whole.entry(table).or_insert(toml_edit::table()),
        None => whole.as_item_mut(),
    };
    let Some(item) = holder.get_mut(key) else {
        return Err(Error::new(format!("`{key}` has no table to go in")));
    };
    let mut value = setting.value();
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
    Ok(whole.to_string())
}

pub fn span_of_setting(source: &str, setting: &Setting) -> Option<Span> {
    let whole = Document::parse(source).ok()?;
    let item = match setting.place() {
        (Some(table), key) => whole.get(table)?.get(key)?,
        (None, key) => whole.get(key)?,
    };
    item.span().map(Span::from)
}
