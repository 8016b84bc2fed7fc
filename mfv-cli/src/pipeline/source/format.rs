//! Which kind of image a file is.

use std::{
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

use anyhow::{Context, Result};
use image::ImageFormat;

use crate::files::has_extension;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Image(ImageFormat),
    Psd,
}

impl Format {
    /// `None` for whatever is left to FFmpeg. Content decides, not the extension.
    pub(super) fn of(path: &Path) -> Result<Option<Self>> {
        let mut start = Vec::new();
        open(path)?.take(32).read_to_end(&mut start).context("cannot read the file")?;
        Ok(match (&start[..], image::guess_format(&start).ok()) {
            ([b'8', b'B', b'P', b'S', ..], _) => Some(Self::Psd),
            // BigTIFF.
            ([b'I', b'I', 43, 0, ..] | [b'M', b'M', 0, 43, ..], _) => {
                Some(Self::Image(ImageFormat::Tiff))
            }
            // A stream of JPEG frames starts like one JPEG.
            (_, Some(ImageFormat::Jpeg)) if has_extension(path, "mjpeg mjpg") => None,
            (_, Some(format @ (ImageFormat::Dds | ImageFormat::Tiff | ImageFormat::OpenExr))) => {
                Some(Self::Image(format))
            }
            (_, Some(format)) if format.reading_enabled() => Some(Self::Image(format)),
            // TGA has no signature.
            _ if has_extension(path, "tga") => Some(Self::Image(ImageFormat::Tga)),
            _ => None,
        })
    }
}

pub(super) fn image_format(path: &Path) -> Result<Option<ImageFormat>> {
    Ok(match Format::of(path)? {
        Some(Format::Image(format)) => Some(format),
        _ => None,
    })
}

pub(super) fn open(path: &Path) -> Result<BufReader<File>> {
    Ok(BufReader::new(File::open(path).context("cannot open the file")?))
}
