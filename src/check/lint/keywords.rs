//! Keywords that the validator ignores, and bounds that nothing can meet.

use super::mistakes::SchemaMistakes;
use crate::json::{Path, schema_tree as tree};
use crate::text;
use crate::wording::{Phrase, phrase};
use serde_json::{Map, Value};

/// The keywords that apply to one type alone.
struct TypeKeywords {
    type_name: &'static str,
    lower: &'static str,
    upper: &'static str,
    others: &'static [&'static str],
}

const TYPE_KEYWORDS: &[TypeKeywords] = &[
    TypeKeywords {
        type_name: "string",
        lower: "minLength",
        upper: "maxLength",
        others: &["pattern"],
    },
    TypeKeywords {
        type_name: "number",
        lower: "minimum",
        upper: "maximum",
        others: &["exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
    },
    TypeKeywords {
        type_name: "array",
        lower: "minItems",
        upper: "maxItems",
        others: &["items", "prefixItems", "contains", "uniqueItems"],
    },
    TypeKeywords {
        type_name: "object",
        lower: "minProperties",
        upper: "maxProperties",
        others: &["properties", "required"],
    },
];

impl TypeKeywords {
    fn applies_to(&self, types: &[String]) -> bool {
        types.iter().any(|name| match name.to_lowercase().as_str() {
            "integer" => self.type_name == "number",
            name => self.type_name == name,
        })
    }
}

/// The keywords of OpenAPI, providers and editors that are not meant to limit a value.
const NOTES: [&str; 10] = [
    "example",
    "externalDocs",
    "xml",
    "discriminator",
    "components",
    "propertyOrdering",
    "property_ordering",
    "enumNames",
    "enumDescriptions",
    "markdownDescription",
];

pub fn ignored(path: &Path, node: &Value, mistakes: &mut SchemaMistakes<'_>) {
    let Some(members) = node.as_object() else {
        return;
    };
    unknown_keywords(path, members, mistakes);
    let types = tree::types(members);
    for keywords in TYPE_KEYWORDS {
        if members.contains_key("type") && !keywords.applies_to(&types) {
            for_another_type(path, members, &types, keywords, mistakes);
        }
    }
}

pub fn unmeetable(path: &Path, node: &Value, mistakes: &mut SchemaMistakes<'_>) {
    for keywords in TYPE_KEYWORDS {
        crossed_bounds(path, node, keywords, mistakes);
    }
}

fn unknown_keywords(path: &Path, members: &Map<String, Value>, mistakes: &mut SchemaMistakes<'_>) {
    for (keyword, value) in members {
        let is_note = keyword.starts_with("x-") || NOTES.contains(&keyword.as_str());
        let is_translated = keyword == "nullable" && value.is_boolean();
        if tree::KEYWORDS.contains(&keyword.as_str()) || is_note || is_translated {
            continue;
        }
        let fix = fix_for_unknown(keyword, value);
        let message = phrase!(
            "`{keyword}` is not a keyword, so it is ignored; {fix}",
            keyword,
            fix
        );
        mistakes.add(path.key(keyword), message);
    }
}

fn fix_for_unknown(keyword: &str, value: &Value) -> Phrase {
    if keyword == "nullable" {
        phrase!("add \"null\" to `type`")
    } else if matches!(keyword, "min" | "max") {
        phrase!("did you mean `{keyword}imum`?", keyword)
    } else if let Some(near) = text::nearest(keyword, tree::KEYWORDS.iter().copied()) {
        phrase!("did you mean `{near}`?", near)
    } else if value.get("type").is_some() {
        phrase!("if it is a field, move it under `properties`")
    } else {
        phrase!("remove it, or start its name with `x-`")
    }
}

fn crossed_bounds(
    path: &Path,
    node: &Value,
    keywords: &TypeKeywords,
    mistakes: &mut SchemaMistakes<'_>,
) {
    if let Some(least) = node[keywords.lower].as_f64()
        && let Some(most) = node[keywords.upper].as_f64()
        && least > most
    {
        let message = phrase!(
            "`{lower}` is above `{upper}`, so no {type_name} can pass; swap them",
            lower = keywords.lower,
            upper = keywords.upper,
            type_name = keywords.type_name
        );
        mistakes.add(path.key(keywords.lower), message);
    }
}

/// Reports each of the `foreign` keywords in a node whose `types` they do not apply to.
fn for_another_type(
    path: &Path,
    members: &Map<String, Value>,
    types: &[String],
    foreign: &TypeKeywords,
    mistakes: &mut SchemaMistakes<'_>,
) {
    let mut report = |keyword: &str, meant: Option<&str>| {
        if !members.contains_key(keyword) {
            return;
        }
        let fix = match meant {
            Some(meant) => phrase!("did you mean `{near}`?", near = meant),
            None => phrase!("remove it, or change `type`"),
        };
        let type_name = foreign.type_name;
        let message = phrase!(
            "`{keyword}` is for {type_name}s only, so it is ignored here; {fix}",
            keyword,
            type_name,
            fix
        );
        mistakes.add(path.key(keyword), message);
    };
    let own = TYPE_KEYWORDS.iter().find(|own| own.applies_to(types));
    report(foreign.lower, own.map(|own| own.lower));
    report(foreign.upper, own.map(|own| own.upper));
    for keyword in foreign.others {
        report(keyword, None);
    }
}
