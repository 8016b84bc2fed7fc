//! What the `image` crate leaves out of a BMP: a doubtful fourth byte, and the colour space.

use std::{io::Cursor, path::Path};

use anyhow::Result;
use image::ImageFormat;

use super::header::{Header, damaged, image_header, image_picture, read, unsupported};
use crate::{
    media::Picture,
    pipeline::source::{AlphaClaim, profile::Space},
};

// Offsets in the file.
const PIXELS_AT: usize = 10;
const INFO: usize = 14;
const BIT_COUNT: usize = 28;
const COMPRESSION: usize = 30;
const MASKS: usize = 54;
const SPACE_TYPE: usize = 70;
const END_POINTS: usize = 74;
const GAMMAS: usize = 110;
const PROFILE_AT: usize = 126;

// Sizes of the header that starts at `INFO`.
const OLDEST_INFO: u32 = 12;
const V4_INFO: u32 = 108;
const V5_INFO: u32 = 124;

// Kinds of compression.
const PLAIN: u32 = 0;
const BIT_FIELDS: u32 = 3;
const ALPHA_BIT_FIELDS: u32 = 6;

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

pub(super) fn header(path: &Path) -> Result<Header> {
    let bytes = read(path)?;
    let space = space_of(&bytes);
    let is_spare = has_spare_byte(&bytes);
    let mut header = image_header(Cursor::new(with_alpha_mask(bytes)?), ImageFormat::Bmp)?;
    header.alpha =
        header.alpha.map(|_| if is_spare { AlphaClaim::Spare } else { AlphaClaim::Loose });
    Ok(Header { space, ..header })
}

pub(super) fn decode(path: &Path) -> Result<Picture> {
    image_picture(Cursor::new(with_alpha_mask(read(path)?)?), ImageFormat::Bmp)
}

/// Many writers put alpha in the byte that the plainest 32-bit BMP leaves unused.
fn has_spare_byte(bytes: &[u8]) -> bool {
    word(bytes, INFO) > Some(OLDEST_INFO)
        && bytes.get(BIT_COUNT) == Some(&32)
        && word(bytes, COMPRESSION) == Some(PLAIN)
}

/// The same pixels under a header that makes the decoder hand over the fourth channel.
fn with_alpha_mask(bytes: Vec<u8>) -> Result<Vec<u8>> {
    let compression = word(&bytes, COMPRESSION).filter(|_| word(&bytes, INFO) > Some(OLDEST_INFO));
    let cut = || damaged("the file ends early");
    let masks = match compression {
        Some(4) => return Err(unsupported("BMP", "JPEG compression")),
        Some(5) => return Err(unsupported("BMP", "PNG compression")),
        Some(ALPHA_BIT_FIELDS) => bytes.get(MASKS..MASKS + 16).ok_or_else(cut)?.to_vec(),
        _ if has_spare_byte(&bytes) => {
            [16, 8, 0, 24].map(|bit| (0xff_u32 << bit).to_le_bytes()).concat()
        }
        _ => return Ok(bytes),
    };
    let pixels = word(&bytes, PIXELS_AT).and_then(|at| bytes.get(at as usize..)).ok_or_else(cut)?;
    let mut file = [bytes.get(..MASKS).ok_or_else(cut)?, &masks].concat();
    file.resize(INFO + V4_INFO as usize, 0);
    for (at, value) in [(PIXELS_AT, file.len() as u32), (INFO, V4_INFO), (COMPRESSION, BIT_FIELDS)]
    {
        file[at..at + 4].copy_from_slice(&value.to_le_bytes());
    }
    file.extend(pixels);
    Ok(file)
}

fn space_of(bytes: &[u8]) -> Option<Space> {
    let info = word(bytes, INFO).filter(|&size| size >= V4_INFO)?;
    match &word(bytes, SPACE_TYPE)?.to_be_bytes() {
        b"MBED" if info >= V5_INFO => {
            let start = INFO + word(bytes, PROFILE_AT)? as usize;
            let profile = bytes.get(start..)?.get(..word(bytes, PROFILE_AT + 4)? as usize)?;
            Space::of_icc(profile.to_vec(), false)
        }
        // Calibrated RGB. Most writers that claim it leave the numbers at 0.
        [0, 0, 0, 0] => {
            let gamma = word(bytes, GAMMAS).filter(|&gamma| gamma > 0)? as f32 / 65536.0;
            let point = |primary: usize| {
                let at =
                    |axis: usize| word(bytes, END_POINTS + 12 * primary + 4 * axis).unwrap_or(0);
                let [x, y, z] = [0, 1, 2].map(|axis| at(axis) as f32);
                [x / (x + y + z), y / (x + y + z)]
            };
            let points = [point(0), point(1), point(2), [0.3127, 0.329]];
            let is_given = points.as_flattened().iter().all(|value| value.is_finite());
            is_given.then_some(Space::Described { gamma: Some(gamma), points: Some(points) })
        }
        _ => None,
    }
}
