//! Length-limited readers, so that nothing reads past the box that it is in.

use std::{io, ops::Range};

use super::BoxHeader;
use crate::{ErrorKind, ReadAt, Result};

const READ_AHEAD_BYTES: u64 = 16 << 10;

/// A forward reader of one range of a source.
pub(super) struct Cursor<'a> {
    source: &'a dyn ReadAt,
    range: Range<u64>,
    buffer: Vec<u8>,
    buffer_start: u64,
    read_size: u64,
}

impl<'a> Cursor<'a> {
    /// Reads no more than is asked for.
    pub(super) fn exact(source: &'a dyn ReadAt, range: Range<u64>) -> Self {
        Self { source, buffer: Vec::new(), buffer_start: range.start, range, read_size: 0 }
    }

    pub(super) fn read_ahead(&mut self) {
        self.read_size = READ_AHEAD_BYTES;
    }

    pub(super) fn position(&self) -> u64 {
        self.range.start
    }

    pub(super) fn remaining(&self) -> u64 {
        self.range.end.saturating_sub(self.range.start)
    }

    /// `position` must not lie behind the cursor.
    pub(super) fn seek(&mut self, position: u64) {
        self.range.start = position;
    }

    /// The next `count` bytes, or `None` if the range has fewer.
    fn take_slice(&mut self, count: usize) -> io::Result<Option<&[u8]>> {
        if self.remaining() < count as u64 {
            return Ok(None);
        }
        let position = self.position();
        if position + count as u64 > self.buffer_start + self.buffer.len() as u64 {
            let size = self.read_size.max(count as u64).min(self.remaining());
            self.buffer.resize(size as usize, 0);
            self.buffer_start = position;
            self.source.read_exact_at(&mut self.buffer, position)?;
        }
        self.range.start += count as u64;
        Ok(Some(&self.buffer[(position - self.buffer_start) as usize..][..count]))
    }

    pub(super) fn take<const N: usize>(&mut self) -> io::Result<Option<[u8; N]>> {
        Ok(self.take_slice(N)?.and_then(|bytes| bytes.try_into().ok()))
    }
}

/// The big-endian fields of one box.
pub(crate) struct Fields<'a> {
    cursor: Cursor<'a>,
    header: BoxHeader,
}

impl<'a> Fields<'a> {
    pub(crate) fn of(source: &'a dyn ReadAt, header: &BoxHeader) -> Self {
        let mut cursor = Cursor::exact(source, header.payload());
        cursor.read_ahead();
        Self { cursor, header: *header }
    }

    /// Starts a "full box", whose first field is its version, 0 or 1.
    pub(super) fn versioned(source: &'a dyn ReadAt, header: &BoxHeader) -> Result<(Self, u8)> {
        let mut fields = Self::of(source, header);
        match fields.array::<4>()?[0] {
            version @ (0 | 1) => Ok((fields, version)),
            version => Err(header.error(ErrorKind::MalformedBox, "version 0 or 1", version)),
        }
    }

    pub(crate) fn position(&self) -> u64 {
        self.cursor.position()
    }

    pub(super) fn remaining(&self) -> u64 {
        self.cursor.remaining()
    }

    pub(crate) fn bytes(&mut self, count: usize) -> Result<&[u8]> {
        let room = self.cursor.remaining();
        self.cursor.take_slice(count)?.ok_or_else(|| {
            self.header.error(ErrorKind::BoxOverrun, format!("{count} more bytes"), room)
        })
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut array = [0; N];
        array.copy_from_slice(self.bytes(N)?);
        Ok(array)
    }

    pub(crate) fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub(crate) fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_be_bytes)
    }

    /// A field of 64 bits if `wide`, else 32.
    pub(super) fn uint(&mut self, wide: bool) -> Result<u64> {
        if wide { self.array().map(u64::from_be_bytes) } else { self.u32().map(u64::from) }
    }

    /// A signed field of 64 bits if `wide`, else 32.
    pub(super) fn int(&mut self, wide: bool) -> Result<i64> {
        if wide {
            self.array().map(i64::from_be_bytes)
        } else {
            Ok(self.u32()?.cast_signed().into())
        }
    }
}
