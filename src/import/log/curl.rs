//! Copied curl commands. Of each, only the address and the body are taken.

use super::shell::{self, ShellCommand};
use super::{Receive, not_json};
use crate::error::Result;
use crate::files;
use crate::import::entry::{Found, LogEntry, Whence};
use crate::import::factor::pattern;
use crate::provider::api::logged::api_of_path;
use crate::wording::{Phrase, phrase};
use std::path::Path;

const BODY_OPTIONS: [&str; 6] = [
    "-d",
    "--data",
    "--data-raw",
    "--data-binary",
    "--data-ascii",
    "--json",
];

/// Their values may look like an address, or hold a key.
const OTHER_OPTIONS: &str = "-H --header -u --user -b --cookie -e --referer -x --proxy -o --output \
    -A --user-agent -X --request --oauth2-bearer";

pub fn begins(start: &str) -> bool {
    pattern!(COMMAND, r#"(?m)^[^{"\n]*\bcurl(\.exe)?\s"#);
    !start.trim_start().starts_with(['{', '[']) && COMMAND.is_match(start)
}

pub fn read(source: &str, path: &Path, receive: Receive<'_>) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    // A fence that was copied from a page would read as quotes.
    let unfenced = source.lines().map(|line| match line.strip_prefix("```") {
        Some("" | "sh" | "bash" | "shell" | "console") => "",
        _ => line,
    });
    for command in shell::commands(&unfenced.collect::<Vec<_>>().join("\n")) {
        let whence = Whence::Line(command.line);
        let Some(words) = command.words() else {
            receive(whence, Found::Bad(phrase!("a quote is never closed")))?;
            continue;
        };
        let is_curl = |word: &String| word == "curl.exe" || word.rsplit('/').next() == Some("curl");
        let mut arguments = words.into_iter().skip_while(|word| !is_curl(word));
        if arguments.next().is_some() {
            let found = call_in(&CurlArguments::of(arguments), &command, folder);
            receive(whence, found.unwrap_or_else(Found::Bad))?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct CurlArguments {
    body: Option<String>,
    here_string: Option<String>,
    /// The address is among these.
    plain: Vec<String>,
}

impl CurlArguments {
    fn of(words: impl Iterator<Item = String>) -> Self {
        let mut found = Self::default();
        let mut words = words.take_while(|word| word != "|" && word != "&&");
        while let Some(word) = words.next() {
            if BODY_OPTIONS.contains(&word.as_str()) || is_cluster_for_body(&word) {
                found.body = words.next();
            } else if let Some(body) = joined_body(&word) {
                found.body = Some(body.into());
            } else if word == "<<<" {
                found.here_string = words.next();
            } else if OTHER_OPTIONS.split(' ').any(|option| option == word) {
                words.next();
            } else if !word.starts_with('-') {
                found.plain.push(word);
            }
        }
        found
    }

    fn url(&self) -> Option<&str> {
        let words = || self.plain.iter().map(String::as_str);
        let of_a_model = words().find(|word| api_of_path(word).is_some());
        of_a_model.or_else(|| words().find(|word| word.contains("://")))
    }
}

/// As in `-sd`.
fn is_cluster_for_body(word: &str) -> bool {
    let flags = word
        .strip_prefix('-')
        .and_then(|rest| rest.strip_suffix('d'));
    flags.is_some_and(|flags| flags.chars().all(|flag| "sSLNfikv".contains(flag)))
}

/// As in `-d@file` and `--data={…}`.
fn joined_body(word: &str) -> Option<&str> {
    match word.split_once('=') {
        Some((option, body)) if BODY_OPTIONS.contains(&option) => Some(body),
        _ => word.strip_prefix("-d"),
    }
}

fn call_in(
    arguments: &CurlArguments,
    command: &ShellCommand,
    folder: &Path,
) -> Result<Found, Phrase> {
    let url = arguments.url();
    let is_for_a_model = url.is_none_or(|url| api_of_path(url).is_some());
    let text = match arguments.body.as_deref() {
        None if is_for_a_model => return Err(phrase!("the command has no body; it needs -d")),
        None => return Ok(Found::OtherTraffic),
        Some("@-") => {
            let given = command
                .here_text
                .as_ref()
                .or(arguments.here_string.as_ref());
            let advice = phrase!("the body comes from another command; import the body itself");
            given.ok_or(advice)?.clone()
        }
        Some(body) => match body.strip_prefix('@') {
            Some(name) => body_file(&folder.join(name))?,
            None => body.into(),
        },
    };
    let body = serde_json::from_str(&text).map_err(|error| {
        phrase!(
            "in the body, {error}; copy the command for bash, with no variable in place of JSON",
            error = not_json(&error)
        )
    })?;
    Ok(Found::Call(Box::new(LogEntry::of(body, url))))
}

fn body_file(path: &Path) -> Result<String, Phrase> {
    if !path.is_file() {
        return Err(phrase!(
            "the body is in {path}, and there is no such file; put it beside the command",
            path = path.display()
        ));
    }
    files::read_text(path).map_err(|error| error.message)
}
