//! Hardware decoding on a host's own Vulkan device.

use std::ffi::c_void;

use super::{MfvRenderer, MfvVulkanDevice, MfvVulkanVideo, Renderer, apis};
use crate::{
    boundary::{guard, guard_create, structs},
    status::{Failure, MfvStatus, Result},
};

/// What `mfv_vulkan_video_while_paused` calls.
pub type MfvWork = Option<unsafe extern "C" fn(context: *mut c_void)>;

/// Says what to add to a `VkDevice` so that it decodes in hardware. Call it before `vkCreateDevice`:
/// it reads only `get_instance_proc_addr`, `instance` and `physical_device`. The instance must be
/// of Vulkan 1.1 or later. If the card cannot decode, it gives `MFV_STATUS_UNSUPPORTED`, with the
/// reason in `mfv_last_error`, and leaves `video` as it was.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_vulkan_video_offered(
    device: *const MfvVulkanDevice,
    video: *mut MfvVulkanVideo,
) -> MfvStatus {
    // SAFETY: the header's rule for pointers.
    guard(|| unsafe { structs::fill(video, || offered(&structs::read(device)?)) })
}

/// As `mfv_renderer_create_vulkan`, for a device that was made with the queues and extensions of
/// `video`. The library's threads submit to those queues, so neither the host nor a second renderer
/// may. With a `queue_count` of 0 the renderer does not decode with Vulkan.
///
/// Thread: render.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_renderer_create_vulkan_video(
    device: *const MfvVulkanDevice,
    video: *const MfvVulkanVideo,
    renderer: *mut MfvRenderer,
) -> MfvStatus {
    // SAFETY: the header's rules for pointers and for the render thread.
    unsafe {
        guard_create::<Renderer, _>(renderer, || {
            let video = structs::read(video)?;
            apis::vulkan(&structs::read(device)?, Some(&video)).map(Renderer::new)
        })
    }
}

/// Calls `work` with `context`, on this thread, while the library submits to no video queue. Call
/// `vkDeviceWaitIdle` only from such a `work`, since it needs every queue of the device to itself.
/// `work` must not call the library.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_vulkan_video_while_paused(
    work: MfvWork,
    context: *mut c_void,
) -> MfvStatus {
    guard(|| {
        let work = work.ok_or_else(|| Failure::null("the work"))?;
        // SAFETY: the function and its context are the caller's.
        while_paused(|| unsafe { work(context) });
        Ok(())
    })
}

/// # Safety
///
/// The three handles that it reads are null or valid.
pub(crate) unsafe fn offered(host: &MfvVulkanDevice) -> Result<MfvVulkanVideo> {
    apis::require_card(host)?;
    cfg_select! {
        vulkan_video => {
            use mfv_runtime::gpu::VideoQueues;
            const EXTENSIONS: &[*const std::ffi::c_char] = &{
                let mut names = [std::ptr::null(); VideoQueues::EXTENSIONS.len()];
                let mut at = 0;
                while at < names.len() {
                    names[at] = VideoQueues::EXTENSIONS[at].as_ptr();
                    at += 1;
                }
                names
            };
            // SAFETY: the caller's promise.
            let queues = unsafe {
                VideoQueues::offered(host.get_instance_proc_addr, host.instance, host.physical_device)
            };
            let queues = queues.map_err(|why| Failure::new(MfvStatus::Unsupported, why.reason))?;
            Ok(MfvVulkanVideo {
                size: 0,
                queue_family: queues.family,
                first_queue: queues.first,
                queue_count: queues.count,
                extensions: EXTENSIONS.as_ptr(),
                extension_count: EXTENSIONS.len(),
            })
        }
        _ => Err(apis::absent("Vulkan Video")),
    }
}

pub(crate) fn while_paused<T>(work: impl FnOnce() -> T) -> T {
    cfg_select! {
        vulkan_video => mfv_runtime::gpu::VideoQueues::while_paused(work),
        _ => work(),
    }
}
