//! Small copies of the attached images, to draw.

use crate::task::{Attachment, Whereabouts};
use std::collections::HashMap;

/// No pane has room for more, and a decoded image is large.
pub const MOST_PREVIEWS: usize = 4;

pub struct Thumbnail {
    pub width: usize,
    pub height: usize,
    /// Red, green and blue, row by row.
    pub pixels: Vec<[u8; 3]>,
}

pub enum ImagePreview {
    Decoding,
    Ready(Thumbnail),
    /// With the reason.
    Missing(String),
}

#[derive(Default)]
pub struct Previews {
    by_hash: HashMap<String, ImagePreview>,
}

impl Previews {
    /// Keeps the previews of these attachments alone. Returns the images that have none yet.
    pub fn follow(&mut self, attachments: &[Attachment]) -> Vec<Attachment> {
        let mut before = std::mem::take(&mut self.by_hash);
        let mut wanted = Vec::new();
        let images = attachments
            .iter()
            .filter(|one| !one.is_pdf() && !matches!(one.whereabouts, Whereabouts::NotKept));
        for image in images.take(MOST_PREVIEWS) {
            self.by_hash.entry(image.sha256.clone()).or_insert_with(|| {
                before.remove(&image.sha256).unwrap_or_else(|| {
                    wanted.push(image.clone());
                    ImagePreview::Decoding
                })
            });
        }
        wanted
    }

    pub fn awaits(&self, sha256: &str) -> bool {
        matches!(self.by_hash.get(sha256), Some(ImagePreview::Decoding))
    }

    pub fn put(&mut self, sha256: String, preview: ImagePreview) {
        if self.awaits(&sha256) {
            self.by_hash.insert(sha256, preview);
        }
    }

    pub fn of(&self, attachment: &Attachment) -> Option<&ImagePreview> {
        self.by_hash.get(&attachment.sha256)
    }
}

impl Thumbnail {
    /// A smaller copy that fits in a box, in the same shape.
    pub fn within(&self, width: usize, height: usize) -> Self {
        let pixel = |x, y| {
            let index: usize = y * self.width + x;
            self.pixels.get(index).copied().unwrap_or_default()
        };
        Self::shrink((self.width, self.height), (width, height), pixel)
    }

    /// An image of `size` in a box of `room`. Each new pixel is the mean of those that it covers,
    /// so that thin print does not vanish.
    pub fn shrink(
        size: (usize, usize),
        room: (usize, usize),
        pixel: impl Fn(usize, usize) -> [u8; 3],
    ) -> Self {
        let (full_width, full_height) = size;
        let scale = (room.0 as f64 / full_width as f64)
            .min(room.1 as f64 / full_height as f64)
            .min(1.0);
        let scaled = |length: usize| ((length as f64 * scale).round() as usize).max(1);
        let width = scaled(full_width);
        let height = scaled(full_height);
        let mut pixels = Vec::new();
        for row in 0..height {
            let rows = row * full_height / height..(row + 1) * full_height / height;
            for column in 0..width {
                let columns = column * full_width / width..(column + 1) * full_width / width;
                let mut sums = [0; 3];
                for y in rows.clone() {
                    for x in columns.clone() {
                        for (sum, value) in sums.iter_mut().zip(pixel(x, y)) {
                            *sum += usize::from(value);
                        }
                    }
                }
                let count = (rows.len() * columns.len()).max(1);
                pixels.push(sums.map(|sum| (sum / count) as u8));
            }
        }
        Self {
            width,
            height,
            pixels,
        }
    }
}
