//! Mending a value field by field, until it can be saved as a label.

use super::labelling::objections;
use crate::check::schema::Schema;
use crate::issue::Span;
use crate::json::{self, Path, Step, brief, cleanup, schema_tree as tree};
use crate::text::clip;
use crate::tui::action::{Action, LabelAction, LabelDraft, Question};
use crate::tui::app::App;
use crate::tui::parts::{Choice, Dialog};
use crate::wording::tr;
use serde_json::Value;
use std::sync::Arc;

const FIELDS_LISTED: usize = 500;
const INPUT_CHARS: usize = 1000;
/// Typed in place of a value.
const REMOVAL: &str = "-";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MendStage {
    Begun,
    /// A field has been changed, so Enter is to save.
    Changed,
    /// The field in this row has gone, and the next may have to go too.
    Removed(usize),
}

impl LabelDraft {
    fn with_value(&self, value: Value) -> Arc<Self> {
        let case = self.case.clone();
        Arc::new(Self { case, value })
    }
}

pub fn ask_field(app: &mut App, draft: Arc<LabelDraft>, stage: MendStage) {
    let Some(job) = app.workspace.job() else {
        return super::task::show_first_problem(app);
    };
    let objections = objections(app, &draft.value);
    let mut preview = String::new();
    for objection in &objections {
        preview += &format!("✗ {objection}\n");
    }
    preview += &clip(&draft.case.input, INPUT_CHARS);

    let save = Action::Label(LabelAction::Save(draft.clone()));
    let mut choices = vec![Choice::new(tr!("Save this label"), save).preview(&preview)];
    for path in fields(&draft.value, &job.checker.schema.value) {
        let value = path.get(&draft.value).map_or(tr!("(absent)"), brief);
        let label = format!("{path}: {value}");
        let remove = LabelAction::RemoveField(draft.clone(), path.clone(), choices.len());
        let ask = Action::Label(LabelAction::AskValue(draft.clone(), path));
        let choice = Choice::new(label, ask).removed_by(Action::Label(remove));
        choices.push(choice.preview(&preview));
    }
    let row = match stage {
        MendStage::Changed if objections.is_empty() => 0,
        MendStage::Begun | MendStage::Changed => 1,
        MendStage::Removed(row) => row,
    };
    let title = tr!(
        "The label of {id}: choose a field to mend",
        id = draft.case.id
    );
    let dialog = Dialog::list(&title, choices).starting_at(row);
    app.overlay.open(dialog);
}

/// What the value has, then what the schema lets it have, and last the whole.
fn fields(value: &Value, schema: &Value) -> Vec<Path> {
    let mut present = Vec::new();
    let mut absent = Vec::new();
    let mut open = vec![(Path::default(), value, vec![schema])];
    while let Some((path, part, schemas)) = open.pop()
        && present.len() < FIELDS_LISTED
    {
        let children: Vec<(Step, &Value)> = json::children(part).take(FIELDS_LISTED).collect();
        for (step, child) in children.into_iter().rev() {
            let below = tree::descend(schema, schemas.clone(), &step);
            open.push((path.then(step), child, below));
        }
        if let Value::Array(items) = part {
            absent.push(path.index(items.len()));
        }
        for node in tree::alternatives(schema, schemas) {
            for key in node["properties"]
                .as_object()
                .into_iter()
                .flat_map(|all| all.keys())
            {
                let field = path.key(key);
                if part.is_object() && part.get(key).is_none() && !absent.contains(&field) {
                    absent.push(field);
                }
            }
        }
        present.push(path);
    }
    let whole = present.remove(0);
    present.extend(absent.into_iter().take(FIELDS_LISTED));
    present.push(whole);
    present
}

pub fn remove(app: &mut App, draft: &LabelDraft, path: &Path, row: usize) {
    let rest = draft.with_value(with(&draft.value, path, None));
    ask_field(app, rest, MendStage::Removed(row));
}

pub fn ask_value(app: &mut App, draft: Arc<LabelDraft>, path: Path) {
    let suggestion = match path.get(&draft.value) {
        None => String::new(),
        Some(Value::String(text)) if reads_as_itself(text) => text.clone(),
        Some(value) => json::one_line(value),
    };
    let title = tr!(
        "{path}: type its value, or {removal} to remove it",
        path,
        removal = REMOVAL
    );
    let input = clip(&draft.case.input, INPUT_CHARS).into_owned();
    let back = Action::Label(LabelAction::AskField(draft.clone()));
    let question = Question::ValueOfField(draft, path);
    let dialog = Dialog::text(&title, &suggestion, question);
    app.overlay.open(dialog.above(&input).going_back_by(back));
}

/// Whether this text, typed with no quotes, would give the same text.
fn reads_as_itself(text: &str) -> bool {
    let is_plain = !text.is_empty() && text == text.trim() && !text.contains(char::is_control);
    is_plain && text != REMOVAL && cleanup::strict(text).is_err()
}

pub fn take_value(app: &mut App, draft: &LabelDraft, path: &Path, typed: &str) {
    let Some(job) = app.workspace.job() else {
        return super::task::show_first_problem(app);
    };
    let value = if typed == REMOVAL {
        with(&draft.value, path, None)
    } else {
        with_typed(&draft.value, path, typed, &job.checker.schema)
    };
    ask_field(app, draft.with_value(value), MendStage::Changed);
}

/// What is typed is JSON if it reads as that, unless the schema wants it only as text.
fn with_typed(root: &Value, path: &Path, typed: &str, schema: &Schema) -> Value {
    let as_text = with(root, path, Some(typed.into()));
    let Ok(document) = cleanup::strict(typed) else {
        return as_text;
    };
    let is_container = document.value.is_object() || document.value.is_array();
    let is_quoted = document.value.is_string();
    let as_json = with(root, path, Some(document.value));
    let error_count = |value: &Value| {
        let issues = schema.check(value, &mut |_, _| Span::default());
        issues.map_or(usize::MAX, |issues| issues.len())
    };
    if !is_container && !is_quoted && error_count(&as_text) < error_count(&as_json) {
        as_text
    } else {
        as_json
    }
}

/// `root` with a value put at `path`, or taken from there.
fn with(root: &Value, path: &Path, new: Option<Value>) -> Value {
    let Some((last, way)) = path.0.split_last() else {
        return new.unwrap_or(Value::Object(Default::default()));
    };
    let mut root = root.clone();
    let parent = root.pointer_mut(&Path(way.to_vec()).pointer());
    match (parent, last, new) {
        (Some(Value::Object(members)), Step::Key(key), Some(new)) => {
            members.insert(key.clone(), new);
        }
        (Some(Value::Object(members)), Step::Key(key), None) => {
            members.shift_remove(key);
        }
        (Some(Value::Array(items)), Step::Index(index), new) => {
            let end = items.len().min(index + 1);
            items.splice(end.min(*index)..end, new);
        }
        _ => {}
    }
    root
}
