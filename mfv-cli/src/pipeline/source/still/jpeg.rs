//! JPEG: which decoder takes it, whether it is whole, and CMYK with a profile.

use std::{io::Cursor, path::Path};

use anyhow::Result;
use image::ImageFormat;
use mfv_format::Size;
use zune_jpeg::{
    JpegDecoder,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use super::header::{
    Header, damaged, ffmpeg_header, ffmpeg_picture, image_header, image_picture, read, unsupported,
};
use crate::{
    media::{Picture, Rgba16Image, check_size},
    pipeline::source::profile::Inks,
    report::Notices,
    settings::convert::SourceOptions,
};

const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

#[derive(Default)]
struct Segments {
    /// Lossless or deeper than 8 bits, which only FFmpeg reads.
    is_rare: bool,
    components: u8,
    scan_at: usize,
}

/// Segments are stepped over, as they may hold a whole thumbnail.
fn segments_of(bytes: &[u8]) -> Result<Segments> {
    let (mut segments, mut at) = (Segments::default(), 2);
    while let Some(&[0xff, marker, high, low]) = bytes.get(at..at + 4)
        && marker != START_OF_SCAN
    {
        match (marker, bytes.get(at + 4..at + 10)) {
            (0xc0..=0xc3, Some(&[bits, .., components])) => {
                (segments.is_rare, segments.components) = (marker == 0xc3 || bits != 8, components);
            }
            (0xc5..=0xc7, _) => return Err(unsupported("JPEG", "hierarchical coding")),
            (0xc9..=0xcb | 0xcd..=0xcf, _) => return Err(unsupported("JPEG", "arithmetic coding")),
            _ => {}
        }
        at += if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
    }
    Ok(Segments { scan_at: at, ..segments })
}

pub(super) fn header(
    path: &Path,
    options: &SourceOptions,
    notices: &mut Notices,
) -> Result<Header> {
    let bytes = read(path)?;
    match segments_of(&bytes)?.is_rare {
        true => ffmpeg_header(path, options, notices),
        false => image_header(Cursor::new(bytes), ImageFormat::Jpeg),
    }
}

pub(super) fn decode(path: &Path, options: &SourceOptions) -> Result<Picture> {
    let bytes = read(path)?;
    let segments = segments_of(&bytes)?;
    // JPEG decoders paint what is missing grey without a word.
    let scan = bytes.get(segments.scan_at..).unwrap_or_default();
    if memchr::memmem::find(scan, &END_OF_IMAGE).is_none() {
        return Err(damaged("the JPEG data ends early"));
    }
    if segments.is_rare {
        return ffmpeg_picture(path, options);
    }
    if segments.components == 4 {
        return decode_inks(&bytes);
    }
    image_picture(Cursor::new(bytes), ImageFormat::Jpeg)
}

/// The `image` crate would turn the inks into RGB without asking the profile.
fn decode_inks(bytes: &[u8]) -> Result<Picture> {
    let mut decoder = JpegDecoder::new(ZCursor::new(bytes));
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = Size::new(width as u32, height as u32);
    check_size(size)?;
    let stored = decoder.input_colorspace().unwrap_or(ColorSpace::CMYK);
    decoder.set_options(DecoderOptions::default().jpeg_set_out_colorspace(stored));
    let inks = Inks::of(decoder.icc_profile().as_deref())?;
    let samples = decoder.decode().map_err(damaged)?;
    let mut image = Rgba16Image::new(size.width, size.height);
    for (pixel, &[first, second, third, black]) in image.pixels_mut().zip(samples.as_chunks().0) {
        // Adobe's writers, whom all others follow, store the inks inverted. YCCK inverts again.
        let [cyan, magenta, yellow] = match stored {
            ColorSpace::YCCK => ycbcr_to_rgb([first, second, third].map(|it| u16::from(it) * 257)),
            _ => [first, second, third].map(|it| u16::from(255 - it) * 257),
        };
        pixel.0 = [cyan, magenta, yellow, u16::from(255 - black) * 257];
    }
    inks.to_rgba(&mut image)?;
    Ok(Picture::Rgba16(image))
}

/// Full-range BT.601, as JFIF has it.
pub(super) fn ycbcr_to_rgb([luma, cb, cr]: [u16; 3]) -> [u16; 3] {
    const NEUTRAL: f32 = 128.0 * 257.0;
    let (luma, cb, cr) = (f32::from(luma), f32::from(cb) - NEUTRAL, f32::from(cr) - NEUTRAL);
    [luma + 1.402 * cr, luma - 0.344_136 * cb - 0.714_136 * cr, luma + 1.772 * cb]
        .map(|value| value.round() as u16)
}
