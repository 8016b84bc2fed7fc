//! The merged picture of a Photoshop file.
//!
//! It is stored as a TIFF's strip is, so the `tiff` crate decompresses it. FFmpeg misreads the
//! rows that ImageMagick writes, and knows neither the profile nor the white matte.

use std::{
    io::{self, BufReader, Cursor, Read, Seek},
    path::Path,
};

use anyhow::{Result, bail};
use image::Rgba;
use mfv_format::Size;
use tiff::decoder::{Decoder, Limits};

use super::header::{Header, damaged, unsupported};
use crate::{
    media::{Picture, Rgba16Image, check_size},
    pipeline::source::{
        AlphaClaim,
        format::open,
        profile::{Inks, Space},
    },
};

const ICC_PROFILE: u16 = 1039;
const CLEAR_INDEX: u16 = 1047;
const VERSION_INFO: u16 = 1057;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Grey,
    Indexed,
    Rgb,
    Cmyk,
}

/// A file that has been read up to its merged picture.
struct Psd {
    file: BufReader<std::fs::File>,
    size: Size,
    mode: Mode,
    depth: u16,
    colors: u16,
    channels: u16,
    sections: Sections,
}

#[derive(Default)]
struct Sections {
    palette: Vec<u8>,
    clear_index: Option<u8>,
    profile: Option<Vec<u8>>,
    /// Saved without "Maximize Compatibility", so the merged picture is a placeholder.
    lacks_merged: bool,
    /// The first extra channel is the layers' transparency, and not a saved selection.
    is_transparent: bool,
}

impl Psd {
    fn open(path: &Path) -> Result<Self> {
        let mut file = open(path)?;
        let start: [u8; 26] = take(&mut file).map_err(damaged)?;
        let short = |at: usize| u16::from_be_bytes([start[at], start[at + 1]]);
        let long = |at: usize| u32::from(short(at)) << 16 | u32::from(short(at + 2));
        let (channels, size, depth) = (short(12), Size::new(long(18), long(14)), short(22));
        check_size(size)?;
        let refuse = |feature: &str| Err(unsupported("PSD", feature));
        let (mode, colors) = match short(24) {
            _ if short(4) == 2 => return refuse("the large document format (PSB)"),
            _ if depth != 8 && depth != 16 => return refuse(&format!("{depth}-bit channels")),
            1 => (Mode::Grey, 1),
            2 => (Mode::Indexed, 1),
            3 => (Mode::Rgb, 3),
            4 => (Mode::Cmyk, 4),
            9 => return refuse("Lab colour"),
            _ => return refuse("multichannel or duotone colour"),
        };
        let sections = sections_of(&mut file).map_err(damaged)?;
        if channels < colors || mode == Mode::Indexed && sections.palette.len() < 768 {
            return Err(damaged("its colour is incomplete"));
        }
        if sections.lacks_merged {
            bail!(
                "this PSD has no merged picture. Save it with Maximize Compatibility, or export PNG"
            );
        }
        if mode == Mode::Cmyk && channels > colors {
            return refuse("CMYK colour with alpha");
        }
        Ok(Self { file, size, mode, depth, colors, channels, sections })
    }

    /// The colour channels and any first extra one, one after the other, as big-endian bytes.
    fn planes(&mut self) -> Result<Vec<u8>> {
        let (rows, mut strip) = (self.size.height, Vec::new());
        let compression = match u16::from_be_bytes(take(&mut self.file).map_err(damaged)?) {
            0 => 1,
            1 => {
                // The length of each row comes first.
                self.file.seek_relative(2 * i64::from(rows) * i64::from(self.channels))?;
                32773
            }
            _ => return Err(unsupported("PSD", "ZIP compression of its merged picture")),
        };
        self.file.read_to_end(&mut strip)?;
        let width = self.size.width * u32::from(self.depth / 8);
        let height = rows * u32::from(self.channels.min(self.colors + 1));
        // One grey strip: its size, bits, compression, meaning, place and length.
        let tags = [
            (256, width),
            (257, height),
            (258, 8),
            (259, compression),
            (262, 1),
            (273, 98),
            (279, strip.len() as u32),
        ];
        let mut tiff = b"II*\0\x08\0\0\0\x07\0".to_vec();
        for (tag, value) in tags {
            const LONG: u32 = 4 << 16;
            tiff.extend([tag | LONG, 1, value].map(u32::to_le_bytes).as_flattened());
        }
        tiff.extend([0; 4].into_iter().chain(strip));
        let mut planes = vec![0; width as usize * height as usize];
        let mut decoder =
            Decoder::new(Cursor::new(tiff)).map_err(damaged)?.with_limits(Limits::unlimited());
        decoder.read_image_bytes(&mut planes).map_err(damaged)?;
        Ok(planes)
    }
}

pub(super) fn header(path: &Path) -> Result<Header> {
    let Psd { size, mode, depth, colors, channels, sections, .. } = Psd::open(path)?;
    let alpha = match channels > colors {
        true if sections.is_transparent => Some(AlphaClaim::LikelyWhiteMatte),
        true => Some(AlphaClaim::Loose),
        false => {
            sections.clear_index.filter(|_| mode == Mode::Indexed).map(|_| AlphaClaim::Settled)
        }
    };
    let space = sections.profile.and_then(|bytes| Space::of_icc(bytes, mode == Mode::Grey));
    Ok(Header { alpha, space, ..Header::plain("psd", size, depth.into())? })
}

pub(super) fn decode(path: &Path) -> Result<Picture> {
    let mut psd = Psd::open(path)?;
    let planes = psd.planes()?;
    let Psd { size, mode, depth, colors, channels, sections, .. } = psd;
    let (bytes, area) = (usize::from(depth / 8), size.area() as usize);
    let mut image = Rgba16Image::from_fn(size.width, size.height, |x, y| {
        let at = |plane: u16| {
            let start = (usize::from(plane) * area + (y * size.width + x) as usize) * bytes;
            u16::from_be_bytes([planes[start], planes[start + bytes - 1]])
        };
        let alpha = if channels > colors { at(colors) } else { u16::MAX };
        Rgba(match mode {
            Mode::Grey => [at(0), at(0), at(0), alpha],
            Mode::Rgb => [at(0), at(1), at(2), alpha],
            Mode::Cmyk => [!at(0), !at(1), !at(2), !at(3)],
            Mode::Indexed => {
                let index = at(0) as u8;
                let entry = |channel: usize| {
                    u16::from(sections.palette[256 * channel + usize::from(index)]) * 257
                };
                [
                    entry(0),
                    entry(1),
                    entry(2),
                    if sections.clear_index == Some(index) { 0 } else { alpha },
                ]
            }
        })
    });
    if mode == Mode::Cmyk {
        Inks::of(sections.profile.as_deref())?.to_rgba(&mut image)?;
    }
    Ok(Picture::Rgba16(image))
}

fn take<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn length(file: &mut impl Read) -> io::Result<u64> {
    take(file).map(|bytes| u32::from_be_bytes(bytes).into())
}

/// A length, and that many bytes.
fn counted(file: &mut impl Read) -> io::Result<Vec<u8>> {
    let (size, mut data) = (length(file)?, Vec::new());
    file.take(size).read_to_end(&mut data).map(|_| data)
}

fn sections_of(file: &mut BufReader<impl Read + Seek>) -> io::Result<Sections> {
    let mut sections = Sections { palette: counted(file)?, ..Sections::default() };
    let resources_end = length(file)? + file.stream_position()?;
    while file.stream_position()? < resources_end {
        let [_, _, _, _, high, low, name_length] = take(file)?;
        file.seek_relative(i64::from(name_length | 1))?;
        let data = counted(file)?;
        file.seek_relative(data.len() as i64 & 1)?;
        match u16::from_be_bytes([high, low]) {
            ICC_PROFILE => sections.profile = Some(data),
            CLEAR_INDEX => sections.clear_index = data.get(1).copied(),
            VERSION_INFO => sections.lacks_merged = data.get(4) == Some(&0),
            _ => {}
        }
    }
    file.seek(io::SeekFrom::Start(resources_end))?;

    let layers_end = length(file)? + file.stream_position()?;
    if file.stream_position()? < layers_end {
        sections.is_transparent = has_merged_transparency(file, layers_end)?;
    }
    file.seek(io::SeekFrom::Start(layers_end))?;
    Ok(sections)
}

/// A negative count of layers says so. A 16-bit file has that count in a tagged block.
fn has_merged_transparency(file: &mut BufReader<impl Read + Seek>, end: u64) -> io::Result<bool> {
    if length(file)? > 0 {
        return Ok(i16::from_be_bytes(take(file)?) < 0);
    }
    let global_mask = length(file)?;
    file.seek_relative(global_mask as i64)?;
    while file.stream_position()? + 12 <= end {
        let ([_, _, _, _, key @ ..], size) = (take::<8>(file)?, length(file)?);
        match &key {
            b"Mtrn" | b"Mt16" => return Ok(true),
            b"Lr16" => return Ok(i16::from_be_bytes(take(file)?) < 0),
            _ => file.seek_relative(size.next_multiple_of(4) as i64)?,
        }
    }
    Ok(false)
}
