//! What the runtime's portable decoder makes of each frame, to hold against FFmpeg's.

use std::{
    fs::File,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use anyhow::{Result, anyhow};
use mfv_format::{Asset, FrameIndex};
use mfv_runtime::PortableReader;

use crate::{ffmpeg::RawFrame, media::VideoFrame};

/// Shared by the threads that decode. Each takes a GOP at a time, and so also tries seeking.
pub(super) struct PortableRun<'a> {
    file: &'a File,
    asset: &'a Asset,
    next_gop: AtomicUsize,
    is_stopped: AtomicBool,
}

impl<'a> PortableRun<'a> {
    pub(super) fn new(file: &'a File, asset: &'a Asset) -> Self {
        Self { file, asset, next_gop: 0.into(), is_stopped: false.into() }
    }

    pub(super) fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    /// Decodes until no GOP is left, and gives each picture's hash to `report`.
    pub(super) fn work(&self, report: impl Fn(FrameIndex, u32)) -> Result<()> {
        let (keys, samples) =
            (self.asset.samples().key_frames(), self.asset.samples().in_decode_order());
        let mut reader = PortableReader::new(self.asset, self.file)?;
        loop {
            let gop = self.next_gop.fetch_add(1, Relaxed);
            let Some(key) = keys.get(gop) else { return Ok(()) };
            let end = keys.get(gop + 1).map_or(samples.len(), |next| next.0 as usize);
            for sample in &samples[key.0 as usize..end] {
                if self.is_stopped.load(Relaxed) {
                    return Ok(());
                }
                let mut hash = 0;
                (reader.read(sample.frame, |row| hash = crc32c::crc32c_append(hash, row)))
                    .map_err(|error| anyhow!("the runtime's portable decoder fails: {error}"))?;
                report(sample.frame, hash);
            }
        }
    }
}

/// The same hash of FFmpeg's picture, which is 8-bit 4:2:0.
pub(super) fn hash_of(frame: &RawFrame) -> u32 {
    let (width, height) = (frame.size().width as usize, frame.size().height as usize);
    let mut hash = 0;
    for (plane, shrink) in frame.components().iter().zip([1, 2, 2]) {
        for row in plane.bytes.chunks(plane.stride).take(height / shrink) {
            hash = crc32c::crc32c_append(hash, &row[..width / shrink]);
        }
    }
    hash
}
