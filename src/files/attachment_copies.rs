//! Gives the attachments of cases that are being saved a place in the folder of their file.

use super::{attachment, write_bytes_atomically};
use crate::error::{Result, bail};
use crate::task::{Attachment, Case, Whereabouts};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const SUBFOLDER: &str = "attachments";

/// The files that a folder still lacks. None is written until all have a place.
pub struct AttachmentCopies {
    folder: PathBuf,
    lacking: BTreeMap<String, Attachment>,
}

impl AttachmentCopies {
    /// Sets each case's `attach` to where its attachments are, or will be, within `folder`.
    pub fn plan(folder: &Path, cases: &mut [Case]) -> Result<Self> {
        let mut copies = Self {
            folder: folder.into(),
            lacking: BTreeMap::new(),
        };
        copies.add(cases)?;
        Ok(copies)
    }

    /// The same for more cases.
    pub fn add(&mut self, cases: &mut [Case]) -> Result<()> {
        for case in cases {
            let mut places = Vec::new();
            for file in &case.attachments {
                places.push(self.place(file, &case.attach)?);
            }
            case.attach = places;
        }
        Ok(())
    }

    /// Returns the files that it wrote.
    pub fn write(self) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        for (place, file) in &self.lacking {
            let path = self.folder.join(place);
            write_bytes_atomically(&path, &attachment::bytes(file)?)?;
            written.push(path);
        }
        Ok(written)
    }

    /// `known` are the paths that its case has named so far.
    fn place(&mut self, file: &Attachment, known: &[String]) -> Result<String> {
        let name = &file.name;
        let mut places: Vec<String> = known.iter().map(|path| path.replace('\\', "/")).collect();
        places.retain(|path| Path::new(path).ends_with(name));
        places.push(format!("{SUBFOLDER}/{name}"));
        places.push(format!("{SUBFOLDER}/{:.12}/{name}", file.sha256));
        for place in places.iter().chain([name]) {
            if self.holds(place, file) {
                return Ok(place.clone());
            }
        }
        if let Whereabouts::NotKept = file.whereabouts {
            bail!(
                "Not saved: a record does not hold the bytes of {name}. Attach the file again, or \
                 remove it.",
                name
            );
        }
        let Some(place) = places.into_iter().find(|place| self.is_free(place)) else {
            let folder = self.folder.join(SUBFOLDER);
            bail!(
                "Not saved: {name} cannot be copied into {folder}. Make that an ordinary folder, \
                 or rename the file.",
                name,
                folder = folder.display()
            );
        };
        self.lacking.insert(place.clone(), file.clone());
        Ok(place)
    }

    fn holds(&self, place: &str, file: &Attachment) -> bool {
        match self.lacking.get(place) {
            Some(planned) => planned == file,
            None => attachment::read_within(&self.folder, place).is_ok_and(|held| held == *file),
        }
    }

    /// A name may come from a stranger, and a link could lead the copy out of the folder.
    fn is_free(&self, place: &str) -> bool {
        let mut steps = Path::new(place)
            .ancestors()
            .filter(|step| *step != Path::new(""));
        attachment::only_goes_down(place)
            && !steps.any(|step| self.folder.join(step).is_symlink())
            && !self.folder.join(place).exists()
            && !self.lacking.contains_key(place)
    }
}
