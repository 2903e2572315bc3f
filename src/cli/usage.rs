//! Reads the arguments, and words a mistake in them in the interface's language.

use super::args::Cli;
use super::{Exit, console, help};
use crate::wording::{self, tr};
use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser};
use std::error::Error as _;

/// The arguments, or how to end once help or a mistake has been printed.
pub fn parse() -> Result<Cli, Exit> {
    let error = match Cli::try_parse() {
        Ok(cli) => return Ok(cli),
        Err(error) => error,
    };
    if wording::interface().is_english() {
        error.exit();
    }
    // The translated command only words the answer, so no language can change what is accepted.
    let translated = help::translate(Cli::command()).try_get_matches();
    let error = translated.err().unwrap_or(error);
    let Some(mistake) = mistake(&error) else {
        error.exit();
    };
    console::error(mistake);
    console::tell(&format!("\n{}\n", advice(&error).join("\n")));
    Err(Exit::Mistake)
}

fn context(error: &clap::Error, kind: ContextKind) -> Option<String> {
    let text = error.get(kind)?.to_string();
    (!text.is_empty()).then_some(text)
}

/// Nothing for help, the version, and the rare mistakes that are left in clap's words.
fn mistake(error: &clap::Error) -> Option<String> {
    if error.kind() == ErrorKind::InvalidSubcommand {
        let name = context(error, ContextKind::InvalidSubcommand)?;
        return Some(tr!("there is no command `{name}`", name));
    }
    let argument = context(error, ContextKind::InvalidArg)
        .or_else(|| context(error, ContextKind::InvalidSubcommand))?;
    let value = context(error, ContextKind::InvalidValue);
    let other = context(error, ContextKind::PriorArg);
    Some(match (error.kind(), value, other) {
        (ErrorKind::UnknownArgument, ..) => tr!("`{argument}` is not expected here", argument),
        (ErrorKind::MissingRequiredArgument, ..) => tr!("{argument} is required", argument),
        (ErrorKind::ArgumentConflict, _, Some(other)) if other == argument => {
            tr!("`{argument}` may be given only once", argument)
        }
        (ErrorKind::ArgumentConflict, _, Some(other)) => {
            tr!(
                "`{argument}` cannot be used with `{other}`",
                argument,
                other
            )
        }
        (ErrorKind::InvalidValue, None, _) => tr!("`{argument}` needs a value", argument),
        (
            ErrorKind::InvalidValue | ErrorKind::ValueValidation | ErrorKind::TooManyValues,
            Some(value),
            _,
        ) => {
            tr!("`{argument}` cannot be `{value}`", argument, value)
        }
        _ => return None,
    })
}

fn advice(error: &clap::Error) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(cause) = error.source() {
        lines.push(cause.to_string());
    }
    if let Some(names) = context(error, ContextKind::ValidValue) {
        lines.push(tr!("choose from {names}", names));
    }
    for kind in [
        ContextKind::SuggestedArg,
        ContextKind::SuggestedSubcommand,
        ContextKind::SuggestedValue,
    ] {
        if let Some(near) = context(error, kind) {
            lines.push(tr!("did you mean `{near}`?", near));
        }
    }
    lines.push(tr!("For more, add --help."));
    lines
}
