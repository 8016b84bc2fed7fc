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
        let mut renderer = WgpuRenderer::new(&self.device, &self.queue)?;
        renderer.decoders.retain(|decoder| decoder.name() != VULKAN_VIDEO);
        renderer.decoders.insert(0, self.decoder.clone());
        Ok(renderer)
    }

    #[cfg(vulkan_video)]
    fn open(wgpu_features: wgpu::Features, wgpu_limits: wgpu::Limits) -> Result<Self, String> {
        use gpu_video::{
            VulkanInstance, capabilities::VulkanDeviceType, parameters::VulkanDeviceDescriptor,
        };

        let describe = |error: gpu_video::VulkanInitError| error.to_string();
        let instance = VulkanInstance::new().map_err(describe)?;
        let adapter = (instance.iter_adapters().map_err(describe)?)
            .filter(|it| it.supports_decoding() && it.info().decode_capabilities.h264.is_some())
            .min_by_key(|it| it.info().device_type != VulkanDeviceType::DISCRETE_GPU)
            .ok_or("no graphics card here decodes H.264 through Vulkan")?;
        let descriptor =
            VulkanDeviceDescriptor { wgpu_features, wgpu_limits, ..Default::default() };
        let video = adapter.create_device(&descriptor).map_err(describe)?;
        Ok(Self {
            instance: instance.wgpu_instance(),
            adapter: video.wgpu_adapter(),
            device: video.wgpu_device(),
            queue: video.wgpu_queue(),
            decoder: Arc::new(crate::decode::vulkan_video::VulkanVideo(video)),
        })
    }

    #[cfg(not(vulkan_video))]
    fn open(_: wgpu::Features, _: wgpu::Limits) -> Result<Self, String> {
        Err("it is for Linux and Windows".into())
    }
}

impl fmt::Debug for VideoDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("VideoDevice").field(&self.adapter.get_info().name).finish()
    }
}
