//! Which library reads an image file, and what every such file says of itself.
//!
//! An error from here is a [`Damage`] only if the file is at fault.

use std::{
    fmt::Display,
    fs::File,
    io::{BufRead, BufReader, Read, Seek},
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, metadata::Orientation,
};
use mfv_format::{AlphaMode, Size};
use num_rational::Ratio;

use super::{bmp, dds, exr, jpeg, psd, tga, tiff};
use crate::{
    files::{has_extension, is_lfs_pointer},
    media::{Damage, Fraction, Picture, Transfer, check_size},
    pipeline::source::{
        AlphaClaim, Facts, Opened, Scrutiny, SourceColor, Timing,
        animation::{self, Animation},
        png,
        profile::Space,
        video::Video,
    },
    report::Notices,
    settings::convert::SourceOptions,
};

/// Where a page's directory is in a TIFF.
pub(super) type Page = u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::pipeline::source) enum Format {
    Image(ImageFormat),
    Psd,
}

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

    fn of_opened<R>(Opened { facts, claim, profiles, .. }: Opened<R>) -> Self {
        Self {
            alpha: (facts.alpha != AlphaMode::Opaque).then_some(claim),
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
            alpha: AlphaMode::Opaque,
            color: self.color,
            timing: Timing::Untimed { frames: 0 },
            damage: None,
            streams: None,
        }
    }
}

impl Format {
    /// `None` for whatever is left to FFmpeg. Content decides, not the extension.
    pub(in crate::pipeline::source) fn of(path: &Path) -> Result<Option<Self>> {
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

pub(in crate::pipeline::source) fn image_format(path: &Path) -> Result<Option<ImageFormat>> {
    Ok(match Format::of(path)? {
        Some(Format::Image(format)) => Some(format),
        _ => None,
    })
}

/// The frames of a file that may hold several. Empty for a kind that cannot.
pub(super) fn pages(path: &Path) -> Result<Vec<Page>> {
    if image_format(path)? == Some(ImageFormat::Tiff) { tiff::pages(path) } else { Ok(Vec::new()) }
}

pub(super) fn header(
    path: &Path,
    page: Option<Page>,
    options: &SourceOptions,
    notices: &mut Notices,
) -> Result<Header> {
    let file = open(path)?.into_inner();
    ensure!(file.metadata()?.len() > 0, damaged("the file is empty"));
    ensure!(!is_lfs_pointer(&file), "this is a Git LFS pointer, not the frame. Run `git lfs pull`");
    ensure!(
        !animation::is_animated(path)? && (page.is_some() || pages(path)?.len() < 2),
        "this is an animation, not one frame. Convert the file by itself"
    );
    let mut header = match Format::of(path)? {
        None => ffmpeg_header(path, options, notices)?,
        Some(Format::Psd) => psd::header(path)?,
        Some(Format::Image(format)) => match format {
            ImageFormat::Bmp => bmp::header(path)?,
            ImageFormat::Dds => dds::header(path)?,
            ImageFormat::Gif => Header::of_opened(open_gif(path, options, notices)?),
            ImageFormat::Jpeg => jpeg::header(path, options, notices)?,
            ImageFormat::OpenExr => exr::header(path)?,
            ImageFormat::Png => {
                let (tags, space) = png::colors(path)?;
                let color = SourceColor::resolve(tags, None, options, notices);
                Header { color, space, ..image_header(open(path)?, format)? }
            }
            ImageFormat::Tga => tga::header(path)?,
            ImageFormat::Tiff => tiff::header(path, page)?,
            _ => image_header(open(path)?, format)?,
        },
    };
    if let Some(tags) = header.space.as_ref().and_then(Space::hdr_tags) {
        header.color = SourceColor::resolve(tags, header.color.coding, options, notices);
        header.space = None;
    }
    header.color.transfer = options.source_transfer.unwrap_or(header.color.transfer);
    header.color.primaries = options.source_primaries.unwrap_or(header.color.primaries);
    Ok(header)
}

pub(super) fn decode(path: &Path, page: Option<Page>, options: &SourceOptions) -> Result<Picture> {
    let format = match Format::of(path)? {
        None => return ffmpeg_picture(path, options),
        Some(Format::Psd) => return psd::decode(path),
        Some(Format::Image(format)) => format,
    };
    match format {
        ImageFormat::Bmp => bmp::decode(path),
        ImageFormat::Dds => dds::decode(path),
        ImageFormat::Gif => {
            let gif = open_gif(path, options, &mut Notices::default())?.reader;
            gif.pictures(0..1)?.next().unwrap_or_else(|| Err(damaged("it has no picture")))
        }
        ImageFormat::Jpeg => jpeg::decode(path, options),
        ImageFormat::OpenExr => exr::decode(path),
        ImageFormat::Tiff => tiff::decode(path, page),
        _ => image_picture(open(path)?, format),
    }
}

pub(super) fn open(path: &Path) -> Result<BufReader<File>> {
    Ok(BufReader::new(File::open(path).context("cannot open the file")?))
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

fn open_gif(
    path: &Path,
    options: &SourceOptions,
    notices: &mut Notices,
) -> Result<Opened<Animation>> {
    Animation::open(path, options, notices)?.context("the file changed")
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
