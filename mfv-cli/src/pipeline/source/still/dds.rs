//! DirectDraw surfaces, by the `dds` crate. Mipmaps are passed over.

use std::{fs::File, io::BufReader, path::Path};

use anyhow::{Context, Result};
use dds::{
    Channels, ColorFormat, Decoder, DecodingError, Format, ImageViewMut, Precision,
    header::{AlphaMode, ParseOptions},
};
use image::{Rgba32FImage, RgbaImage};
use mfv_format::Size;

use super::header::{Header, damaged, unsupported};
use crate::{
    media::{Picture, Rgba16Image, Transfer, check_size},
    pipeline::source::{AlphaClaim, format::open},
};

fn fault(error: DecodingError) -> anyhow::Error {
    match error {
        DecodingError::Format(error) => {
            unsupported("DDS", format!("a rare pixel format ({error})"))
        }
        error => damaged(error),
    }
}

fn decoder_of(path: &Path) -> Result<(Decoder<BufReader<File>>, Size)> {
    let options = ParseOptions::new_permissive(Some(path.metadata()?.len()));
    let decoder = Decoder::new_with_options(open(path)?, &options).map_err(fault)?;
    let header = decoder.header();
    if header.is_cube_map() || header.is_volume() || header.array_size() > 1 {
        return Err(unsupported("DDS", "a cube map, a volume or an array of textures"));
    }
    let size = Size::new(header.width(), header.height());
    check_size(size)?;
    Ok((decoder, size))
}

pub(super) fn header(path: &Path) -> Result<Header> {
    let (decoder, size) = decoder_of(path)?;
    let color = decoder.native_color();
    let mut header = Header::plain("dds", size, 8 * u32::from(color.precision.size()))?;
    // The decoder divides these by their alpha itself.
    let is_divided = matches!(
        decoder.format(),
        Format::BC2_UNORM_PREMULTIPLIED_ALPHA | Format::BC3_UNORM_PREMULTIPLIED_ALPHA
    );
    header.alpha = match decoder.header().alpha_mode() {
        _ if !matches!(color.channels, Channels::Rgba | Channels::Alpha) => None,
        _ if is_divided => Some(AlphaClaim::Settled),
        AlphaMode::Premultiplied => Some(AlphaClaim::Premultiplied),
        AlphaMode::Opaque | AlphaMode::Custom => None,
        AlphaMode::Straight => Some(AlphaClaim::Usual),
        AlphaMode::Unknown => Some(AlphaClaim::Loose),
    };
    if color.precision == Precision::F32 {
        header.color.transfer = Transfer::Linear;
    }
    Ok(header)
}

pub(super) fn decode(path: &Path) -> Result<Picture> {
    let (mut decoder, Size { width, height }) = decoder_of(path)?;
    let (size, precision) = (decoder.main_size(), decoder.native_color().precision);
    let mut fill = |bytes: &mut [u8]| {
        let view = ImageViewMut::new(bytes, size, ColorFormat::new(Channels::Rgba, precision));
        decoder.read_surface(view.context("the picture does not fit its buffer")?).map_err(fault)
    };
    Ok(match precision {
        Precision::U8 => {
            let mut image = RgbaImage::new(width, height);
            fill(&mut image)?;
            Picture::Rgba8(image)
        }
        Precision::U16 => {
            let mut image = Rgba16Image::new(width, height);
            fill(bytemuck::cast_slice_mut(&mut image))?;
            Picture::Rgba16(image)
        }
        Precision::F32 => {
            let mut image = Rgba32FImage::new(width, height);
            fill(bytemuck::cast_slice_mut(&mut image))?;
            Picture::Float(image)
        }
    })
}
