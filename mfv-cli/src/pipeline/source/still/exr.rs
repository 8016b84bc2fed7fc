//! OpenEXR, by the `exr` crate: which of a file's parts and layers is the picture.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Result, anyhow, bail};
use exr::{
    block::reader::ChunksReader,
    error::Error,
    meta::{MetaData, attribute::SampleType, header::Header as Part},
    prelude::f16,
};
use image::Rgba32FImage;
use mfv_format::Size;
use num_rational::Ratio;

use super::header::{Header, damaged, unsupported};
use crate::{
    media::{Picture, Primaries, Transfer, check_size},
    pipeline::source::{AlphaClaim, format::open, profile::Space},
};

/// What renderers and compositors call the finished picture.
const BEAUTY_NAMES: [&str; 7] = ["", "rgba", "rgb", "beauty", "combined", "c", "finalimage"];

/// A part of the file, and a channel of that part.
type Channel = (usize, usize);

/// The channels that share a part and a prefix.
#[derive(Clone, Copy, Default)]
struct Layer {
    color: [Option<Channel>; 3],
    luminance: Option<Channel>,
    has_chroma: bool,
    alpha: Option<Channel>,
}

impl Layer {
    fn rgb(&self) -> Option<[Channel; 3]> {
        match self.color {
            [Some(red), Some(green), Some(blue)] => Some([red, green, blue]),
            _ => self.luminance.map(|grey| [grey; 3]),
        }
    }
}

fn fault(error: Error) -> anyhow::Error {
    match error {
        Error::NotSupported(feature) => {
            anyhow!("this EXR cannot be read ({feature}). Export single-layer RGBA with ZIP")
        }
        error => damaged(error),
    }
}

fn layers_of(parts: &[Part]) -> BTreeMap<String, Layer> {
    let mut layers = BTreeMap::<String, Layer>::new();
    for (number, part) in parts.iter().enumerate() {
        let own = part.own_attributes.layer_name.as_ref().filter(|_| parts.len() > 1);
        let part_name = own.map(ToString::to_string).unwrap_or_default();
        for (index, channel) in part.channels.list.iter().enumerate() {
            let name = channel.name.to_string();
            let (prefix, role) = name.rsplit_once('.').unwrap_or((&part_name, &name));
            let (layer, channel) =
                (layers.entry(prefix.into()).or_default(), Some((number, index)));
            match (role, role.to_lowercase().as_str()) {
                (_, "r" | "red") => layer.color[0] = channel,
                (_, "g" | "green") => layer.color[1] = channel,
                (_, "b" | "blue") => layer.color[2] = channel,
                (_, "a" | "alpha") => layer.alpha = channel,
                ("RY" | "BY", _) => layer.has_chroma = true,
                // Beside an X it is a coordinate.
                ("Y", _) if !has_channel(part, &name.replace('Y', "X")) => {
                    layer.luminance = channel
                }
                _ => {}
            }
        }
    }
    layers
}

fn has_channel(part: &Part, name: &str) -> bool {
    part.channels.list.iter().any(|channel| channel.name.eq(name))
}

/// The red, green and blue channels of the picture, and its alpha.
fn choose(parts: &[Part]) -> Result<([Channel; 3], Option<Channel>)> {
    let layers = layers_of(parts);
    let pictures = Vec::from_iter(layers.iter().filter(|(_, layer)| layer.rgb().is_some()));
    let is_beauty = |name: &str| {
        BEAUTY_NAMES.contains(&name.rsplit('.').next().unwrap_or(name).to_lowercase().as_str())
    };
    let beauties = Vec::from_iter(pictures.iter().filter(|(name, _)| is_beauty(name)));
    let layer = match (&pictures[..], &beauties[..]) {
        ([(name, layer), ..], _) if name.is_empty() => layer,
        ([(_, layer)], _) | (_, [(_, layer)]) => layer,
        ([], _) => bail!("the EXR has no R, G and B channels, and no Y. Export single-layer RGBA"),
        _ => bail!(
            "the EXR has several pictures ({}), and no one of them is named as the finished one. \
             Export single-layer RGBA",
            Vec::from_iter(pictures.iter().map(|(name, _)| name.as_str())).join(", ")
        ),
    };
    let rgb = layer.rgb().filter(|_| !layer.has_chroma);
    let rgb = rgb.ok_or_else(|| unsupported("EXR", "luminance and chroma channels"))?;
    // Some writers give alpha a part of its own.
    let apart = layers.iter().find(|(name, other)| {
        other.rgb().is_none() && ["", "a", "alpha"].contains(&name.to_lowercase().as_str())
    });
    Ok((rgb, layer.alpha.or(apart.and_then(|(_, other)| other.alpha))))
}

fn size_of(part: &Part) -> Result<Size> {
    let window = part.shared_attributes.display_window.size;
    let side = |side: usize| u32::try_from(side).unwrap_or(u32::MAX);
    let size = Size::new(side(window.0), side(window.1));
    check_size(size)?;
    Ok(size)
}

pub(super) fn header(path: &Path) -> Result<Header> {
    let parts = MetaData::read_from_buffered(open(path)?, false).map_err(fault)?.headers;
    let ([(part, _), ..], alpha) = choose(&parts)?;
    let mut header = Header::plain("openexr", size_of(&parts[part])?, 32)?;
    let shared = &parts[part].shared_attributes;
    header.alpha = alpha.map(|_| AlphaClaim::Premultiplied);
    header.color.transfer = Transfer::Linear;
    header.pixel_aspect =
        Ratio::new(((shared.pixel_aspect * 1e4).round() as i128).clamp(1, 1 << 30), 10_000);
    if let Some(points) = shared.chromaticities {
        let points = [points.red, points.green, points.blue, points.white].map(|xy| [xy.0, xy.1]);
        match Primaries::with_chromaticities(points) {
            Some(known) => header.color.primaries = known,
            None => {
                header.space = Some(Space::Described { gamma: Some(1.0), points: Some(points) })
            }
        }
    }
    Ok(header)
}

/// Cut to the display window, and clear or black where there is no data.
pub(super) fn decode(path: &Path) -> Result<Picture> {
    let reader = exr::block::read(open(path)?, false).map_err(fault)?;
    let (rgb, alpha) = choose(reader.headers())?;
    let sources = [Some(rgb[0]), Some(rgb[1]), Some(rgb[2]), alpha];
    let display = reader.headers()[rgb[0].0].shared_attributes.display_window;
    let Size { width, height } = size_of(&reader.headers()[rgb[0].0])?;
    let empty = image::Rgba([0.0, 0.0, 0.0, if alpha.is_some() { 0.0 } else { 1.0 }]);
    let mut image = Rgba32FImage::from_pixel(width, height, empty);
    let is_wanted = |part| sources.iter().flatten().any(|source| source.0 == part);
    let chunks = reader
        .filter_chunks(false, |_, tile, block| {
            tile.is_largest_resolution_level() && is_wanted(block.layer)
        })
        .map_err(fault)?;
    let mut values = Vec::new();
    let place_block = |meta: &MetaData, block: exr::block::UncompressedBlock| {
        let part = &meta.headers[block.index.layer];
        for line in block.lines(&part.channels) {
            let channel = Some((block.index.layer, line.location.channel));
            if !sources.contains(&channel) {
                continue;
            }
            values.clear();
            match part.channels.list[line.location.channel].sample_type {
                SampleType::F16 => {
                    values.extend(line.read_samples::<f16>().flatten().map(f32::from))
                }
                SampleType::F32 => values.extend(line.read_samples::<f32>().flatten()),
                SampleType::U32 => return Err(Error::NotSupported("integer colour".into())),
            }
            let origin = part.own_attributes.layer_position;
            let left = line.location.position.0 as i64 + i64::from(origin.0)
                - i64::from(display.position.0);
            let y = line.location.position.1 as i64 + i64::from(origin.1)
                - i64::from(display.position.1);
            for index in (0..4).filter(|&index| sources[index] == channel) {
                for (x, &value) in (left..).zip(&values) {
                    if (0..width.into()).contains(&x) && (0..height.into()).contains(&y) {
                        image[(x as u32, y as u32)][index] = value;
                    }
                }
            }
        }
        Ok(())
    };
    chunks.decompress_sequential(false, place_block).map_err(fault)?;
    Ok(Picture::Float(image))
}
