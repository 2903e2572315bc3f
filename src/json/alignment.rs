//! Which item of a list became which item of a later one.

use super::{canonical, children};
use serde_json::Value;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// Up to this many pairs, every changed item is compared with every other.
const MOST_PAIRS: usize = 40_000;
/// In a longer list, each is compared with so many that share its rarest leaves,
const MOST_COMPARED: usize = 50;
/// and keeps the most alike of those in view.
const MOST_KEPT: usize = 4;

/// So that one removal does not shift the rest.
pub struct Alignment {
    /// For each old item, the index of the new one that it became.
    pub successors: Vec<Option<usize>>,
    /// For each new item, whether an old one became it.
    is_successor: Vec<bool>,
}

impl Alignment {
    pub fn of(old: &[Value], new: &[Value]) -> Self {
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

    fn pair_changed_items(&mut self, old: &[Value], new: &[Value]) {
        let mut old = ChangedItem::all(old, self.unpaired_old());
        let mut new = ChangedItem::all(new, self.unpaired_new());
        keep_shared_leaves(&mut old, &new);
        keep_shared_leaves(&mut new, &old);
        if are_many(&old, &new) {
            self.pair_same_leaves(&old, &new);
            self.drop_paired(&mut old, &mut new);
        }
        if are_many(&old, &new) {
            self.pair_best_first(likely_pairs(&old, &new));
            self.drop_paired(&mut old, &mut new);
        }
        if are_many(&old, &new) {
            // Nothing tells these apart but their order.
            for (from, to) in old.iter().zip(&new) {
                self.pair(from.index, to.index);
            }
        } else {
            self.pair_best_first(all_pairs(&old, &new));
        }
    }

    /// No other item can be more like one than an item that has all the same leaves.
    fn pair_same_leaves(&mut self, old: &[ChangedItem], new: &[ChangedItem]) {
        let mut new_by_leaves: HashMap<&[u64], VecDeque<usize>> = HashMap::new();
        for to in new.iter().filter(|to| !to.leaves.is_empty()) {
            new_by_leaves
                .entry(&to.leaves)
                .or_default()
                .push_back(to.index);
        }
        for from in old {
            if let Some(alike) = new_by_leaves.get_mut(from.leaves.as_slice())
                && let Some(to) = alike.pop_front()
            {
                self.pair(from.index, to);
            }
        }
    }

    fn pair_best_first(&mut self, mut pairs: Vec<ItemPair>) {
        pairs.sort_unstable();
        for ItemPair { from, to, .. } in pairs {
            if self.successors[from].is_none() && !self.is_successor[to] {
                self.pair(from, to);
            }
        }
    }

    fn drop_paired(&self, old: &mut Vec<ChangedItem>, new: &mut Vec<ChangedItem>) {
        old.retain(|from| self.successors[from.index].is_none());
        new.retain(|to| !self.is_successor[to.index]);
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

    pub fn unpaired_new(&self) -> Vec<usize> {
        (0..self.is_successor.len())
            .filter(|&to| !self.is_successor[to])
            .collect()
    }
}

/// An item that has no equal in the other list.
struct ChangedItem {
    index: usize,
    /// A hash of the place and the content of each scalar in it, sorted.
    leaves: Vec<u64>,
}

impl ChangedItem {
    fn all(items: &[Value], indices: Vec<usize>) -> Vec<Self> {
        let mut all = Vec::new();
        for index in indices {
            let mut leaves = Vec::new();
            add_leaves(&items[index], 0, &mut leaves);
            leaves.sort_unstable();
            all.push(Self { index, leaves });
        }
        all
    }
}

/// `place` is a hash of the path to `value`.
fn add_leaves(value: &Value, place: u64, leaves: &mut Vec<u64>) {
    match value {
        Value::Array(_) | Value::Object(_) => {
            for (step, child) in children(value) {
                add_leaves(child, hash((place, step)), leaves);
            }
        }
        // A repair often takes the quotes off a number, or puts them on.
        Value::String(text) if let Ok(number) = text.parse() => {
            add_leaves(&Value::Number(number), place, leaves);
        }
        scalar => leaves.push(hash((place, canonical(scalar)))),
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// A leaf that only one list has is what changed, and says nothing of which item is which.
fn keep_shared_leaves(items: &mut [ChangedItem], others: &[ChangedItem]) {
    let shared: HashSet<&u64> = others.iter().flat_map(|other| &other.leaves).collect();
    for item in items {
        item.leaves.retain(|leaf| shared.contains(leaf));
    }
}

/// Sorts the most alike first, and among those the nearest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ItemPair {
    shared_leaves: Reverse<usize>,
    distance: usize,
    from: usize,
    to: usize,
}

impl ItemPair {
    fn new(from: &ChangedItem, to: &ChangedItem) -> Self {
        // Through the smaller, so that one huge item is not read once for each other item.
        let (few, many) = if from.leaves.len() < to.leaves.len() {
            (&from.leaves, &to.leaves)
        } else {
            (&to.leaves, &from.leaves)
        };
        let shared = few.iter().filter(|leaf| many.binary_search(leaf).is_ok());
        Self {
            shared_leaves: Reverse(shared.count()),
            distance: from.index.abs_diff(to.index),
            from: from.index,
            to: to.index,
        }
    }
}

fn are_many(old: &[ChangedItem], new: &[ChangedItem]) -> bool {
    old.len().saturating_mul(new.len()) > MOST_PAIRS
}

fn all_pairs(old: &[ChangedItem], new: &[ChangedItem]) -> Vec<ItemPair> {
    let mut pairs = Vec::new();
    for from in old {
        for to in new {
            pairs.push(ItemPair::new(from, to));
        }
    }
    pairs
}

/// A few pairs for each old item, found through its rarest leaves.
fn likely_pairs(old: &[ChangedItem], new: &[ChangedItem]) -> Vec<ItemPair> {
    let mut new_by_leaf: HashMap<u64, Vec<&ChangedItem>> = HashMap::new();
    for to in new {
        for leaf in &to.leaves {
            new_by_leaf.entry(*leaf).or_default().push(to);
        }
    }
    let mut pairs = Vec::new();
    for from in old {
        let mut sharers: Vec<&Vec<&ChangedItem>> = from
            .leaves
            .iter()
            .filter_map(|leaf| new_by_leaf.get(leaf))
            .collect();
        sharers.sort_by_key(|items| items.len());
        let mut own: Vec<ItemPair> = sharers
            .into_iter()
            .flat_map(|items| around(from.index, items))
            .take(MOST_COMPARED)
            .map(|to| ItemPair::new(from, to))
            .collect();
        own.sort_unstable();
        own.dedup();
        pairs.extend(own.into_iter().take(MOST_KEPT));
    }
    pairs
}

/// `items`, which are in order, from a little before `index`.
fn around<'i>(index: usize, items: &'i [&'i ChangedItem]) -> &'i [&'i ChangedItem] {
    let middle = items.partition_point(|item| item.index < index);
    let last_start = items.len().saturating_sub(MOST_COMPARED);
    &items[middle.saturating_sub(MOST_COMPARED / 2).min(last_start)..]
}
