//! A JSON Schema that an app wrote into its prompt, as instructor's JSON modes do.

use crate::repair::{Message, Role};
use serde_json::{Deserializer, Value};

/// Each try may read far, so a text full of braces is given up on.
const MOST_TRIES: usize = 200;

/// The first schema of an object or a list in the system text.
pub fn embedded_schema(messages: &[Message]) -> Option<Value> {
    let mut systems = messages.iter().filter(|turn| turn.role == Role::System);
    systems.find_map(|turn| schema_in(&turn.text))
}

fn schema_in(text: &str) -> Option<Value> {
    let mut rest = text;
    for _ in 0..MOST_TRIES {
        rest = rest.get(rest.find('{')?..)?;
        let mut values = Deserializer::from_str(rest).into_iter::<Value>();
        let read = match values.next()? {
            Ok(value) if is_schema(&value) => return Some(value),
            Ok(_) => values.byte_offset(),
            Err(_) => 1,
        };
        rest = rest.get(read..)?;
    }
    None
}

fn is_schema(value: &Value) -> bool {
    let is_of_object = value["type"] == "object" && value["properties"].is_object();
    let is_of_list = value["type"] == "array" && value["items"].is_object();
    let is_declared = value["$schema"].is_string() || value["$defs"].is_object();
    is_of_object || is_of_list || is_declared
}
