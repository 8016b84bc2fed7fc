//! Writing and copying boxes.

use std::{io::Write, ops::Range};

use crate::{BoxHeader, ReadAt, Result};

const COPY_BYTES: u64 = 256 << 10;

pub(super) fn box_header(kind: [u8; 4], payload_size: u64) -> Vec<u8> {
    match u32::try_from(payload_size + 8) {
        Ok(size) => [size.to_be_bytes(), kind].concat(),
        Err(_) => [&1_u32.to_be_bytes()[..], &kind, &(payload_size + 16).to_be_bytes()].concat(),
    }
}

pub(super) fn new_size(payload_size: u64) -> u64 {
    box_header([0; 4], payload_size).len() as u64 + payload_size
}

pub(super) fn boxed(kind: [u8; 4], payload: &[u8]) -> Vec<u8> {
    [&box_header(kind, payload.len() as u64), payload].concat()
}

/// Writes the header anew, because "to the end of the file" stops being true when a box moves.
pub(super) fn copy_box(source: &dyn ReadAt, header: &BoxHeader, out: &mut dyn Write) -> Result<()> {
    let extended_type = Vec::from_iter(header.extended_type().into_iter().flatten());
    out.write_all(&box_header(header.kind(), extended_type.len() as u64 + header.payload_size()))?;
    out.write_all(&extended_type)?;
    copy(source, header.payload(), out)
}

pub(super) fn copy(source: &dyn ReadAt, range: Range<u64>, out: &mut dyn Write) -> Result<()> {
    let mut buffer = vec![0; COPY_BYTES.min(range.end - range.start) as usize];
    for start in range.clone().step_by(COPY_BYTES as usize) {
        let part = &mut buffer[..COPY_BYTES.min(range.end - start) as usize];
        source.read_exact_at(part, start)?;
        out.write_all(part)?;
    }
    Ok(())
}

pub(super) fn words(values: impl IntoIterator<Item = u32>) -> Vec<u8> {
    values.into_iter().flat_map(u32::to_be_bytes).collect()
}

/// A box of version 0 that holds a count, and then the entries.
pub(super) fn table<const N: usize>(kind: [u8; 4], entries: &[[u32; N]]) -> Vec<u8> {
    let fields = entries.as_flattened().iter().copied();
    boxed(kind, &words([0, entries.len() as u32].into_iter().chain(fields)))
}

pub(super) fn chunk_offsets(offsets: &[u64], wide: bool) -> Vec<u8> {
    let mut payload = words([0, offsets.len() as u32]);
    for offset in offsets {
        payload.extend(&offset.to_be_bytes()[if wide { 0 } else { 4 }..]);
    }
    boxed(if wide { *b"co64" } else { *b"stco" }, &payload)
}
