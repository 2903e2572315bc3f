//! A change that was written to a file, and the way back.

use crate::error::{Result, bail};
use crate::files::{read_bytes, write_bytes_atomically};
use crate::limits;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// It keeps only the bytes that differ, since an afternoon's labels would be as many whole files.
#[derive(Debug, Clone)]
pub struct Revision {
    path: PathBuf,
    /// Of the whole file, as it was written.
    fingerprint: u64,
    written: Range<usize>,
    replaced: Vec<u8>,
}

impl Revision {
    pub(super) fn write(path: &Path, old: &[u8], new: &[u8]) -> Result<Self> {
        // Working out the change took a moment.
        if read_bytes(path, limits::TEXT_BYTES)? != old {
            bail!(
                "{path} is being changed by another program, so nothing was written; try again",
                path = path.display()
            );
        }
        replace(path, new)?;
        let head = alike_count(old.iter(), new.iter());
        let tail = alike_count(old[head..].iter().rev(), new[head..].iter().rev());
        Ok(Self {
            path: path.into(),
            fingerprint: fingerprint(new),
            written: head..new.len() - tail,
            replaced: old[head..old.len() - tail].into(),
        })
    }

    /// Puts back the bytes from before. Several revisions are undone from the last to the first.
    pub fn undo(&self) -> Result<()> {
        let mut bytes = read_bytes(&self.path, limits::TEXT_BYTES)?;
        if fingerprint(&bytes) != self.fingerprint {
            bail!(
                "{path} has changed since, and undoing would lose that change; change the case \
                 back yourself",
                path = self.path.display()
            );
        }
        bytes.splice(self.written.clone(), self.replaced.iter().copied());
        replace(&self.path, &bytes)
    }
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    // An atomic write renames a new file over the old, which its permissions would not stop.
    if std::fs::metadata(path).is_ok_and(|file| file.permissions().readonly()) {
        bail!(
            "{path} is read-only, so nothing was written; make it writable, and try again",
            path = path.display()
        );
    }
    if bytes.len() > limits::TEXT_BYTES {
        bail!(
            "{path} would grow past the limit of {limit} MB; split it",
            path = path.display(),
            limit = limits::TEXT_BYTES >> 20
        );
    }
    write_bytes_atomically(path, bytes)
}

fn alike_count<'b>(old: impl Iterator<Item = &'b u8>, new: impl Iterator<Item = &'b u8>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

fn fingerprint(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}
