//! Opening a wgpu device with video queues, and finding them again on it.

use std::{
    ffi::{CStr, c_void},
    mem,
    pin::pin,
    sync::{Arc, Mutex, PoisonError},
    task::{Context, Poll, Waker},
};

use ash::vk::{self, Handle};
use wgpu::hal::{self, api::Vulkan};

use crate::decode::{
    Backend,
    vulkan_video::{HostDevice, VideoQueues, VulkanVideo},
};

/// The family that wgpu draws on.
const HOST_FAMILY: u32 = 0;

/// The loader's `vkDeviceWaitIdle`, which serves every device.
static WAIT_IDLE: Mutex<Option<vk::PFN_vkDeviceWaitIdle>> = Mutex::new(None);

/// Of the cards that decode, a discrete one if there is any.
pub(crate) fn best_card(instance: &wgpu::Instance) -> Result<(wgpu::Adapter, VideoQueues), String> {
    // On native back ends the answer is ready at once.
    let asked = pin!(instance.enumerate_adapters(wgpu::Backends::VULKAN));
    let mut adapters = match asked.poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(adapters) => adapters,
        Poll::Pending => Vec::new(),
    };
    adapters.sort_by_key(|it| it.get_info().device_type != wgpu::DeviceType::DiscreteGpu);
    let mut reasons = Vec::new();
    for adapter in adapters {
        match offered(&adapter) {
            Ok(queues) => return Ok((adapter, queues)),
            Err(reason) => reasons.push(reason),
        }
    }
    Err(if reasons.is_empty() {
        "Vulkan has no graphics card here".into()
    } else {
        reasons.join("; ")
    })
}

fn offered(adapter: &wgpu::Adapter) -> Result<VideoQueues, String> {
    // SAFETY: nothing of wgpu's is destroyed, and the instance's version is checked.
    unsafe {
        let card = adapter.as_hal::<Vulkan>().ok_or("the adapter is not Vulkan's")?;
        let instance = card.shared_instance();
        if instance.instance_api_version() < vk::API_VERSION_1_1 {
            return Err("it needs Vulkan 1.1".into());
        }
        let queues = VideoQueues::offered(
            instance.entry().static_fn().get_instance_proc_addr as *const c_void,
            instance.raw_instance().handle().as_raw() as *mut c_void,
            card.raw_physical_device().as_raw() as *mut c_void,
        );
        let queues = queues.map_err(|fallback| fallback.reason)?;
        match queues {
            VideoQueues { family: HOST_FAMILY, count: 1, .. } => {
                Err("the card has one queue for both drawing and decoding".into())
            }
            VideoQueues { family: HOST_FAMILY, count, .. } => {
                Ok(VideoQueues { first: 1, count: count - 1, ..queues })
            }
            _ => Ok(queues),
        }
    }
}

/// `queues` are those that `best_card` gave with the adapter.
pub(crate) fn open_device(
    adapter: &wgpu::Adapter,
    description: &wgpu::DeviceDescriptor,
    queues: VideoQueues,
) -> Result<(wgpu::Device, wgpu::Queue, Arc<dyn Backend>), String> {
    // wgpu checks these only for a device that it opens itself.
    let offered = adapter.features() - wgpu::Features::all_experimental_mask();
    if !offered.contains(description.required_features) {
        return Err(format!("the card lacks {}", description.required_features - offered));
    }
    let mut exceeded = None;
    description.required_limits.check_limits_with_fail_fn(&adapter.limits(), true, |name, _, _| {
        exceeded = Some(name);
    });
    if let Some(name) = exceeded {
        return Err(format!("the card does not reach the limit {name}"));
    }
    // SAFETY: the device is made from this adapter, with what wgpu asks for and with the queues.
    unsafe {
        let card = adapter.as_hal::<Vulkan>().ok_or("the adapter is not Vulkan's")?;
        let opened = open_below(&card, description, queues)?;
        drop(card);
        let made = adapter.create_device_from_hal(opened, description);
        let (device, queue) = made.map_err(|error| error.to_string())?;
        let decoder = decoder(&device, queues)?;
        Ok((device, queue, decoder))
    }
}

unsafe fn open_below(
    card: &hal::vulkan::Adapter,
    description: &wgpu::DeviceDescriptor,
    queues: VideoQueues,
) -> Result<hal::OpenDevice<Vulkan>, String> {
    let wgpu::DeviceDescriptor { required_features, required_limits, memory_hints, .. } =
        description;
    let mut extensions = card.required_device_extensions(*required_features);
    let mut features = card.physical_device_features(&extensions, *required_features);
    for name in VideoQueues::EXTENSIONS {
        if !extensions.contains(&name) {
            extensions.push(name);
        }
    }
    let names = Vec::from_iter(extensions.iter().map(|name| name.as_ptr()));
    let priorities = vec![1.0; (queues.first + queues.count) as usize];
    let family = |index| vk::DeviceQueueCreateInfo::default().queue_family_index(index);
    let mut families = vec![family(queues.family).queue_priorities(&priorities)];
    if queues.family != HOST_FAMILY {
        families.push(family(HOST_FAMILY).queue_priorities(&[1.0]));
    }
    // wgpu's barriers name a queue family, which for an image that two share needs this feature.
    let mut barriers = vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
    let wanted = vk::DeviceCreateInfo::default()
        .push_next(&mut barriers)
        .queue_create_infos(&families)
        .enabled_extension_names(&names);

    let instance = card.shared_instance();
    // SAFETY: the card has all that is asked for. wgpu destroys the device.
    unsafe {
        let made = (instance.raw_instance())
            .create_device(card.raw_physical_device(), &features.add_to_device_create(wanted), None)
            .map_err(|error| format!("the device does not open: Vulkan says {error:?}"))?;
        let device = pausing_to_wait(instance, made.handle());
        card.device_from_raw(
            device,
            None,
            &extensions,
            *required_features,
            required_limits,
            memory_hints,
            HOST_FAMILY,
            0,
        )
        .map_err(|error| error.to_string())
    }
}

/// The device's functions, for wgpu. It calls `vkDeviceWaitIdle` when a window is resized, and no
/// decoder may submit meanwhile.
unsafe fn pausing_to_wait(
    instance: &hal::vulkan::InstanceShared,
    device: vk::Device,
) -> ash::Device {
    const NAME: &CStr = c"vkDeviceWaitIdle";

    unsafe extern "system" fn wait_idle(device: vk::Device) -> vk::Result {
        let wait = *WAIT_IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(wait) = wait else { return vk::Result::ERROR_UNKNOWN };
        // SAFETY: wgpu's own call, passed on.
        VideoQueues::while_paused(|| unsafe { wait(device) })
    }

    let raw = instance.raw_instance();
    // SAFETY: each function is looked up by its own name.
    unsafe {
        *WAIT_IDLE.lock().unwrap_or_else(PoisonError::into_inner) =
            mem::transmute::<vk::PFN_vkVoidFunction, Option<vk::PFN_vkDeviceWaitIdle>>(
                instance.entry().get_instance_proc_addr(raw.handle(), NAME.as_ptr()),
            );
        let load = |name: &CStr| match name == NAME {
            true => wait_idle as *const c_void,
            false => mem::transmute::<vk::PFN_vkVoidFunction, *const c_void>(
                raw.get_device_proc_addr(device, name.as_ptr()),
            ),
        };
        ash::Device::load_with(load, device)
    }
}

/// # Safety
///
/// The device was made with `queues` and their extensions, and nothing else uses those queues.
pub(crate) unsafe fn decoder(
    device: &wgpu::Device,
    queues: VideoQueues,
) -> Result<Arc<dyn Backend>, String> {
    if !device.features().contains(wgpu::Features::TEXTURE_FORMAT_NV12) {
        return Err("the wgpu device was made without TEXTURE_FORMAT_NV12".into());
    }
    // SAFETY: the caller's promise. The keeper keeps the raw device alive.
    unsafe {
        let raw = device.as_hal::<Vulkan>().ok_or("the wgpu device is not Vulkan's")?;
        let instance = raw.shared_instance();
        let host = HostDevice {
            entry: instance.entry().static_fn(),
            instance: instance.raw_instance(),
            card: raw.raw_physical_device(),
            device: raw.raw_device(),
            queue_family: raw.queue_family_index(),
            keeper: Box::new(device.clone()),
        };
        Ok(Arc::new(VulkanVideo::new(host, queues)?))
    }
}
