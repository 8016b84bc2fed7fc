//! What takes the place of `video.rs` in a build without Vulkan Video.

use super::gpu::Gpu;
use crate::presenter::interface::Setup;

pub(super) fn open(_: &Setup) -> Option<Gpu> {
    None
}

pub(super) fn card() -> Result<String, String> {
    Err("this build leaves it out".into())
}
