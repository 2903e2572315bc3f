//! Which images and PDFs an API takes.

use super::draft::any_of;
use crate::repair::Message;
use crate::task::Attachment;
use crate::wording::{Phrase, phrase};
use imagesize::{ImageSize, blob_size};

pub const MB: u64 = 1 << 20;
pub const PDF: &str = "application/pdf";

/// An API's published limits. Sizes are in bytes.
pub struct AttachmentRules {
    pub types: &'static [&'static str],
    pub most_images: usize,
    /// Of one image, as base64.
    pub encoded_image: u64,
    pub pdf: u64,
    pub all_pdfs: u64,
    /// Of all attachments, as base64.
    pub encoded_total: u64,
    /// Pairs of a number of images and the most pixels a side, in a request that has more images.
    pub longest_sides: &'static [(usize, usize)],
}

impl Default for AttachmentRules {
    fn default() -> Self {
        Self {
            types: &["image/png", "image/jpeg", "image/gif", "image/webp", PDF],
            most_images: usize::MAX,
            encoded_image: u64::MAX,
            pdf: u64::MAX,
            all_pdfs: u64::MAX,
            encoded_total: u64::MAX,
            longest_sides: &[],
        }
    }
}

pub fn attachments(messages: &[Message]) -> impl Iterator<Item = &Attachment> {
    messages.iter().flat_map(|message| &message.attachments)
}

pub fn check(title: &str, rules: &AttachmentRules, messages: &[Message]) -> Result<(), Phrase> {
    for file in attachments(messages) {
        check_type(title, rules, file)?;
        check_size(title, rules, file)?;
    }
    let images = attachments(messages).filter(|file| !file.is_pdf()).count();
    if images > rules.most_images {
        return Err(phrase!(
            "{images} images are attached, and {title}'s API takes at most {most_images}; attach \
             fewer",
            images,
            title,
            most_images = rules.most_images
        ));
    }
    for file in attachments(messages) {
        check_pixels(title, rules, file, images)?;
    }
    check_totals(title, rules, messages)
}

fn check_pixels(
    title: &str,
    rules: &AttachmentRules,
    file: &Attachment,
    images: usize,
) -> Result<(), Phrase> {
    // A PDF has no size in pixels, and a damaged image is for the provider to judge.
    let Ok(ImageSize { width, height }) = blob_size(file.bytes().unwrap_or_default()) else {
        return Ok(());
    };
    let Some((fewer, longest)) = rules
        .longest_sides
        .iter()
        .rfind(|(fewer, _)| images > *fewer)
    else {
        return Ok(());
    };
    if width.max(height) <= *longest {
        return Ok(());
    }
    let mut limit = phrase!("{longest} pixels a side", longest);
    if *fewer > 0 {
        limit += phrase!(" when more than {fewer} images are attached", fewer);
    }
    Err(phrase!(
        "{name} is {width} by {height} pixels, and {title}'s API takes at most {limit}; scale it \
         down",
        name = file.name,
        width,
        height,
        title,
        limit
    ))
}

fn check_type(title: &str, rules: &AttachmentRules, file: &Attachment) -> Result<(), Phrase> {
    let name = &file.name;
    if rules.types.contains(&file.media_type.as_str()) {
        return Ok(());
    }
    if file.is_pdf() {
        return Err(phrase!(
            "{name} is a PDF, which {title}'s API does not take; attach its pages as images, or \
             choose another provider",
            name,
            title
        ));
    }
    Err(phrase!(
        "{name} is {media_type}, and {title}'s API takes only {types}; convert it",
        name,
        media_type = file.media_type,
        title,
        types = any_of(rules.types.iter().copied())
    ))
}

fn check_size(title: &str, rules: &AttachmentRules, file: &Attachment) -> Result<(), Phrase> {
    let name = &file.name;
    if file.is_pdf() && file.size > rules.pdf {
        return Err(phrase!(
            "{name} is {size}, and {title}'s API takes a PDF of at most {limit} MB; split or \
             compress it",
            name,
            size = megabytes(file.size),
            title,
            limit = rules.pdf / MB
        ));
    }
    if !file.is_pdf() && encoded_size(file) > rules.encoded_image {
        return Err(phrase!(
            "{name} is {size} as base64, and {title}'s API takes an image of at most {limit} MB; \
             scale it down or compress it",
            name,
            size = megabytes(encoded_size(file)),
            title,
            limit = rules.encoded_image / MB
        ));
    }
    Ok(())
}

fn check_totals(title: &str, rules: &AttachmentRules, messages: &[Message]) -> Result<(), Phrase> {
    let pdfs = attachments(messages).filter(|file| file.is_pdf());
    let all_pdfs: u64 = pdfs.map(|file| file.size).sum();
    if all_pdfs > rules.all_pdfs {
        return Err(phrase!(
            "the PDFs come to {size}, and {title}'s API takes at most {limit} MB of them in a \
             request; attach fewer or smaller files",
            size = megabytes(all_pdfs),
            title,
            limit = rules.all_pdfs / MB
        ));
    }
    let total: u64 = attachments(messages).map(encoded_size).sum();
    if total > rules.encoded_total {
        let names: Vec<&str> = attachments(messages).map(|file| &*file.name).collect();
        return Err(phrase!(
            "what is attached ({names}) comes to {total} as base64, and {title}'s API takes at \
             most {limit} MB in a request; attach fewer or smaller files",
            names = crate::text::clip(&names.join(", "), 80),
            total = megabytes(total),
            title,
            limit = rules.encoded_total / MB
        ));
    }
    Ok(())
}

fn encoded_size(file: &Attachment) -> u64 {
    file.size.div_ceil(3) * 4
}

/// Rounded up, so that a size just over a limit does not read as the limit.
fn megabytes(bytes: u64) -> String {
    let tenths = (bytes * 10).div_ceil(MB);
    format!("{}.{} MB", tenths / 10, tenths % 10)
}
