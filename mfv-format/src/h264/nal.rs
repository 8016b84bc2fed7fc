//! Splitting bytes into NAL units, as H.264 and HEVC frame them.

use std::ops::Range;

const START_CODE: [u8; 3] = [0, 0, 1];

/// One NAL unit, without the length or start code before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NalUnit<'a> {
    /// Where it starts in the bytes that were split.
    pub offset: usize,
    /// As much of it as there is, from its header on.
    pub bytes: &'a [u8],
    /// False if it is empty, or if its length goes past the end.
    pub is_whole: bool,
}

impl NalUnit<'_> {
    /// Where it is in the bytes that were split.
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.bytes.len()
    }
}

/// The NAL units of a sample in memory.
#[derive(Clone, Debug)]
pub struct NalUnits<'a> {
    bytes: &'a [u8],
    at: usize,
    /// `None` for start codes.
    length_size: Option<usize>,
}

impl<'a> NalUnits<'a> {
    /// Units that each follow a big-endian length of 1 to 4 bytes, as in an MP4 sample.
    pub fn length_prefixed(bytes: &'a [u8], length_size: usize) -> Self {
        Self { bytes, at: 0, length_size: Some(length_size) }
    }

    /// Units that each follow a start code (H.264, annex B). Each keeps any zeros after it.
    pub fn annex_b(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, length_size: None }
    }

    /// The units before the first that is not whole. None is empty.
    pub fn whole(self) -> impl Iterator<Item = &'a [u8]> {
        self.take_while(|unit| unit.is_whole).map(|unit| unit.bytes)
    }

    /// What follows the last unit given.
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn start_code_from(&self, from: usize) -> Option<usize> {
        let found = self.bytes[from..].array_windows().position(|bytes| *bytes == START_CODE)?;
        Some(from + found)
    }
}

impl<'a> Iterator for NalUnits<'a> {
    type Item = NalUnit<'a>;

    fn next(&mut self) -> Option<NalUnit<'a>> {
        let end = self.bytes.len();
        if self.at == end {
            return None;
        }
        let (offset, size) = match self.length_size {
            Some(length_size) => {
                let offset = end.min(self.at + length_size);
                (offset, size_after(&self.bytes[self.at..offset]))
            }
            None => {
                let offset = self.start_code_from(self.at)? + START_CODE.len();
                (offset, (self.start_code_from(offset).unwrap_or(end) - offset) as u64)
            }
        };
        let room = (end - offset) as u64;
        self.at = offset + size.min(room) as usize;
        Some(NalUnit { offset, bytes: &self.bytes[offset..self.at], is_whole: fits(size, room) })
    }
}

/// The size of the unit that follows these bytes.
pub(super) fn size_after(length: &[u8]) -> u64 {
    length.iter().fold(0, |size, &byte| size << 8 | u64::from(byte))
}

/// Whether a unit of `size` is whole, with `room` bytes left in its sample.
pub(super) fn fits(size: u64, room: u64) -> bool {
    (1..=room).contains(&size)
}
