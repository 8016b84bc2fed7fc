//! What a host adds to a Vulkan device of its own, for the card to decode on it.

use std::{
    ffi::{CStr, c_void},
    mem,
};

use ash::vk::{self, Handle};

use super::{
    abilities::{self, Abilities},
    queues,
};
use crate::{Fallback, decode::VULKAN_VIDEO};

/// The queues on which Vulkan Video decodes. The host makes its device with them and with
/// [`EXTENSIONS`](Self::EXTENSIONS), and then leaves them to the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VideoQueues {
    /// Their family.
    pub family: u32,
    /// The index of the first. It is 0, unless the host has queues of its own in the family.
    pub first: u32,
    /// How many there are. One is enough, but a card may decode on each at full speed.
    pub count: u32,
}

impl VideoQueues {
    /// The device extensions to enable. No feature is needed.
    pub const EXTENSIONS: [&'static CStr; 4] = abilities::EXTENSIONS;

    /// All the queues on which a card decodes H.264, or why it cannot be used.
    ///
    /// # Safety
    ///
    /// The arguments must be `vkGetInstanceProcAddr`, a `VkInstance` of Vulkan 1.1 or later, and one
    /// of its `VkPhysicalDevice`s.
    pub unsafe fn offered(
        get_instance_proc_addr: *const c_void,
        instance: *mut c_void,
        physical_device: *mut c_void,
    ) -> Result<Self, Fallback> {
        let fallback = |reason| Fallback { decoder: VULKAN_VIDEO, reason };
        if get_instance_proc_addr.is_null() || instance.is_null() || physical_device.is_null() {
            return Err(fallback("a Vulkan handle is null".into()));
        }
        // SAFETY: the caller's promise.
        let abilities = unsafe {
            let get_instance_proc_addr = mem::transmute::<
                *const c_void,
                vk::PFN_vkGetInstanceProcAddr,
            >(get_instance_proc_addr);
            let entry = ash::StaticFn { get_instance_proc_addr };
            let instance = ash::Instance::load(&entry, vk::Instance::from_raw(instance as u64));
            let card = vk::PhysicalDevice::from_raw(physical_device as u64);
            Abilities::of(&entry, &instance, card, None).map_err(fallback)?
        };
        Ok(Self { family: abilities.family, first: 0, count: abilities.queue_count })
    }

    /// Runs `work` while no decoder submits to any queue. Call `vkDeviceWaitIdle` in here, because it
    /// needs all of a device's queues to itself. `work` must not drop a renderer, or call this again.
    pub fn while_paused<T>(work: impl FnOnce() -> T) -> T {
        queues::while_paused(work)
    }
}
