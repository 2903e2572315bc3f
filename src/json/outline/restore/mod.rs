//! Turns what stood in for something in a strict reply back into it, each as a recorded edit.

mod writing;

use super::literals::is_of_type;
use super::{Alternative, FormId, NamedKey, Outline, ROOT_PAIRS, RootChoice, Structure};
use crate::issue::FaultKind;
use crate::json::cleanup::{Cleaned, Edit, EditKind, Fault};
use crate::json::spans::Spans;
use crate::json::{Document, brief, same};
use crate::wording::for_model;
use serde_json::{Map, Value};
use std::collections::HashMap;

/// What a provider was told to write in place of what its strict mode cannot say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct StandIns {
    /// Every key had to be written, so null stands for one that is left out.
    pub null_means_absent: bool,
    /// A map was asked for as a list of pairs.
    pub maps_as_pairs: bool,
}

/// How to read null under a key that may be null and may be left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NullKeys {
    Keep,
    Remove,
}

impl StandIns {
    /// The reply as `schema` would have it. A fault is a map that gives one key two values.
    pub fn restore(
        self,
        schema: &Value,
        reply: &Cleaned,
        null_keys: NullKeys,
    ) -> Result<Cleaned, Box<Fault>> {
        let Some(outline) = self.outline_of(schema) else {
            return Ok(reply.clone());
        };
        let mut restorer = Restorer {
            null_keys,
            edits: reply.edits.clone(),
            ..Restorer::new(&outline, self)
        };
        let root = restorer.without_root_wrapper(Placed {
            value: &reply.document.value,
            spans: &reply.document.spans,
        });
        let document = restorer.restore(Some(Outline::ROOT), root)?;
        let mut edits = restorer.edits;
        edits.sort_by_key(|edit| edit.span.start);
        Ok(Cleaned {
            document,
            edits,
            warning: reply.warning.clone(),
        })
    }

    fn outline_of(self, schema: &Value) -> Option<Outline<'_>> {
        // The provider that has no optional keys has no choice at the root either.
        let root_choice = if self.null_means_absent {
            RootChoice::Fold
        } else {
            RootChoice::Keep
        };
        Outline::of(schema, root_choice).ok()
    }
}

/// A value of the reply, with its place in the text.
#[derive(Clone, Copy)]
struct Placed<'d> {
    value: &'d Value,
    spans: &'d Spans,
}

impl<'d> Placed<'d> {
    fn child(self, position: usize, value: &'d Value) -> Self {
        let spans = self.spans.children.get(position).unwrap_or(self.spans);
        Self { value, spans }
    }

    fn items(self) -> impl Iterator<Item = Self> {
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(move |(position, item)| self.child(position, item))
    }

    fn members(self) -> impl Iterator<Item = (&'d str, Self)> {
        let members = self.value.as_object().into_iter().flatten().enumerate();
        members.map(move |(position, (key, value))| (key.as_str(), self.child(position, value)))
    }

    fn member(self, name: &str) -> Option<Self> {
        let (_, member) = self.members().find(|(key, _)| *key == name)?;
        Some(member)
    }

    /// Another value in this one's place.
    fn replaced_by(self, value: Value, children: Vec<Spans>) -> Document {
        let spans = Spans {
            value: self.spans.value,
            member_start: self.spans.member_start,
            children: children.into(),
        };
        Document { value, spans }
    }
}

type Restored = Result<Document, Box<Fault>>;

struct Restorer<'o> {
    outline: &'o Outline<'o>,
    stand_ins: StandIns,
    null_keys: NullKeys,
    pair_names: [&'static str; 2],
    is_empty_list_ambiguous: bool,
    /// Without it, choices inside choices would take exponential time.
    known_fits: HashMap<(FormId, *const Value), bool>,
    edits: Vec<Edit>,
}

impl<'o> Restorer<'o> {
    fn new(outline: &'o Outline<'o>, stand_ins: StandIns) -> Self {
        Self {
            outline,
            stand_ins,
            null_keys: NullKeys::Keep,
            pair_names: outline.pair_names(),
            is_empty_list_ambiguous: outline.is_empty_list_ambiguous(),
            known_fits: HashMap::new(),
            edits: Vec::new(),
        }
    }

    fn without_root_wrapper<'d>(&self, root: Placed<'d>) -> Placed<'d> {
        if self.outline.is_root_a_map()
            && root.members().count() == 1
            && let Some(inner) = root.member(ROOT_PAIRS)
            && self.is_pairs(inner.value)
        {
            return inner;
        }
        root
    }

    /// With no form, the value may be anything.
    fn restore(&mut self, form: Option<FormId>, placed: Placed<'_>) -> Restored {
        if !placed.value.is_array() && !placed.value.is_object() {
            return Ok(placed.replaced_by(placed.value.clone(), Vec::new()));
        }
        let structure = match form {
            Some(form) => self.structure_written(form, placed.value),
            None => Some(&Structure::Any),
        };
        match (structure, placed.value) {
            (Some(Structure::Map(values)), Value::Array(_)) => self.map(Some(*values), placed),
            (Some(Structure::Map(values)), _) => self.object(&[], Some(*values), placed),
            (Some(Structure::Record { keys, .. }), _) => self.object(keys, None, placed),
            (Some(Structure::List { first, rest }), _) => self.list(first, *rest, placed),
            (Some(Structure::Any), list) if self.is_filled_pairs(list) => self.map(None, placed),
            (Some(Structure::Any), Value::Array(_)) => self.list(&[], None, placed),
            (Some(Structure::Any), _) => self.object(&[], None, placed),
            // The checks will say what is wrong with it.
            (Some(Structure::Scalar(_)) | None, _) => Ok(Document {
                value: placed.value.clone(),
                spans: placed.spans.clone(),
            }),
        }
    }

    fn list(&mut self, first: &[FormId], rest: Option<FormId>, placed: Placed<'_>) -> Restored {
        let mut items = Vec::new();
        let mut children = Vec::new();
        for (position, item) in placed.items().enumerate() {
            let item = self.restore(first.get(position).copied().or(rest), item)?;
            items.push(item.value);
            children.push(item.spans);
        }
        Ok(placed.replaced_by(items.into(), children))
    }

    fn object(
        &mut self,
        keys: &[NamedKey<'_>],
        others: Option<FormId>,
        placed: Placed<'_>,
    ) -> Restored {
        let mut members = Map::new();
        let mut children = Vec::new();
        for (name, member) in placed.members() {
            let key = keys.iter().find(|key| key.name == name);
            if let Some(key) = key
                && self.may_stand_for_absence(key, member.value)
                && (self.null_keys == NullKeys::Remove
                    || !self.outline.forms[key.form].allows_null())
            {
                let span = member.spans.member();
                self.edits.push(Edit::new(EditKind::StandInNull, span));
                continue;
            }
            let member = self.restore(key.map(|key| key.form).or(others), member)?;
            members.insert(name.into(), member.value);
            children.push(member.spans);
        }
        Ok(placed.replaced_by(members.into(), children))
    }

    fn map(&mut self, values: Option<FormId>, placed: Placed<'_>) -> Restored {
        let [key_name, value_name] = self.pair_names;
        let mut members = Map::new();
        let mut children = Vec::new();
        for pair in placed.items() {
            let (Some(key), Some(value)) = (pair.value[key_name].as_str(), pair.member(value_name))
            else {
                continue;
            };
            let mut member = self.restore(values, value)?;
            let span = pair.spans.value;
            match members.get(key) {
                None => {
                    member.spans.member_start = span.start;
                    members.insert(key.into(), member.value);
                    children.push(member.spans);
                }
                Some(earlier) if same(earlier, &member.value) => {
                    self.edits.push(Edit::new(EditKind::RepeatedMember, span));
                }
                Some(_) => {
                    let key = brief(&key.into());
                    let message = for_model!("gives the key {key} two values; give it once", key);
                    return Err(Fault::new(FaultKind::DuplicateKey, span, message));
                }
            }
        }
        let span = placed.spans.value;
        self.edits.push(Edit::new(EditKind::MapAsPairs, span));
        Ok(placed.replaced_by(members.into(), children))
    }

    fn may_stand_for_absence(&self, key: &NamedKey<'_>, value: &Value) -> bool {
        self.stand_ins.null_means_absent && !key.is_required && value.is_null()
    }

    fn is_pairs(&self, value: &Value) -> bool {
        let [key, content] = self.pair_names;
        let is_pair = |item: &Value| {
            let has_two_keys = item.as_object().is_some_and(|members| members.len() == 2);
            has_two_keys && item[key].is_string() && item.get(content).is_some()
        };
        let is_list_of_pairs = |items: &Vec<Value>| items.iter().all(is_pair);
        self.stand_ins.maps_as_pairs && value.as_array().is_some_and(is_list_of_pairs)
    }

    fn is_filled_pairs(&self, value: &Value) -> bool {
        value.get(0).is_some() && self.is_pairs(value)
    }

    /// The alternative that the model followed, or else the first that looks like it.
    fn structure_written(&mut self, form: FormId, value: &Value) -> Option<&'o Structure<'o>> {
        let alternatives = self.outline.forms[form].alternatives.iter();
        let mut candidates: Vec<&Alternative<'_>> = alternatives
            .filter(|one| self.has_brackets_of(&one.structure, value))
            .collect();
        // Whatever fits another alternative fits this one too.
        candidates.sort_by_key(|one| matches!(one.structure, Structure::Any));
        let first = *candidates.first()?;
        if candidates.len() == 1 {
            return Some(&first.structure);
        }
        let followed = candidates.into_iter().find(|one| self.follows(one, value));
        Some(&followed.unwrap_or(first).structure)
    }

    fn has_brackets_of(&self, structure: &Structure<'_>, value: &Value) -> bool {
        match structure {
            Structure::Any => true,
            Structure::Scalar(name) => is_of_type(value, name),
            Structure::List { .. } => value.is_array() && !self.is_filled_pairs(value),
            Structure::Map(_) => value.is_object() || self.is_pairs(value),
            Structure::Record { .. } => value.is_object(),
        }
    }

    fn fits(&mut self, form: FormId, value: &Value) -> bool {
        let place = (form, std::ptr::from_ref(value));
        if let Some(known) = self.known_fits.get(&place) {
            return *known;
        }
        let mut alternatives = self.outline.forms[form].alternatives.iter();
        let fits = alternatives.any(|one| self.follows(one, value));
        self.known_fits.insert(place, fits);
        fits
    }

    /// Whether `value` is written as `alternative` was sent. Bounds and patterns are not looked at.
    fn follows(&mut self, alternative: &Alternative<'_>, value: &Value) -> bool {
        if !self.has_brackets_of(&alternative.structure, value) {
            return false;
        }
        match (&alternative.structure, value) {
            (Structure::Scalar(_), _) => match &alternative.literals {
                Some(literals) => literals.iter().any(|literal| same(literal, value)),
                None => true,
            },
            (Structure::List { first, rest }, Value::Array(items)) => {
                items.iter().enumerate().all(|(position, item)| {
                    let form = first.get(position).or(rest.as_ref());
                    form.is_some_and(|form| self.fits(*form, item))
                })
            }
            (Structure::Map(_), Value::Array(pairs)) if pairs.is_empty() => {
                !self.is_empty_list_ambiguous
            }
            (Structure::Map(values), Value::Array(pairs)) => {
                let [_, content] = self.pair_names;
                pairs.iter().all(|pair| self.fits(*values, &pair[content]))
            }
            (Structure::Map(_), Value::Object(members)) => members.is_empty(),
            (Structure::Record { keys, .. }, Value::Object(members)) => {
                self.follows_record(keys, members)
            }
            _ => true,
        }
    }

    fn follows_record(&mut self, keys: &[NamedKey<'_>], members: &Map<String, Value>) -> bool {
        let mut named = 0;
        for key in keys {
            let Some(member) = members.get(key.name) else {
                if key.is_required {
                    return false;
                }
                continue;
            };
            if !self.may_stand_for_absence(key, member) && !self.fits(key.form, member) {
                return false;
            }
            named += 1;
        }
        named == members.len()
    }
}
