//! Vulkan Video on the host's device.

use std::{any::Any, ffi::c_void, mem, sync::Arc};

use ash::vk::{self, Handle};

use super::{VulkanHandles, objects::Gpu};
use crate::{
    Error, Result,
    decode::{
        Backend, Surface,
        vulkan_video::{HostDevice, Picture, VideoQueues, VulkanVideo},
    },
};

/// The renderer's end. Workers can outlive the host's device, so dropping this takes the device
/// away from them.
pub(super) struct Decoding(Arc<VulkanVideo>);

impl Decoding {
    /// # Safety
    ///
    /// `gpu` was loaded from `handles`, which are valid for as long as this lives. The device has
    /// `queues` and their extensions.
    pub(super) unsafe fn new(
        handles: &VulkanHandles,
        gpu: &Gpu,
        queues: VideoQueues,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let video = unsafe {
            let get_instance_proc_addr = mem::transmute::<
                *const c_void,
                vk::PFN_vkGetInstanceProcAddr,
            >(handles.get_instance_proc_addr);
            let entry = ash::StaticFn { get_instance_proc_addr };
            let host = HostDevice {
                entry: &entry,
                instance: &ash::Instance::load(
                    &entry,
                    vk::Instance::from_raw(handles.instance as u64),
                ),
                card: vk::PhysicalDevice::from_raw(handles.physical_device as u64),
                device: &gpu.device,
                queue_family: gpu.queue_family,
                keeper: Box::new(()),
            };
            VulkanVideo::new(host, queues)
        };
        Ok(Self(Arc::new(video.map_err(Error::Graphics)?)))
    }

    pub(super) fn abandon(&self) {
        self.0.abandon();
    }

    pub(super) fn decoder(&self) -> Arc<dyn Backend> {
        self.0.clone()
    }
}

impl Drop for Decoding {
    fn drop(&mut self) {
        self.0.shut();
    }
}

pub(super) fn picture(surface: &dyn Surface) -> Option<&Picture> {
    (surface as &dyn Any).downcast_ref()
}
