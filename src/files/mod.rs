//! Tasks, cases, config and saved runs on disk.

pub mod cases;
pub mod config;
pub mod init;
pub mod samples;
pub mod table;
pub mod task_file;
pub mod task_text;
pub mod watch;

use crate::error::{Error, Result, bail};
use crate::issue::Span;
use crate::repair::Run;
use crate::{limits, text};
use encoding_rs::Encoding;
use std::io::{Read, Write};
use std::path::Path;

/// `-` is standard input.
pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(std::io::stdin()));
    }
    match std::fs::File::open(path) {
        Ok(file) => Ok(Box::new(file)),
        Err(error) => Err(cannot_read(path, &error)),
    }
}

pub fn cannot_read(path: &Path, error: &std::io::Error) -> Error {
    Error::new(format!(
        "cannot read {}: {error}; check the path",
        path.display()
    ))
}

pub fn cannot_write(path: &Path, error: &std::io::Error) -> Error {
    Error::new(format!(
        "cannot write {}: {error}; check the folder, its permissions and the free space",
        path.display()
    ))
}

/// Reads UTF-8, or what a byte order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    read_encoded(path, encoding_rs::UTF_8, limits::TEXT_BYTES)
}

pub fn read_encoded(path: &Path, encoding: &'static Encoding, limit: usize) -> Result<String> {
    let mut bytes = Vec::new();
    open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| cannot_read(path, &error))?;
    if bytes.len() > limit {
        bail!(
            "{} is larger than the limit of {} MB; split it",
            path.display(),
            limit >> 20
        );
    }
    let (decoded, used, is_malformed) = encoding.decode(&bytes);
    if is_malformed {
        let (line, _) = text::line_column(
            &decoded,
            decoded.find(char::REPLACEMENT_CHARACTER).unwrap_or(0),
        );
        bail!(
            "{}, line {line}: the text is not {}; save the file as UTF-8",
            path.display(),
            used.name()
        );
    }
    Ok(decoded.into_owned())
}

pub fn read_run(path: &Path) -> Result<Run> {
    // A record holds each reply several times over.
    let text = read_encoded(path, encoding_rs::UTF_8, 16 * limits::TEXT_BYTES)?;
    Run::from_json(&text).map_err(|error| Error::new(format!("{} is {error}", path.display())))
}

/// Replaces a file in one step, so that a crash leaves the old text or the new, never half.
/// A new file is private to the user, since it may hold inputs.
pub fn write_atomically(path: &Path, text: &str) -> Result<()> {
    // Through a symbolic link, not over it.
    let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder = target
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let write = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        if let Ok(metadata) = std::fs::metadata(&target) {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// Parses TOML. An unknown key or value is answered with the nearest known one.
pub fn parse_toml<T: serde::de::DeserializeOwned>(source: &str) -> Result<T> {
    toml::from_str(source).map_err(|error| {
        let said = error.message().trim();
        let names: Vec<&str> = said.split('`').skip(1).step_by(2).collect();
        let message = match names.split_first() {
            Some((name, known)) if said.starts_with("unknown field") => {
                format!("unknown key `{name}`; {}", text::suggest(name, known))
            }
            Some((name, known)) if said.starts_with("unknown variant") => {
                format!("unknown value `{name}`; {}", text::suggest(name, known))
            }
            Some((name, _)) if said.starts_with("missing field") => {
                format!("`{name}` is missing; add it")
            }
            _ => said
                .replace("u32", "a whole number")
                .replace("u64", "a whole number")
                .replace("usize", "a whole number")
                .replace("f64", "a number"),
        };
        Error::new(message).at(error.span().map(Span::from))
    })
}

/// An error as a compiler would show it, under the lines of `source` that it concerns.
pub fn locate(error: &Error, path: &Path, source: &str) -> Error {
    Error::new(match error.span {
        Some(span) => {
            format!(
                "{error}\n{}",
                crate::text::excerpt(&path.display().to_string(), source, span).trim_end()
            )
        }
        None => format!("{}: {error}", path.display()),
    })
}
