//! A decoder's buffer as an external image, read through a Y'CbCr conversion that converts nothing.

mod external;
mod splitter;

use std::sync::Arc;

use ash::vk::{self, AccessFlags, ImageLayout, PipelineStageFlags};

use super::{
    VulkanHandles,
    objects::{Gpu, Image, Owned, WHOLE_IMAGE},
    pass::{self, Draw},
};
use crate::{
    Result,
    decode::buffer_queue::SharedBuffer,
    output::gpu::native::mobile::{Pairing, sampling},
};
use external::External;
use splitter::{Bound, Splitter};

pub(super) struct Import {
    external: External,
    /// One for each format that has been met.
    splitters: Vec<Splitter>,
    /// For luma, then chroma.
    render_passes: Vec<Owned<vk::RenderPass>>,
}

/// What a slot keeps until the device is done with its frame.
#[derive(Default)]
pub(super) struct InFlight {
    framebuffers: Vec<Owned<vk::Framebuffer>>,
    picture: Option<Bound>,
}

impl Import {
    /// # Safety
    ///
    /// That of the renderer.
    pub(super) unsafe fn pairing(gpu: &Arc<Gpu>, handles: &VulkanHandles) -> Pairing<Self> {
        // SAFETY: the caller's promise.
        Pairing::new(unsafe { External::load(gpu, handles) }.and_then(|external| {
            let render_passes = [vk::Format::R8_UNORM, vk::Format::R8G8_UNORM].into_iter();
            let render_passes = render_passes
                .map(|format| pass::render_pass(gpu, format))
                .collect::<Result<_>>()?;
            let import = Self { external: external.clone(), splitters: Vec::new(), render_passes };
            Ok((import, move |buffer: &SharedBuffer| external.import(buffer).map(drop)))
        }))
    }

    /// Records the way from the buffer into a slot's planes. The device is done with the slot.
    pub(super) fn split<'a>(
        &mut self,
        gpu: &Arc<Gpu>,
        commands: vk::CommandBuffer,
        buffer: &SharedBuffer,
        planes: impl Iterator<Item = &'a Image> + Clone,
        kept: &mut InFlight,
    ) -> Result<()> {
        if kept.framebuffers.is_empty() {
            kept.framebuffers = (planes.clone().zip(&self.render_passes))
                .map(|(image, render_pass)| pass::framebuffer(gpu, **render_pass, image))
                .collect::<Result<_>>()?;
        }
        let imported = self.external.import(buffer)?;
        let format = imported.format;
        let known = (self.splitters.iter()).position(|it| {
            (it.format.known, it.format.external) == (format.known, format.external)
        });
        let splitter = match known {
            Some(index) => &self.splitters[index],
            None => self.splitters.push_mut(Splitter::new(gpu, format, &self.render_passes)?),
        };
        let picture = kept.picture.insert(splitter.bind(gpu, imported)?);

        // The worker has waited for the decoder's fence, so only the ownership is left to move.
        let (foreign, own) = (vk::QUEUE_FAMILY_FOREIGN_EXT, gpu.queue_family);
        let barrier = vk::ImageMemoryBarrier::default()
            .image(*picture.imported.image)
            .subresource_range(WHOLE_IMAGE);
        let take = (barrier.src_queue_family_index(foreign).dst_queue_family_index(own))
            .new_layout(ImageLayout::SHADER_READ_ONLY_OPTIMAL)
            .dst_access_mask(AccessFlags::SHADER_READ);
        let give_back = (barrier.src_queue_family_index(own).dst_queue_family_index(foreign))
            .old_layout(ImageLayout::SHADER_READ_ONLY_OPTIMAL)
            .new_layout(ImageLayout::GENERAL);
        // SAFETY: the buffer is recording, and the slot keeps the image.
        let record = |from, to, barrier| unsafe {
            gpu.device.cmd_pipeline_barrier(
                commands,
                from,
                to,
                Default::default(),
                &[],
                &[],
                &[barrier],
            );
        };
        record(PipelineStageFlags::TOP_OF_PIPE, PipelineStageFlags::FRAGMENT_SHADER, take);
        for (index, plane) in planes.enumerate() {
            let (layout, stage) = (*splitter.layout, vk::ShaderStageFlags::FRAGMENT);
            let constants = sampling(buffer, index).map(f32::to_ne_bytes);
            // SAFETY: the buffer is recording, and the layout has this range.
            unsafe {
                gpu.device.cmd_push_constants(commands, layout, stage, 0, constants.as_flattened())
            };
            let draw = Draw {
                pipeline: *splitter.pipelines[index],
                layout,
                bindings: picture.bindings,
                render_pass: *self.render_passes[index],
                framebuffer: *kept.framebuffers[index],
                extent: plane.extent,
            };
            draw.record(gpu, commands);
        }
        record(PipelineStageFlags::FRAGMENT_SHADER, PipelineStageFlags::BOTTOM_OF_PIPE, give_back);
        Ok(())
    }
}
