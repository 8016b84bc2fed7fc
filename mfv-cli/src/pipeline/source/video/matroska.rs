//! The crop that a Matroska or WebM track asks for, which FFmpeg does not pass on (RFC 9559).

use std::{collections::HashMap, fs::File, ops::Range, path::Path};

use anyhow::Result;
use mfv_format::{ReadAt, Rect, Size};
use num_rational::Ratio;

use crate::media::Fraction;

const SEGMENT: u64 = 0x1853_8067;
const CLUSTER: u64 = 0x1f43_b675;
const TRACKS: u64 = 0x1654_ae6b;
const TRACK_ENTRY: u64 = 0xae;
const VIDEO: u64 = 0xe0;
/// Left, top, right and bottom.
const PIXEL_CROP: [u64; 4] = [0x54cc, 0x54bb, 0x54dd, 0x54aa];
const DISPLAY_SIZE: [u64; 2] = [0x54b0, 0x54ba];

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn number_at(file: &File, span: Range<u64>) -> Option<u64> {
    let mut bytes = [0; 8];
    let bytes = bytes.get_mut(..(span.end - span.start) as usize)?;
    file.read_exact_at(bytes, span.start).ok().map(|()| number(bytes))
}

/// Each element's id and payload, up to the first cluster.
fn elements(file: &File, mut span: Range<u64>) -> impl Iterator<Item = (u64, Range<u64>)> {
    std::iter::from_fn(move || {
        let mut variable = || {
            let start = Some(span.start).filter(|&start| start < span.end)?;
            let length = u64::from((number_at(file, start..start + 1)? as u8).leading_zeros()) + 1;
            span.start += length;
            Some((number_at(file, start..start + length)?, length))
        };
        let ((id, _), (marked, length)) = (variable()?, variable()?);
        let start = span.start;
        span.start += marked ^ 1 << (7 * length);
        (id != CLUSTER).then_some((id, start..span.start))
    })
}

fn children(file: &File, span: Range<u64>, id: u64) -> impl Iterator<Item = Range<u64>> {
    elements(file, span).filter(move |(own, _)| *own == id).map(|(_, payload)| payload)
}

/// The part that is kept of the `nth` video track's pictures, and the shape of its pixels then.
pub(super) fn crop(path: &Path, nth: usize, size: Size) -> Result<Option<(Rect, Fraction)>> {
    let file = &File::open(path)?;
    let end = file.metadata()?.len();
    let mut videos = children(file, 0..end, SEGMENT)
        .flat_map(|segment| children(file, segment.start..end, TRACKS))
        .flat_map(|tracks| children(file, tracks, TRACK_ENTRY))
        .flat_map(|entry| children(file, entry, VIDEO));
    let Some(video) = videos.nth(nth) else { return Ok(None) };
    let values: HashMap<u64, u32> = elements(file, video)
        .filter_map(|(id, payload)| Some((id, number_at(file, payload)?.try_into().ok()?)))
        .collect();
    let [left, top, right, bottom] = PIXEL_CROP.map(|id| values.get(&id).copied().unwrap_or(0));
    let width = size.width.saturating_sub(left).saturating_sub(right);
    let height = size.height.saturating_sub(top).saturating_sub(bottom);
    if width == 0 || height == 0 || Size::new(width, height) == size {
        return Ok(None);
    }
    // The display size is that of the cropped picture, but muxers often leave the whole one's there.
    let aspect = match DISPLAY_SIZE.map(|id| values.get(&id).copied().filter(|&side| side > 0)) {
        [Some(across), Some(down)] if Size::new(across, down) != size => Ratio::new(
            i128::from(across) * i128::from(height),
            i128::from(down) * i128::from(width),
        ),
        _ => Ratio::from(1),
    };
    Ok(Some((Rect::new(left, top, width, height), aspect)))
}
