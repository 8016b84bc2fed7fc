//! What the plugin wants on Unity's Vulkan device.

use std::{ffi::CStr, ops::Range, ptr, slice};

use ash::vk;

use super::request::Request;
use crate::renderer::{MfvVulkanDevice, MfvVulkanVideo, video};

/// What a device has been given.
#[derive(Clone)]
pub(super) struct Additions {
    video_family: u32,
    video_queues: Range<u32>,
}

impl Additions {
    /// Adds only what the card offers. `None` if that is nothing.
    ///
    /// # Safety
    ///
    /// `card` has a live instance of `api_version`, one of its cards, and the way to its functions.
    pub unsafe fn make(
        request: &mut Request,
        card: &MfvVulkanDevice,
        api_version: u32,
    ) -> Option<Self> {
        if api_version < vk::API_VERSION_1_1 {
            return None;
        }
        // SAFETY: the caller's promise.
        let offer = unsafe { video::offered(card) }.ok()?;
        let total = offer.first_queue + offer.queue_count;
        let video_queues = request.add_spare_queues(offer.queue_family, total)?;
        // SAFETY: the list and its names are constants.
        unsafe {
            for &name in slice::from_raw_parts(offer.extensions, offer.extension_count) {
                request.add_extension(CStr::from_ptr(name));
            }
        }
        Some(Self { video_family: offer.queue_family, video_queues })
    }

    pub fn video(&self) -> MfvVulkanVideo {
        MfvVulkanVideo {
            size: 0,
            queue_family: self.video_family,
            first_queue: self.video_queues.start,
            queue_count: self.video_queues.len() as u32,
            extensions: ptr::null(),
            extension_count: 0,
        }
    }
}
