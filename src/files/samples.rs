//! The sample tasks, built into the binary.

use include_dir::{Dir, include_dir};
use std::path::Path;

static SAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/sample_schemas");

pub const FIRST: &str = "meeting_tasks";

pub fn names() -> Vec<&'static str> {
    SAMPLES
        .dirs()
        .filter_map(|folder| folder.path().to_str())
        .collect()
}

/// `path` begins with the sample's name.
pub fn read(path: &Path) -> Option<&'static str> {
    SAMPLES.get_file(path)?.contents_utf8()
}
