//! Which branch of an `anyOf` or `oneOf` a value was meant for.

use super::allowed::{self, AllowedList};
use super::subschemas::{CompiledSubschema, Subschemas, Union, UnionKind};
use super::violations::{self, Violation};
use crate::json::{Path, brief, children};
use crate::wording::for_model;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

/// A distance that took fewer steps is measured again, so that memory is not spent on every leaf.
const STEPS_WORTH_KEEPING: usize = 32;

pub enum UnionVerdict<'s> {
    Fits,
    /// The value's errors are those of `branch`, if it has any. `rivals` could be meant too.
    Closest {
        branch: &'s Value,
        rivals: Vec<&'s Value>,
    },
    Broken(Violation),
}

/// How far a value is from fitting a schema. The default is that it fits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    violations: usize,
    /// A pattern ran out of steps, so that the value may fit after all.
    is_in_doubt: bool,
}

impl Distance {
    fn add(&mut self, other: Self) {
        self.violations = self.violations.saturating_add(other.violations);
        self.is_in_doubt |= other.is_in_doubt;
    }
}

/// A wrong type or constant, which shows that a branch was not meant.
struct Blocker<'v> {
    /// From the union's value.
    pointer: String,
    got: &'v Value,
    wanted: AllowedList,
}

pub struct BranchJudge<'j, 's> {
    subschemas: &'j Subschemas<'s>,
    /// By the addresses of the schema and the value. Branches share what lies below them.
    distances: HashMap<(*const Value, *const Value), Distance>,
    steps: usize,
}

impl<'j, 's> BranchJudge<'j, 's> {
    pub fn new(subschemas: &'j Subschemas<'s>) -> Self {
        Self {
            subschemas,
            distances: HashMap::new(),
            steps: 0,
        }
    }

    pub fn judge(&mut self, union: &Union<'s>, value: &Value) -> UnionVerdict<'s> {
        let mut blockers = Vec::new();
        let mut candidates = Vec::new();
        for branch in union.branches {
            match self.blocker(branch, value) {
                Some(blocker) => blockers.push(blocker),
                None => candidates.push(branch),
            }
        }
        if let [branch] = candidates[..] {
            let rivals = Vec::new();
            return UnionVerdict::Closest { branch, rivals };
        }
        let mut measured = Vec::new();
        for branch in candidates {
            let distance = self.distance(branch, value);
            if distance == Distance::default() && union.kind == UnionKind::AnyOf {
                return UnionVerdict::Fits;
            }
            measured.push((distance, branch));
        }
        measured.sort_by_key(|(distance, _)| *distance);
        match measured.as_slice() {
            [] => UnionVerdict::Broken(wrong_choice(union.kind, blockers, value)),
            [_, (second, _), ..] if *second == Distance::default() => {
                UnionVerdict::Broken(Violation::several_fit(value))
            }
            [(best, _), ..] if *best == Distance::default() => UnionVerdict::Fits,
            [(_, branch), others @ ..] => UnionVerdict::Closest {
                branch,
                rivals: others.iter().map(|(_, rival)| *rival).collect(),
            },
        }
    }

    /// `schemas`, with all that they apply to this very value, in any branch that could be meant.
    pub fn possible(
        &self,
        schemas: Vec<&'s Value>,
        value: &Value,
    ) -> Vec<Rc<CompiledSubschema<'s>>> {
        self.closure(schemas, value, |subschema| {
            let branches = subschema.unions.iter().flat_map(|union| union.branches);
            branches
                .filter(|branch| self.blocker(branch, value).is_none())
                .collect()
        })
    }

    /// The same, in no branch.
    fn certain(&self, schemas: Vec<&'s Value>, value: &Value) -> Vec<Rc<CompiledSubschema<'s>>> {
        self.closure(schemas, value, |_| Vec::new())
    }

    fn closure(
        &self,
        schemas: Vec<&'s Value>,
        value: &Value,
        branches_of: impl Fn(&CompiledSubschema<'s>) -> Vec<&'s Value>,
    ) -> Vec<Rc<CompiledSubschema<'s>>> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = VecDeque::from(schemas);
        while let Some(node) = pending.pop_front() {
            if seen.insert(std::ptr::from_ref(node)) {
                let subschema = self.subschemas.get(node);
                pending.extend(self.subschemas.beside(&subschema, value));
                pending.extend(branches_of(&subschema));
                found.push(subschema);
            }
        }
        found
    }

    /// A wrong type at the union, or else a wrong constant one level down.
    fn blocker<'v>(&self, branch: &'s Value, value: &'v Value) -> Option<Blocker<'v>> {
        let applied = self.certain(vec![branch], value);
        for subschema in &applied {
            for error in subschema.own_errors(value) {
                let wanted = allowed::choices(&error);
                if error.instance_path().is_empty() && !wanted.is_empty() {
                    let pointer = String::new();
                    return Some(Blocker {
                        pointer,
                        got: value,
                        wanted,
                    });
                }
            }
        }
        for (step, child) in children(value) {
            let schemas = applied.iter().flat_map(|one| one.below(&step)).collect();
            if let Some(wanted) = self.wanted_tag(schemas, child) {
                let pointer = Path(vec![step]).pointer();
                return Some(Blocker {
                    pointer,
                    got: child,
                    wanted,
                });
            }
        }
        None
    }

    /// The one value that `schemas` allow, if `value` is not it.
    fn wanted_tag(&self, schemas: Vec<&'s Value>, value: &Value) -> Option<AllowedList> {
        for subschema in self.certain(schemas, value) {
            if subschema.get("const").is_none() && subschema.get("enum").is_none() {
                continue;
            }
            for error in subschema.own_errors(value) {
                let wanted = allowed::choices(&error);
                if wanted.len() == 1 && !matches!(error.kind(), Kind::Type { .. }) {
                    return Some(wanted);
                }
            }
        }
        None
    }

    fn distance(&mut self, node: &'s Value, value: &Value) -> Distance {
        self.steps += 1;
        let key = (std::ptr::from_ref(node), std::ptr::from_ref(value));
        if let Some(known) = self.distances.get(&key) {
            return *known;
        }
        // A reference that comes back to the same value adds nothing.
        self.distances.insert(key, Distance::default());
        let steps_before = self.steps;
        let distance = self.measure(node, value);
        if self.steps - steps_before < STEPS_WORTH_KEEPING {
            self.distances.remove(&key);
        } else {
            self.distances.insert(key, distance);
        }
        distance
    }

    fn measure(&mut self, node: &'s Value, value: &Value) -> Distance {
        let subschema = self.subschemas.get(node);
        let mut total = Distance::default();
        for error in subschema.own_errors(value) {
            match error.kind() {
                Kind::BacktrackLimitExceeded { .. } => total.is_in_doubt = true,
                _ => total.violations += violations::count(&error),
            }
        }
        let mut others = self.subschemas.beside(&subschema, value);
        for union in &subschema.unions {
            match self.judge(union, value) {
                UnionVerdict::Fits => {}
                UnionVerdict::Closest { branch, .. } => others.push(branch),
                UnionVerdict::Broken(_) => total.violations += 1,
            }
        }
        for other in others {
            total.add(self.distance(other, value));
        }
        for (step, child) in children(value) {
            self.steps += 1;
            for schema in subschema.below(&step) {
                if !self.subschemas.may_skip(schema, child) {
                    total.add(self.distance(schema, child));
                }
            }
        }
        total
    }
}

/// Every branch fails on one type or tag, so the choice itself is the error.
fn wrong_choice(kind: UnionKind, blockers: Vec<Blocker<'_>>, value: &Value) -> Violation {
    let (pointer, got) = match blockers.iter().max_by_key(|blocker| blocker.pointer.len()) {
        Some(deepest) => (deepest.pointer.clone(), deepest.got),
        None => (String::new(), value),
    };
    let mut wanted = AllowedList::default();
    for blocker in blockers {
        if blocker.pointer == pointer {
            wanted.append(blocker.wanted);
        }
    }
    let message = for_model!(
        "must be {allowed}; got {value}",
        allowed = wanted.phrase(),
        value = brief(got)
    );
    Violation::of_keyword(kind.keyword(), pointer, message)
}
