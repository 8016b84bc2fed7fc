//! TIFF: what the samples that the `tiff` crate decompresses mean.

mod page;
mod samples;

use std::path::Path;

use anyhow::{Result, anyhow};
use image::metadata::Orientation;
use mfv_format::Size;
use tiff::{
    TiffError,
    decoder::{Decoder, Limits, ifd::Value},
    tags::Tag,
};

use self::page::AsGrey;
pub(super) use self::page::pages;
use super::header::{Header, Page, damaged, ffmpeg_picture, unsupported};
use crate::{
    media::{Matrix, Picture, Range, Transfer, check_size},
    pipeline::source::{AlphaClaim, profile::Space},
    settings::convert::SourceOptions,
};

const REFERENCE_BLACK_WHITE: Tag = Tag::Unknown(532);
const JPEG: u16 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Model {
    Grey { is_inverted: bool },
    Rgb,
    Palette,
    Cmyk,
    YCbCr,
}

struct Tiff {
    decoder: Decoder<AsGrey>,
    size: Size,
    model: Model,
    bits: u16,
    is_float: bool,
    samples: usize,
    /// Which sample is alpha, and what is said of it.
    alpha: Option<(usize, AlphaClaim)>,
    needs_ffmpeg: bool,
}

fn fault(error: TiffError) -> anyhow::Error {
    match error {
        TiffError::UnsupportedError(feature) => {
            anyhow!("this TIFF cannot be read ({feature}). Export it as PNG")
        }
        error => damaged(error),
    }
}

impl Tiff {
    fn open(path: &Path, page: Option<Page>) -> Result<Self> {
        let reader = AsGrey::open(path, page)?;
        let AsGrey { photometric, height, is_tiled, is_first, .. } = reader;
        let mut limits = Limits::default();
        (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (1 << 31, 1 << 31);
        let mut decoder = Decoder::new(reader).map_err(fault)?.with_limits(limits);
        let (width, padded_height) = decoder.dimensions().map_err(fault)?;
        let height = height.min(padded_height);
        check_size(Size::new(width, height))?;
        let mut values = |tag| decoder.find_tag_unsigned_vec::<u16>(tag).map_err(fault);
        let extra = values(Tag::ExtraSamples)?.unwrap_or_default();
        let mut value =
            |tag| anyhow::Ok(values(tag)?.and_then(|all| all.first().copied()).unwrap_or(1));
        let (bits, samples) =
            (value(Tag::BitsPerSample)?, usize::from(value(Tag::SamplesPerPixel)?));
        let (format, compression) = (value(Tag::SampleFormat)?, value(Tag::Compression)?);
        let is_bit_reversed = value(Tag::FillOrder)? == 2;

        let refuse = |feature: &str| Err(unsupported("TIFF", feature));
        let (model, colors) = match photometric {
            0 | 1 => (Model::Grey { is_inverted: photometric == 0 }, 1),
            2 => (Model::Rgb, 3),
            3 => (Model::Palette, 1),
            5 => (Model::Cmyk, 4),
            6 => (Model::YCbCr, 3),
            8..=10 => return refuse("Lab colour"),
            32844 | 32845 => return refuse("LogLuv colour"),
            32803 | 34892 => return refuse("a camera's raw samples"),
            other => return refuse(&format!("colour of kind {other}")),
        };
        match (format, bits) {
            _ if samples < colors => return Err(damaged("it has too few channels for its colour")),
            (1 | 4, 1 | 2 | 4 | 8 | 16 | 32) => {}
            (3, 16 | 32 | 64)
                if matches!(model, Model::Rgb | Model::Grey { is_inverted: false }) => {}
            (3, _) => return refuse(&format!("{bits}-bit float samples")),
            (2, _) => return refuse("signed samples"),
            _ => return refuse(&format!("{bits}-bit samples")),
        }
        let is_ffmpegs = match compression {
            1 | 4 | 5 | JPEG | 8 | 32773 | 32946 => false,
            // Fax, and LZMA.
            2 | 3 | 34925 => true,
            6 => return refuse("old-style JPEG compression"),
            50000 => return refuse("Zstandard compression"),
            50001 => return refuse("WebP compression"),
            other => return refuse(&format!("compression of kind {other}")),
        };
        let needs_ffmpeg =
            compression != JPEG && (is_ffmpegs || is_bit_reversed || model == Model::YCbCr);
        let is_simple =
            is_first && format == 1 && bits <= 16 && model != Model::Cmyk && samples <= colors + 1;
        if needs_ffmpeg && (is_tiled || !is_simple) {
            return refuse(
                "YCbCr, fax, LZMA or reversed bits together with tiles, pages, floats or extra channels",
            );
        }
        let first_extra = samples.saturating_sub(extra.len()).max(colors);
        let alpha = match extra.iter().position(|kind| matches!(kind, 1 | 2)) {
            Some(at) if extra[at] == 1 => Some((first_extra + at, AlphaClaim::Premultiplied)),
            Some(at) => Some((first_extra + at, AlphaClaim::Usual)),
            None => Some((colors, AlphaClaim::Spare)),
        };
        let alpha = alpha.filter(|(index, _)| *index < samples);
        if model == Model::Cmyk
            && alpha.is_some_and(|(_, claim)| claim == AlphaClaim::Premultiplied)
        {
            return refuse("premultiplied CMYK");
        }
        let (size, is_float) = (Size::new(width, height), format == 3);
        Ok(Self { decoder, size, model, bits, is_float, samples, alpha, needs_ffmpeg })
    }

    fn profile(&mut self) -> Option<Vec<u8>> {
        self.decoder.get_tag_u8_vec(Tag::IccProfile).ok()
    }

    /// The JPEG decoder would paint a missing end grey.
    fn check_is_whole(&mut self, file_size: u64) -> Result<()> {
        for tags in
            [[Tag::StripOffsets, Tag::StripByteCounts], [Tag::TileOffsets, Tag::TileByteCounts]]
        {
            let [offsets, lengths] =
                tags.map(|tag| self.decoder.get_tag_u64_vec(tag).unwrap_or_default());
            if offsets
                .iter()
                .zip(lengths)
                .any(|(offset, length)| offset.saturating_add(length) > file_size)
            {
                return Err(damaged("the file ends early"));
            }
        }
        Ok(())
    }
}

pub(super) fn header(path: &Path, page: Option<Page>) -> Result<Header> {
    let mut tiff = Tiff::open(path, page)?;
    let mut header = Header::plain("tiff", tiff.size, tiff.bits.max(8).into())?;
    let orientation = tiff.decoder.find_tag_unsigned(Tag::Orientation).ok().flatten();
    header.orientation = orientation.and_then(Orientation::from_exif).unwrap_or(header.orientation);
    header.alpha = tiff.alpha.map(|(_, claim)| claim);
    let is_grey = matches!(tiff.model, Model::Grey { .. });
    header.space = tiff.profile().and_then(|bytes| Space::of_icc(bytes, is_grey));
    // Photoshop's floats are linear whatever curve their profile has.
    let software = tiff.decoder.get_tag_ascii_string(Tag::Software).unwrap_or_default();
    if tiff.is_float
        && (software.contains("Photoshop") || header.space.as_ref().is_none_or(Space::is_linear))
    {
        header.color.transfer = Transfer::Linear;
    }
    Ok(header)
}

pub(super) fn decode(path: &Path, page: Option<Page>) -> Result<Picture> {
    let mut tiff = Tiff::open(path, page)?;
    if tiff.decoder.get_tag_unsigned::<u16>(Tag::Compression).is_ok_and(|kind| kind == JPEG) {
        tiff.check_is_whole(path.metadata()?.len())?;
    }
    if !tiff.needs_ffmpeg {
        return samples::picture(tiff);
    }
    // FFmpeg does not pass on the range of YCbCr.
    let reference = tiff.decoder.get_tag(REFERENCE_BLACK_WHITE);
    let is_limited = matches!(reference, Ok(Value::List(all)) if matches!(all[..], [Value::Rational(1.., _), ..]));
    let options = SourceOptions {
        source_matrix: Some(Matrix::Bt601),
        source_range: Some(if is_limited { Range::Limited } else { Range::Full }),
        ..SourceOptions::default()
    };
    ffmpeg_picture(path, &options)
}
