//! The host's device, and objects on it that destroy themselves.
//!
//! A worker can outlive the host's renderer, after which the host may destroy the device. So every
//! object is listed here, and [`Gpu::shut`] destroys those that are left.

use std::{
    any::Any,
    collections::BTreeMap,
    mem,
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard},
};

use ash::{khr, prelude::VkResult, vk};

use super::queues::Queues;

type Destroy = Box<dyn FnOnce(&Gpu) + Send>;

pub(crate) struct Gpu {
    pub(crate) device: ash::Device,
    pub(super) video: khr::video_queue::DeviceFn,
    pub(super) decode: khr::video_decode_queue::DeviceFn,
    pub(super) queues: Queues,
    /// The family on which the host samples the pictures.
    pub(super) host_family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
    is_open: RwLock<bool>,
    objects: Mutex<Objects>,
    _keeper: Box<dyn Any + Send + Sync>,
}

#[derive(Default)]
struct Objects {
    made: u64,
    alive: BTreeMap<u64, Destroy>,
}

/// A device that a host has made.
pub(crate) struct HostDevice<'a> {
    pub(crate) entry: &'a ash::StaticFn,
    pub(crate) instance: &'a ash::Instance,
    pub(crate) card: vk::PhysicalDevice,
    pub(crate) device: &'a ash::Device,
    /// The family on which it draws.
    pub(crate) queue_family: u32,
    /// Keeps the device alive. A host that has no such thing calls `shut` instead.
    pub(crate) keeper: Box<dyn Any + Send + Sync>,
}

impl Gpu {
    /// # Safety
    ///
    /// The device has the video extensions and these queues, and lives until `shut` or the drop.
    pub(super) unsafe fn new(host: HostDevice, queues: Queues) -> Self {
        let HostDevice { instance, card, device, queue_family, keeper, .. } = host;
        // SAFETY: the caller's promise.
        unsafe {
            let load = |name: &std::ffi::CStr| {
                mem::transmute::<vk::PFN_vkVoidFunction, *const std::ffi::c_void>(
                    instance.get_device_proc_addr(device.handle(), name.as_ptr()),
                )
            };
            Self {
                device: device.clone(),
                video: khr::video_queue::DeviceFn::load(load),
                decode: khr::video_decode_queue::DeviceFn::load(load),
                queues,
                host_family: queue_family,
                memory: instance.get_physical_device_memory_properties(card),
                is_open: RwLock::new(true),
                objects: Mutex::default(),
                _keeper: keeper,
            }
        }
    }

    /// Keeps the device from being shut. Every call on it is made under this, and a thread holds
    /// only one at a time.
    pub(super) fn enter(&self) -> VkResult<RwLockReadGuard<'_, bool>> {
        let is_open = self.is_open.read().unwrap_or_else(PoisonError::into_inner);
        if *is_open { Ok(is_open) } else { Err(vk::Result::ERROR_DEVICE_LOST) }
    }

    /// Waits for the decoders, and destroys all their objects. The host's queue is done with them.
    #[cfg(feature = "vulkan")]
    pub(super) fn shut(&self) {
        let mut is_open = self.is_open.write().unwrap_or_else(PoisonError::into_inner);
        *is_open = false;
        self.queues.wait_until_idle(&self.device);
        let mut objects = self.objects();
        while let Some((_, destroy)) = objects.alive.pop_last() {
            destroy(self);
        }
    }

    /// No call is made on the device after this, not even to destroy an object.
    #[cfg(feature = "vulkan")]
    pub(super) fn abandon(&self) {
        *self.is_open.write().unwrap_or_else(PoisonError::into_inner) = false;
        self.objects().alive.clear();
    }

    /// Takes charge of an object that has just been made.
    pub(super) fn own<T: Object>(self: &Arc<Self>, handle: T) -> Owned<T> {
        let mut objects = self.objects();
        objects.made += 1;
        let id = objects.made;
        // SAFETY: an object is dropped, and the device is shut, only when no queue is using it.
        objects.alive.insert(id, Box::new(move |gpu| unsafe { handle.destroy(gpu) }));
        Owned { handle, id, gpu: self.clone() }
    }

    /// Memory with all the `flags` of the first entry that the device can meet.
    pub(super) fn allocate(
        self: &Arc<Self>,
        needs: vk::MemoryRequirements,
        choices: &[vk::MemoryPropertyFlags],
    ) -> VkResult<Owned<vk::DeviceMemory>> {
        for &flags in choices {
            for (index, kind) in (0..).zip(self.memory.memory_types_as_slice()) {
                if needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags) {
                    let description = vk::MemoryAllocateInfo::default()
                        .allocation_size(needs.size)
                        .memory_type_index(index);
                    // SAFETY: the type is one of the device's.
                    let memory = unsafe { self.device.allocate_memory(&description, None)? };
                    return Ok(self.own(memory));
                }
            }
        }
        Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)
    }

    fn objects(&self) -> MutexGuard<'_, Objects> {
        self.objects.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// For [`Gpu::allocate`]: on the card if it may be.
pub(super) const ON_THE_CARD: &[vk::MemoryPropertyFlags] =
    &[vk::MemoryPropertyFlags::DEVICE_LOCAL, vk::MemoryPropertyFlags::empty()];

pub(crate) trait Object: Copy + Send + 'static {
    /// # Safety
    ///
    /// It is that device's, and not in use.
    unsafe fn destroy(self, gpu: &Gpu);
}

macro_rules! objects {
    ($($kind:ident: $gpu:ident => $destroy:expr,)*) => {$(
        impl Object for vk::$kind {
            unsafe fn destroy(self, $gpu: &Gpu) {
                // SAFETY: the caller's promise.
                unsafe { $destroy($gpu.device.handle(), self, std::ptr::null()) }
            }
        }
    )*};
}

objects! {
    Buffer: gpu => gpu.device.fp_v1_0().destroy_buffer,
    CommandPool: gpu => gpu.device.fp_v1_0().destroy_command_pool,
    DeviceMemory: gpu => gpu.device.fp_v1_0().free_memory,
    Fence: gpu => gpu.device.fp_v1_0().destroy_fence,
    Image: gpu => gpu.device.fp_v1_0().destroy_image,
    ImageView: gpu => gpu.device.fp_v1_0().destroy_image_view,
    QueryPool: gpu => gpu.device.fp_v1_0().destroy_query_pool,
    VideoSessionKHR: gpu => gpu.video.destroy_video_session_khr,
    VideoSessionParametersKHR: gpu => gpu.video.destroy_video_session_parameters_khr,
}

pub(crate) struct Owned<T: Object> {
    handle: T,
    id: u64,
    gpu: Arc<Gpu>,
}

impl<T: Object> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        // The list stays locked meanwhile, so that `shut` does not return before this is done.
        let mut objects = self.gpu.objects();
        if let Some(destroy) = objects.alive.remove(&self.id) {
            destroy(&self.gpu);
        }
    }
}

#[cfg(all(test, feature = "vulkan"))]
mod tests {
    use std::{cell::RefCell, ffi::c_void, ptr};

    use ash::vk::Handle;

    use super::*;

    thread_local! {
        static DESTROYED: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
    }

    extern "system" fn destroy_fence(_: vk::Device, fence: vk::Fence, _: *const c_void) {
        DESTROYED.with_borrow_mut(|all| all.push(fence.as_raw()));
    }

    /// A device that can only destroy fences, with three of them.
    fn fences() -> (Arc<Gpu>, [Owned<vk::Fence>; 3]) {
        let load = |name: &std::ffi::CStr| match name == c"vkDestroyFence" {
            true => destroy_fence as *const c_void,
            false => ptr::null(),
        };
        let gpu = Arc::new(Gpu {
            // SAFETY: the one function has its type, and ash panics in the others.
            device: unsafe { ash::Device::load_with(load, vk::Device::null()) },
            video: khr::video_queue::DeviceFn::load(load),
            decode: khr::video_decode_queue::DeviceFn::load(load),
            queues: Queues::new(0, std::iter::empty()),
            host_family: 0,
            memory: Default::default(),
            is_open: RwLock::new(true),
            objects: Mutex::default(),
            _keeper: Box::new(()),
        });
        let fences = [1, 2, 3].map(|raw| gpu.own(vk::Fence::from_raw(raw)));
        (gpu, fences)
    }

    #[test]
    fn shutting_destroys_what_is_left_once_and_newest_first() {
        let (gpu, [first, second, third]) = fences();
        drop(second);
        gpu.shut();
        assert_eq!(DESTROYED.take(), [2, 3, 1]);
        drop((first, third));
        assert!(gpu.enter().is_err() && DESTROYED.take().is_empty());
    }

    #[test]
    fn an_abandoned_device_is_never_called_again() {
        let (gpu, fences) = fences();
        gpu.abandon();
        drop(fences);
        assert!(gpu.enter().is_err() && DESTROYED.take().is_empty());
    }
}
