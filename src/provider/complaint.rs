//! An error from a server, read apart into its codes and its words.
//!
//! Errors quote the user's keys and text, so a cause is looked for in the codes. Words count only
//! where a server gives no code, and only if they are not such a quotation.

use super::api::Sign;
use super::echo;
use super::stream::{Frame, Framer};
use serde_json::Value;

/// Where an error names its kind, in words that a program may rely on.
const CODE_FIELDS: [&str; 8] = [
    "/code",
    "/type",
    "/status",
    "/error_type",
    "/details/error_code",
    "/metadata/error_type",
    "/metadata/provider_code",
    "/metadata/limit_source",
];

#[derive(Debug, Clone, PartialEq)]
pub struct Complaint {
    /// The error, and then the one that a gateway passes on inside it.
    errors: Vec<Value>,
    /// The conversation and the schema, in lower case.
    users_text: String,
}

impl Complaint {
    pub fn new(body: &str, users_text: &str) -> Self {
        let error = error_in(body);
        let passed_on = match &error["metadata"]["raw"] {
            Value::Null => None,
            Value::String(raw) => Some(error_in(raw)),
            raw => Some(error_in(&raw.to_string())),
        };
        Self {
            errors: [error].into_iter().chain(passed_on).collect(),
            users_text: users_text.to_lowercase(),
        }
    }

    pub fn errors(&self) -> &[Value] {
        &self.errors
    }

    /// What the server said, for the user to read.
    pub fn words(&self) -> String {
        let mut all = Vec::new();
        for error in &self.errors {
            let words = words_of(error).unwrap_or_else(|| error.to_string());
            all.push(words.trim().trim_end_matches('.').to_owned());
        }
        all.dedup();
        all.join(": ")
    }

    /// The HTTP status that the error gives as its code.
    pub fn status(&self) -> Option<u16> {
        let error = self.errors.first()?;
        ["code", "status", "status_code"]
            .iter()
            .filter_map(|key| error[key].to_string().trim_matches('"').parse().ok())
            .find(|status| (400..600).contains(status))
    }

    pub fn has_code(&self, part: &str) -> bool {
        let mut codes = self.errors.iter().flat_map(codes_of);
        codes.any(|code| code.to_lowercase().contains(part))
    }

    pub fn shows(&self, sign: Sign, status: u16) -> bool {
        match sign {
            Sign::Code(part) => self.has_code(part),
            Sign::WholeCode(whole) => {
                let mut codes = self.errors.iter().flat_map(codes_of);
                codes.any(|code| code.eq_ignore_ascii_case(whole))
            }
            Sign::Field(pointer) => {
                let mut fields = self
                    .errors
                    .iter()
                    .filter_map(|error| error.pointer(pointer));
                fields.any(|field| !field.is_null())
            }
            Sign::Opening(start) => self.messages().any(|message| message.starts_with(start)),
            Sign::Words(statuses, phrase) => statuses.contains(&status) && self.says(phrase),
        }
    }

    /// Whether the server finds fault with this field of the request.
    pub fn is_about(&self, field: &str) -> bool {
        let mut params = self.errors.iter().map(|error| &error["param"]);
        params.any(|param| param.as_str().is_some_and(|name| name.starts_with(field)))
            || self.says(field)
            || self.says(&field.replace('_', " "))
    }

    fn says(&self, phrase: &str) -> bool {
        self.messages()
            .any(|message| echo::is_said(phrase, &message, &self.users_text))
    }

    fn messages(&self) -> impl Iterator<Item = String> {
        let messages = self.errors.iter().filter_map(words_of);
        messages.map(|message| message.trim().to_lowercase())
    }
}

/// The error that a body or a stream event reports, in any provider's shape.
pub fn error_of(body: &Value) -> Option<&Value> {
    let body = body.get(0).unwrap_or(body);
    for error in [
        &body["error"],
        &body["response"]["error"],
        &body["choices"][0]["error"],
    ] {
        if is_filled(error) {
            return Some(error);
        }
    }
    if is_filled(&body["base_resp"]["status_code"]) {
        return Some(&body["base_resp"]);
    }
    let is_labelled = body["type"] == "error" || body["object"] == "error";
    // What a web framework answers in the model server's place.
    let has_words = body["message"].is_string() || body["msg"].is_string();
    let has_failed = is_filled(&body["code"]) || body["success"] == false;
    let is_bare = is_filled(&body["detail"]) || (has_words && has_failed);
    if is_labelled || (is_bare && body["choices"].is_null()) {
        Some(body)
    } else {
        None
    }
}

/// Some servers put a blank error into every good reply.
fn is_filled(field: &Value) -> bool {
    match field {
        Value::Null => false,
        Value::Bool(is_set) => *is_set,
        Value::Number(number) => number.as_u64() != Some(0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => members.values().any(is_filled),
    }
}

/// The error in a body, which may be JSON, a stream's event or plain text.
fn error_in(body: &str) -> Value {
    let Some(parsed) = body.parse().ok().or_else(|| error_event(body)) else {
        return body.into();
    };
    match error_of(&parsed) {
        // Beside an error that is no object, the body itself holds any code and message.
        Some(error) if error.is_object() => error.clone(),
        _ => parsed,
    }
}

fn error_event(body: &str) -> Option<Value> {
    let mut framer = Framer::default();
    let mut frames = framer.push(body.as_bytes());
    frames.extend(framer.finish());
    frames.into_iter().find_map(|frame| match frame {
        Frame::Event(event) if error_of(&event).is_some() => Some(event),
        _ => None,
    })
}

fn codes_of(error: &Value) -> Vec<&str> {
    let mut codes: Vec<&Value> = CODE_FIELDS
        .iter()
        .filter_map(|pointer| error.pointer(pointer))
        .collect();
    for detail in error["details"].as_array().into_iter().flatten() {
        codes.push(&detail["reason"]);
        for violation in detail["violations"].as_array().into_iter().flatten() {
            codes.push(&violation["quotaId"]);
        }
    }
    codes.into_iter().filter_map(Value::as_str).collect()
}

/// The message alone, without the fields that hand the request back.
fn words_of(error: &Value) -> Option<String> {
    let (parts, separator): (Vec<String>, _) = match error {
        Value::String(words) => return Some(words.clone()),
        Value::Array(errors) => (errors.iter().filter_map(words_of).collect(), "; "),
        Value::Object(_) => {
            let keys = ["error", "message", "detail", "msg", "status_msg"];
            let words = keys.iter().filter_map(|key| words_of(&error[key]));
            (place_of(error).into_iter().chain(words).collect(), ": ")
        }
        _ => return None,
    };
    Some(parts.join(separator)).filter(|words| !words.is_empty())
}

/// The field that a validator's error is about: `body.stream_options`.
fn place_of(error: &Value) -> Option<String> {
    let steps = error["loc"].as_array()?;
    let names: Vec<&str> = steps.iter().filter_map(Value::as_str).collect();
    Some(names.join("."))
}
