//! What a host holds when frames are unpacked on the CPU.

use std::{fmt, marker::PhantomData, sync::Arc, time::Duration};

use mfv_format::{Asset, FrameIndex, Size};

use super::Presenter;
use crate::{Error, Generation, Result, output::cpu::CpuBridge};

/// A player's picture, unpacked on whichever thread renders it.
pub struct CpuOutput {
    presenter: Presenter,
}

impl CpuOutput {
    pub(crate) fn new(presenter: Presenter) -> Self {
        Self { presenter }
    }

    /// Submits the frame that is due, if it is decoded, and returns what to draw. `None` means
    /// clear: draw nothing. Call it once a tick.
    ///
    /// It never waits, but a new frame is unpacked here, which takes a few milliseconds at 1080p.
    pub fn render(&mut self) -> Option<Image<'_>> {
        self.presenter.render();
        self.image()
    }

    /// For tools: blocks until the seek's frame is submitted, the seek fails, or `timeout` passes.
    pub fn wait_for(&mut self, seek: Generation, timeout: Duration) -> Result<Image<'_>> {
        self.presenter.wait_for(seek, timeout)?;
        self.image().ok_or(Error::Cancelled)
    }

    fn image(&self) -> Option<Image<'_>> {
        self.presenter.bound(|bridge: &CpuBridge, submission, version| Image {
            pixels: bridge.front.clone(),
            asset: bridge.asset.clone(),
            frame: submission.cue.frame,
            generation: submission.generation,
            version,
            output: PhantomData,
        })
    }
}

impl fmt::Debug for CpuOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CpuOutput").field("image", &self.image()).finish()
    }
}

/// One frame at display size. While it lives, its session cannot retire.
pub struct Image<'a> {
    pixels: Arc<Vec<u8>>,
    asset: Arc<Asset>,
    frame: FrameIndex,
    generation: Generation,
    version: u64,
    output: PhantomData<&'a CpuOutput>,
}

impl Image<'_> {
    /// RGBA8 from the top left, with no padding. See [`Blending`].
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The display size. It changes with the picture when a queued clip takes over.
    pub fn size(&self) -> Size {
        self.asset.metadata().layout().display_size()
    }

    /// The clip that these pixels are from.
    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    /// Which frame it is.
    pub fn frame(&self) -> FrameIndex {
        self.frame
    }

    /// The latest seek that it answers or follows on from.
    pub fn generation(&self) -> Generation {
        self.generation
    }

    /// Above 0, and greater whenever the output is written: upload only when it has changed.
    pub fn version(&self) -> u64 {
        self.version
    }
}

/// Makes the borrow of the output last as long as the pixels are held.
impl Drop for Image<'_> {
    fn drop(&mut self) {}
}

impl fmt::Debug for Image<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {} at {}, version {}", self.frame, self.size(), self.version)
    }
}
