//! The folder that tasks go to. They are written apart, and moved in once they are whole.

use crate::error::{Result, bail};
use crate::files::cannot_write;
use crate::files::task_file::TASK_FILE;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};
use tempfile::TempDir;

pub struct StagedFolder {
    pub folder: PathBuf,
    /// On the same disk, so that a move is one step. It is removed when this is dropped.
    stage: TempDir,
}

/// The likeliest clash, to be found before a long log is read.
pub fn require_no_task(folder: &Path) -> Result<()> {
    if folder.is_file() {
        bail!(
            "{folder} is a file; name a folder for the task",
            folder = folder.display()
        );
    }
    require_free(&folder.join(TASK_FILE))
}

fn require_free(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        bail!(
            "{path} is already there; choose another folder",
            path = path.display()
        );
    }
    Ok(())
}

impl StagedFolder {
    pub fn new(folder: &Path) -> Result<Self> {
        let nearest = folder.ancestors().find(|ancestor| ancestor.is_dir());
        let stage = TempDir::with_prefix_in(".reask-import-", nearest.unwrap_or(Path::new(".")));
        Ok(Self {
            folder: folder.into(),
            stage: stage.map_err(|error| cannot_write(folder, &error))?,
        })
    }

    pub fn stage(&self) -> &Path {
        self.stage.path()
    }

    pub fn commit(self) -> Result<()> {
        let failed = |error: io::Error| cannot_write(&self.folder, &error);
        let names = self.staged_names().map_err(failed)?;
        for name in &names {
            require_free(&self.folder.join(name))?;
        }
        fs::create_dir_all(&self.folder).map_err(failed)?;
        for (moved, name) in names.iter().enumerate() {
            if let Err(error) = fs::rename(self.stage().join(name), self.folder.join(name)) {
                for name in names.iter().take(moved) {
                    let _ = fs::rename(self.folder.join(name), self.stage().join(name));
                }
                return Err(failed(error));
            }
        }
        Ok(())
    }

    /// The task is last, so that it is never there without its files.
    fn staged_names(&self) -> io::Result<Vec<OsString>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(self.stage())? {
            names.push(entry?.file_name());
        }
        names.sort_by_key(|name| (name == TASK_FILE, name.clone()));
        Ok(names)
    }
}
