//! What one frame needs while the card has it: its bytes, its commands and its fence.

use std::{sync::Arc, time::Duration};

use ash::{prelude::VkResult, vk};

use super::{
    abilities::{Abilities, with_profile, with_profile_list},
    gpu::{Gpu, Owned},
};

const START_CODE: [u8; 3] = [0, 0, 1];
/// Enough for most samples, so that few buffers are ever made again.
const LEAST_BYTES: usize = 256 << 10;

pub(super) struct Flight {
    gpu: Arc<Gpu>,
    pub(super) commands: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    pub(super) fence: Owned<vk::Fence>,
    /// With one query, for how the decode went.
    pub(super) status: Option<Owned<vk::QueryPool>>,
    alignment: usize,
    buffer: Option<Mapped>,
}

/// Slices in a buffer, as the card reads them.
pub(super) struct Uploaded {
    pub(super) buffer: vk::Buffer,
    pub(super) length: u64,
    pub(super) offsets: Vec<u32>,
}

impl Flight {
    pub(super) fn new(gpu: &Arc<Gpu>, abilities: &Abilities) -> VkResult<Self> {
        let device = &gpu.device;
        // SAFETY: the descriptions are complete.
        unsafe {
            let pool = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queues.family);
            let pool = gpu.own(device.create_command_pool(&pool, None)?);
            let wanted = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(1);
            let mut status = None;
            if abilities.reports_status {
                status = Some(gpu.own(with_profile(|profile| {
                    let description = vk::QueryPoolCreateInfo::default()
                        .query_type(vk::QueryType::RESULT_STATUS_ONLY_KHR)
                        .query_count(1)
                        .push_next(profile);
                    device.create_query_pool(&description, None)
                })?));
            }
            Ok(Self {
                gpu: gpu.clone(),
                commands: device.allocate_command_buffers(&wanted)?[0],
                pool,
                fence: gpu.own(device.create_fence(&Default::default(), None)?),
                status,
                alignment: abilities.bitstream_alignment as usize,
                buffer: None,
            })
        }
    }

    /// Starts a frame: copies its slices, and begins the commands. The card is done with the last.
    pub(super) fn begin(&mut self, slices: &[&[u8]]) -> VkResult<Uploaded> {
        let used: usize = slices.iter().map(|slice| START_CODE.len() + slice.len()).sum();
        let length = used.next_multiple_of(self.alignment);
        let buffer = match &mut self.buffer {
            Some(buffer) if buffer.bytes.len() >= length => buffer,
            other => {
                other.insert(Mapped::new(&self.gpu, length.next_power_of_two().max(LEAST_BYTES))?)
            }
        };
        // SAFETY: it is mapped until the memory is freed, and the card is not reading it.
        let bytes = unsafe { &mut *buffer.bytes };
        let mut offsets = Vec::new();
        let mut end = 0;
        for slice in slices {
            offsets.push(end as u32);
            for part in [&START_CODE, *slice] {
                bytes[end..][..part.len()].copy_from_slice(part);
                end += part.len();
            }
        }
        bytes[end..length].fill(0);

        let device = &self.gpu.device;
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: none of these is in a submission.
        unsafe {
            device.reset_fences(&[*self.fence])?;
            device.reset_command_pool(*self.pool, Default::default())?;
            device.begin_command_buffer(self.commands, &once)?;
        }
        Ok(Uploaded { buffer: *buffer.handle, length: length as u64, offsets })
    }

    /// Whether the card has finished, after waiting for at most this long. It has been submitted.
    pub(super) fn has_landed(&self, patience: Duration) -> VkResult<bool> {
        let nanoseconds = patience.as_nanos().try_into().unwrap_or(u64::MAX);
        // SAFETY: the fence is this device's.
        match unsafe { self.gpu.device.wait_for_fences(&[*self.fence], true, nanoseconds) } {
            Err(vk::Result::TIMEOUT) => Ok(false),
            other => other.map(|()| true),
        }
    }

    /// The same for a caller that has not entered the device. One that is lost or shut will do no more.
    pub(super) fn is_over(&self, patience: Duration) -> bool {
        self.gpu.enter().and_then(|_entered| self.has_landed(patience)).unwrap_or(true)
    }

    /// Whether the card has said that the frame did not decode. It has landed.
    pub(super) fn has_failed(&self) -> VkResult<bool> {
        let Some(pool) = &self.status else { return Ok(false) };
        let mut status = [0i32];
        let flags = vk::QueryResultFlags::WITH_STATUS_KHR;
        // SAFETY: the query has ended, and its status is one 32-bit number.
        match unsafe { self.gpu.device.get_query_pool_results(**pool, 0, &mut status, flags) } {
            Ok(()) | Err(vk::Result::NOT_READY) => Ok(status[0] < 0),
            Err(error) => Err(error),
        }
    }
}

struct Mapped {
    handle: Owned<vk::Buffer>,
    _memory: Owned<vk::DeviceMemory>,
    bytes: *mut [u8],
}

// SAFETY: the mapping is its own, and belongs to no thread.
unsafe impl Send for Mapped {}

impl Mapped {
    fn new(gpu: &Arc<Gpu>, length: usize) -> VkResult<Self> {
        let device = &gpu.device;
        let description = vk::BufferCreateInfo::default()
            .size(length as u64)
            .usage(vk::BufferUsageFlags::VIDEO_DECODE_SRC_KHR);
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the memory is as large as the buffer, and can be mapped.
        unsafe {
            let handle = gpu.own(with_profile_list(|profiles| {
                device.create_buffer(&description.push_next(profiles), None)
            })?);
            let memory = gpu.allocate(device.get_buffer_memory_requirements(*handle), &[flags])?;
            device.bind_buffer_memory(*handle, *memory, 0)?;
            let start = device.map_memory(*memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let bytes = std::ptr::slice_from_raw_parts_mut(start.cast(), length);
            Ok(Self { handle, _memory: memory, bytes })
        }
    }
}
