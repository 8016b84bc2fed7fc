//! A canvas as a session's output.

use std::{
    any::{Any, TypeId},
    num::NonZeroU8,
    sync::Arc,
    time::Duration,
};

use mfv_format::{Asset, SamplingPlan};

use super::{Product, WgpuCanvas, WgpuRenderer, context::WgpuFence};
use crate::{
    Blending, Error, Result,
    decode::{Backend, Surface, VULKAN_VIDEO},
    output::{
        Bridge, Device, Fence, LEASES,
        gpu::{PixelFormat, RENDER_GRACE, RING},
    },
};

pub(super) struct WgpuDevice {
    pub(super) renderer: WgpuRenderer,
    pub(super) blending: Blending,
}

impl Device for WgpuDevice {
    fn bridge(&self, asset: &Arc<Asset>) -> Result<Box<dyn Bridge>> {
        let metadata = asset.metadata();
        let canvas = self.renderer.canvas(metadata.layout(), metadata.color(), self.blending)?;
        Ok(Box::new(WgpuBridge { canvas, asset: asset.clone() }))
    }

    fn can_read(&self, surface: &dyn Surface) -> bool {
        let importable: [TypeId; _] = [
            #[cfg(vulkan_video)]
            TypeId::of::<crate::decode::vulkan_video::Nv12Texture>(),
            #[cfg(media_foundation)]
            TypeId::of::<super::direct3d::Picture>(),
            #[cfg(video_toolbox)]
            TypeId::of::<crate::decode::video_toolbox::MetalPicture>(),
        ];
        importable.contains(&(surface as &dyn Any).type_id())
    }

    fn output_bytes(&self, asset: &Asset) -> u64 {
        let memory = asset.memory(RING as u32);
        memory.surfaces
            + match self.renderer.product {
                Product::Texture => memory.output,
                Product::Mipmaps => memory.output * 4 / 3,
                Product::Nothing => 0,
            }
    }

    fn leases(&self) -> NonZeroU8 {
        // With fewer, eight Vulkan Video decoders at full speed wait for their frames to come back.
        let is_video = |it: &Arc<dyn Backend>| it.is_hardware() && it.name() == VULKAN_VIDEO;
        if self.renderer.decoders.iter().any(is_video) { LEASES.saturating_add(3) } else { LEASES }
    }

    fn maintain(&self) -> Result<()> {
        self.renderer.context.check()
    }

    fn render_grace(&self) -> Duration {
        RENDER_GRACE
    }
}

pub(crate) struct WgpuBridge {
    pub(super) canvas: WgpuCanvas,
    pub(super) asset: Arc<Asset>,
}

impl WgpuBridge {
    /// Draws a picture that a paired decoder left on the device.
    #[allow(unused_variables)]
    fn import(&mut self, surface: &dyn Any) -> Option<Result<WgpuFence>> {
        #[cfg(vulkan_video)]
        if let Some(crate::decode::vulkan_video::Nv12Texture(texture)) = surface.downcast_ref() {
            return Some(self.canvas.convert(|| Ok(super::nv12_views(texture))));
        }
        #[cfg(media_foundation)]
        if let Some(picture) = surface.downcast_ref() {
            return Some(super::direct3d::draw(&mut self.canvas, picture));
        }
        #[cfg(video_toolbox)]
        if let Some(picture) = surface.downcast_ref::<crate::decode::video_toolbox::MetalPicture>()
        {
            let views = |device: &_| super::metal::views(device, picture);
            return Some(self.canvas.convert_borrowed(Box::new(picture.clone()), views));
        }
        None
    }
}

impl Bridge for WgpuBridge {
    fn writes_in_place(&self) -> bool {
        true
    }

    fn has_spare_texture(&mut self) -> bool {
        self.canvas.is_ready()
    }

    fn write(&mut self, surface: &dyn Surface, plan: &SamplingPlan) -> Result<Box<dyn Fence>> {
        self.canvas.plan = *plan;
        let fence = match surface.planes() {
            Ok(planes) => {
                let each = planes.each(surface.size()).map(|(plane, ..)| plane);
                self.canvas.upload(PixelFormat::of(&planes), each)
            }
            Err(format) => (self.import(surface))
                .unwrap_or_else(|| Err(Error::Graphics(format!("wgpu cannot read {format}")))),
        };
        Ok(Box::new(fence?))
    }

    fn mark_last_use(&mut self) -> Box<dyn Fence> {
        Box::new(self.canvas.fence())
    }
}
