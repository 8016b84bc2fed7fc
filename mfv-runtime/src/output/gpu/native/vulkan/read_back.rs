//! A target's pixels on their way to memory.

use ash::vk::{self, AccessFlags, ImageLayout, PipelineStageFlags};
use mfv_format::Size;

use super::{
    Target, Vulkan, failure,
    objects::{Mapped, Owned},
    slot::transition,
};
use crate::{
    Result,
    output::gpu::native::{Point, ReadBack},
};

pub(crate) struct Download {
    _command_pool: Owned<vk::CommandPool>,
    buffer: Mapped,
}

impl ReadBack<Vulkan> for Download {
    fn describe(api: &Vulkan) -> String {
        let card = &api.gpu.properties;
        let name = card.device_name_as_c_str().unwrap_or_default().to_string_lossy();
        format!("Vulkan on {name}, driver {:#x}", card.driver_version)
    }

    fn start(api: &mut Vulkan, target: &Target, size: Size) -> Result<(Self, Point)> {
        let (gpu, device, image) = (&api.gpu, &api.gpu.device, *target.image.handle);
        let buffer = gpu.mapped(size.area() as usize * 4, vk::BufferUsageFlags::TRANSFER_DST)?;
        let shown = ImageLayout::SHADER_READ_ONLY_OPTIMAL;
        let drawn = (shown, PipelineStageFlags::ALL_COMMANDS, AccessFlags::MEMORY_WRITE);
        let copied = (
            ImageLayout::TRANSFER_SRC_OPTIMAL,
            PipelineStageFlags::TRANSFER,
            AccessFlags::TRANSFER_READ,
        );
        let resting = (shown, PipelineStageFlags::ALL_COMMANDS, AccessFlags::empty());
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let region = vk::BufferImageCopy::default()
            .image_subresource(layers)
            .image_extent(target.image.extent.into());
        // A fence alone does not make the device's writes visible to the CPU (Vulkan 1.3, 7.3).
        let to_cpu = vk::MemoryBarrier::default()
            .src_access_mask(AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(AccessFlags::HOST_READ);
        let (command_pool, commands) = gpu.command_buffer()?;
        // SAFETY: the descriptions are complete, and the buffer has room for the image.
        unsafe {
            device.begin_command_buffer(commands, &Default::default()).map_err(failure)?;
            transition(gpu, commands, image, drawn, copied);
            device.cmd_copy_image_to_buffer(commands, image, copied.0, *buffer.handle, &[region]);
            transition(gpu, commands, image, copied, resting);
            let (from, to) = (PipelineStageFlags::TRANSFER, PipelineStageFlags::HOST);
            device.cmd_pipeline_barrier(
                commands,
                from,
                to,
                Default::default(),
                &[to_cpu],
                &[],
                &[],
            );
            device.end_command_buffer(commands).map_err(failure)?;
        }
        let point = api.submit(&[commands])?;
        Ok((Self { _command_pool: command_pool, buffer }, point))
    }

    fn finish(mut self, _: &mut Vulkan, _: Size) -> Result<Vec<u8>> {
        Ok(self.buffer.bytes().to_vec())
    }
}
