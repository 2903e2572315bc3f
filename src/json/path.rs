//! Paths into a value, as a JSON Pointer for programs and as `tasks[0].title` for readers.

use crate::issue::{Issue, IssueKind, Span, Stage};
use serde_json::Value;
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(String),
    Index(usize),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(pub Vec<Step>);

impl Path {
    /// Reads a pointer. Only `root` can tell whether `/0` is an index or a key.
    pub fn from_pointer(pointer: &str, root: &Value) -> Self {
        let mut here = Some(root);
        let mut steps = Vec::new();
        for token in Self::tokens(pointer) {
            let step = match (here, token.parse()) {
                (Some(Value::Array(_)), Ok(index)) => Step::Index(index),
                _ => Step::Key(token),
            };
            here = here.and_then(|value| step.get(value));
            steps.push(step);
        }
        Self(steps)
    }

    /// The unescaped parts of a pointer.
    pub fn tokens(pointer: &str) -> impl Iterator<Item = String> {
        pointer
            .split('/')
            .skip(1)
            .map(|token| token.replace("~1", "/").replace("~0", "~"))
    }

    pub fn pointer(&self) -> String {
        self.0
            .iter()
            .map(|step| match step {
                Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
                Step::Index(index) => format!("/{index}"),
            })
            .collect()
    }

    /// The pointer, with `*` for each index.
    pub fn folded(&self) -> String {
        let any_item = |step: &Step| match step {
            Step::Index(_) => Step::Key("*".into()),
            key => key.clone(),
        };
        Self(self.0.iter().map(any_item).collect()).pointer()
    }

    pub fn key(&self, key: &str) -> Self {
        self.then(Step::Key(key.into()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    pub fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    /// This path, followed by `below`.
    pub fn join(&self, below: &Self) -> Self {
        Self(self.0.iter().chain(&below.0).cloned().collect())
    }

    /// The innermost array item that this path lies in, or else the path itself.
    pub fn enclosing_item(&self) -> Self {
        let is_index = |step: &Step| matches!(step, Step::Index(_));
        match self.0.iter().rposition(is_index) {
            Some(item) => Self(self.0[..=item].to_vec()),
            None => self.clone(),
        }
    }

    pub fn get<'v>(&self, root: &'v Value) -> Option<&'v Value> {
        self.0.iter().try_fold(root, |value, step| step.get(value))
    }

    /// An issue at this path.
    pub fn issue(&self, stage: Stage, kind: IssueKind, span: Span, message: String) -> Issue {
        Issue {
            stage,
            kind: kind.name().into(),
            path: self.pointer(),
            place: self.to_string(),
            span,
            message,
            schema_path: None,
            rule: None,
            may_remove: false,
            left_out: None,
        }
    }
}

impl Step {
    pub fn get<'v>(&self, value: &'v Value) -> Option<&'v Value> {
        match self {
            Self::Key(key) => value.get(key),
            Self::Index(index) => value.get(index),
        }
    }
}

/// The items or members of `value`.
pub fn children(value: &Value) -> impl Iterator<Item = (Step, &Value)> {
    let items = value.as_array().into_iter().flatten().enumerate();
    let members = value.as_object().into_iter().flatten();
    items
        .map(|(index, item)| (Step::Index(index), item))
        .chain(members.map(|(key, member)| (Step::Key(key.clone()), member)))
}

/// All that holds nothing else, in reading order.
pub fn leaves(value: &Value) -> impl Iterator<Item = (Path, &Value)> {
    let mut open = vec![(Path::default(), children(value))];
    let lone = (!value.is_array() && !value.is_object()).then(|| (Path::default(), value));
    lone.into_iter().chain(std::iter::from_fn(move || {
        loop {
            let (parent, rest) = open.last_mut()?;
            let Some((step, child)) = rest.next() else {
                open.pop();
                continue;
            };
            let path = parent.then(step);
            if !child.is_array() && !child.is_object() {
                return Some((path, child));
            }
            open.push((path, children(child)));
        }
    }))
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return formatter.write_str("(root)");
        }
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(formatter, "[{index}]")?,
                Step::Key(key) if needs_quotes(key) => {
                    write!(formatter, "[{}]", Value::from(key.as_str()))?;
                }
                Step::Key(key) if position == 0 => formatter.write_str(key)?,
                Step::Key(key) => write!(formatter, ".{key}")?,
            }
        }
        Ok(())
    }
}

fn needs_quotes(key: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '$');
    key.is_empty() || !key.chars().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn the_value_decides_between_index_and_key() {
        let value = json!({"件": [{"0": {"a/b": 1}}]});
        let path = Path::from_pointer("/件/0/0/a~1b", &value);
        assert_eq!(path.to_string(), r#"件[0].0["a/b"]"#);
        assert_eq!(path.pointer(), "/件/0/0/a~1b");
        assert_eq!(path.get(&value), Some(&json!(1)));
    }
}
