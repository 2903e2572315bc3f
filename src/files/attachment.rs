//! Reading an attachment, and telling its type.

use super::cannot_read;
use crate::error::{Result, bail};
use crate::task::{Attachment, Whereabouts};
use std::path::{Component, Path};
use std::sync::Arc;

/// No provider takes more within a request.
const MOST_BYTES: usize = 100 << 20;
const PDF: &str = "application/pdf";

/// A file that the user named.
pub fn read(path: &Path) -> Result<Attachment> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    of_bytes(&name, read_whole(path)?)
}

/// A file that a case names. It must lie within `folder`, since a stranger may have written the
/// case. Its bytes stay on disk.
pub fn read_within(folder: &Path, name: &str) -> Result<Attachment> {
    let outside = || {
        bail!(
            "cannot attach {name}: it is outside the folder of the cases file; copy it into that \
             folder, and give its path from there",
            name
        )
    };
    // A sheet that was filled in on Windows has backslashes.
    let relative = name.replace('\\', "/");
    if !only_goes_down(&relative) {
        return outside();
    }
    let real = |path: &Path| std::fs::canonicalize(path).map_err(|error| cannot_read(path, &error));
    let path = real(&folder.join(&relative))?;
    if !path.starts_with(real(&folder.join("."))?) {
        return outside();
    }
    // Opening a named pipe would wait for ever.
    if !path.is_file() && !path.is_dir() {
        bail!(
            "cannot attach {name}: it is not an ordinary file; name an image or a PDF",
            name
        );
    }
    Ok(Attachment {
        whereabouts: Whereabouts::OnDisk(path),
        ..read(&folder.join(&relative))?
    })
}

pub(super) fn only_goes_down(path: &str) -> bool {
    let mut parts = Path::new(path).components();
    parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

pub fn of_bytes(name: &str, bytes: Vec<u8>) -> Result<Attachment> {
    if bytes.is_empty() {
        bail!(
            "cannot attach {name}: the file is empty; check that it was saved whole",
            name
        );
    }
    match infer::get(&bytes).map(|kind| kind.mime_type()) {
        Some(kind) if kind == PDF || kind.starts_with("image/") => {
            Ok(Attachment::new(name, kind, bytes))
        }
        Some(kind) => bail!(
            "cannot attach {name}: it is {kind}, not an image or a PDF; save it as one, or give \
             its text as the input",
            name,
            kind
        ),
        None => bail!(
            "cannot attach {name}: its content is not an image or a PDF; give text as the input",
            name
        ),
    }
}

/// The bytes that the attachment's hash stands for.
pub fn bytes(attachment: &Attachment) -> Result<Arc<[u8]>> {
    let name = &attachment.name;
    match &attachment.whereabouts {
        Whereabouts::InMemory(bytes) => Ok(Arc::clone(bytes)),
        Whereabouts::OnDisk(path) => {
            let now = of_bytes(name, read_whole(path)?)?;
            if now != *attachment {
                bail!(
                    "{name} has changed since its case was read; open the task again",
                    name
                );
            }
            bytes(&now)
        }
        Whereabouts::NotKept => bail!(
            "a record holds the name, size and hash of {name}, but not its bytes; attach the file \
             again to send it",
            name
        ),
    }
}

fn read_whole(path: &Path) -> Result<Vec<u8>> {
    let shown = path.display();
    let metadata = std::fs::metadata(path).map_err(|error| cannot_read(path, &error))?;
    if metadata.is_dir() {
        bail!(
            "cannot attach {name}: it is a folder; name each image or PDF in it",
            name = shown
        );
    }
    if metadata.len() > MOST_BYTES as u64 {
        bail!(
            "cannot attach {name}: it is larger than the limit of {limit} MB; shrink or split it",
            name = shown,
            limit = MOST_BYTES >> 20
        );
    }
    super::read_bytes(path, MOST_BYTES)
}

/// Brings the bytes of each into memory, for a call.
pub fn load(attachments: &mut [Attachment]) -> Result<()> {
    for attachment in attachments {
        attachment.whereabouts = Whereabouts::InMemory(bytes(attachment)?);
    }
    Ok(())
}
