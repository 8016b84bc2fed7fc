//! A TIFF's samples, interleaved or in planes, as RGBA.

use anyhow::Result;
use image::{ImageBuffer, Rgba};
use tiff::{decoder::DecodingResult, tags::Tag};

use super::{Model, Tiff, fault};
use crate::{
    media::{Picture, Rgba16Image},
    pipeline::source::{
        profile::Inks,
        still::{
            header::{damaged, unsupported},
            jpeg::ycbcr_to_rgb,
        },
    },
};

/// How far apart things are, in samples.
#[derive(Clone, Copy)]
struct Strides {
    pixel: usize,
    row: usize,
    channel: usize,
}

impl Strides {
    fn index(self, x: u32, y: u32, channel: usize) -> usize {
        x as usize * self.pixel + y as usize * self.row + channel * self.channel
    }
}

pub(super) fn picture(mut tiff: Tiff) -> Result<Picture> {
    let mut data = DecodingResult::U8(Vec::new());
    let layout = tiff.decoder.read_image_to_buffer(&mut data).map_err(fault)?;
    if data.as_buffer(0).byte_len() < layout.complete_len {
        return Err(unsupported("TIFF", "more than 2 GiB of samples"));
    }
    let bits = usize::from(tiff.bits);
    let in_samples =
        |bytes: Option<std::num::NonZeroUsize>| bytes.map_or(0, |it| it.get() * 8 / bits);
    let (pixel, channel) =
        if layout.planes > 1 { (1, in_samples(layout.plane_stride)) } else { (tiff.samples, 1) };
    let strides = Strides { pixel, row: in_samples(layout.row_stride), channel };
    match data {
        DecodingResult::U8(bytes) if bits < 8 => {
            let most = (1 << bits) - 1;
            whole_numbers(tiff, strides, |index| {
                let code = bytes[index * bits / 8] >> (8 - bits - index * bits % 8) & most;
                u16::from(code) * (u16::MAX / u16::from(most))
            })
        }
        DecodingResult::U8(bytes) => {
            whole_numbers(tiff, strides, |index| u16::from(bytes[index]) * 257)
        }
        DecodingResult::U16(words) => whole_numbers(tiff, strides, |index| words[index]),
        DecodingResult::U32(words) => {
            whole_numbers(tiff, strides, |index| (words[index] >> 16) as u16)
        }
        DecodingResult::F16(values) => Ok(floats(&tiff, strides, |index| values[index].into())),
        DecodingResult::F32(values) => Ok(floats(&tiff, strides, |index| values[index])),
        DecodingResult::F64(values) => Ok(floats(&tiff, strides, |index| values[index] as f32)),
        _ => Err(unsupported("TIFF", "signed samples")),
    }
}

fn floats(tiff: &Tiff, strides: Strides, sample: impl Fn(usize) -> f32) -> Picture {
    let [red, green, blue] = if tiff.model == Model::Rgb { [0, 1, 2] } else { [0; 3] };
    Picture::Float(ImageBuffer::from_fn(tiff.size.width, tiff.size.height, |x, y| {
        let at = |channel| sample(strides.index(x, y, channel));
        Rgba([at(red), at(green), at(blue), tiff.alpha.map_or(1.0, |(alpha, _)| at(alpha))])
    }))
}

/// `sample` is scaled to 16 bits.
fn whole_numbers(
    mut tiff: Tiff,
    strides: Strides,
    sample: impl Fn(usize) -> u16,
) -> Result<Picture> {
    let mut palette = Vec::new();
    if tiff.model == Model::Palette {
        palette = tiff.decoder.get_tag_u16_vec(Tag::ColorMap).map_err(fault)?;
        if tiff.bits > 16 || palette.len() < 3 << tiff.bits {
            return Err(damaged("its palette is incomplete"));
        }
        // Old writers store 8-bit values.
        if palette.iter().all(|&value| value < 256) {
            palette.iter_mut().for_each(|value| *value *= 257);
        }
    }
    let mut image = Rgba16Image::from_fn(tiff.size.width, tiff.size.height, |x, y| {
        let at = |channel| sample(strides.index(x, y, channel));
        let [red, green, blue] = match tiff.model {
            Model::Grey { is_inverted } => [if is_inverted { !at(0) } else { at(0) }; 3],
            Model::Rgb | Model::Cmyk => [at(0), at(1), at(2)],
            Model::YCbCr => ycbcr_to_rgb([at(0), at(1), at(2)]),
            Model::Palette => {
                let entry = usize::from(at(0) >> (16 - tiff.bits));
                [0, 1, 2].map(|channel| palette[(channel << tiff.bits) + entry])
            }
        };
        let fourth = if tiff.model == Model::Cmyk { Some(3) } else { tiff.alpha.map(|it| it.0) };
        Rgba([red, green, blue, fourth.map_or(u16::MAX, at)])
    });
    if tiff.model == Model::Cmyk {
        Inks::of(tiff.profile().as_deref())?.to_rgba(&mut image)?;
        if let Some((alpha, _)) = tiff.alpha {
            for (x, y, pixel) in image.enumerate_pixels_mut() {
                pixel[3] = sample(strides.index(x, y, alpha));
            }
        }
    }
    Ok(Picture::Rgba16(image))
}
