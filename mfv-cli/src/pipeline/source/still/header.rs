//! What every image file says of itself, and the two general readers: `image` and FFmpeg.
//!
//! An error from here is a [`Damage`] only if the file is at fault.

use std::{
    fmt::Display,
    io::{BufRead, Seek},
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail};
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, metadata::Orientation,
};
use mfv_format::Size;
use num_rational::Ratio;

use crate::{
    media::{Alpha, Damage, Fraction, Picture, Transfer, check_size},
    pipeline::source::{
        AlphaClaim, Facts, Opened, Scrutiny, SourceColor, Timing, profile::Space, video::Video,
    },
    report::Notices,
    settings::convert::SourceOptions,
};

/// Where a page's directory is in a TIFF.
pub(super) type Page = u64;

pub(super) struct Header {
    pub(super) codec: String,
    /// As stored.
    pub(super) size: Size,
    pub(super) pixel_aspect: Fraction,
    pub(super) orientation: Orientation,
    pub(super) bit_depth: u32,
    /// `None` if there is no alpha channel.
    pub(super) alpha: Option<AlphaClaim>,
    pub(super) color: SourceColor,
    pub(super) space: Option<Space>,
}

impl Header {
    /// An upright, opaque picture in sRGB.
    pub(super) fn plain(codec: &str, size: Size, bit_depth: u32) -> Result<Self> {
        check_size(size)?;
        Ok(Self {
            codec: codec.into(),
            size,
            pixel_aspect: Ratio::from(1),
            orientation: Orientation::NoTransforms,
            bit_depth,
            alpha: None,
            color: SourceColor::SRGB,
            space: None,
        })
    }

    pub(super) fn of_opened<R>(Opened { facts, claim, profiles, .. }: Opened<R>) -> Self {
        Self {
            alpha: (facts.alpha != Alpha::Opaque).then_some(claim),
            space: profiles.into_space(),
            codec: facts.codec,
            size: facts.size,
            pixel_aspect: facts.pixel_aspect,
            orientation: facts.orientation,
            bit_depth: facts.bit_depth,
            color: facts.color,
        }
    }

    /// With no frames and no alpha yet.
    pub(super) fn facts(&self) -> Facts {
        Facts {
            container: "images".into(),
            codec: self.codec.clone(),
            size: self.size,
            pixel_aspect: self.pixel_aspect,
            orientation: self.orientation,
            is_interlaced: false,
            bit_depth: self.bit_depth,
            alpha: Alpha::Opaque,
            color: self.color,
            timing: Timing::Untimed { frames: 0 },
            damage: None,
            streams: None,
        }
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).context("cannot read the file")
}

pub(super) fn damaged(cause: impl Display) -> anyhow::Error {
    Damage::at(0, cause).into()
}

/// The refusal of a sound file for something that it has.
pub(super) fn unsupported(format: &str, feature: impl Display) -> anyhow::Error {
    anyhow!("this {format} has {feature}, which cannot be read. Export it as PNG")
}

pub(super) fn ffmpeg_header(
    path: &Path,
    options: &SourceOptions,
    notices: &mut Notices,
) -> Result<Header> {
    let opened = Video::open(path, options, Scrutiny::Packets, notices)?;
    if opened.facts.timing.frames() > 1 {
        bail!("this is an animation, not one frame. Convert the file by itself");
    }
    Ok(Header::of_opened(opened))
}

pub(super) fn ffmpeg_picture(path: &Path, options: &SourceOptions) -> Result<Picture> {
    let video = Video::open(path, options, Scrutiny::Packets, &mut Notices::default())?.reader;
    video.pictures(0..1)?.next().unwrap_or_else(|| Err(damaged("it has no picture")))
}

fn image_decoder(
    reader: impl BufRead + Seek + 'static,
    format: ImageFormat,
) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::with_format(reader, format);
    // The size is checked against our own limit before any pixel is decoded.
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(|error| image_fault(error, format))?;
    let (width, height) = decoder.dimensions();
    check_size(Size::new(width, height))?;
    Ok(decoder)
}

/// By the `image` crate.
pub(super) fn image_header(
    reader: impl BufRead + Seek + 'static,
    format: ImageFormat,
) -> Result<Header> {
    let mut decoder = image_decoder(reader, format)?;
    let (color, (width, height)) = (decoder.color_type(), decoder.dimensions());
    let bit_depth = u32::from(color.bits_per_pixel() / u16::from(color.channel_count()));
    let codec = format!("{format:?}").to_lowercase();
    let mut header = Header::plain(&codec, Size::new(width, height), bit_depth)?;
    header.orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    header.alpha = color.has_alpha().then_some(AlphaClaim::Usual);
    let profile = decoder.icc_profile().ok().flatten();
    header.space = profile.and_then(|bytes| Space::of_icc(bytes, !color.has_color()));
    if bit_depth == 32 {
        header.color.transfer = Transfer::Linear;
    }
    Ok(header)
}

pub(super) fn image_picture(
    reader: impl BufRead + Seek + 'static,
    format: ImageFormat,
) -> Result<Picture> {
    let image = DynamicImage::from_decoder(image_decoder(reader, format)?);
    Ok(image.map_err(|error| image_fault(error, format))?.into())
}

fn image_fault(error: ImageError, format: ImageFormat) -> anyhow::Error {
    match error {
        ImageError::Unsupported(error) => {
            let name = format!("{format:?}").to_uppercase();
            anyhow!("this {name} cannot be read ({error}). Export it as PNG")
        }
        error => damaged(error),
    }
}
