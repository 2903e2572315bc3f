//! Guesses a schema from example values.

use crate::named::{Named, named_enum};
use serde_json::{Map, Number, Value, json};

named_enum!(
    /// In the order in which a schema lists them.
    InferredType {
        Array = "array",
        Boolean = "boolean",
        Integer = "integer",
        Number = "number",
        Object = "object",
        String = "string",
        Null = "null",
    }
);

/// A schema that all of `examples` fit.
pub fn infer(examples: &[&Value]) -> Value {
    let types = types_of(examples);
    let mut schema = match types.as_slice() {
        [] => return json!({}),
        // A lone null says only that the value may be absent. Text is the likeliest filling.
        [InferredType::Null] => json!({"type": ["string", "null"]}),
        [only] => json!({"type": only}),
        several => json!({"type": several}),
    };
    let values = examples.iter().copied();
    if types.contains(&InferredType::String)
        && values.clone().filter_map(Value::as_str).all(is_date)
    {
        schema["format"] = "date".into();
    }
    if types.contains(&InferredType::Array) {
        let items: Vec<&Value> = values
            .clone()
            .filter_map(Value::as_array)
            .flatten()
            .collect();
        schema["items"] = infer(&items);
    }
    if types.contains(&InferredType::Object) {
        let objects: Vec<_> = values.filter_map(Value::as_object).collect();
        describe_members(&mut schema, &objects);
    }
    schema
}

fn types_of(examples: &[&Value]) -> Vec<InferredType> {
    let mut numbers = examples.iter().filter_map(|value| value.as_number());
    let are_whole = numbers.all(is_whole);
    let type_of = |value: &Value| match value {
        Value::Null => InferredType::Null,
        Value::Bool(_) => InferredType::Boolean,
        Value::Number(_) if are_whole => InferredType::Integer,
        Value::Number(_) => InferredType::Number,
        Value::String(_) => InferredType::String,
        Value::Array(_) => InferredType::Array,
        Value::Object(_) => InferredType::Object,
    };
    let mut types = InferredType::ALL.to_vec();
    types.retain(|one| examples.iter().any(|value| type_of(value) == *one));
    types
}

fn is_whole(number: &Number) -> bool {
    !number.as_str().contains(['.', 'e', 'E'])
}

fn is_date(text: &str) -> bool {
    text.len() == "YYYY-MM-DD".len() && text.parse::<jiff::civil::Date>().is_ok()
}

/// A key is required if every object has it.
fn describe_members(schema: &mut Value, objects: &[&Map<String, Value>]) {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for key in objects.iter().flat_map(|object| object.keys()) {
        if properties.contains_key(key) {
            continue;
        }
        let values: Vec<&Value> = objects
            .iter()
            .filter_map(|object| object.get(key))
            .collect();
        if values.len() == objects.len() {
            required.push(key.as_str());
        }
        properties.insert(key.clone(), infer(&values));
    }
    schema["properties"] = properties.into();
    schema["required"] = required.into();
    schema["additionalProperties"] = false.into();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_merged_into_one_schema() {
        let item = json!({"type": "object", "required": ["n", "day"], "additionalProperties": false,
            "properties": {"n": {"type": "number"}, "day": {"type": ["string", "null"], "format": "date"}, "note": {"type": "string"}}});
        assert_eq!(
            infer(&[&json!([{"n": 1, "day": "2026-01-02"}, {"n": 1.5, "day": null, "note": "x"}])]),
            json!({"type": "array", "items": item})
        );
    }
}
