//! A schema taken apart, so that each subschema can be asked about a value without those inside it.
//!
//! Asked for its errors, the validator builds all of them at once, for every branch of every union.
//! Under a recursive union, their number multiplies at each level of the value.

use super::own_keywords;
use super::places::SchemaPlaces;
use crate::json::Step;
use jsonschema::{Draft, ValidationError, ValidationOptions, Validator};
use serde_json::{Value, json};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

/// For so many values, it pays to compile a subschema whole, and skip those that fit it.
const MANY_VALUES: usize = 1000;

pub struct Subschemas<'s> {
    options: ValidationOptions<'s>,
    places: SchemaPlaces<'s>,
    draft: Draft,
    compiled: RefCell<HashMap<*const Value, Rc<CompiledSubschema<'s>>>>,
}

pub struct CompiledSubschema<'s> {
    pub node: &'s Value,
    pub pointer: String,
    pub unions: Vec<Union<'s>>,
    /// The members of `node` that have a meaning in its draft.
    keywords: HashMap<&'s str, &'s Value>,
    /// What its references point at.
    pub targets: Vec<&'s Value>,
    /// Each pattern of `patternProperties`, and its schema.
    patterns: Vec<(Validator, &'s Value)>,
    /// Checks all but the subschemas that this type hands out.
    own: Option<Validator>,
    whole: OnceCell<Option<Validator>>,
    values_met: Cell<usize>,
}

pub struct Union<'s> {
    pub kind: UnionKind,
    pub branches: &'s [Value],
}

#[derive(Clone, Copy, PartialEq)]
pub enum UnionKind {
    AnyOf,
    OneOf,
}

impl UnionKind {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::AnyOf => "anyOf",
            Self::OneOf => "oneOf",
        }
    }
}

impl<'s> CompiledSubschema<'s> {
    pub fn own_errors<'e>(&'e self, value: &'e Value) -> impl Iterator<Item = ValidationError<'e>> {
        self.own.iter().flat_map(|own| own.iter_errors(value))
    }

    /// The pointer to the keyword behind one of its own errors.
    pub fn place_of(&self, error: &ValidationError<'_>) -> String {
        let is_behind_reference = error.evaluation_path() != error.schema_path();
        if is_behind_reference {
            return error.schema_path().as_str().into();
        }
        format!("{}{}", self.pointer, error.schema_path().as_str())
    }

    pub fn get(&self, keyword: &str) -> Option<&'s Value> {
        self.keywords.get(keyword).copied()
    }

    pub fn list(&self, keyword: &str) -> Option<&'s [Value]> {
        Some(self.get(keyword)?.as_array()?)
    }

    /// The schemas that it gives the member or item at `step`.
    pub fn below(&self, step: &Step) -> Vec<&'s Value> {
        match step {
            Step::Key(key) => self.of_member(key),
            Step::Index(index) => Vec::from_iter(self.of_item(*index)),
        }
    }

    pub fn covers(&self, key: &str) -> bool {
        !self.of_member(key).is_empty()
    }

    fn of_member(&self, key: &str) -> Vec<&'s Value> {
        let named = self.get("properties").and_then(|named| named.get(key));
        let mut schemas = Vec::from_iter(named);
        for (pattern, schema) in &self.patterns {
            if pattern.is_valid(&key.into()) {
                schemas.push(schema);
            }
        }
        if schemas.is_empty() {
            schemas.extend(self.of_others("additionalProperties"));
        }
        schemas
    }

    fn of_item(&self, index: usize) -> Option<&'s Value> {
        if let Some(first_items) = self.list("items") {
            return first_items.get(index).or(self.of_others("additionalItems"));
        }
        let first_items = self.list("prefixItems").unwrap_or_default();
        first_items.get(index).or(self.get("items"))
    }

    /// A `false` here is the subschema's own error, which tells more.
    fn of_others(&self, keyword: &str) -> Option<&'s Value> {
        self.get(keyword).filter(|schema| schema.is_object())
    }
}

impl<'s> Subschemas<'s> {
    /// None if the schema has a meaning only as a whole.
    pub fn new(root: &'s Value, draft: Draft, options: ValidationOptions<'s>) -> Option<Self> {
        let places = SchemaPlaces::new(root, draft)?;
        if places.has_shifting_anchor() {
            return None;
        }
        Some(Self {
            options,
            places,
            draft,
            compiled: RefCell::default(),
        })
    }

    /// Each is compiled when a value first reaches it.
    pub fn get(&self, node: &'s Value) -> Rc<CompiledSubschema<'s>> {
        let mut compiled = self.compiled.borrow_mut();
        let entry = compiled.entry(node);
        Rc::clone(entry.or_insert_with(|| Rc::new(self.compile(node))))
    }

    /// The other schemas that `subschema` applies to this very value, apart from its unions.
    pub fn beside(&self, subschema: &CompiledSubschema<'s>, value: &Value) -> Vec<&'s Value> {
        let mut schemas = subschema.targets.clone();
        schemas.extend(subschema.list("allOf").unwrap_or_default());
        if let Some(condition) = subschema.get("if") {
            let holds = self.fits(condition, value);
            schemas.extend(subschema.get(if holds { "then" } else { "else" }));
        }
        for keyword in ["dependentSchemas", "dependencies"] {
            let dependents = subschema.get(keyword).and_then(Value::as_object);
            for (key, schema) in dependents.into_iter().flatten() {
                if !schema.is_array() && value.get(key).is_some() {
                    schemas.push(schema);
                }
            }
        }
        schemas
    }

    /// Whether `child` is quickly known to fit `node`.
    pub fn may_skip(&self, node: &'s Value, child: &Value) -> bool {
        let subschema = self.get(node);
        subschema.values_met.update(|count| count + 1);
        subschema.values_met.get() > MANY_VALUES && self.fits(node, child)
    }

    fn fits(&self, node: &'s Value, value: &Value) -> bool {
        let subschema = self.get(node);
        let whole = subschema
            .whole
            .get_or_init(|| self.build(&self.places.link(node), self.draft));
        whole.as_ref().is_some_and(|whole| whole.is_valid(value))
    }

    fn compile(&self, node: &'s Value) -> CompiledSubschema<'s> {
        let pointer = self.places.pointer(node).to_owned();
        let draft = self.places.draft_at(&pointer).unwrap_or(self.draft);
        let mut subschema = CompiledSubschema {
            node,
            pointer,
            unions: Vec::new(),
            keywords: keywords_in(node, draft),
            targets: Vec::new(),
            patterns: Vec::new(),
            own: None,
            whole: OnceCell::new(),
            values_met: Cell::new(0),
        };
        for kind in [UnionKind::AnyOf, UnionKind::OneOf] {
            if let Some(branches) = subschema.list(kind.keyword()) {
                subschema.unions.push(Union { kind, branches });
            }
        }
        if let Some(Value::Object(patterns)) = subschema.get("patternProperties") {
            for (pattern, schema) in patterns {
                if let Some(check) = self.build(&json!({"pattern": pattern}), draft) {
                    subschema.patterns.push((check, schema));
                }
            }
        }
        for keyword in ["$ref", "$dynamicRef", "$recursiveRef"] {
            if let Some(Value::String(reference)) = subschema.get(keyword) {
                let target = self.places.target(&subschema.pointer, keyword, reference);
                subschema.targets.extend(target);
            }
        }
        subschema.own = self.build(&own_keywords::of(&subschema, &self.places), draft);
        subschema
    }

    fn build(&self, schema: &Value, draft: Draft) -> Option<Validator> {
        let options = self.options.clone().with_draft(draft);
        options
            .with_registry(&self.places.registry)
            .build(schema)
            .ok()
    }
}

fn keywords_in(node: &Value, draft: Draft) -> HashMap<&str, &Value> {
    // Up to draft 7, a reference stands alone.
    if draft <= Draft::Draft7
        && let Some(reference) = node.get("$ref")
    {
        return HashMap::from([("$ref", reference)]);
    }
    let members = node.as_object().into_iter().flatten();
    members
        .map(|(keyword, value)| (keyword.as_str(), value))
        .filter(|(keyword, _)| draft.is_known_keyword(keyword))
        .collect()
}
