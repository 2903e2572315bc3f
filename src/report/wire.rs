//! The exact request and response of a call, and the same request as a curl command.

use crate::json;
use crate::repair::Attempt;
use crate::text::{duration, inert_json};

pub fn describe(call: &Attempt) -> String {
    let headers = |headers: &[(String, String)]| {
        headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\n"))
            .collect::<String>()
    };
    let section = |title: &str, body: String| {
        if body.trim().is_empty() {
            String::new()
        } else {
            format!("── {title}\n{}\n\n", body.trim_end())
        }
    };
    let wire = call.wire.as_ref();
    let facts = [
        Some(wire.map_or("no HTTP request was made".into(), |wire| {
            wire.status
                .map_or("no response".into(), |status| format!("status {status}"))
        })),
        wire.and_then(|wire| wire.first_byte_ms)
            .map(|ms| format!("first byte {}", duration(ms))),
        (call.ms > 0).then(|| format!("total {}", duration(call.ms))),
        call.usage
            .map(|usage| format!("tokens {} in, {} out", usage.input, usage.output)),
        call.cost.map(|cost| format!("cost {cost:.6}")),
        (!call.stop_reason.is_empty()).then(|| format!("stop reason {}", call.stop_reason)),
    ];
    [
        format!(
            "{}\n\n",
            facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
        ),
        section(
            "Transport retries",
            call.retries
                .iter()
                .map(|retry| super::diagnostics::retry(retry) + "\n")
                .collect(),
        ),
        section("Relaxed for strict mode", call.relaxed.join("\n")),
        section("Reasoning", call.reasoning.clone()),
        section(
            "Request",
            wire.map(|wire| format!("POST {}\n{}\n", wire.url, headers(&wire.request_headers)))
                .unwrap_or_default()
                + &json::pretty(&call.request),
        ),
        section(
            "Response",
            wire.map(|wire| format!("{}\n{}", headers(&wire.response_headers), wire.body))
                .unwrap_or_default(),
        ),
    ]
    .concat()
}

/// A POSIX shell command. Everything is quoted, bar the variable that holds the key.
pub fn curl(call: &Attempt) -> Option<String> {
    let wire = call.wire.as_ref()?;
    let quote = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    // A record may come from a stranger.
    let variable = wire
        .key_variable
        .as_ref()
        .filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        .map(|name| format!("${name}"));
    let is_header = |name: &str| {
        name != "idempotency-key"
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let header = |(name, value): &(String, String)| match variable
        .as_ref()
        .and_then(|variable| Some((value.strip_suffix(variable)?, variable)))
    {
        Some((scheme, variable)) => {
            format!(
                "  -H {}\"{variable}\" \\\n",
                quote(&format!("{name}: {scheme}"))
            )
        }
        None => format!("  -H {} \\\n", quote(&format!("{name}: {value}"))),
    };
    let headers: String = wire
        .request_headers
        .iter()
        .filter(|(name, _)| is_header(name))
        .map(header)
        .collect();
    Some(
        crate::text::inert(&format!(
            "curl -N --url {} \\\n{headers}  --data-raw {}",
            quote(&wire.url),
            quote(&inert_json(&call.request.to_string()))
        ))
        .into_owned(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repair::Wire;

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
