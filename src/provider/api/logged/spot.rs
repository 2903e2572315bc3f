//! Places in a body. Gemini takes every key in camel or snake case, so a place matches either.

use crate::provider::api::reading::slot;
use serde_json::Value;

/// A value with its JSON Pointer. One that is absent is null.
#[derive(Clone)]
pub struct Spot<'v> {
    pub value: &'v Value,
    pub pointer: String,
}

impl<'v> Spot<'v> {
    pub fn root(value: &'v Value) -> Self {
        Self {
            value,
            pointer: String::new(),
        }
    }

    /// What is below, by keys with `/` between them.
    pub fn at(&self, keys: &str) -> Self {
        let mut spot = self.clone();
        for key in keys.split('/').filter(|key| !key.is_empty()) {
            let mut key = key.to_owned();
            if spot.value.get(&key).is_none() && spot.value.get(snake_case(&key)).is_some() {
                key = snake_case(&key);
            }
            spot.value = &spot.value[&key];
            spot.pointer = format!("{}/{key}", spot.pointer);
        }
        spot
    }

    /// The items of a list. A lone value stands for a list of one.
    pub fn items(&self) -> Vec<Self> {
        let item = |(index, value)| Self {
            value,
            pointer: format!("{}/{index}", self.pointer),
        };
        match self.value {
            Value::Null => Vec::new(),
            Value::Array(items) => items.iter().enumerate().map(item).collect(),
            _ => vec![self.clone()],
        }
    }

    pub fn given(self) -> Option<Self> {
        self.is_given().then_some(self)
    }

    pub fn is_given(&self) -> bool {
        !self.value.is_null()
    }

    pub fn text(&self) -> &'v str {
        self.value.as_str().unwrap_or_default()
    }

    pub fn kind(&self) -> &'v str {
        self.at("type").text()
    }
}

pub fn snake_case(key: &str) -> String {
    let mut snake = String::new();
    for letter in key.chars() {
        if letter.is_ascii_uppercase() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// Replaces a value that is there.
pub fn replace(body: &mut Value, pointer: &str, value: impl Into<Value>) {
    if let Some(old) = body.pointer_mut(pointer) {
        *old = value.into();
    }
}

/// Sets a field, and makes the objects above it.
pub fn put(body: &mut Value, place: &str, value: Value) {
    let pointer = Spot::root(body).at(place).pointer;
    let mut field = body;
    for key in pointer.split('/').skip(1) {
        field = slot(field, key);
    }
    *field = value;
}

/// Removes a field, and the objects above it that held nothing else.
pub fn clear(body: &mut Value, place: &str) {
    clear_pointer(body, &Spot::root(body).at(place).pointer);
}

pub fn clear_pointer(body: &mut Value, pointer: &str) {
    let Some((above, key)) = pointer.rsplit_once('/') else {
        return;
    };
    if let Some(Value::Object(fields)) = body.pointer_mut(above)
        && fields.shift_remove(key).is_some()
        && fields.is_empty()
    {
        clear_pointer(body, above);
    }
}

/// Makes a field of `body` what it is in `source`, or absent.
pub fn copy(body: &mut Value, source: &Value, place: &str) {
    match Spot::root(source).at(place).given() {
        Some(spot) => put(body, place, spot.value.clone()),
        None => clear(body, place),
    }
}

/// Puts any number of values in the place of one item of a list.
pub fn splice(body: &mut Value, pointer: &str, values: Vec<Value>) -> Option<()> {
    let (list, index) = pointer.rsplit_once('/')?;
    let list = body.pointer_mut(list)?.as_array_mut()?;
    let index: usize = index.parse().ok().filter(|index| *index < list.len())?;
    list.splice(index..=index, values);
    Some(())
}
