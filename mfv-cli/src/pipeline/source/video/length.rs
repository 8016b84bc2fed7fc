//! Whether a container holds all that its headers say. FFmpeg ends quietly wherever these are cut.

use std::{fs::File, path::Path};

use anyhow::Result;
use mfv_format::ReadAt;

/// The length that FFmpeg gives an AVI that it writes to a pipe.
pub(super) const AVI_STREAMED_FRAMES: i64 = 1 << 30;

fn bytes_at<const N: usize>(file: &File, offset: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact_at(&mut bytes, offset).ok().map(|()| bytes)
}

/// Whether the file is shorter than a size or a last page in it says.
pub(super) fn is_cut(path: &Path, container: &str) -> Result<bool> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let stated = match container {
        "asf" => asf_data_end(&file),
        // A file that was written as a stream leaves it blank.
        "avi" => bytes_at(&file, 4)
            .map(u32::from_le_bytes)
            .filter(|&it| it != u32::MAX)
            .map(|it| u64::from(it) + 8),
        "flv" => flv_size(&file, size),
        "mxf" => mxf_footer(&file).map(|offset| offset.saturating_add(1)),
        "ogg" => return Ok(!ogg_has_its_end(&file, size)?),
        _ => None,
    };
    Ok(stated.is_some_and(|stated| stated > size))
}

/// The data object follows the header object. Each begins with a GUID and its size.
fn asf_data_end(file: &File) -> Option<u64> {
    let header = u64::from_le_bytes(bytes_at(file, 16)?);
    header.checked_add(u64::from_le_bytes(bytes_at(file, header.checked_add(16)?)?))
}

/// The number `filesize` of `onMetaData`.
fn flv_size(file: &File, size: u64) -> Option<u64> {
    const KEY: &[u8] = b"\0\x08filesize\0";
    let mut start = vec![0; size.min(2048) as usize];
    file.read_exact_at(&mut start, 0).ok()?;
    let at = memchr::memmem::find(&start, KEY)? + KEY.len();
    Some(f64::from_be_bytes(*start[at..].first_chunk()?) as u64)
}

/// Where the header partition says that the footer is (SMPTE 377-1, 7.1).
fn mxf_footer(file: &File) -> Option<u64> {
    let [length] = bytes_at(file, 16)?;
    let pack = 17 + if length > 0x80 { u64::from(length & 0x7f) } else { 0 };
    let has_no_run_in = bytes_at(file, 0) == Some([0x06, 0x0e, 0x2b, 0x34]);
    bytes_at(file, pack + 24).map(u64::from_be_bytes).filter(|_| has_no_run_in)
}

/// Whether the last page is flagged as the end of a stream (RFC 3533).
fn ogg_has_its_end(file: &File, size: u64) -> Result<bool> {
    const LARGEST_PAGE: u64 = 65_307;
    let mut tail = vec![0; size.min(LARGEST_PAGE) as usize];
    file.read_exact_at(&mut tail, size - size.min(LARGEST_PAGE))?;
    Ok(tail
        .windows(6)
        .rfind(|page| page.starts_with(b"OggS\0"))
        .is_some_and(|page| page[5] & 4 != 0))
}

/// The chunks of one stream of an AVI, each of which lasts a tick.
#[derive(Default)]
pub(super) struct AviChunks {
    pub(super) count: i64,
    /// The empty ones at the end, which repeat the last picture. FFmpeg passes them over.
    pub(super) trailing_empty: i64,
    /// Whether the chunks could be followed to the end of the file.
    pub(super) is_whole_count: bool,
}

pub(super) fn avi_chunks(path: &Path, stream: usize) -> Result<AviChunks> {
    let (file, number) = (File::open(path)?, format!("{stream:02}"));
    let (mut chunks, mut at) = (AviChunks::default(), 0);
    while let Some([a, b, c, d, size @ ..]) = bytes_at::<8>(&file, at) {
        let (id, size) = ([a, b, c, d], u64::from(u32::from_le_bytes(size)));
        if !id.iter().all(|byte| (b' '..=b'~').contains(byte)) {
            return Ok(chunks);
        }
        if id.starts_with(number.as_bytes()) && matches!(&id[2..], b"dc" | b"db") {
            chunks.count += 1;
            chunks.trailing_empty = if size == 0 { chunks.trailing_empty + 1 } else { 0 };
        }
        at += if matches!(&id, b"RIFF" | b"LIST") { 12 } else { 8 + size.next_multiple_of(2) };
    }
    Ok(AviChunks { is_whole_count: true, ..chunks })
}
