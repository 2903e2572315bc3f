//! Works `$ref`, `allOf`, `anyOf` and conditions out into a plain list of choices.

use super::TooIntricate;
use crate::json::{Path, schema_tree as tree};
use crate::limits;
use serde_json::Value;
use std::rc::Rc;

/// Two sets of choices are multiplied out only up to this many.
const MOST_COMBINATIONS: usize = 64;

#[derive(Clone)]
pub struct Subschema<'s> {
    pub path: Rc<Path>,
    pub node: &'s Value,
}

impl<'s> Subschema<'s> {
    /// Equal subschemas in two places are not the same one.
    pub fn address(&self) -> *const Value {
        std::ptr::from_ref(self.node)
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        let node = self.node.get(key)?;
        let path = Rc::new(self.path.key(key));
        Some(Self { path, node })
    }

    pub fn list(&self, keyword: &str) -> Vec<Self> {
        let mut found = Vec::new();
        if let Value::Array(items) = &self.node[keyword] {
            for (index, node) in items.iter().enumerate() {
                let path = Rc::new(self.path.key(keyword).index(index));
                found.push(Self { path, node });
            }
        }
        found
    }

    pub fn members(&self, keyword: &str) -> Vec<(&'s str, Self)> {
        let mut found = Vec::new();
        if let Value::Object(members) = &self.node[keyword] {
            for (name, node) in members {
                let path = Rc::new(self.path.key(keyword).key(name));
                found.push((name.as_str(), Self { path, node }));
            }
        }
        found
    }

    pub fn referred(&self, root: &'s Value) -> Option<Self> {
        let reference = self.node["$ref"].as_str()?;
        let node = tree::target(root, reference)?;
        let pointer = reference.trim_start_matches('#');
        let path = if pointer.starts_with('/') || pointer.is_empty() {
            Rc::new(Path::from_pointer(pointer, root))
        } else {
            Rc::clone(&self.path)
        };
        Some(Self { path, node })
    }

    fn accepts_nothing(&self) -> bool {
        let accepts_all = |node: &Value| match node {
            Value::Object(members) => members.is_empty(),
            other => *other == true,
        };
        *self.node == false || accepts_all(&self.node["not"])
    }

    /// Those that apply to the same value, but only under a condition.
    fn conditional(&self) -> Vec<Self> {
        let mut found = Vec::new();
        if self.node.get("if").is_some() {
            found.extend(self.get("then"));
            found.extend(self.get("else"));
        }
        for keyword in ["dependentSchemas", "dependencies"] {
            found.extend(self.members(keyword).into_iter().map(|(_, one)| one));
        }
        found.retain(|one| one.node.is_object());
        found
    }
}

/// The subschemas that describe one value.
#[derive(Clone, Default)]
pub struct Conjunction<'s> {
    pub certain: Vec<Subschema<'s>>,
    /// These may or may not apply, so they add keys and never take any away.
    pub possible: Vec<Subschema<'s>>,
}

impl<'s> Conjunction<'s> {
    pub fn of(subschema: Subschema<'s>) -> Self {
        Self {
            certain: vec![subschema],
            possible: Vec::new(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Subschema<'s>> {
        self.certain.iter().chain(&self.possible)
    }

    /// What is certain in all of `choices`. The rest of them is possible.
    pub fn common_to(choices: &[Self]) -> Self {
        let mut common = Self::default();
        for subschema in choices.iter().flat_map(Self::all) {
            if choices.iter().all(|one| holds(&one.certain, subschema)) {
                add(&mut common.certain, subschema);
            } else {
                add(&mut common.possible, subschema);
            }
        }
        common
    }
}

fn holds(list: &[Subschema<'_>], subschema: &Subschema<'_>) -> bool {
    list.iter().any(|one| one.address() == subschema.address())
}

pub fn add<'s>(list: &mut Vec<Subschema<'s>>, subschema: &Subschema<'s>) {
    if !holds(list, subschema) {
        list.push(subschema.clone());
    }
}

pub struct Expander<'s> {
    pub root: &'s Value,
    steps_left: usize,
}

type Choices<'s> = Result<Vec<Conjunction<'s>>, TooIntricate>;

impl<'s> Expander<'s> {
    pub fn new(root: &'s Value) -> Self {
        Self {
            root,
            steps_left: limits::OUTLINE_STEPS,
        }
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), TooIntricate> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(TooIntricate)?;
        Ok(())
    }

    /// The ways to satisfy `wanted`. In each, only the subschemas' own keywords are left to read.
    pub fn choices(&mut self, wanted: &Conjunction<'s>) -> Choices<'s> {
        if wanted.certain.is_empty() && !wanted.possible.is_empty() {
            return self.either(&wanted.possible, 0);
        }
        let mut choices = vec![Conjunction::default()];
        for subschema in &wanted.certain {
            let more = self.expand(subschema, 0)?;
            choices = self.both(choices, &more)?;
        }
        let possible = self.either(&wanted.possible, 0)?;
        self.with_possible(choices, &possible)
    }

    fn expand(&mut self, subschema: &Subschema<'s>, depth: usize) -> Choices<'s> {
        self.spend(1)?;
        if depth > limits::NESTING {
            return Err(TooIntricate);
        }
        if subschema.accepts_nothing() {
            return Ok(Vec::new());
        }
        let mut choices = vec![Conjunction::of(subschema.clone())];
        let referred = subschema.referred(self.root);
        for part in referred.iter().chain(&subschema.list("allOf")) {
            let more = self.expand(part, depth + 1)?;
            choices = self.both(choices, &more)?;
        }
        for keyword in ["anyOf", "oneOf"] {
            let branches = subschema.list(keyword);
            if !branches.is_empty() {
                let more = self.either(&branches, depth + 1)?;
                choices = self.both(choices, &more)?;
            }
        }
        let possible = self.either(&subschema.conditional(), depth + 1)?;
        self.with_possible(choices, &possible)
    }

    fn either(&mut self, branches: &[Subschema<'s>], depth: usize) -> Choices<'s> {
        let mut choices = Vec::new();
        for branch in branches {
            choices.extend(self.expand(branch, depth)?);
        }
        Ok(choices)
    }

    fn both(&mut self, left: Vec<Conjunction<'s>>, right: &[Conjunction<'s>]) -> Choices<'s> {
        let combinations = left.len() * right.len();
        if left.len() > 1 && right.len() > 1 && combinations > MOST_COMBINATIONS {
            return self.with_possible(left, right);
        }
        let mut choices = Vec::new();
        for one in &left {
            for other in right {
                let mut joined = one.clone();
                for subschema in &other.certain {
                    add(&mut joined.certain, subschema);
                }
                for subschema in &other.possible {
                    add(&mut joined.possible, subschema);
                }
                self.spend(joined.all().count())?;
                choices.push(joined);
            }
        }
        Ok(choices)
    }

    fn with_possible(
        &mut self,
        mut choices: Vec<Conjunction<'s>>,
        possible: &[Conjunction<'s>],
    ) -> Choices<'s> {
        for subschema in possible.iter().flat_map(Conjunction::all) {
            self.spend(choices.len())?;
            for choice in &mut choices {
                add(&mut choice.possible, subschema);
            }
        }
        Ok(choices)
    }
}
