//! An image or a PDF that goes with an input.

use crate::text;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::sync::Arc;

/// What is stored of it is everything but the bytes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    /// As told by the content, such as `image/png`.
    pub media_type: String,
    pub size: u64,
    pub sha256: String,
    #[serde(skip)]
    bytes: Option<Arc<[u8]>>,
}

impl Attachment {
    pub fn new(name: &str, media_type: &str, bytes: Vec<u8>) -> Self {
        Self {
            name: name.into(),
            media_type: media_type.into(),
            size: bytes.len() as u64,
            sha256: text::hex(&Sha256::digest(&bytes)),
            bytes: Some(bytes.into()),
        }
    }

    /// Nothing, for one that was read from a record.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    pub fn is_pdf(&self) -> bool {
        self.media_type == "application/pdf"
    }
}
