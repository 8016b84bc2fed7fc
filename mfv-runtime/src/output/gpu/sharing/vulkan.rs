//! Through `VK_KHR_external_memory_win32`, on Vulkan 1.1.

use std::os::windows::io::AsRawHandle;

use ash::vk;
use mfv_format::Size;
use windows::Win32::{Foundation::LUID, Graphics::Direct3D11::ID3D11Texture2D};

use super::shared_handle;
use crate::decode::{
    DecodeError,
    media_foundation::{Place, refusal},
};

const HANDLE_TYPE: vk::ExternalMemoryHandleTypeFlags =
    vk::ExternalMemoryHandleTypeFlags::D3D11_TEXTURE;
const NV12: vk::Format = vk::Format::G8_B8R8_2PLANE_420_UNORM;
/// For a view of each plane, in a format of its own.
const FLAGS: vk::ImageCreateFlags = vk::ImageCreateFlags::from_raw(
    vk::ImageCreateFlags::MUTABLE_FORMAT.as_raw() | vk::ImageCreateFlags::EXTENDED_USAGE.as_raw(),
);

/// The native renderer samples a picture, and wgpu's copies it.
const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::SAMPLED.as_raw() | vk::ImageUsageFlags::TRANSFER_SRC.as_raw(),
);

pub(in crate::output::gpu) fn refused(result: vk::Result) -> DecodeError {
    refusal(format!("Vulkan would not open its texture: {result:?}"))
}

pub(in crate::output::gpu) struct Importer {
    device: ash::Device,
    extension: ash::khr::external_memory_win32::Device,
    queue_family: u32,
    luid: LUID,
}

impl Importer {
    /// # Safety
    ///
    /// The handles belong together, and are valid for as long as this and its images live.
    pub(in crate::output::gpu) unsafe fn new(
        entry: &ash::StaticFn,
        instance: vk::Instance,
        card: vk::PhysicalDevice,
        device: &ash::Device,
        queue_family: u32,
    ) -> Result<Self, &'static str> {
        // SAFETY: the caller's promise. What the host did not enable has no address, and is not called.
        unsafe {
            let has_queries = (entry.get_instance_proc_addr)(
                instance,
                c"vkGetPhysicalDeviceProperties2".as_ptr(),
            );
            let instance = ash::Instance::load(entry, instance);
            let has = |name: &std::ffi::CStr| {
                instance.get_device_proc_addr(device.handle(), name.as_ptr()).is_some()
            };
            if has_queries.is_none() || !has(c"vkBindImageMemory2") {
                return Err("the host's device is not one of Vulkan 1.1");
            }
            if !has(c"vkGetMemoryWin32HandlePropertiesKHR") {
                return Err("the host's device lacks VK_KHR_external_memory_win32");
            }

            let mut identity = vk::PhysicalDeviceIDProperties::default();
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
            instance.get_physical_device_properties2(card, &mut properties);
            if identity.device_luid_valid == vk::FALSE {
                return Err("the host's card is not one that Direct3D knows");
            }
            let luid = u64::from_le_bytes(identity.device_luid);

            let mut kind =
                vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(HANDLE_TYPE);
            let question = vk::PhysicalDeviceImageFormatInfo2::default()
                .format(NV12)
                .ty(vk::ImageType::TYPE_2D)
                .usage(USAGE)
                .flags(FLAGS)
                .push_next(&mut kind);
            let mut external = vk::ExternalImageFormatProperties::default();
            let mut answer = vk::ImageFormatProperties2::default().push_next(&mut external);
            let asked =
                instance.get_physical_device_image_format_properties2(card, &question, &mut answer);
            let features = external.external_memory_properties.external_memory_features;
            if asked.is_err() || !features.contains(vk::ExternalMemoryFeatureFlags::IMPORTABLE) {
                return Err("the host's Vulkan driver opens no NV12 texture of Direct3D");
            }
            Ok(Self {
                device: device.clone(),
                extension: ash::khr::external_memory_win32::Device::new(&instance, device),
                queue_family,
                luid: LUID { LowPart: luid as u32, HighPart: (luid >> 32) as i32 },
            })
        }
    }

    pub(in crate::output::gpu) fn place(&self) -> Place {
        Place::Card(self.luid)
    }

    pub(in crate::output::gpu) fn open(
        &self,
        texture: &ID3D11Texture2D,
        size: Size,
    ) -> Result<SharedImage, DecodeError> {
        // Importing leaves the handle ours: see `VkImportMemoryWin32HandleInfoKHR`.
        let owned = shared_handle(texture)?;
        self.import(owned.as_raw_handle() as vk::HANDLE, size).map_err(refused)
    }

    fn import(&self, shared: vk::HANDLE, size: Size) -> ash::prelude::VkResult<SharedImage> {
        let device = &self.device;
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(HANDLE_TYPE);
        let description = vk::ImageCreateInfo::default()
            .flags(FLAGS)
            .image_type(vk::ImageType::TYPE_2D)
            .format(NV12)
            .extent(vk::Extent3D { width: size.width, height: size.height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(USAGE)
            .push_next(&mut external);
        // SAFETY: the driver has said that it imports such images, and the texture is on its card.
        unsafe {
            let mut image = SharedImage {
                handle: device.create_image(&description, None)?,
                memory: vk::DeviceMemory::null(),
                device: device.clone(),
                queue_family: self.queue_family,
            };
            let needs = device.get_image_memory_requirements(image.handle);
            let mut offered = vk::MemoryWin32HandlePropertiesKHR::default();
            self.extension.get_memory_win32_handle_properties(HANDLE_TYPE, shared, &mut offered)?;
            let kinds = needs.memory_type_bits & offered.memory_type_bits;
            if kinds == 0 {
                return Err(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE);
            }
            // This type of handle is always imported as a dedicated allocation.
            let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().image(image.handle);
            let mut import = vk::ImportMemoryWin32HandleInfoKHR::default()
                .handle_type(HANDLE_TYPE)
                .handle(shared);
            let wanted = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(kinds.trailing_zeros())
                .push_next(&mut dedicated)
                .push_next(&mut import);
            image.memory = device.allocate_memory(&wanted, None)?;
            device.bind_image_memory(image.handle, image.memory, 0)?;
            Ok(image)
        }
    }
}

/// An NV12 image over Direct3D's memory. It is dropped only once the device is done with it.
pub(in crate::output::gpu) struct SharedImage {
    pub(in crate::output::gpu) handle: vk::Image,
    memory: vk::DeviceMemory,
    device: ash::Device,
    queue_family: u32,
}

impl SharedImage {
    /// Records taking it over for reading. This type of handle implies the layout `GENERAL`. It is
    /// never released, as Direct3D needs none of its contents back: see "External Resource Sharing".
    ///
    /// # Safety
    ///
    /// `commands` is recording, for the host's queue.
    pub(in crate::output::gpu) unsafe fn acquire(
        &self,
        commands: vk::CommandBuffer,
        layout: vk::ImageLayout,
        access: vk::AccessFlags,
    ) {
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(1);
        let barrier = vk::ImageMemoryBarrier::default()
            .image(self.handle)
            .subresource_range(whole)
            .src_queue_family_index(vk::QUEUE_FAMILY_EXTERNAL)
            .dst_queue_family_index(self.queue_family)
            .old_layout(vk::ImageLayout::GENERAL)
            .new_layout(layout)
            .dst_access_mask(access);
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, Default::default());
        // SAFETY: the caller's promise.
        unsafe { self.device.cmd_pipeline_barrier(commands, all, all, flags, &[], &[], &[barrier]) }
    }
}

impl Drop for SharedImage {
    fn drop(&mut self) {
        // SAFETY: both are this device's, and null memory may be freed.
        unsafe {
            self.device.destroy_image(self.handle, None);
            self.device.free_memory(self.memory, None);
        }
    }
}
