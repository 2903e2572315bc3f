//! Goes through a label and a value side by side.

use super::{Grade, GradedField, pairing};
use crate::check::Checker;
use crate::json::{Path, canonical, children};
use serde_json::{Map, Value};
use std::collections::HashMap;

/// Pairing by best match takes cubic time. Of longer lists, equal items are paired first.
const MOST_MATCHED: usize = 100;
/// In a pair's weight, one more right field counts for more than any number of differences.
const RIGHT_FIELD: i64 = 1024;

pub fn grade<'v>(
    checker: &Checker,
    expect: &'v Value,
    value: Option<&'v Value>,
) -> Vec<GradedField<'v>> {
    let mut grader = Grader {
        checker,
        value,
        optional_nulls: HashMap::new(),
        fields: Vec::new(),
    };
    grader.compare(&Path::default(), Some(expect), value);
    grader.fields
}

struct Grader<'c, 'v> {
    checker: &'c Checker,
    value: Option<&'v Value>,
    /// By folded path, whether the key may be null as well as absent.
    optional_nulls: HashMap<String, bool>,
    fields: Vec<GradedField<'v>>,
}

impl<'v> Grader<'_, 'v> {
    fn compare(&mut self, path: &Path, expected: Option<&'v Value>, got: Option<&'v Value>) {
        let latitude = &self.checker.latitude;
        if latitude.ignores(path) {
            return;
        }
        let grade = match (expected, got) {
            (Some(one), Some(other)) if is_empty(one) && one == other => Grade::RightlyEmpty,
            (Some(Value::Object(expected)), Some(Value::Object(got))) => {
                return self.compare_members(path, expected, got);
            }
            (Some(Value::Array(expected)), Some(Value::Array(got))) => {
                return self.compare_items(path, expected, got);
            }
            (Some(one), Some(other)) if is_plain(one) && is_plain(other) => {
                if latitude.agree(path, one, other) {
                    Grade::Right
                } else {
                    Grade::Wrong
                }
            }
            _ => return self.compare_unlike(path, expected, got),
        };
        self.add(path, grade, expected, got);
    }

    fn compare_members(
        &mut self,
        path: &Path,
        expected: &'v Map<String, Value>,
        got: &'v Map<String, Value>,
    ) {
        let others = got.keys().filter(|key| !expected.contains_key(*key));
        for key in expected.keys().chain(others) {
            let label = expected.get(key);
            let member = got.get(key);
            let is_null_or_absent = [label, member]
                .iter()
                .all(|side| side.is_none_or(Value::is_null));
            if !is_null_or_absent || label == member || !self.is_optional_null(path, key) {
                self.compare(&path.key(key), label, member);
            } else if label.is_some() {
                self.compare(&path.key(key), label, label);
            }
        }
    }

    /// Whether the value would be valid too with that key the other way, null or absent.
    fn is_optional_null(&mut self, parent: &Path, key: &str) -> bool {
        let ask_schema = || {
            let mut other_way = self.value.cloned().unwrap_or_default();
            if let Some(Value::Object(members)) = other_way.pointer_mut(&parent.pointer())
                && members.shift_remove(key).is_none()
            {
                members.insert(key.into(), Value::Null);
            }
            self.checker.schema.fits(&other_way)
        };
        let known = self.optional_nulls.entry(parent.key(key).folded());
        *known.or_insert_with(ask_schema)
    }

    fn compare_items(&mut self, path: &Path, expected: &'v [Value], got: &'v [Value]) {
        let mut partners: Vec<Option<usize>> = (0..expected.len())
            .map(|index| (index < got.len()).then_some(index))
            .collect();
        if self.checker.latitude.is_unordered(path) {
            partners = self.pair(path, expected, got);
        }
        let mut is_paired = vec![false; got.len()];
        for (index, label) in expected.iter().enumerate() {
            match partners[index] {
                Some(partner) => {
                    is_paired[partner] = true;
                    self.compare(&path.index(partner), Some(label), got.get(partner));
                }
                None => self.compare(&path.index(index), Some(label), None),
            }
        }
        for (index, item) in got.iter().enumerate() {
            if !is_paired[index] {
                self.compare(&path.index(index), None, Some(item));
            }
        }
    }

    /// For each expected item, the index of its match.
    fn pair(&mut self, path: &Path, expected: &'v [Value], got: &'v [Value]) -> Vec<Option<usize>> {
        let mut partners = vec![None; expected.len()];
        if expected.len().max(got.len()) > MOST_MATCHED {
            partners = equal_partners(expected, got);
        }
        let mut is_free = vec![true; got.len()];
        for partner in partners.iter().flatten() {
            is_free[*partner] = false;
        }
        let labels: Vec<usize> = (0..expected.len())
            .filter(|index| partners[*index].is_none())
            .collect();
        let items: Vec<usize> = (0..got.len()).filter(|index| is_free[*index]).collect();
        let most = 5 * MOST_MATCHED;
        for (labels, items) in labels.chunks(most).zip(items.chunks(most)) {
            let mut weights = Vec::new();
            for label in labels {
                let weigh =
                    |item: &usize| self.weigh(&path.index(*item), &expected[*label], &got[*item]);
                weights.push(items.iter().map(weigh).collect());
            }
            for (label, column) in labels.iter().zip(pairing::heaviest(&weights)) {
                partners[*label] = column.map(|column| items[column]);
            }
        }
        partners
    }

    /// Zero for two items that differ and share nothing.
    fn weigh(&mut self, path: &Path, expected: &'v Value, got: &'v Value) -> i64 {
        let start = self.fields.len();
        self.compare(path, Some(expected), Some(got));
        let mut right = 0;
        let mut differences = 0;
        for field in self.fields.drain(start..) {
            right += i64::from(field.grade == Grade::Right);
            differences += i64::from(field.differs());
        }
        if right == 0 && differences > 0 {
            return 0;
        }
        right * RIGHT_FIELD + (RIGHT_FIELD / 2 - differences).max(1)
    }

    /// One side is absent or null, or the two are of different shapes.
    fn compare_unlike(&mut self, path: &Path, expected: Option<&'v Value>, got: Option<&'v Value>) {
        let start = self.fields.len();
        match (expected, got) {
            (Some(label), Some(Value::Null) | None) if is_plain(label) => {
                self.add(path, Grade::Missed, expected, got);
            }
            (Some(Value::Null) | None, Some(value)) if is_plain(value) => {
                self.add(path, Grade::Invented, expected, got);
            }
            _ => {
                self.add_lone(path, expected, Grade::Missed);
                self.add_lone(path, got, Grade::Invented);
            }
        }
        // They differ, even if neither holds a field to blame.
        if self.fields.len() == start {
            let grade = match expected {
                Some(_) => Grade::Missed,
                None => Grade::Invented,
            };
            self.add(path, grade, expected, got);
        }
    }

    /// Each field of what only one side has.
    fn add_lone(&mut self, path: &Path, lone: Option<&'v Value>, grade: Grade) {
        let Some(value) = lone else {
            return;
        };
        if self.checker.latitude.ignores(path) {
            return;
        }
        if is_plain(value) && grade == Grade::Missed {
            self.add(path, grade, lone, None);
        } else if is_plain(value) {
            self.add(path, grade, None, lone);
        }
        for (step, child) in children(value) {
            self.add_lone(&path.then(step), Some(child), grade);
        }
    }

    fn add(
        &mut self,
        path: &Path,
        grade: Grade,
        expected: Option<&'v Value>,
        got: Option<&'v Value>,
    ) {
        self.fields.push(GradedField {
            path: path.clone(),
            grade,
            expected,
            got,
        });
    }
}

fn equal_partners(expected: &[Value], got: &[Value]) -> Vec<Option<usize>> {
    let mut places: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, item) in got.iter().enumerate().rev() {
        places.entry(canonical(item)).or_default().push(index);
    }
    let take = |label: &Value| places.get_mut(&canonical(label))?.pop();
    expected.iter().map(take).collect()
}

fn is_plain(value: &Value) -> bool {
    matches!(value, Value::Bool(_) | Value::Number(_) | Value::String(_))
}

fn is_empty(value: &Value) -> bool {
    !is_plain(value) && children(value).next().is_none()
}
