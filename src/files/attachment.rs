//! Reading an attachment, and telling its type.

use crate::error::{Result, bail};
use crate::task::Attachment;
use std::path::Path;

pub fn read(path: &Path) -> Result<Attachment> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match std::fs::read(path) {
        Ok(bytes) => of_bytes(&name, bytes),
        Err(error) => bail!("cannot read {}: {error}", path.display()),
    }
}

pub fn of_bytes(name: &str, bytes: Vec<u8>) -> Result<Attachment> {
    let Some(kind) = infer::get(&bytes) else {
        bail!("{name} is not an image or a PDF; give text as the input")
    };
    Ok(Attachment::new(name, kind.mime_type(), bytes))
}
