//! A decoder's buffer as a `VkImage`: "Android Hardware Buffer External Memory" in the specification.
//!
//! `VK_OHOS_external_memory` has the same structures under other numbers, so Android's stand for both.

use std::{
    ffi::{CStr, c_void},
    sync::Arc,
};

use ash::vk::{self, Handle};

use crate::{
    Result,
    decode::buffer_queue::SharedBuffer,
    output::gpu::native::{
        mobile::lack,
        vulkan::{
            VulkanHandles, failure,
            objects::{Gpu, Owned},
        },
    },
};

struct Extension {
    name: &'static str,
    get_properties: &'static CStr,
    /// The numbers of its structures start here, and differ by the same steps.
    first_structure: i32,
    /// The last is the one to use if the device owns to none.
    handle_types: &'static [u32],
}

const EXTENSION: Extension = if cfg!(media_codec) {
    Extension {
        name: "VK_ANDROID_external_memory_android_hardware_buffer",
        get_properties: c"vkGetAndroidHardwareBufferPropertiesANDROID",
        first_structure: vk::StructureType::ANDROID_HARDWARE_BUFFER_USAGE_ANDROID.as_raw(),
        handle_types: &[vk::ExternalMemoryHandleTypeFlags::ANDROID_HARDWARE_BUFFER_ANDROID.as_raw()],
    }
} else {
    Extension {
        name: "VK_OHOS_external_memory",
        get_properties: c"vkGetNativeBufferPropertiesOHOS",
        first_structure: 1_000_452_000,
        // The registered one came with API level 23.
        handle_types: &[0x8000, 0x2000],
    }
};

/// The platform's number for one of Android's structures.
fn renumber(structure: &mut vk::StructureType) {
    let step =
        structure.as_raw() - vk::StructureType::ANDROID_HARDWARE_BUFFER_USAGE_ANDROID.as_raw();
    *structure = vk::StructureType::from_raw(EXTENSION.first_structure + step);
}

/// How a buffer is sampled.
#[derive(Clone, Copy)]
pub(super) struct Format {
    /// Undefined, unless there is no external one.
    pub(super) known: vk::Format,
    pub(super) external: u64,
    pub(super) components: vk::ComponentMapping,
    pub(super) chroma_sites: [vk::ChromaLocation; 2],
}

impl Format {
    pub(super) fn as_extension(&self) -> vk::ExternalFormatANDROID<'static> {
        let mut format = vk::ExternalFormatANDROID::default().external_format(self.external);
        renumber(&mut format.s_type);
        format
    }
}

/// It holds a reference to the buffer's memory, but does not keep the decoder from writing to it.
pub(super) struct Imported {
    pub(super) image: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
    pub(super) format: Format,
}

/// None of its calls needs the render thread.
#[derive(Clone)]
pub(super) struct External {
    gpu: Arc<Gpu>,
    get_properties: vk::PFN_vkGetAndroidHardwareBufferPropertiesANDROID,
    handle_type: vk::ExternalMemoryHandleTypeFlags,
}

impl External {
    /// # Safety
    ///
    /// The handles are valid, and `gpu`'s.
    pub(super) unsafe fn load(gpu: &Arc<Gpu>, handles: &VulkanHandles) -> Result<Self> {
        // SAFETY: the caller's promise. A device gives only the functions that the host enabled.
        unsafe {
            let get_instance_proc_addr = std::mem::transmute::<
                *const c_void,
                vk::PFN_vkGetInstanceProcAddr,
            >(handles.get_instance_proc_addr);
            let instance = vk::Instance::from_raw(handles.instance as u64);
            let instance = ash::Instance::load(&ash::StaticFn { get_instance_proc_addr }, instance);
            let find =
                |name: &CStr| instance.get_device_proc_addr(gpu.device.handle(), name.as_ptr());
            find(c"vkCreateSamplerYcbcrConversion").ok_or_else(|| lack("Vulkan 1.1"))?;
            let get_properties = std::mem::transmute::<
                unsafe extern "system" fn(),
                vk::PFN_vkGetAndroidHardwareBufferPropertiesANDROID,
            >(
                find(EXTENSION.get_properties).ok_or_else(|| lack(EXTENSION.name))?,
            );

            let card = vk::PhysicalDevice::from_raw(handles.physical_device as u64);
            let (&last, others) = EXTENSION.handle_types.split_last().expect("there is one");
            let kind = vk::ExternalMemoryHandleTypeFlags::from_raw;
            let found = others.iter().find(|&&other| can_import(&instance, card, kind(other)));
            Ok(Self {
                gpu: gpu.clone(),
                get_properties,
                handle_type: kind(*found.unwrap_or(&last)),
            })
        }
    }

    pub(super) fn import(&self, buffer: &SharedBuffer) -> Result<Imported> {
        let (gpu, device) = (&self.gpu, &self.gpu.device);
        let mut found = vk::AndroidHardwareBufferFormatPropertiesANDROID::default();
        renumber(&mut found.s_type);
        let mut needs = vk::AndroidHardwareBufferPropertiesANDROID::default().push_next(&mut found);
        renumber(&mut needs.s_type);
        // SAFETY: the buffer is alive.
        let result = unsafe { (self.get_properties)(device.handle(), buffer.handle, &mut needs) };
        result.result().map_err(failure)?;
        let (size, memory_types) = (needs.allocation_size, needs.memory_type_bits);
        let is_rgb = found.suggested_ycbcr_model == vk::SamplerYcbcrModelConversion::RGB_IDENTITY;
        if is_rgb || memory_types == 0 || (found.external_format, found.format.as_raw()) == (0, 0) {
            return Err(lack("a way to read the decoder's buffer as Y'CbCr"));
        }
        let format = Format {
            known: if found.external_format == 0 { found.format } else { vk::Format::UNDEFINED },
            external: found.external_format,
            components: found.sampler_ycbcr_conversion_components,
            chroma_sites: [found.suggested_x_chroma_offset, found.suggested_y_chroma_offset],
        };

        let mut external_format = format.as_extension();
        let mut kind = vk::ExternalMemoryImageCreateInfo::default().handle_types(self.handle_type);
        let (width, height) = (buffer.allocated.width, buffer.allocated.height);
        let description = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format.known)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::SAMPLED)
            .push_next(&mut kind)
            .push_next(&mut external_format);
        // SAFETY: the image is as the buffer describes itself, and has the memory to itself.
        unsafe {
            let image = gpu.own(device.create_image(&description, None))?;
            let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().image(*image);
            let mut source =
                vk::ImportAndroidHardwareBufferInfoANDROID::default().buffer(buffer.handle);
            renumber(&mut source.s_type);
            let description = vk::MemoryAllocateInfo::default()
                .allocation_size(size)
                .memory_type_index(memory_types.trailing_zeros())
                .push_next(&mut dedicated)
                .push_next(&mut source);
            let memory = gpu.own(device.allocate_memory(&description, None))?;
            device.bind_image_memory(*image, *memory, 0).map_err(failure)?;
            Ok(Imported { image, _memory: memory, format })
        }
    }
}

/// # Safety
///
/// `card` is `instance`'s, which has Vulkan 1.1.
unsafe fn can_import(
    instance: &ash::Instance,
    card: vk::PhysicalDevice,
    handle_type: vk::ExternalMemoryHandleTypeFlags,
) -> bool {
    let mut kind = vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(handle_type);
    let question = vk::PhysicalDeviceImageFormatInfo2::default()
        .format(vk::Format::R8G8B8A8_UNORM)
        .ty(vk::ImageType::TYPE_2D)
        .usage(vk::ImageUsageFlags::SAMPLED)
        .push_next(&mut kind);
    let mut external = vk::ExternalImageFormatProperties::default();
    let mut answer = vk::ImageFormatProperties2::default().push_next(&mut external);
    // SAFETY: the caller's promise.
    let result = unsafe {
        instance.get_physical_device_image_format_properties2(card, &question, &mut answer)
    };
    let features = external.external_memory_properties.external_memory_features;
    result.is_ok() && features.contains(vk::ExternalMemoryFeatureFlags::IMPORTABLE)
}
