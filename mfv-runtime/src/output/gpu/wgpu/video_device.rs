//! A wgpu device that was made with Vulkan's video queues.

use std::{fmt, sync::Arc};

use super::WgpuRenderer;
use crate::{
    Fallback,
    decode::{Backend, VULKAN_VIDEO},
};

/// A wgpu device that also decodes H.264. wgpu cannot ask for video queues, so a host that wants
/// hardware decoding on Vulkan takes its device from here, and uses it for everything.
#[derive(Clone)]
#[non_exhaustive]
pub struct VideoDevice {
    /// For making surfaces.
    pub instance: wgpu::Instance,
    /// The card.
    pub adapter: wgpu::Adapter,
    /// The device, with `TEXTURE_FORMAT_NV12` beside the features that were asked for.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    decoder: Arc<dyn Backend>,
}

impl VideoDevice {
    /// Opens the best card that decodes H.264, or says why there is none. The host then makes an
    /// ordinary device.
    pub fn new(features: wgpu::Features, limits: wgpu::Limits) -> Result<Self, Fallback> {
        Self::open(features, limits).map_err(|reason| Fallback { decoder: VULKAN_VIDEO, reason })
    }

    /// A renderer on this device whose players try the card's decoder first.
    pub fn renderer(&self) -> crate::Result<WgpuRenderer> {
        Ok(WgpuRenderer::new(&self.device, &self.queue)?.preferring(self.decoder.clone()))
    }

    #[cfg(wgpu_video)]
    fn open(features: wgpu::Features, limits: wgpu::Limits) -> Result<Self, String> {
        use super::vulkan_video::{best_card, open_device};

        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            flags: wgpu::InstanceFlags::empty().with_env(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let (adapter, queues) = best_card(&instance)?;
        let description = wgpu::DeviceDescriptor {
            required_features: features | wgpu::Features::TEXTURE_FORMAT_NV12,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue, decoder) = open_device(&adapter, &description, queues)?;
        Ok(Self { instance, adapter, device, queue, decoder })
    }

    #[cfg(not(wgpu_video))]
    fn open(_: wgpu::Features, _: wgpu::Limits) -> Result<Self, String> {
        Err("it is for Linux and Windows".into())
    }
}

impl fmt::Debug for VideoDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("VideoDevice").field(&self.adapter.get_info().name).finish()
    }
}
