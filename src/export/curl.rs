//! A request as a POSIX shell command. Everything is quoted, bar the variables that hold keys.

use crate::provider::api::Preview;
use crate::provider::api::programs::Spliced;
use crate::text::{inert, inert_json};

/// Linux takes no argument over 128 KB.
const ARGUMENT_BYTES: usize = 100 << 10;

pub fn command(request: &Preview) -> String {
    let url = word("", &Spliced::url(&request.wire));
    let mut lines = vec![format!("curl -N -g --url {url}")];
    for (name, value) in Spliced::headers(&request.wire) {
        lines.push(format!("-H {}", word(&format!("{name}: "), &value)));
    }
    let body = quote(&inert_json(&request.body.to_string()));
    let mut command = String::new();
    if body.len() <= ARGUMENT_BYTES {
        lines.push(format!("--data-raw {body}"));
    } else {
        // printf is built into the shell, so the limit does not hold for it.
        command = format!("printf '%s' {body} |\n");
        lines.push("--data-binary @-".into());
    }
    command += &lines.join(" \\\n  ");
    format!("{}\n", inert(&command))
}

fn word(prefix: &str, text: &Spliced) -> String {
    let mut word = quote(&format!("{prefix}{}", text.before));
    if let Some(variable) = &text.variable {
        word += &format!("\"${variable}\"");
    }
    if !text.after.is_empty() {
        word += &quote(&text.after);
    }
    word
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
