//! What a PNG's headers say, for stills and animations alike.

use std::{fs::File, io::BufReader, path::Path};

use anyhow::{Context, Result, bail, ensure};
use mfv_format::ReadAt;
use png::{ColorType, Reader, Transformations};

use super::profile::Space;
use crate::media::{ColorTags, Damage};

/// The `gAMA` that FFmpeg writes to mean the curve of BT.709 video, whose values pass through.
const VIDEO_GAMMA: std::ops::RangeInclusive<u32> = 50_990..=51_000;

pub(super) fn read_headers(path: &Path) -> Result<Reader<BufReader<File>>> {
    let file = File::open(path).context("cannot open the file")?;
    let mut first_chunk = [0; 4];
    if file.read_exact_at(&mut first_chunk, 12).is_ok() && &first_chunk == b"CgBI" {
        bail!("this PNG is in Xcode's own variant (CgBI), which cannot be read. Use the original");
    }
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    Ok(decoder.read_info().map_err(|cause| Damage::at(0, cause))?)
}

pub(super) fn colors(path: &Path) -> Result<(ColorTags, Option<Space>)> {
    colors_of(read_headers(path)?.info())
}

/// Of a PNG that is a frame of a video.
pub(super) fn space_of_frame(bytes: &[u8]) -> Option<Space> {
    let reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().ok()?;
    colors_of(reader.info()).ok()?.1
}

/// The first of `cICP`, `iCCP`, `sRGB`, and `gAMA` with `cHRM` (PNG, third edition, 4.3).
fn colors_of(info: &png::Info) -> Result<(ColorTags, Option<Space>)> {
    if let Some(points) = info.coding_independent_code_points {
        ensure!(
            points.is_video_full_range_image,
            "this PNG has narrow-range values, which cannot be read. Export it in full range"
        );
        let (transfer, primaries) = (points.transfer_function, points.color_primaries);
        return Ok((ColorTags { transfer, primaries, ..ColorTags::UNTAGGED }, None));
    }
    let is_grey = matches!(info.color_type, ColorType::Grayscale | ColorType::GrayscaleAlpha);
    let icc = info.icc_profile.as_ref().and_then(|bytes| Space::of_icc(bytes.to_vec(), is_grey));
    if icc.is_some() || info.srgb.is_some() {
        return Ok((ColorTags::UNTAGGED, icc));
    }
    let gamma = (info.gama_chunk)
        .filter(|gamma| gamma.into_scaled() > 0 && !VIDEO_GAMMA.contains(&gamma.into_scaled()))
        .map(|gamma| gamma.into_value().recip());
    let points = info.chrm_chunk.map(|it| {
        [it.red, it.green, it.blue, it.white].map(|(x, y)| [x.into_value(), y.into_value()])
    });
    // Some writers leave the chunk blank.
    let points = points.filter(|points| points.iter().all(|[_, y]| *y > 0.0));
    let is_described = gamma.is_some() || points.is_some();
    Ok((ColorTags::UNTAGGED, is_described.then_some(Space::Described { gamma, points })))
}
