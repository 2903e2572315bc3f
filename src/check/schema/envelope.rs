//! A schema copied with the request or the tool around it. Taken whole, it would accept anything.

use crate::error::{Error, Part};
use crate::json::{Document, Locator, Path, Step};
use crate::wording::phrase;
use serde_json::Value;

/// The keys that lead from a request or a tool towards its schema, and never hold it themselves.
const PASSAGES: [&str; 9] = [
    "tools",
    "toolConfig",
    "toolSpec",
    "functionDeclarations",
    "function_declarations",
    "generationConfig",
    "generation_config",
    "config",
    "output_format",
];
/// The keys that lead towards it, or hold it.
const HOLDERS: [&str; 6] = [
    "response_format",
    "json_schema",
    "output_config",
    "text",
    "format",
    "function",
];
const SCHEMA_KEYS: [&str; 11] = [
    "schema",
    "parameters",
    "parametersJsonSchema",
    "parameters_json_schema",
    "input_schema",
    "inputSchema",
    "responseSchema",
    "response_schema",
    "responseJsonSchema",
    "response_json_schema",
    TOOL_RESULT,
];
/// A model writes a tool's arguments, so the schema of its result is the last choice.
const TOOL_RESULT: &str = "outputSchema";
/// An envelope has none of these.
const SIGNS_OF_SCHEMA: [&str; 9] = [
    "properties",
    "required",
    "items",
    "enum",
    "const",
    "$ref",
    "allOf",
    "anyOf",
    "oneOf",
];
const JSON_TYPES: [&str; 7] = [
    "object", "array", "string", "number", "integer", "boolean", "null",
];

/// The schema inside, with its places in the whole text, and a warning for each other schema there.
/// Any other document comes back as it is.
pub fn unwrap(document: Document) -> (Document, Vec<Error>) {
    let mut places = Vec::new();
    find_schemas(&document.value, &Path::default(), &mut places);
    places
        .sort_by_key(|place| matches!(place.0.last(), Some(Step::Key(key)) if key == TOOL_RESULT));
    let Some((used, others)) = places.split_first() else {
        return (document, Vec::new());
    };
    let Some(inner) = part_at(&document, used) else {
        return (document, Vec::new());
    };
    let mut locator = Locator::new(&document);
    let mut warnings = Vec::new();
    for other in others {
        let message = phrase!(
            "`{other}` is ignored, since replies are checked against `{used}`; keep only the \
             schema that is meant",
            other,
            used
        );
        let span = locator.member(other);
        warnings.push(Error::new(message).within(Part::Schema).at(span));
    }
    (inner, warnings)
}

fn part_at(document: &Document, place: &Path) -> Option<Document> {
    let mut value = &document.value;
    let mut spans = &document.spans;
    for step in &place.0 {
        let (position, child) = match step {
            Step::Key(key) => {
                let position = value.as_object()?.keys().position(|name| name == key)?;
                (position, value.get(key)?)
            }
            Step::Index(index) => (*index, value.get(index)?),
        };
        value = child;
        spans = spans.children.get(position)?;
    }
    Some(Document {
        value: value.clone(),
        spans: spans.clone(),
    })
}

/// Adds the place of each schema in `envelope`, which is at `path`.
fn find_schemas(envelope: &Value, path: &Path, places: &mut Vec<Path>) {
    // Of several tools, none can be taken for the one that is meant.
    if let Some([only]) = envelope.as_array().map(Vec::as_slice) {
        return find_schemas(only, &path.index(0), places);
    }
    if is_schema(envelope) {
        return;
    }
    for (key, member) in envelope.as_object().into_iter().flatten() {
        let key = key.as_str();
        if holds_whole_schema(key, member) {
            places.push(path.key(key));
        } else if key == "inputSchema" && is_schema(&member["json"]) {
            places.push(path.key(key).key("json"));
        } else if PASSAGES.contains(&key) || HOLDERS.contains(&key) {
            find_schemas(member, &path.key(key), places);
        }
    }
}

/// Under `text` or `format`, a plain type is more likely a field that lacks its `properties`.
fn holds_whole_schema(key: &str, member: &Value) -> bool {
    if HOLDERS.contains(&key) {
        return member.get("properties").is_some();
    }
    SCHEMA_KEYS.contains(&key) && is_schema(member)
}

fn is_schema(node: &Value) -> bool {
    let has_json_type = match &node["type"] {
        Value::String(name) => JSON_TYPES.contains(&name.to_lowercase().as_str()),
        other => other.is_array(),
    };
    has_json_type || SIGNS_OF_SCHEMA.iter().any(|key| node.get(key).is_some())
}
