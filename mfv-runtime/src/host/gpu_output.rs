//! What a host holds, whatever its graphics API.

use std::{fmt, marker::PhantomData, sync::Arc, time::Duration};

use mfv_format::{Asset, FrameIndex, Size};

use super::{Hold, Player, Presenter, Runtime};
use crate::{Blending, Error, Generation, PlayerOptions, Result, decode, output::gpu::Renderer};

impl Runtime {
    /// An idle player, and the output that puts its frames in a texture on `renderer`'s device.
    pub fn gpu_player<R: Renderer>(
        &self,
        renderer: &R,
        blending: Blending,
        options: PlayerOptions,
    ) -> (Player, GpuOutput<R>) {
        let backends = decode::backends(options.decoder, renderer.paired_decoders());
        let device = renderer.device(blending, self.clock());
        let (player, presenter) = self.player(device, backends, options);
        (player, GpuOutput { presenter, renderer: PhantomData })
    }
}

/// A player's texture. It is used on the render thread, and dropped after its last draw is submitted.
pub struct GpuOutput<R> {
    presenter: Presenter,
    renderer: PhantomData<fn() -> R>,
}

impl<R: Renderer> GpuOutput<R> {
    /// Submits the frame that is due, if it is decoded, and returns what to draw. `None` means
    /// clear: draw nothing, and use no earlier texture again. Call it once a tick. It never waits.
    pub fn render(&mut self) -> Option<GpuImage<'_, R>> {
        self.presenter.render();
        self.image()
    }

    /// For tools: blocks until the seek's frame is submitted, the seek fails, or `timeout` passes.
    pub fn wait_for(&mut self, seek: Generation, timeout: Duration) -> Result<GpuImage<'_, R>> {
        self.presenter.wait_for(seek, timeout)?;
        self.image().ok_or(Error::Cancelled)
    }

    fn image(&self) -> Option<GpuImage<'_, R>> {
        self.presenter.held(|bridge, submission, version, hold| {
            let (texture, asset) = R::shown(bridge)?;
            let (frame, generation) = (submission.cue.frame, submission.generation);
            Some(GpuImage { texture, asset, frame, generation, version, hold, output: PhantomData })
        })
    }
}

impl<R> Drop for GpuOutput<R> {
    fn drop(&mut self) {
        self.presenter.detach();
    }
}

impl<R: Renderer> fmt::Debug for GpuOutput<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GpuOutput").field("image", &self.image()).finish()
    }
}

/// One frame in a texture. Draws may use the texture until the output's next `render`.
pub struct GpuImage<'a, R: Renderer> {
    texture: R::Texture,
    asset: Arc<Asset>,
    frame: FrameIndex,
    generation: Generation,
    version: u64,
    hold: Hold,
    output: PhantomData<&'a GpuOutput<R>>,
}

impl<R: Renderer> GpuImage<'_, R> {
    /// RGBA8, sRGB for [`Blending::Linear`]. It is another one when another clip is shown.
    pub fn texture(&self) -> &R::Texture {
        &self.texture
    }

    /// The display size.
    pub fn size(&self) -> Size {
        self.asset.metadata().layout().display_size()
    }

    /// The clip that this frame is from.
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

    /// Above 0, and greater whenever the output is written.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Keeps the texture usable past the next `render`, even if the clip is closed: for an engine
    /// that binds textures on one thread and draws on another.
    pub fn hold(&self) -> Hold {
        self.hold.another()
    }
}

impl<R: Renderer> fmt::Debug for GpuImage<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {} at {}, version {}", self.frame, self.size(), self.version)
    }
}
