//! Reads the files that a schema refers to.

use super::read_text;
use crate::check::schema::{self, references};
use crate::error::Result;
use crate::limits;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Each file's text, by its path from `schema_folder`. One that is missing, or lies outside both
/// folders, is left out, and the schema's own error then names it. It stops at one file past the
/// limit, for which the schema is refused.
pub fn read(
    schema: &str,
    schema_folder: &Path,
    task_folder: &Path,
) -> Result<BTreeMap<String, String>> {
    let allowed: Vec<PathBuf> = [task_folder, schema_folder]
        .into_iter()
        .filter_map(real_path)
        .collect();
    let mut files = BTreeMap::new();
    let mut pending = files_named(schema, "");
    while files.len() <= limits::SCHEMA_FILES
        && let Some(name) = pending.pop()
    {
        if !files.contains_key(&name)
            && let Some(path) = file_inside(&allowed, &schema_folder.join(&name))
        {
            let text = read_text(&path)?;
            pending.extend(files_named(&text, &name));
            files.insert(name, text);
        }
    }
    Ok(files)
}

fn files_named(schema: &str, own_name: &str) -> Vec<String> {
    match schema::parse(schema) {
        Ok(document) => references::files_named(&document.value, own_name),
        Err(_) => Vec::new(),
    }
}

fn file_inside(folders: &[PathBuf], path: &Path) -> Option<PathBuf> {
    let path = real_path(path)?;
    let is_inside = folders.iter().any(|folder| path.starts_with(folder));
    if !is_inside || !path.is_file() {
        return None;
    }
    Some(path)
}

/// With links and `..` resolved. An empty path is the current folder.
fn real_path(path: &Path) -> Option<PathBuf> {
    Path::new(".").join(path).canonicalize().ok()
}
