//! The differences between two values, by path.

use super::{Path, canonical, same};
use serde_json::Value;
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
            for key in old
                .keys()
                .chain(new.keys().filter(|key| !old.contains_key(*key)))
            {
                compare(path.key(key), old.get(key), new.get(key), found);
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            let mut is_new = vec![true; new.len()];
            for (index, partner) in align(old, new).into_iter().enumerate() {
                partner.inspect(|partner| is_new[*partner] = false);
                compare(
                    path.index(index),
                    old.get(index),
                    partner.map(|partner| &new[partner]),
                    found,
                );
            }
            found.extend(
                (0..new.len())
                    .filter(|index| is_new[*index])
                    .map(|index| Change {
                        path: path.index(index),
                        before: None,
                        after: new.get(index),
                    }),
            );
        }
        _ => found.push(Change {
            path,
            before,
            after,
        }),
    }
}

/// For each old item, the new one that it became, so that one removal does not shift the rest.
fn align(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut unclaimed: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, item) in new.iter().enumerate() {
        unclaimed
            .entry(canonical(item))
            .or_default()
            .push_back(index);
    }
    let mut partners: Vec<Option<usize>> = old
        .iter()
        .map(|item| unclaimed.get_mut(&canonical(item))?.pop_front())
        .collect();
    let mut free: Vec<usize> = unclaimed.into_values().flatten().collect();
    free.sort_unstable();
    let lone: Vec<usize> = (0..old.len())
        .filter(|index| partners[*index].is_none())
        .collect();
    let mut pairs: Vec<(usize, usize)> = if lone.len() * free.len() <= MOST_PAIRS {
        lone.iter()
            .flat_map(|a| free.iter().map(|b| (*a, *b)))
            .collect()
    } else {
        lone.into_iter().zip(free).collect()
    };
    pairs.sort_by_cached_key(|(a, b)| {
        (
            std::cmp::Reverse(likeness(&old[*a], &new[*b])),
            a.abs_diff(*b),
        )
    });
    let mut is_taken = vec![false; new.len()];
    for (a, b) in pairs {
        if partners[a].is_none() && !std::mem::replace(&mut is_taken[b], true) {
            partners[a] = Some(b);
        }
    }
    partners
}

fn likeness(old: &Value, new: &Value) -> usize {
    old.as_object()
        .into_iter()
        .flatten()
        .filter(|(key, member)| new.get(key).is_some_and(|other| same(member, other)))
        .count()
}
