//! Finds the errors of an invalid value. It visits each part of the value once, in reading order,
//! with all the subschemas that apply there.

use super::error_log::ErrorLog;
use super::subschemas::{CompiledSubschema, Subschemas};
use super::unions::{BranchJudge, UnionVerdict};
use super::violations::Holders;
use crate::json::children;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;
use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

pub fn log_errors<'s>(
    subschemas: &Subschemas<'s>,
    root: &'s Value,
    value: &Value,
    log: &mut ErrorLog<'s, '_>,
) {
    let mut walk = ValueWalk {
        subschemas,
        judge: BranchJudge::new(subschemas),
    };
    walk.visit(vec![root], Vec::new(), value, log);
}

struct ValueWalk<'w, 's> {
    subschemas: &'w Subschemas<'s>,
    judge: BranchJudge<'w, 's>,
}

impl<'s> ValueWalk<'_, 's> {
    /// `rivals` would apply here, had a union above taken another branch.
    fn visit(
        &mut self,
        schemas: Vec<&'s Value>,
        mut rivals: Vec<&'s Value>,
        value: &Value,
        log: &mut ErrorLog<'s, '_>,
    ) {
        let found_before = log.findings.total();
        let applied = self.take_branches(schemas, &mut rivals, value, log);
        let rivals = self.judge.possible(rivals, value);
        let rival_nodes: Vec<&Value> = rivals.iter().map(|rival| rival.node).collect();
        let mut unevaluated = Vec::new();
        for subschema in &applied {
            let holders = Holders {
                own: subschema.node,
                rivals: &rival_nodes,
            };
            for error in subschema.own_errors(value) {
                if matches!(error.kind(), Kind::UnevaluatedProperties { .. }) {
                    unevaluated.push((subschema, error));
                } else {
                    log.error(&error, &subschema.place_of(&error), holders, value);
                }
            }
        }
        for (step, child) in children(value) {
            let mut schemas: Vec<&Value> =
                applied.iter().flat_map(|one| one.below(&step)).collect();
            schemas.retain(|schema| !self.subschemas.may_skip(schema, child));
            if !schemas.is_empty() {
                let rivals = rivals.iter().flat_map(|one| one.below(&step)).collect();
                log.below(step, |log| self.visit(schemas, rivals, child, log));
            }
        }
        // A subschema that fails evaluates nothing, but its keys are not the ones to remove.
        let has_other_errors = log.findings.total() > found_before;
        let is_excused = |key: &str| has_other_errors && applied.iter().any(|one| one.covers(key));
        for (subschema, error) in unevaluated {
            let place = subschema.place_of(&error);
            log.unevaluated_keys(&error, &place, subschema.node, value, &is_excused);
        }
    }

    /// All that applies to `value`, through the closest branch of each union.
    fn take_branches(
        &mut self,
        schemas: Vec<&'s Value>,
        rivals: &mut Vec<&'s Value>,
        value: &Value,
        log: &mut ErrorLog<'s, '_>,
    ) -> Vec<Rc<CompiledSubschema<'s>>> {
        let mut applied = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = VecDeque::from(schemas);
        while let Some(node) = pending.pop_front() {
            if !seen.insert(std::ptr::from_ref(node)) {
                continue;
            }
            let subschema = self.subschemas.get(node);
            pending.extend(self.subschemas.beside(&subschema, value));
            for union in &subschema.unions {
                match self.judge.judge(union, value) {
                    UnionVerdict::Fits => {}
                    UnionVerdict::Closest {
                        branch,
                        rivals: others,
                    } => {
                        pending.push_back(branch);
                        rivals.extend(others);
                    }
                    UnionVerdict::Broken(violation) => {
                        let place = format!("{}/{}", subschema.pointer, union.kind.keyword());
                        log.violation(violation, &place, value);
                    }
                }
            }
            applied.push(subschema);
        }
        applied
    }
}
