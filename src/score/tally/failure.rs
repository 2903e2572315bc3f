//! Why a case did not come out right.

use crate::json::{self, diff};
use crate::repair::Run;
use serde_json::Value;

/// Nothing if it did come out right.
pub fn failure(run: &Run) -> Option<String> {
    match &run.value {
        Some(value) => first_difference(run.expect.as_ref()?, value),
        None => Some(why_no_value(run)),
    }
}

fn first_difference(expect: &Value, value: &Value) -> Option<String> {
    match diff::changes(expect, value).first() {
        Some(change) => Some(format!(
            "{}: expected {}; got {}",
            change.path,
            shown(change.before),
            shown(change.after)
        )),
        None if json::same(expect, value) => None,
        None => Some("the items are in another order".into()),
    }
}

fn shown(value: Option<&Value>) -> String {
    match value {
        Some(value) => json::brief(value),
        None => "nothing".into(),
    }
}

fn why_no_value(run: &Run) -> String {
    match run.calls().last().and_then(|call| call.issues.first()) {
        Some(issue) => issue.to_string(),
        None => run.reason.clone(),
    }
}
