//! The files that a line names, as people type it or as a terminal pastes a dropped file.

use crate::error::{Result, bail};
use crate::files::expand_home;
use percent_encoding::percent_decode_str;
use std::path::PathBuf;

pub fn files_named(typed: &str) -> Result<Vec<PathBuf>> {
    let whole = path_of(typed);
    // A name may hold spaces and quotes of its own.
    if whole.is_file() {
        return Ok(vec![whole]);
    }
    let words = shlex::split(typed).unwrap_or_default();
    let mut paths: Vec<PathBuf> = words.iter().map(|word| path_of(word)).collect();
    if paths.len() != 1 && !paths.iter().any(|path| path.is_file()) {
        paths = vec![whole];
    }
    if let Some(missing) = paths.iter().find(|path| !path.is_file()) {
        bail!(
            "there is no file {path}; check the path",
            path = missing.display()
        );
    }
    Ok(paths)
}

fn path_of(word: &str) -> PathBuf {
    match word.strip_prefix("file://") {
        Some(path) => percent_decode_str(path).decode_utf8_lossy().as_ref().into(),
        None => expand_home(word.into()).into(),
    }
}
