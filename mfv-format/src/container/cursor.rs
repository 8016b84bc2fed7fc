//! Reading forward through one range of a source.

use std::{io, ops::Range};

use crate::ReadAt;

const READ_AHEAD_BYTES: u64 = 16 << 10;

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
    pub(super) fn take_slice(&mut self, count: usize) -> io::Result<Option<&[u8]>> {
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
