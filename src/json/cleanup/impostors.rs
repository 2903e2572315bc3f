//! Values that are no answer, and pass only because the schema is lax: an error's body, a call's
//! envelope, an object about something else.

use super::asked::Sought;
use super::calls::WrittenCall;
use super::doubt::Doubt;
use super::{Cleaned, EditKind, Fault};
use crate::issue::FaultKind;
use crate::wording::for_model;
use serde_json::Value;

/// The keys under which servers say what went wrong.
const COMPLAINT_KEYS: &[&str] = &["error", "errors", "message", "detail"];

/// What else an error's body holds.
const DETAIL_KEYS: &[&str] = &[
    "type",
    "object",
    "code",
    "status",
    "statusCode",
    "status_code",
    "success",
    "title",
    "details",
    "param",
    "path",
    "timestamp",
    "request_id",
    "error_description",
];

pub(super) fn doubt(answer: &Cleaned, sought: Sought<'_>) -> Option<Doubt> {
    let doubt = by_form(answer, sought)?;
    // Otherwise the schema's own errors say more.
    (sought.fits)(answer.value()).then_some(doubt)
}

fn by_form(answer: &Cleaned, sought: Sought<'_>) -> Option<Doubt> {
    let value = answer.value();
    let asked = sought.asked;
    let fault = |message: String| Fault::new(FaultKind::NotAnswer, answer.span(), message);

    if let Some(call) = WrittenCall::of(value)
        && !call.is_asked_for(sought)
        && call.holds_keys(asked)
    {
        let message = for_model!("is a call to a tool; give its arguments alone");
        return Some(Doubt::Grave(fault(message)));
    }

    let has_keys = value.as_object().is_some_and(|members| !members.is_empty());
    let is_stranger = has_keys && asked.lists_its_keys() && !asked.names_a_key_of(value);
    // Some servers put the body in a list.
    let body = match value.as_array().map(Vec::as_slice) {
        Some([only]) => only,
        _ => value,
    };
    let is_api_error = body["error"]["message"].is_string() && !asked.names("error");
    if (is_stranger || is_api_error) && is_error_body(body) {
        let fault = fault(for_model!(
            "is an error message, not an answer; give the data that was asked for"
        ));
        if asked.lists_its_keys() {
            return Some(Doubt::Grave(fault));
        }
        return Some(Doubt::Slight(fault));
    }

    if !is_stranger {
        return None;
    }
    let fault = fault(for_model!(
        "has none of the keys that the schema names; give the data under those keys"
    ));
    let is_in_prose = answer.edits.iter().any(|edit| edit.kind == EditKind::Prose);
    // The schema's check names a needless key around the answer.
    let mut members = value.as_object()?.values();
    let is_wrapper = members.len() == 1 && members.any(|inner| asked.names_a_key_of(inner));
    if is_in_prose && !is_wrapper {
        return Some(Doubt::Grave(fault));
    }
    Some(Doubt::Slight(fault))
}

fn is_error_body(value: &Value) -> bool {
    let Some(members) = value.as_object() else {
        return false;
    };
    let is_complaint = |key: &String| COMPLAINT_KEYS.contains(&key.as_str());
    let belongs = |key: &String| is_complaint(key) || DETAIL_KEYS.contains(&key.as_str());
    members.keys().any(is_complaint) && members.keys().all(belongs)
}
