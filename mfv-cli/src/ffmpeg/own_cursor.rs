//! Reading a file that others read too. Its clones share one cursor, which on Windows even a read
//! at an offset moves.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
};

use mfv_format::ReadAt;

pub(super) struct OwnCursor {
    file: File,
    position: u64,
}

impl OwnCursor {
    pub(super) fn new(file: File) -> Self {
        Self { file, position: 0 }
    }
}

impl Read for OwnCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.size()?.saturating_sub(self.position).min(buffer.len() as u64);
        self.file.read_exact_at(&mut buffer[..count as usize], self.position)?;
        self.position += count;
        Ok(count as usize)
    }
}

impl Seek for OwnCursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.file.size()?.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ffmpeg::Demuxer;

    #[test]
    fn a_demuxer_keeps_its_place_while_another_reader_moves_the_files_cursor() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/v1/glow.mfv");
        let packets = |is_disturbed: bool| {
            let mut file = File::open(path).unwrap();
            let mut demuxer = Demuxer::from_file(file.try_clone().unwrap(), "mp4").unwrap();
            demuxer.select(&[0]);
            let mut bytes = Vec::new();
            while let Some(packet) = demuxer.read().unwrap() {
                bytes.extend(packet.data());
                if is_disturbed {
                    file.rewind().unwrap();
                }
            }
            bytes
        };
        let calm: Vec<u8> = packets(false);
        // FFmpeg reads 32 KiB at a time.
        assert!(calm.len() > 32 << 10 && calm == packets(true), "{} bytes", calm.len());
    }
}
