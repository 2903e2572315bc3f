//! The exact request and response of a call, and the same request as a curl command.

use super::diagnostics;
use crate::json;
use crate::provider::api;
use crate::repair::{Attempt, Wire};
use crate::text::{duration, inert, inert_json};
use crate::wording::{Phrase, shown, tr};

const NO_BYTES: &str = "# This will not run as it is: a note stands for the bytes of each attachment.\n\
    # For a command that has them, use: reask export TASK --format curl --attach FILE\n";

pub fn describe(call: &Attempt) -> String {
    let retries: Vec<Phrase> = call.retries.iter().map(diagnostics::retry).collect();
    let mut out = format!("{}\n\n", figures(call).join(" · "));
    out += &section(
        tr!("Transport retries"),
        &shown(Phrase::join(&retries, "\n")),
    );
    out += &section(
        tr!("Warnings about what was sent"),
        &shown(Phrase::join(&call.schema_warnings, "\n")),
    );
    out += &section(
        tr!("Relaxed for strict mode"),
        &shown(Phrase::join(&call.relaxed, "\n")),
    );
    out += &section(tr!("Reasoning"), &call.reasoning);
    out += &section(tr!("Request"), &request(call));
    if let Some(wire) = &call.wire {
        let response = format!("{}\n{}", header_lines(&wire.response_headers), wire.body);
        out += &section(tr!("Response"), &response);
    }
    out
}

fn figures(call: &Attempt) -> Vec<String> {
    let mut figures = vec![status(call.wire.as_ref())];
    if let Some(wire) = &call.wire
        && let Some(ms) = wire.first_byte_ms
    {
        figures.push(tr!("first byte {time}", time = duration(ms)));
    }
    if call.ms > 0 {
        figures.push(tr!("total {time}", time = duration(call.ms)));
    }
    if let Some(usage) = call.usage {
        figures.push(tr!(
            "tokens {input} in, {output} out",
            input = usage.input,
            output = usage.output
        ));
    }
    if let Some(cost) = call.cost {
        figures.push(tr!("cost {cost}", cost = format!("{cost:.6}")));
    }
    if !call.stop_reason.is_empty() {
        figures.push(tr!(
            "stop reason {stop_reason}",
            stop_reason = call.stop_reason
        ));
    }
    figures
}

fn status(wire: Option<&Wire>) -> String {
    let Some(wire) = wire else {
        return tr!("no HTTP request was made");
    };
    match wire.status {
        Some(status) => tr!("status {status}", status),
        None => tr!("no response"),
    }
}

fn request(call: &Attempt) -> String {
    let body = json::pretty(&call.request);
    let Some(wire) = &call.wire else {
        return body;
    };
    let headers = header_lines(&wire.request_headers);
    format!("POST {}\n{headers}\n{body}", wire.url)
}

fn header_lines(headers: &[(String, String)]) -> String {
    headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\n"))
        .collect()
}

fn section(title: String, body: &str) -> String {
    if body.trim().is_empty() {
        return String::new();
    }
    format!("── {title}\n{}\n\n", body.trim_end())
}

/// A POSIX shell command. Everything is quoted, bar the variable that holds the key.
pub fn curl(call: &Attempt) -> Option<String> {
    let wire = call.wire.as_ref()?;
    let key = key_expansion(wire);
    let mut lines = vec![format!("curl -N --url {}", quote(&wire.url))];
    for (name, value) in &wire.request_headers {
        // With its idempotency key, the request could be answered with the earlier reply.
        if name != "idempotency-key" && is_header_name(name) {
            lines.push(format!("-H {}", header_word(name, value, key.as_deref())));
        }
    }
    let body = call.request.to_string();
    lines.push(format!("--data-raw {}", quote(&inert_json(&body))));
    let mut command = lines.join(" \\\n  ");
    if api::lacks_bytes(&call.request) {
        command.insert_str(0, NO_BYTES);
    }
    Some(inert(&command).into_owned())
}

/// `$NAME`, if that is safe for a shell to expand. A record may come from a stranger.
fn key_expansion(wire: &Wire) -> Option<String> {
    let name = wire.key_variable.as_ref()?;
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return None;
    }
    Some(format!("${name}"))
}

fn is_header_name(name: &str) -> bool {
    name.chars()
        .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}

fn header_word(name: &str, value: &str, key: Option<&str>) -> String {
    if let Some(key) = key
        && let Some(scheme) = value.strip_suffix(key)
    {
        return format!("{}\"{key}\"", quote(&format!("{name}: {scheme}")));
    }
    quote(&format!("{name}: {value}"))
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curl_says_when_it_lacks_an_attachment() {
        let mut request = serde_json::json!({"messages": [{"images": ["AAAA"]}]});
        api::without_bytes(&mut request);
        let call = Attempt {
            request,
            wire: Some(Wire::default()),
            ..Attempt::default()
        };
        let command = curl(&call).unwrap();
        assert!(command.starts_with("# This will not run as it is"));
        assert!(command.contains("[bytes not stored: 3 bytes, sha256 709e80c8"));
    }

    #[test]
    fn curl_quotes_text_and_leaves_the_key_as_a_variable() {
        let request_headers = vec![("authorization".into(), "Bearer $KEY".into())];
        let wire = Wire {
            url: "http://h/x".into(),
            request_headers,
            key_variable: Some("KEY".into()),
            ..Wire::default()
        };
        let call = Attempt {
            request: serde_json::json!(["it's $(x)"]),
            wire: Some(wire),
            ..Attempt::default()
        };
        assert_eq!(
            curl(&call).unwrap(),
            "curl -N --url 'http://h/x' \\\n  -H 'authorization: Bearer '\"$KEY\" \\\n  --data-raw '[\"it'\\''s $(x)\"]'"
        );
    }
}
