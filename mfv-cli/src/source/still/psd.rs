//! What a Photoshop file says of its merged picture, which FFmpeg decodes.

use std::{
    io::{self, BufReader, Read, Seek},
    path::Path,
};

use anyhow::{Result, bail};
use mfv_format::Size;

use super::format::{Header, damaged, ffmpeg_header, open, unsupported};
use crate::{
    notices::Notices,
    settings::SourceOptions,
    source::{AlphaClaim, check_size, profile::Space},
};

const ICC_PROFILE: u16 = 1039;
const VERSION_INFO: u16 = 1057;

#[derive(Default)]
struct Sections {
    profile: Option<Vec<u8>>,
    /// Saved without "Maximize Compatibility", so the merged picture is a placeholder.
    lacks_merged: bool,
    /// The first extra channel is the layers' transparency, and not a saved selection.
    is_transparent: bool,
}

pub(super) fn header(
    path: &Path,
    options: &SourceOptions,
    notices: &mut Notices,
) -> Result<Header> {
    let mut file = open(path)?;
    let start: [u8; 26] = take(&mut file).map_err(damaged)?;
    let short = |at: usize| u16::from_be_bytes([start[at], start[at + 1]]);
    let long = |at: usize| u32::from(short(at)) << 16 | u32::from(short(at + 2));
    let (version, channels, depth, mode) = (short(4), short(12), short(22), short(24));
    check_size(Size::new(long(18), long(14)))?;
    let colors = match mode {
        _ if version == 2 => return Err(unsupported("PSD", "the large document format (PSB)")),
        _ if depth == 32 => return Err(unsupported("PSD", "32 bits a channel")),
        0..=2 => 1,
        3 => 3,
        4 => return Err(unsupported("PSD", "CMYK colour")),
        9 => return Err(unsupported("PSD", "Lab colour")),
        _ => return Err(unsupported("PSD", "multichannel or duotone colour")),
    };
    if channels > colors + 1 {
        return Err(unsupported("PSD", "more than one alpha or spot channel"));
    }
    let sections = sections_of(&mut file).map_err(damaged)?;
    if sections.lacks_merged {
        bail!("this PSD has no merged picture. Save it with Maximize Compatibility, or export PNG");
    }
    let header = ffmpeg_header(path, options, notices)?;
    let claim = if sections.is_transparent { AlphaClaim::WhiteMatte } else { AlphaClaim::Loose };
    Ok(Header {
        alpha: header.alpha.map(|_| claim),
        space: sections.profile.and_then(|bytes| Space::of_icc(bytes, mode < 2)),
        ..header
    })
}

fn take<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn length(file: &mut impl Read) -> io::Result<u64> {
    take(file).map(|bytes| u32::from_be_bytes(bytes).into())
}

fn sections_of(file: &mut BufReader<impl Read + Seek>) -> io::Result<Sections> {
    let mut sections = Sections::default();
    let palette = length(file)?;
    file.seek_relative(palette as i64)?;

    let resources_end = length(file)? + file.stream_position()?;
    while file.stream_position()? < resources_end {
        let [_, _, _, _, high, low, name_length] = take(file)?;
        file.seek_relative(i64::from(name_length | 1))?;
        let (size, mut data) = (length(file)?, Vec::new());
        file.take(size).read_to_end(&mut data)?;
        file.seek_relative(size as i64 & 1)?;
        match u16::from_be_bytes([high, low]) {
            ICC_PROFILE => sections.profile = Some(data),
            VERSION_INFO => sections.lacks_merged = data.get(4) == Some(&0),
            _ => {}
        }
    }
    file.seek(io::SeekFrom::Start(resources_end))?;

    let layers_end = length(file)? + file.stream_position()?;
    if file.stream_position()? < layers_end {
        sections.is_transparent = has_merged_transparency(file, layers_end)?;
    }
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
