use std::io;

use crate::ReadAt;

/// A source with single bytes replaced.
pub(super) struct Patched<'a> {
    pub(super) source: &'a dyn ReadAt,
    /// By rising offset.
    pub(super) patches: Vec<(u64, u8)>,
}

impl ReadAt for Patched<'_> {
    fn size(&self) -> io::Result<u64> {
        self.source.size()
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.source.read_exact_at(buffer, offset)?;
        let end = offset + buffer.len() as u64;
        let first = self.patches.partition_point(|&(at, _)| at < offset);
        for &(at, byte) in self.patches[first..].iter().take_while(|&&(at, _)| at < end) {
            buffer[(at - offset) as usize] = byte;
        }
        Ok(())
    }
}
