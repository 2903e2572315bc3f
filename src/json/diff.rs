//! The differences between two values, by path.

use super::alignment::Alignment;
use super::{Path, same};
use serde_json::{Map, Value};

/// `path` is in the earlier value, except for something added.
#[derive(Debug)]
pub struct Change<'v> {
    pub path: Path,
    pub before: Option<&'v Value>,
    pub after: Option<&'v Value>,
}

pub fn changes<'v>(before: &'v Value, after: &'v Value) -> Vec<Change<'v>> {
    let mut found = Vec::new();
    compare(Path::default(), Some(before), Some(after), &mut found);
    found
}

fn compare<'v>(
    path: Path,
    before: Option<&'v Value>,
    after: Option<&'v Value>,
    found: &mut Vec<Change<'v>>,
) {
    match (before, after) {
        (Some(old), Some(new)) if same(old, new) => {}
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            compare_members(&path, old, new, found);
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            compare_items(&path, old, new, found);
        }
        _ => found.push(Change {
            path,
            before,
            after,
        }),
    }
}

fn compare_members<'v>(
    path: &Path,
    old: &'v Map<String, Value>,
    new: &'v Map<String, Value>,
    found: &mut Vec<Change<'v>>,
) {
    for (key, member) in old {
        compare(path.key(key), Some(member), new.get(key), found);
    }
    for (key, member) in new {
        if !old.contains_key(key) {
            compare(path.key(key), None, Some(member), found);
        }
    }
}

fn compare_items<'v>(path: &Path, old: &'v [Value], new: &'v [Value], found: &mut Vec<Change<'v>>) {
    let alignment = Alignment::of(old, new);
    for (index, item) in old.iter().enumerate() {
        let successor = alignment.successors[index].map(|successor| &new[successor]);
        compare(path.index(index), Some(item), successor, found);
    }
    for index in alignment.unpaired_new() {
        compare(path.index(index), None, Some(&new[index]), found);
    }
}
