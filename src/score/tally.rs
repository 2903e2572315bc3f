//! The counts for one variant, and the cases that differ between two.

use crate::json::{Path, same};
use crate::repair::{Outcome, Run};
use crate::score::{self, Effort};
use crate::task::TaskSpec;
use crate::text::clip;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Models can invent keys without end.
const MOST_PATHS: usize = 2000;

#[derive(Debug, Clone, Default)]
pub struct Tally {
    /// Task, model, mode and strategy.
    pub variant: [String; 4],
    pub rows: Vec<Row>,
    pub damaged: usize,
    pub cost: Option<f64>,
    /// How many errors there were at each folded path, over all attempts.
    pub paths: HashMap<String, usize>,
    /// For each folded path in `expect`: (right, expected).
    pub fields: BTreeMap<String, (usize, usize)>,
    keeps_details: bool,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub position: usize,
    pub id: Box<str>,
    /// A hash of the input and vars. Cases are paired by it, since an id may be just a line number.
    content: u64,
    pub outcome: Outcome,
    pub effort: Effort,
    pub is_right: Option<bool>,
    pub attempts: u32,
    pub calls: u32,
    pub tokens: u64,
    pub ms: u64,
    pub error: Option<Box<str>>,
}

impl Row {
    /// Right beats valid, and valid beats cheap.
    fn merit(&self) -> u32 {
        let ease = match self.effort {
            Effort::FirstTry => 3,
            Effort::AfterCleanup => 2,
            Effort::AfterRepair => 1,
            Effort::Failed => 0,
        };
        ease + 4 * u32::from(self.is_right == Some(true))
    }
}

impl Tally {
    pub fn new(task: &TaskSpec, keeps_details: bool) -> Self {
        let settings = &task.settings;
        Self {
            variant: [
                task.name.clone(),
                settings.model.clone(),
                settings.mode.to_string(),
                settings.strategy.to_string(),
            ],
            keeps_details,
            ..Self::default()
        }
    }

    pub fn add(&mut self, position: usize, run: &Run) {
        for path in run
            .attempts
            .iter()
            .flat_map(|attempt| &attempt.issues)
            .map(score::folded)
        {
            if self.paths.len() < MOST_PATHS || self.paths.contains_key(&path) {
                *self.paths.entry(path).or_default() += 1;
            }
        }
        if let Some(expect) = &run.expect {
            self.count_fields("", expect, run.value.as_ref());
        }
        self.damaged += usize::from(
            run.attempts
                .iter()
                .any(|attempt| !attempt.damage.is_empty()),
        );
        self.cost = run
            .calls()
            .filter_map(|call| call.cost)
            .chain(self.cost)
            .reduce(|a, b| a + b);
        let is_right = score::is_right(run);
        let size = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let error = self
            .keeps_details
            .then(|| failure(run))
            .flatten()
            .map(|error| clip(&error, 300).into());
        let (attempts, calls) = (size(run.attempts.len()), size(run.calls().count()));
        self.rows.push(Row {
            position,
            id: run.id.as_str().into(),
            content: content_hash(run),
            outcome: run.outcome,
            effort: Effort::of(run),
            is_right,
            attempts,
            calls,
            tokens: run.tokens(),
            ms: run.ms(),
            error,
        });
    }

    fn count_fields(&mut self, path: &str, expect: &Value, got: Option<&Value>) {
        match expect {
            Value::Object(members) if !members.is_empty() => {
                members.iter().for_each(|(key, member)| {
                    self.count_fields(
                        &format!("{path}{}", Path::default().key(key).pointer()),
                        member,
                        got.and_then(|got| got.get(key)),
                    )
                });
            }
            Value::Array(items) if !items.is_empty() => {
                items.iter().enumerate().for_each(|(index, item)| {
                    self.count_fields(
                        &format!("{path}/*"),
                        item,
                        got.and_then(|got| got.get(index)),
                    )
                });
            }
            _ if self.fields.len() >= MOST_PATHS && !self.fields.contains_key(path) => {}
            leaf => {
                let (right, expected) = self.fields.entry(path.into()).or_default();
                (*right, *expected) = (
                    *right + usize::from(got.is_some_and(|got| same(got, leaf))),
                    *expected + 1,
                );
            }
        }
    }

    pub fn count(&self, test: impl Fn(&Row) -> bool) -> usize {
        self.rows.iter().filter(|row| test(row)).count()
    }

    pub fn with_effort(&self, effort: Effort) -> usize {
        self.count(|row| row.effort == effort)
    }

    /// (right, cases with an `expect`).
    pub fn right(&self) -> (usize, usize) {
        (
            self.count(|row| row.is_right == Some(true)),
            self.count(|row| row.is_right.is_some()),
        )
    }

    pub fn total(&self, field: impl Fn(&Row) -> u64) -> u64 {
        self.rows.iter().map(field).fold(0, u64::saturating_add)
    }

    /// The median and the 95th percentile of the time that a case took.
    pub fn latency_ms(&self) -> (u64, u64) {
        let mut times: Vec<u64> = self.rows.iter().map(|row| row.ms).collect();
        times.sort_unstable();
        let at = |percent: usize| {
            times
                .get((times.len() * percent).div_ceil(100).saturating_sub(1))
                .copied()
                .unwrap_or(0)
        };
        (at(50), at(95))
    }

    /// How many cases took each number of attempts.
    pub fn histogram(&self) -> BTreeMap<u32, usize> {
        let mut counts = BTreeMap::new();
        self.rows
            .iter()
            .for_each(|row| *counts.entry(row.attempts).or_default() += 1);
        counts
    }

    pub fn against(&self, before: &Self) -> Comparison<'_> {
        let mut comparison = Comparison::default();
        let (mut now, was) = (self.merits(), before.merits());
        for row in self.ordered() {
            let Some(((sum, count), (old_sum, old_count))) =
                now.remove(&row.content).zip(was.get(&row.content))
            else {
                continue;
            };
            comparison.in_common += 1;
            // Sums over repeats, cross-multiplied to compare their means.
            match (sum * old_count).cmp(&(old_sum * count)) {
                std::cmp::Ordering::Greater => comparison.better.push(&row.id),
                std::cmp::Ordering::Less => comparison.worse.push(&row.id),
                std::cmp::Ordering::Equal => {}
            }
        }
        comparison
    }

    /// The rows in the order of the cases, not of their finishing.
    pub fn ordered(&self) -> Vec<&Row> {
        let mut rows: Vec<&Row> = self.rows.iter().collect();
        rows.sort_by_key(|row| row.position);
        rows
    }

    fn merits(&self) -> HashMap<u64, (u64, u64)> {
        let mut merits: HashMap<u64, (u64, u64)> = HashMap::new();
        for row in &self.rows {
            let (sum, count) = merits.entry(row.content).or_default();
            (*sum, *count) = (*sum + u64::from(row.merit()), *count + 1);
        }
        merits
    }
}

/// The ids of the cases that got better and worse, of so many that both sides ran.
#[derive(Debug, Default)]
pub struct Comparison<'t> {
    pub better: Vec<&'t str>,
    pub worse: Vec<&'t str>,
    pub in_common: usize,
}

fn content_hash(run: &Run) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one((&run.input, &run.vars))
}

/// Why a case did not come out right, if it did not.
pub fn failure(run: &Run) -> Option<String> {
    match (&run.value, &run.expect) {
        (Some(value), Some(expect)) => crate::json::diff::changes(expect, value)
            .first()
            .map_or_else(
                || (!same(expect, value)).then(|| "the items are in another order".into()),
                |change| {
                    let shown =
                        |value: Option<&Value>| value.map_or("nothing".into(), crate::json::brief);
                    Some(format!(
                        "{}: expected {}; got {}",
                        change.path,
                        shown(change.before),
                        shown(change.after)
                    ))
                },
            ),
        (Some(_), None) => None,
        (None, _) => Some(
            run.calls()
                .last()
                .and_then(|last| last.issues.first())
                .map_or_else(|| run.reason.clone(), ToString::to_string),
        ),
    }
}
