//! Decoding an attached image, for its preview.

use crate::files::attachment;
use crate::task::Attachment;
use crate::tui::parts::{ImagePreview, Thumbnail};
use crate::wording::{marked, tr, translated};
use std::io::Cursor;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// A small file can claim a huge image.
const MOST_PIXELS: usize = 50_000_000;
/// About what a zoomed pane can show.
const THUMBNAIL_SIZE: (usize, usize) = (200, 120);
const BROKEN: &str = marked!("the image is broken");

/// One byte a channel, row by row.
struct Bitmap {
    width: usize,
    height: usize,
    channels: usize,
    bytes: Vec<u8>,
}

pub fn preview(image: &Attachment) -> ImagePreview {
    let Ok(bytes) = attachment::bytes(image) else {
        return ImagePreview::Missing(tr!("the file is gone or changed"));
    };
    let decoded = match image.media_type.as_str() {
        "image/png" => decode_png(&bytes),
        "image/jpeg" => decode_jpeg(&bytes),
        _ => Err(marked!("only PNG and JPEG are drawn")),
    };
    match decoded {
        Ok(bitmap) => {
            let size = (bitmap.width, bitmap.height);
            let pixel = |x, y| bitmap.pixel(x, y);
            ImagePreview::Ready(Thumbnail::shrink(size, THUMBNAIL_SIZE, pixel))
        }
        Err(reason) => ImagePreview::Missing(translated(reason).into()),
    }
}

fn require_modest(width: usize, height: usize) -> Result<(), &'static str> {
    if width.saturating_mul(height) > MOST_PIXELS {
        return Err(marked!("it has over 50 million pixels"));
    }
    Ok(())
}

fn decode_png(file: &[u8]) -> Result<Bitmap, &'static str> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let header = decoder.read_header_info().or(Err(BROKEN))?;
    require_modest(header.width as usize, header.height as usize)?;
    let mut reader = decoder.read_info().or(Err(BROKEN))?;
    let mut bytes = vec![0; reader.output_buffer_size().ok_or(BROKEN)?];
    let frame = reader.next_frame(&mut bytes).or(Err(BROKEN))?;
    Ok(Bitmap {
        width: frame.width as usize,
        height: frame.height as usize,
        channels: frame.color_type.samples(),
        bytes,
    })
}

fn decode_jpeg(file: &[u8]) -> Result<Bitmap, &'static str> {
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(file), options);
    decoder.decode_headers().or(Err(BROKEN))?;
    let (width, height) = decoder.dimensions().ok_or(BROKEN)?;
    require_modest(width, height)?;
    let bytes = decoder.decode().or(Err(BROKEN))?;
    Ok(Bitmap {
        width,
        height,
        channels: decoder.output_colorspace().ok_or(BROKEN)?.num_components(),
        bytes,
    })
}

impl Bitmap {
    fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let start = (y * self.width + x) * self.channels;
        match self.bytes.get(start..start + self.channels) {
            Some(&[grey]) => [grey; 3],
            Some(&[grey, alpha]) => on_white([grey; 3], alpha),
            Some(&[red, green, blue]) => [red, green, blue],
            Some(&[red, green, blue, alpha]) => on_white([red, green, blue], alpha),
            _ => [0; 3],
        }
    }
}

fn on_white(colour: [u8; 3], alpha: u8) -> [u8; 3] {
    colour.map(|value| 255 - (u16::from(255 - value) * u16::from(alpha) / 255) as u8)
}
