//! A Vulkan device that also decodes H.264.

use mfv_runtime::gpu::VideoDevice;

use super::gpu::{Gpu, surface};
use crate::presenter::interface::Setup;

fn device() -> Result<VideoDevice, mfv_runtime::Fallback> {
    VideoDevice::new(wgpu::Features::empty(), wgpu::Limits::default())
}

/// `None` if there is no such card, or it cannot draw in the window.
pub(super) fn open(setup: &Setup) -> Option<Gpu> {
    let video = device().ok()?;
    let surface = surface(&video.instance, setup).ok()?;
    if surface.as_ref().is_some_and(|surface| !video.adapter.is_surface_supported(surface)) {
        return None;
    }
    let renderer = video.renderer().ok()?;
    let VideoDevice { adapter, device, queue, .. } = video;
    Some(Gpu { adapter, device, queue, surface, renderer: Ok(renderer) })
}

/// The card's name, or why there is none.
pub(super) fn card() -> Result<String, String> {
    device().map(|video| video.adapter.get_info().name).map_err(|fallback| fallback.reason)
}
