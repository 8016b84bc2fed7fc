//! A video session: the card's own state for one stream at a time.

use std::{ptr, sync::Arc};

use ash::{prelude::VkResult, vk};
use mfv_format::Size;

use super::{
    abilities::{Abilities, FORMAT, fits, with_profile},
    gpu::{Gpu, ON_THE_CARD, Owned},
    syntax::ParameterSets,
};

/// A session is made with room to spare, so that it serves other clips of about its size.
const SIZE_STEP: u32 = 512;
const LEAST_SLOTS: u32 = 8;

pub(super) struct Session {
    pub(super) handle: Owned<vk::VideoSessionKHR>,
    _memory: Vec<Owned<vk::DeviceMemory>>,
    largest: Size,
    slots: usize,
}

impl Session {
    /// `Abilities` has checked the size and the slots.
    pub(super) fn new(
        gpu: &Arc<Gpu>,
        abilities: &Abilities,
        coded_size: Size,
        slots: usize,
    ) -> VkResult<Self> {
        let largest = Size::new(
            coded_size.width.next_multiple_of(SIZE_STEP).min(abilities.largest.width),
            coded_size.height.next_multiple_of(SIZE_STEP).min(abilities.largest.height),
        );
        let slots = (slots as u32).max(LEAST_SLOTS).min(abilities.most_slots);
        let references = (slots - 1).min(abilities.most_references);
        let mut handle = vk::VideoSessionKHR::null();
        with_profile(|profile| {
            let description = vk::VideoSessionCreateInfoKHR::default()
                .queue_family_index(gpu.queues.family)
                .video_profile(profile)
                .picture_format(FORMAT)
                .reference_picture_format(FORMAT)
                .max_coded_extent(vk::Extent2D { width: largest.width, height: largest.height })
                .max_dpb_slots(slots)
                .max_active_reference_pictures(references)
                .std_header_version(&abilities.std_header);
            let create = gpu.video.create_video_session_khr;
            // SAFETY: the description is within the card's limits.
            unsafe { create(gpu.device.handle(), &description, ptr::null(), &mut handle) }
        })
        .result()?;
        let handle = gpu.own(handle);
        let memory = bind_memory(gpu, *handle)?;
        Ok(Self { handle, _memory: memory, largest, slots: slots as usize })
    }

    pub(super) fn serves(&self, coded_size: Size, slots: usize) -> bool {
        fits(coded_size, self.largest) && slots <= self.slots
    }

    pub(super) fn parameters(
        &self,
        gpu: &Arc<Gpu>,
        sets: &ParameterSets,
    ) -> VkResult<Owned<vk::VideoSessionParametersKHR>> {
        let mut handle = vk::VideoSessionParametersKHR::null();
        sets.with_structures(|sps, pps| {
            let added = vk::VideoDecodeH264SessionParametersAddInfoKHR::default()
                .std_sp_ss(std::slice::from_ref(sps))
                .std_pp_ss(std::slice::from_ref(pps));
            let mut h264 = vk::VideoDecodeH264SessionParametersCreateInfoKHR::default()
                .max_std_sps_count(1)
                .max_std_pps_count(1)
                .parameters_add_info(&added);
            let description = vk::VideoSessionParametersCreateInfoKHR::default()
                .video_session(*self.handle)
                .push_next(&mut h264);
            let create = gpu.video.create_video_session_parameters_khr;
            // SAFETY: all that the description points to lives through the call.
            unsafe { create(gpu.device.handle(), &description, ptr::null(), &mut handle) }
        })
        .result()?;
        Ok(gpu.own(handle))
    }
}

fn bind_memory(
    gpu: &Arc<Gpu>,
    session: vk::VideoSessionKHR,
) -> VkResult<Vec<Owned<vk::DeviceMemory>>> {
    let device = gpu.device.handle();
    let ask = gpu.video.get_video_session_memory_requirements_khr;
    let mut count = 0;
    // SAFETY: the second call has room for as many as the first one counted, and each binding is
    // of memory that meets its needs.
    unsafe {
        ask(device, session, &mut count, ptr::null_mut()).result()?;
        let mut needs = vec![vk::VideoSessionMemoryRequirementsKHR::default(); count as usize];
        ask(device, session, &mut count, needs.as_mut_ptr()).result()?;

        let mut blocks = Vec::new();
        let mut bindings = Vec::new();
        for need in &needs {
            let block = gpu.allocate(need.memory_requirements, ON_THE_CARD)?;
            bindings.push(
                vk::BindVideoSessionMemoryInfoKHR::default()
                    .memory_bind_index(need.memory_bind_index)
                    .memory(*block)
                    .memory_size(need.memory_requirements.size),
            );
            blocks.push(block);
        }
        if count > 0 {
            (gpu.video.bind_video_session_memory_khr)(device, session, count, bindings.as_ptr())
                .result()?;
        }
        Ok(blocks)
    }
}
