use std::ops::Range;

/// Where one packet of sound is: a raw AAC frame, with no ADTS header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packet {
    /// The offset of its first byte in the file.
    pub offset: u64,
    /// Its length in bytes.
    pub size: u32,
}

impl Packet {
    /// The `size` bytes from `offset`.
    pub fn new(offset: u64, size: u32) -> Self {
        Self { offset, size }
    }

    pub(crate) fn range(&self) -> Range<u64> {
        self.offset..self.offset.saturating_add(self.size.into())
    }
}
