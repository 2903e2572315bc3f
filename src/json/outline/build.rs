//! Makes a form of each set of subschemas that describes some place in a value.

use super::conjunction::{Conjunction, Expander, Subschema, add};
use super::literals::{self, AllowedTypes};
use super::{
    Alternative, Form, FormId, Keyword, NamedKey, OtherKeys, Outline, RootChoice, Structure,
    TooIntricate,
};
use crate::json::{Path, schema_tree as tree};
use crate::limits;
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

type Addresses = Vec<*const Value>;

struct FormBuilder<'s> {
    expander: Expander<'s>,
    /// What each form is to be made of, by its id.
    wanted: Vec<Conjunction<'s>>,
    ids: HashMap<(Addresses, Addresses), FormId>,
}

pub fn outline(schema: &Value, root_choice: RootChoice) -> Result<Outline<'_>, TooIntricate> {
    let mut builder = FormBuilder {
        expander: Expander::new(schema),
        wanted: Vec::new(),
        ids: HashMap::new(),
    };
    builder.id_of(Conjunction::of(Subschema {
        path: Rc::default(),
        node: schema,
    }));
    let mut forms = Vec::new();
    // Making one form asks for those inside it.
    while let Some(wanted) = builder.wanted.get(forms.len()).cloned() {
        let choices = builder.expander.choices(&wanted)?;
        let may_fold = forms.is_empty() && root_choice == RootChoice::Fold;
        let mut alternatives = Vec::new();
        if may_fold && choices.len() > 1 && choices.iter().all(is_record) {
            alternatives.push(builder.folded(&choices)?);
        } else {
            for choice in &choices {
                alternatives.extend(builder.alternatives(choice)?);
            }
        }
        forms.push(Form {
            path: wanted.all().next().map(path_of),
            labels: labels(wanted.certain.iter()),
            alternatives,
        });
    }
    Ok(Outline { forms })
}

impl<'s> FormBuilder<'s> {
    fn id_of(&mut self, wanted: Conjunction<'s>) -> FormId {
        let wanted = Conjunction {
            certain: self.past_bare_references(&wanted.certain),
            possible: self.past_bare_references(&wanted.possible),
        };
        let addresses = |list: &[Subschema<'_>]| list.iter().map(Subschema::address).collect();
        let key = (addresses(&wanted.certain), addresses(&wanted.possible));
        *self.ids.entry(key).or_insert_with(|| {
            self.wanted.push(wanted);
            self.wanted.len() - 1
        })
    }

    /// So that all references to one definition share its form.
    fn past_bare_references(&self, subschemas: &[Subschema<'s>]) -> Vec<Subschema<'s>> {
        let mut targets = Vec::new();
        for subschema in subschemas {
            let mut here = subschema.clone();
            for _ in 0..limits::NESTING {
                let is_bare = keywords(&here).all(|one| one.name == "$ref" || !asserts(one.name));
                match here.referred(self.expander.root) {
                    Some(target) if is_bare => here = target,
                    _ => break,
                }
            }
            add(&mut targets, &here);
        }
        targets
    }

    /// One for each type that `choice` allows.
    fn alternatives(
        &mut self,
        choice: &Conjunction<'s>,
    ) -> Result<Vec<Alternative<'s>>, TooIntricate> {
        let listed = literals::listed(&choice.certain);
        let types = literals::types(&choice.certain, listed.as_deref());
        let is_type_implied = matches!(types, AllowedTypes::Implied(_));
        let names = match types {
            AllowedTypes::Any => return Ok(vec![self.alternative(choice, None)?]),
            AllowedTypes::Stated(names) => names,
            AllowedTypes::Implied(name) => vec![name],
        };
        let mut alternatives = Vec::new();
        for name in names {
            let mut literals = listed.clone();
            if let Some(values) = &mut literals {
                values.retain(|value| literals::is_of_type(value, name));
            }
            alternatives.push(Alternative {
                is_type_implied,
                literals,
                ..self.alternative(choice, Some(name))?
            });
        }
        Ok(alternatives)
    }

    fn folded(&mut self, choices: &[Conjunction<'s>]) -> Result<Alternative<'s>, TooIntricate> {
        let mut folded = self.alternative(&Conjunction::common_to(choices), Some("object"))?;
        if let Structure::Record { keys, .. } = &mut folded.structure {
            let required: Vec<Vec<&str>> = choices.iter().map(required_names).collect();
            for key in keys {
                key.is_required = required.iter().all(|names| names.contains(&key.name));
            }
        }
        Ok(folded)
    }

    fn alternative(
        &mut self,
        choice: &Conjunction<'s>,
        type_name: Option<&'static str>,
    ) -> Result<Alternative<'s>, TooIntricate> {
        let structure = match type_name {
            None => Structure::Any,
            Some("array") => self.list(choice),
            Some("object") => self.object(choice),
            Some(name) => Structure::Scalar(name),
        };
        self.expander.spend(structure.inner_forms().len())?;
        let is_limit = |keyword: &Keyword<'_>| match keyword.name {
            "$ref" => {
                let reference = keyword.value.as_str().unwrap_or_default();
                tree::target(self.expander.root, reference).is_none()
            }
            name => is_limit_on(name, type_name),
        };
        let limits = choice.certain.iter().flat_map(keywords).filter(is_limit);
        Ok(Alternative {
            path: choice.certain.last().map(path_of).unwrap_or_default(),
            structure,
            is_type_implied: false,
            literals: None,
            labels: labels(choice.certain.iter().rev()),
            limits: limits.collect(),
        })
    }

    fn list(&mut self, choice: &Conjunction<'s>) -> Structure<'s> {
        let positions = choice.all().map(|one| leading_items(one).len()).max();
        let positions = positions.unwrap_or(0);
        let mut first = Vec::new();
        for position in 0..positions {
            let item = inside(choice, |one| {
                let own = leading_items(one).into_iter().nth(position);
                own.or_else(|| other_items(one))
            });
            first.push(self.id_of(unless_only_possible(item)));
        }
        let rest = inside(choice, other_items);
        let is_full = |one: &Subschema<'_>| {
            let most = one.node["maxItems"].as_u64();
            most.is_some_and(|most| most <= positions as u64)
        };
        let is_closed = rest.certain.iter().any(|one| *one.node == false);
        if is_closed || choice.certain.iter().any(is_full) {
            return Structure::List { first, rest: None };
        }
        let rest = Some(self.id_of(unless_only_possible(rest)));
        Structure::List { first, rest }
    }

    fn object(&mut self, choice: &Conjunction<'s>) -> Structure<'s> {
        let others = self.other_keys(choice);
        let mut names: Vec<&str> = Vec::new();
        for subschema in choice.all() {
            if let Value::Object(properties) = &subschema.node["properties"] {
                names.extend(properties.keys().map(String::as_str));
            }
        }
        let values = match others {
            OtherKeys::Wanted(values) => Some(values),
            OtherKeys::Unmentioned => Some(self.id_of(Conjunction::default())),
            OtherKeys::Forbidden => None,
        };
        if let Some(values) = values
            && names.is_empty()
        {
            return Structure::Map(values);
        }
        let required = required_names(choice);
        names.extend(&required);
        names.extend(choice.all().flat_map(names_sometimes_required));
        let required: HashSet<&str> = required.into_iter().collect();
        let mut seen = HashSet::new();
        let mut keys = Vec::new();
        for name in names.into_iter().filter(|name| seen.insert(*name)) {
            let described = inside(choice, |one| one.get("properties")?.get(name));
            let description = described.all().find_map(|one| one.node.get("description"));
            let form = if described.all().next().is_some() {
                Some(self.id_of(described))
            } else {
                values
            };
            keys.extend(form.map(|form| NamedKey {
                name,
                form,
                is_required: required.contains(name),
                description,
            }));
        }
        Structure::Record { keys, others }
    }

    fn other_keys(&mut self, choice: &Conjunction<'s>) -> OtherKeys {
        let mut values = Conjunction::default();
        for subschema in &choice.certain {
            let patterns = subschema.members("patternProperties");
            if let Some(additional) = subschema.get("additionalProperties") {
                if !patterns.is_empty() {
                    values.possible.push(additional);
                } else if *additional.node == false {
                    return OtherKeys::Forbidden;
                } else {
                    values.certain.push(additional);
                }
            }
            let patterns = patterns.into_iter().map(|(_, one)| one);
            values.possible.extend(patterns);
        }
        if values.all().next().is_none() {
            match inside(choice, |one| one.get("unevaluatedProperties"))
                .certain
                .pop()
            {
                None => return OtherKeys::Unmentioned,
                Some(rest) if *rest.node == false => return OtherKeys::Forbidden,
                Some(rest) => values.certain.push(rest),
            }
        }
        OtherKeys::Wanted(self.id_of(values))
    }
}

/// What the subschemas of `choice` say of one value inside it.
fn inside<'s>(
    choice: &Conjunction<'s>,
    pick: impl Fn(&Subschema<'s>) -> Option<Subschema<'s>>,
) -> Conjunction<'s> {
    Conjunction {
        certain: choice.certain.iter().filter_map(&pick).collect(),
        possible: choice.possible.iter().filter_map(&pick).collect(),
    }
}

/// An item that is described only under a condition may be anything.
fn unless_only_possible(item: Conjunction<'_>) -> Conjunction<'_> {
    if item.certain.is_empty() {
        return Conjunction::default();
    }
    item
}

/// Before 2020-12, `items` could be the list.
fn leading_items<'s>(subschema: &Subschema<'s>) -> Vec<Subschema<'s>> {
    if subschema.node["items"].is_array() {
        subschema.list("items")
    } else {
        subschema.list("prefixItems")
    }
}

fn other_items<'s>(subschema: &Subschema<'s>) -> Option<Subschema<'s>> {
    if subschema.node["items"].is_array() {
        subschema.get("additionalItems")
    } else {
        subschema.get("items")
    }
}

fn is_record(choice: &Conjunction<'_>) -> bool {
    let is_object = match literals::types(&choice.certain, None) {
        AllowedTypes::Any => false,
        AllowedTypes::Stated(names) => names == ["object"],
        AllowedTypes::Implied(name) => name == "object",
    };
    is_object && choice.all().any(|one| one.node["properties"].is_object())
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(Value::as_str)
}

fn required_names<'s>(choice: &Conjunction<'s>) -> Vec<&'s str> {
    let lists = choice.certain.iter().map(|one| &one.node["required"]);
    lists.flat_map(strings).collect()
}

fn names_sometimes_required<'s>(subschema: &Subschema<'s>) -> Vec<&'s str> {
    let mut names: Vec<&str> = strings(&subschema.node["required"]).collect();
    for keyword in ["dependentRequired", "dependencies"] {
        for (_, list) in subschema.members(keyword) {
            names.extend(strings(list.node));
        }
    }
    names
}

fn path_of(subschema: &Subschema<'_>) -> Path {
    Path::clone(&subschema.path)
}

fn keywords<'s>(subschema: &Subschema<'s>) -> impl Iterator<Item = Keyword<'s>> {
    let members = subschema.node.as_object().into_iter().flatten();
    members.map(|(name, value)| Keyword {
        path: path_of(subschema),
        name,
        value,
    })
}

/// The first title and the first description.
fn labels<'a, 's: 'a>(subschemas: impl Iterator<Item = &'a Subschema<'s>>) -> Vec<Keyword<'s>> {
    let mut labels: Vec<Keyword<'s>> = Vec::new();
    for keyword in subschemas.flat_map(keywords) {
        let is_label = matches!(keyword.name, "title" | "description");
        if is_label && labels.iter().all(|one| one.name != keyword.name) {
            labels.push(keyword);
        }
    }
    labels
}

fn asserts(keyword: &str) -> bool {
    tree::KEYWORDS.contains(&keyword) && !tree::is_annotation(keyword)
}

/// Whether a keyword says more of a value of this type than its structure does.
fn is_limit_on(keyword: &str, type_name: Option<&str>) -> bool {
    let types: &[&str] = match keyword {
        "not" | "if" | "oneOf" | "$dynamicRef" | "$recursiveRef" => return true,
        "minLength" | "maxLength" | "pattern" | "format" => &["string"],
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            &["number", "integer"]
        }
        "minItems" | "maxItems" | "uniqueItems" | "contains" | "unevaluatedItems" => &["array"],
        "minProperties" | "maxProperties" | "propertyNames" | "patternProperties"
        | "dependencies" | "dependentRequired" | "dependentSchemas" => &["object"],
        _ => return false,
    };
    type_name.is_none_or(|name| types.contains(&name))
}
