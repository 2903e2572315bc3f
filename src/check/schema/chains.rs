//! References that lead from one to the next without looking into the value.

use crate::json::{Path, Step, schema_tree as tree};
use crate::limits;
use crate::wording::phrase;
use serde_json::Value;
use std::collections::HashMap;
use std::fmt;

/// The keywords whose subschemas look at the same value as their parent.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];

pub enum ChainFault {
    Endless,
    TooLong,
}

impl fmt::Display for ChainFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Endless => phrase!(
                "this `$ref` leads back to itself without end; put it under `properties` or \
                     `items`"
            )
            .fmt(formatter),
            Self::TooLong => phrase!(
                "this `$ref` leads past the limit of {limit} references and branches in a row; \
                 point it nearer to the end of the chain",
                limit = limits::REFERENCE_CHAIN
            )
            .fmt(formatter),
        }
    }
}

/// The place of the first `$ref` that starts a faulty chain.
pub fn first_fault(root: &Value) -> Option<(Path, ChainFault)> {
    let mut search = ChainSearch {
        root,
        visits: HashMap::new(),
    };
    let mut found = None;
    tree::walk(root, &mut |path, node| {
        if found.is_none()
            && node.get("$ref").is_some()
            && let Err(fault) = search.length_from(node, 0)
        {
            found = Some((path.key("$ref"), fault));
        }
    });
    found
}

struct ChainSearch<'r> {
    root: &'r Value,
    /// By address, since equal subschemas in two places are not the same one.
    visits: HashMap<*const Value, SubschemaVisit>,
}

enum SubschemaVisit {
    Underway,
    Done { length: usize },
}

impl<'r> ChainSearch<'r> {
    /// The links of the longest chain that starts at `node`, which is `depth` links along one.
    fn length_from(&mut self, node: &'r Value, depth: usize) -> Result<usize, ChainFault> {
        // Under another `$id`, `#` means another document, which the validator resolves.
        if node.get("$id").is_some() && !std::ptr::eq(node, self.root) {
            return Ok(0);
        }
        let address = std::ptr::from_ref(node);
        let length = match self.visits.get(&address) {
            Some(SubschemaVisit::Underway) => return Err(ChainFault::Endless),
            Some(SubschemaVisit::Done { length }) => *length,
            None if depth > limits::REFERENCE_CHAIN => return Err(ChainFault::TooLong),
            None => {
                self.visits.insert(address, SubschemaVisit::Underway);
                let mut length = 0;
                for next in in_place_schemas(self.root, node) {
                    length = length.max(1 + self.length_from(next, depth + 1)?);
                }
                self.visits.insert(address, SubschemaVisit::Done { length });
                length
            }
        };
        if depth + length > limits::REFERENCE_CHAIN {
            return Err(ChainFault::TooLong);
        }
        Ok(length)
    }
}

/// The schemas that `node` applies to the very value that it looks at.
fn in_place_schemas<'r>(root: &'r Value, node: &'r Value) -> Vec<&'r Value> {
    let mut schemas = Vec::new();
    for (steps, child) in tree::children(node) {
        if let Some(Step::Key(keyword)) = steps.0.first()
            && IN_PLACE.contains(&keyword.as_str())
        {
            schemas.push(child);
        }
    }
    if let Some(reference) = node["$ref"].as_str() {
        schemas.extend(tree::target(root, reference));
    }
    schemas
}
