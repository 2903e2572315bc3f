//! Fuzzes the cleanup scanner. Its modules are compiled in directly, since the library does not export them.
#![no_main]
#![allow(dead_code, unused_imports, unused_macros)]

#[path = "../../src/issue.rs"]
mod issue;
#[path = "../../src/json/mod.rs"]
mod json;
#[path = "../../src/limits.rs"]
mod limits;
#[path = "../../src/named.rs"]
mod named;
#[path = "../../src/text/mod.rs"]
mod text;
#[path = "../../src/wording/mod.rs"]
mod wording;

use issue::FaultKind;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|raw: &str| {
    let fits = |value: &Value| value.is_array() || value.is_object();
    // serde_json reads keys that begin so as its own markers.
    let plain = serde_json::from_str::<Value>(raw)
        .ok()
        .filter(|value| fits(value) && !raw.contains("$serde"));
    let mut spans = Vec::new();
    match json::cleanup::clean(raw, &fits) {
        Ok(cleaned) => {
            let is_kept = plain.is_none_or(|plain| json::same(&plain, &cleaned.document.value));
            assert!(is_kept, "valid JSON was altered");
            let children = &cleaned.document.spans.children;
            spans.extend(cleaned.edits.iter().map(|edit| edit.span));
            spans.extend(children.iter().map(|child| child.value));
        }
        Err(fault) => {
            let ate_letter = fault.kind == FaultKind::BadEscape && raw.contains('\\');
            let has_cause =
                ate_letter || matches!(fault.kind, FaultKind::DuplicateKey | FaultKind::TooDeep);
            assert!(plain.is_none() || has_cause, "valid JSON was refused");
            spans.push(fault.span);
        }
    }
    for span in spans {
        let text = raw.get(span.start..span.end);
        assert!(text.is_some(), "a span is off a character boundary");
    }
});
