//! The differences between two values, by path.

use super::{Path, canonical, same};
use serde_json::{Map, Value};
use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};

/// Above this many pairs, changed items are matched by position and not by likeness.
const MOST_PAIRS: usize = 40_000;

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

/// Which old item became which new one, so that one removal does not shift the rest.
struct Alignment {
    /// For each old item, the index of the new one that it became.
    successors: Vec<Option<usize>>,
    /// For each new item, whether an old one became it.
    is_successor: Vec<bool>,
}

impl Alignment {
    fn of(old: &[Value], new: &[Value]) -> Self {
        let mut alignment = Self {
            successors: vec![None; old.len()],
            is_successor: vec![false; new.len()],
        };
        alignment.pair_equal_items(old, new);
        alignment.pair_changed_items(old, new);
        alignment
    }

    fn pair_equal_items(&mut self, old: &[Value], new: &[Value]) {
        let mut new_by_value: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (to, item) in new.iter().enumerate() {
            let equals = new_by_value.entry(canonical(item)).or_default();
            equals.push_back(to);
        }
        for (from, item) in old.iter().enumerate() {
            if let Some(equals) = new_by_value.get_mut(&canonical(item))
                && let Some(to) = equals.pop_front()
            {
                self.pair(from, to);
            }
        }
    }

    /// Pairs the most alike first, and among those the nearest.
    fn pair_changed_items(&mut self, old: &[Value], new: &[Value]) {
        let mut pairs = possible_pairs(self.unpaired_old(), self.unpaired_new());
        pairs.sort_by_cached_key(|&(from, to)| {
            let likeness = equal_members(&old[from], &new[to]);
            (Reverse(likeness), from.abs_diff(to))
        });
        for (from, to) in pairs {
            if self.successors[from].is_none() && !self.is_successor[to] {
                self.pair(from, to);
            }
        }
    }

    fn pair(&mut self, from: usize, to: usize) {
        self.successors[from] = Some(to);
        self.is_successor[to] = true;
    }

    fn unpaired_old(&self) -> Vec<usize> {
        (0..self.successors.len())
            .filter(|&from| self.successors[from].is_none())
            .collect()
    }

    fn unpaired_new(&self) -> Vec<usize> {
        (0..self.is_successor.len())
            .filter(|&to| !self.is_successor[to])
            .collect()
    }
}

fn possible_pairs(old: Vec<usize>, new: Vec<usize>) -> Vec<(usize, usize)> {
    if old.len() * new.len() > MOST_PAIRS {
        return old.into_iter().zip(new).collect();
    }
    let mut pairs = Vec::new();
    for &from in &old {
        for &to in &new {
            pairs.push((from, to));
        }
    }
    pairs
}

/// How many members two objects have in common.
fn equal_members(old: &Value, new: &Value) -> usize {
    let Some(members) = old.as_object() else {
        return 0;
    };
    members
        .iter()
        .filter(|(key, member)| new.get(key).is_some_and(|other| same(member, other)))
        .count()
}
