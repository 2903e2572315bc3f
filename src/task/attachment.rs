//! An image or a PDF that goes with an input.

use crate::text;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::path::PathBuf;
use std::sync::Arc;

/// What is stored of it is everything but the bytes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    /// As told by the content, such as `image/png`.
    pub media_type: String,
    pub size: u64,
    pub sha256: String,
    #[serde(skip)]
    pub whereabouts: Whereabouts,
}

/// Where an attachment's bytes are. `files::attachment::bytes` fetches them.
#[derive(Debug, Clone, Default)]
pub enum Whereabouts {
    /// It was read from a record.
    #[default]
    NotKept,
    InMemory(Arc<[u8]>),
    /// A case's file is read again for each call, so that many cases do not fill the memory.
    OnDisk(PathBuf),
}

impl PartialEq for Attachment {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.sha256 == other.sha256
    }
}

impl Attachment {
    pub fn new(name: &str, media_type: &str, bytes: Vec<u8>) -> Self {
        Self {
            name: name.into(),
            media_type: media_type.into(),
            size: bytes.len() as u64,
            sha256: text::hex(&Sha256::digest(&bytes)),
            whereabouts: Whereabouts::InMemory(bytes.into()),
        }
    }

    /// Only those that are in memory.
    pub fn bytes(&self) -> Option<&[u8]> {
        match &self.whereabouts {
            Whereabouts::InMemory(bytes) => Some(bytes),
            Whereabouts::NotKept | Whereabouts::OnDisk(_) => None,
        }
    }

    pub fn is_pdf(&self) -> bool {
        self.media_type == "application/pdf"
    }
}
