//! A schema reduced to what a provider's strict mode can say: each value is one of a few
//! alternatives, each of one type, with `$ref`, `allOf` and conditions worked in.
//!
//! The schema that is sent is written from the outline, and a reply is read back by it, so the two
//! agree on what stands for what.

mod build;
mod conjunction;
mod literals;
mod restore;

pub use restore::{NullKeys, StandIns};

use super::Path;
use serde_json::Value;

/// The one key of a reply whose root is a map. Some providers take only an object there.
pub const ROOT_PAIRS: &str = "pairs";

/// An index into [`Outline::forms`]. Forms may refer to each other in a loop.
pub type FormId = usize;

pub struct Outline<'s> {
    pub forms: Vec<Form<'s>>,
}

/// What to do with a root that is a choice between objects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RootChoice {
    Keep,
    /// Make it one object with the keys of them all.
    Fold,
}

/// The schema's combinations are too many to work out.
#[derive(Debug)]
pub struct TooIntricate;

/// What may stand at one place in a value. With no alternative, nothing may.
#[derive(Default)]
pub struct Form<'s> {
    /// Where the schema describes it. What it does not describe may be anything.
    pub path: Option<Path>,
    pub labels: Vec<Keyword<'s>>,
    pub alternatives: Vec<Alternative<'s>>,
}

pub struct Alternative<'s> {
    pub path: Path,
    pub structure: Structure<'s>,
    /// Whether the type is only suggested, as `properties` suggests an object.
    pub is_type_implied: bool,
    /// What `enum` and `const` allow of this type.
    pub literals: Option<Vec<&'s Value>>,
    /// `title` and `description`.
    pub labels: Vec<Keyword<'s>>,
    /// The keywords that bear on this type and are not part of the structure.
    pub limits: Vec<Keyword<'s>>,
}

#[derive(Clone)]
pub struct Keyword<'s> {
    /// Of the subschema that holds it.
    pub path: Path,
    pub name: &'s str,
    pub value: &'s Value,
}

pub enum Structure<'s> {
    Any,
    /// With the name of its type.
    Scalar(&'static str),
    List {
        first: Vec<FormId>,
        rest: Option<FormId>,
    },
    /// An object that names no key.
    Map(FormId),
    Record {
        keys: Vec<NamedKey<'s>>,
        others: OtherKeys,
    },
}

pub struct NamedKey<'s> {
    pub name: &'s str,
    pub form: FormId,
    pub is_required: bool,
    /// It may stand beside a `$ref`, so it is not always the form's.
    pub description: Option<&'s Value>,
}

#[derive(Clone, Copy)]
pub enum OtherKeys {
    Forbidden,
    /// Allowed only because the schema does not speak of them.
    Unmentioned,
    Wanted(FormId),
}

impl<'s> Outline<'s> {
    pub const ROOT: FormId = 0;

    pub fn of(schema: &'s Value, root_choice: RootChoice) -> Result<Self, TooIntricate> {
        build::outline(schema, root_choice)
    }

    pub fn is_root_a_map(&self) -> bool {
        let mut root = self.forms[Self::ROOT].structures().peekable();
        root.peek().is_some() && root.all(|one| matches!(one, Structure::Map(_)))
    }

    /// The two keys of a pair. No object of the schema may be taken for one.
    pub fn pair_names(&self) -> [&'static str; 2] {
        let looks_like_pair = |structure: &Structure<'_>| match structure {
            Structure::Record { keys, .. } => ["key", "value"]
                .iter()
                .all(|name| keys.iter().any(|key| key.name == *name)),
            _ => false,
        };
        if self.structures().any(looks_like_pair) {
            ["key_in_map", "value_in_map"]
        } else {
            ["key", "value"]
        }
    }

    /// Whether `[]` might be an empty list as well as an empty map, which must then be `{}`.
    pub fn is_empty_list_ambiguous(&self) -> bool {
        let has_list = self
            .structures()
            .any(|one| matches!(one, Structure::List { .. } | Structure::Any));
        let chooses_containers = self.forms.iter().any(|form| {
            let is_container = |one: &&Structure<'_>| !matches!(one, Structure::Scalar(_));
            form.structures().filter(is_container).count() > 1
        });
        has_list && chooses_containers
    }

    pub fn structures(&self) -> impl Iterator<Item = &Structure<'s>> {
        self.forms.iter().flat_map(Form::structures)
    }
}

impl<'s> Form<'s> {
    pub fn structures(&self) -> impl Iterator<Item = &Structure<'s>> {
        self.alternatives.iter().map(|one| &one.structure)
    }

    pub fn allows_null(&self) -> bool {
        self.structures()
            .any(|one| matches!(one, Structure::Any | Structure::Scalar("null")))
    }
}

impl Structure<'_> {
    /// The forms of the values inside.
    pub fn inner_forms(&self) -> Vec<FormId> {
        match self {
            Self::Any | Self::Scalar(_) => Vec::new(),
            Self::List { first, rest } => first.iter().chain(rest).copied().collect(),
            Self::Map(values) => vec![*values],
            Self::Record { keys, others } => {
                let mut forms: Vec<FormId> = keys.iter().map(|key| key.form).collect();
                if let OtherKeys::Wanted(values) = others {
                    forms.push(*values);
                }
                forms
            }
        }
    }
}
