//! What every presenter is given, and what it does.

use std::{fmt, sync::Arc};

use anyhow::Result;
use mfv_format::Size;
use mfv_runtime::{Player, PlayerOptions, Runtime};
use winit::{event_loop::OwnedDisplayHandle, window::Window};

use super::still::Still;
use crate::{
    options::Backend,
    report::Adapter,
    scene::{Scene, Slot},
};

/// This platform's graphics APIs, best first. Vulkan leads because it can also decode.
pub(super) const PLATFORM_BACKENDS: &[Backend] = if cfg!(windows) {
    &[Backend::Vulkan, Backend::D3d12, Backend::Gl]
} else if cfg!(target_vendor = "apple") {
    &[Backend::Metal]
} else {
    &[Backend::Vulkan, Backend::Gl]
};

pub(crate) trait Presenter {
    fn adapter(&self) -> &Adapter;

    /// A player whose frames, for gamma blending, become the slot's picture.
    fn player(&mut self, slot: Slot, runtime: &Runtime, options: PlayerOptions) -> Player;

    /// Renders the output of the slot's player. Returns its version, or `None` if it is clear.
    fn refresh(&mut self, slot: Slot) -> Option<u64>;

    /// Whether [`Self::upload`] takes YCbCr planes as well as premultiplied RGBA.
    fn takes_planes(&self) -> bool {
        false
    }

    /// Makes a feed's own frame the slot's picture.
    fn upload(&mut self, slot: Slot, still: &Still) -> Result<()>;

    fn release(&mut self, slot: Slot);

    /// Draws in the window, which has the scene's size. Returns whether the window took it.
    fn present(&mut self, scene: &Scene) -> Result<bool>;

    /// Draws in memory. It is for a presenter that was started without a window.
    fn capture(&mut self, scene: &Scene) -> Result<RgbImage>;
}

/// An opaque picture in memory.
pub struct RgbImage {
    /// Its width and height.
    pub size: Size,
    /// Red, green and blue for each pixel, from the top row down, with no padding.
    pub pixels: Vec<u8>,
}

impl RgbImage {
    /// From rows of RGBA that start `stride` bytes apart.
    pub(super) fn of_rgba(size: Size, rgba: &[u8], stride: usize) -> Self {
        let mut pixels = Vec::with_capacity(3 * size.area() as usize);
        for row in rgba.chunks(stride).take(size.height as usize) {
            for pixel in row.chunks_exact(4).take(size.width as usize) {
                pixels.extend_from_slice(&pixel[..3]);
            }
        }
        Self { size, pixels }
    }
}

pub(crate) struct Screen {
    pub window: Arc<Window>,
    pub display: OwnedDisplayHandle,
}

/// What a presenter is started with.
pub(super) struct Setup<'a> {
    pub screen: Option<&'a Screen>,
    pub wants_hardware_decoding: bool,
    /// If not, a software rasteriser fails with [`OnlySoftware`].
    pub takes_software: bool,
}

#[derive(Debug)]
pub(super) struct OnlySoftware;

impl fmt::Display for OnlySoftware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it has only a software rasteriser")
    }
}
