//! Tasks, cases, config and saved runs on disk.

pub mod amend;
pub mod attachment;
pub mod attachment_copies;
pub mod cases;
pub mod config;
pub mod examples;
mod infer;
pub mod init;
pub mod record;
pub mod samples;
pub mod save;
mod schema_files;
pub mod task_export;
pub mod task_file;
pub mod task_setting;
mod task_table;
pub mod task_text;
mod toml_fault;
pub mod turns_text;
pub mod watch;

pub use toml_fault::parse_toml;

use crate::error::{Error, Result, bail};
use crate::wording::{Phrase, phrase};
use crate::{limits, text};
use encoding_rs::Encoding;
use std::borrow::Cow;
use std::fmt::Display;
use std::io::{Read, Write};
use std::path::Path;

/// The path that stands for standard input.
pub fn stdin_path() -> &'static Path {
    Path::new("-")
}

pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == stdin_path() {
        return Ok(Box::new(std::io::stdin()));
    }
    match std::fs::File::open(path) {
        Ok(file) => Ok(Box::new(file)),
        Err(error) => Err(cannot_read(path, &error)),
    }
}

pub fn cannot_read(path: &Path, error: &std::io::Error) -> Error {
    Error::new(phrase!(
        "cannot read {path}: {error}; check the path",
        path = path.display(),
        error
    ))
}

pub fn in_file(path: &Path, problem: impl Display) -> Error {
    Error::new(Phrase::of(format_args!("{}: {problem}", path.display())))
}

pub fn cannot_write(path: &Path, error: &std::io::Error) -> Error {
    Error::new(phrase!(
        "cannot write {path}: {error}; check the folder, its permissions and the free space",
        path = path.display(),
        error
    ))
}

/// No shell is there to expand `~` in a typed path.
pub fn expand_home(path: String) -> String {
    let in_home = match path.strip_prefix("~/") {
        Some(rest) => rest,
        None if path == "~" => "",
        None => return path,
    };
    match directories::BaseDirs::new() {
        Some(folders) => folders.home_dir().join(in_home).display().to_string(),
        None => path,
    }
}

/// Reads UTF-8, or what a byte order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    read_encoded(path, encoding_rs::UTF_8, limits::TEXT_BYTES)
}

pub fn read_encoded(path: &Path, encoding: &'static Encoding, limit: usize) -> Result<String> {
    let bytes = read_bytes(path, limit)?;
    match decode(path, &bytes, encoding)? {
        // The bytes are the text already, and a large file is costly to copy.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).map_err(|error| Error::new(error.to_string()))
        }
        text => Ok(text.into_owned()),
    }
}

fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let size = std::fs::metadata(path).map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::with_capacity(size.min(limit as u64) as usize);
    open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| cannot_read(path, &error))?;
    if bytes.len() > limit {
        bail!(
            "{path} is larger than the limit of {limit} MB; split it",
            path = path.display(),
            limit = limit >> 20
        );
    }
    Ok(bytes)
}

fn decode<'b>(path: &Path, bytes: &'b [u8], encoding: &'static Encoding) -> Result<Cow<'b, str>> {
    let (decoded, used, is_malformed) = encoding.decode(bytes);
    if is_malformed {
        let first_bad = decoded.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let (line, _) = text::line_column(&decoded, first_bad);
        bail!(
            "{path}, line {line}: the text is not {encoding}; save the file as UTF-8",
            path = path.display(),
            line,
            encoding = used.name()
        );
    }
    Ok(decoded)
}

/// Replaces a file in one step, so that a crash leaves the old text or the new, never half.
/// A new file is private to the user, since it may hold inputs.
pub fn write_atomically(path: &Path, text: &str) -> Result<()> {
    write_bytes_atomically(path, text.as_bytes())
}

pub fn write_bytes_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    // Through a symbolic link, not over it.
    let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.into());
    replace(&target, bytes).map_err(|error| cannot_write(path, &error))
}

fn replace(target: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = match target.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    if let Ok(metadata) = std::fs::metadata(target) {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(target)?;
    Ok(())
}

/// An error as a compiler would show it, under the lines of `source` that it concerns.
pub fn locate(error: &Error, path: &Path, source: &str) -> Error {
    let name = path.display().to_string();
    let Some(span) = error.span else {
        return Error::new(Phrase::of(format_args!("{name}: {error}")));
    };
    let excerpt = text::excerpt(&name, source, span);
    Error::new(Phrase::of(format_args!("{error}\n{}", excerpt.trim_end())))
}

/// A file's name without its extension.
fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}
