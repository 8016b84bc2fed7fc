//! The commands that decode one frame, and bring it to where the host samples it.
//!
//! The barriers are those of Vulkan 1.0, over all stages, so that the host need enable no feature.
//! Each frame waits for the one before it in any case.

use ash::vk::{self, AccessFlags, ImageAspectFlags as Aspect, ImageLayout as Layout};

use super::{
    abilities::Delivery,
    flight::{Flight, Uploaded},
    gpu::Gpu,
    images::{Images, Layer},
    syntax,
};
use crate::decode::h264::CodedPicture;

pub(super) struct Frame<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) flight: &'a Flight,
    pub(super) session: vk::VideoSessionKHR,
    pub(super) parameters: vk::VideoSessionParametersKHR,
    /// Whether it is the first of a clip in this session.
    pub(super) is_first: bool,
    pub(super) images: &'a Images,
    pub(super) picture: &'a CodedPicture<'a>,
    pub(super) slices: &'a Uploaded,
    pub(super) delivery: Delivery,
    /// Only a copy can be left out.
    pub(super) output: Option<Layer<'a>>,
    /// The columns and rows that a copy leaves out at the left and the top.
    pub(super) crop_origin: [u32; 2],
}

impl Frame<'_> {
    /// # Safety
    ///
    /// The flight's commands are recording, and all that is named here outlives its fence.
    pub(super) unsafe fn record(&self) {
        const REFERENCE: Layout = Layout::VIDEO_DECODE_DPB_KHR;
        const SAMPLED: Layout = Layout::SHADER_READ_ONLY_OPTIMAL;

        let slot = self.images.slot(self.picture.current.slot);
        let cleared = (slot, Layout::UNDEFINED, REFERENCE);
        // SAFETY: the caller's promise.
        unsafe {
            match (self.output, self.delivery) {
                (Some(output), Delivery::Direct) => {
                    let written = Layout::VIDEO_DECODE_DST_KHR;
                    self.barrier(&[cleared, (output, Layout::UNDEFINED, written)]);
                    self.decode(output);
                    self.barrier(&[(output, written, SAMPLED)]);
                }
                (Some(output), Delivery::Copied) => {
                    let (read, written) =
                        (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
                    self.barrier(&[cleared]);
                    self.decode(slot);
                    self.barrier(&[(slot, REFERENCE, read), (output, Layout::UNDEFINED, written)]);
                    self.copy(slot, output);
                    self.barrier(&[(slot, read, REFERENCE), (output, written, SAMPLED)]);
                }
                (None, _) => {
                    self.barrier(&[cleared]);
                    self.decode(slot);
                }
            }
        }
    }

    unsafe fn decode(&self, target: Layer) {
        let Self { gpu, flight, images, picture, slices, .. } = *self;
        let commands = flight.commands;

        // The references, and last the picture itself.
        let frames = Vec::from_iter(picture.references.iter().chain([&picture.current]));
        let resources = Vec::from_iter(
            frames.iter().map(|frame| images.slot(frame.slot).resource(images.coded_size)),
        );
        let infos = Vec::from_iter(frames.iter().map(|frame| syntax::reference_info(frame)));
        let mut h264_slots = Vec::from_iter(
            infos
                .iter()
                .map(|info| vk::VideoDecodeH264DpbSlotInfoKHR::default().std_reference_info(info)),
        );
        let mut slots = Vec::new();
        for ((frame, resource), h264) in frames.iter().zip(&resources).zip(&mut h264_slots) {
            let slot = vk::VideoReferenceSlotInfoKHR::default().slot_index(frame.slot as i32);
            slots.push(slot.picture_resource(resource).push_next(h264));
        }
        let last = slots.len() - 1;
        // The picture's own image is bound with no slot, which the decode then gives it.
        let mut bound = slots.clone();
        bound[last].slot_index = -1;

        let begin = vk::VideoBeginCodingInfoKHR::default()
            .video_session(self.session)
            .video_session_parameters(self.parameters)
            .reference_slots(&bound);
        let reset =
            vk::VideoCodingControlInfoKHR::default().flags(vk::VideoCodingControlFlagsKHR::RESET);
        let picture_info = syntax::picture_info(picture);
        let mut h264 = vk::VideoDecodeH264PictureInfoKHR::default()
            .std_picture_info(&picture_info)
            .slice_offsets(&slices.offsets);
        let decode = vk::VideoDecodeInfoKHR::default()
            .src_buffer(slices.buffer)
            .src_buffer_range(slices.length)
            .dst_picture_resource(target.resource(images.coded_size))
            .setup_reference_slot(&slots[last])
            .reference_slots(&slots[..last])
            .push_next(&mut h264);
        let status = flight.status.as_deref().copied();
        // SAFETY: as for `record`. The parser gives only references that earlier frames have set up.
        unsafe {
            if let Some(pool) = status {
                gpu.device.cmd_reset_query_pool(commands, pool, 0, 1);
            }
            (gpu.video.cmd_begin_video_coding_khr)(commands, &begin);
            if self.is_first {
                (gpu.video.cmd_control_video_coding_khr)(commands, &reset);
            }
            if let Some(pool) = status {
                gpu.device.cmd_begin_query(commands, pool, 0, Default::default());
            }
            (gpu.decode.cmd_decode_video_khr)(commands, &decode);
            if let Some(pool) = status {
                gpu.device.cmd_end_query(commands, pool, 0);
            }
            (gpu.video.cmd_end_video_coding_khr)(commands, &Default::default());
        }
    }

    unsafe fn copy(&self, from: Layer, to: Layer) {
        let [left, top] = self.crop_origin;
        let whole = to.image.extent;
        let regions = [(Aspect::PLANE_0, 1), (Aspect::PLANE_1, 2)].map(|(aspect, scale)| {
            let plane = vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(1);
            vk::ImageCopy::default()
                .src_subresource(plane.base_array_layer(from.index))
                .src_offset(vk::Offset3D {
                    x: (left / scale) as i32,
                    y: (top / scale) as i32,
                    z: 0,
                })
                .dst_subresource(plane)
                .extent(vk::Extent3D {
                    width: (whole.width - left) / scale,
                    height: (whole.height - top) / scale,
                    depth: 1,
                })
        });
        // SAFETY: as for `record`. The two images are of one size.
        unsafe {
            self.gpu.device.cmd_copy_image(
                self.flight.commands,
                *from.image.handle,
                Layout::TRANSFER_SRC_OPTIMAL,
                *to.image.handle,
                Layout::TRANSFER_DST_OPTIMAL,
                &regions,
            );
        }
    }

    /// Orders all that came before on the queue ahead of all that follows, and changes layouts.
    unsafe fn barrier(&self, changes: &[(Layer, Layout, Layout)]) {
        let before = AccessFlags::MEMORY_WRITE;
        let after = AccessFlags::MEMORY_READ | AccessFlags::MEMORY_WRITE;
        let memory = vk::MemoryBarrier::default().src_access_mask(before).dst_access_mask(after);
        let images = Vec::from_iter(changes.iter().map(|&(layer, old, new)| {
            vk::ImageMemoryBarrier::default()
                .image(*layer.image.handle)
                .subresource_range(layer.range())
                .old_layout(old)
                .new_layout(new)
                .src_access_mask(before)
                .dst_access_mask(after)
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        }));
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let (device, commands) = (&self.gpu.device, self.flight.commands);
        // SAFETY: as for `record`.
        unsafe {
            device.cmd_pipeline_barrier(
                commands,
                all,
                all,
                Default::default(),
                &[memory],
                &[],
                &images,
            );
        }
    }
}
