//! Vulkan objects that destroy themselves. They are dropped only once the device is done with them.

use std::{ffi::c_void, ops::Deref, sync::Arc};

use ash::vk::{self, Handle};
use mfv_format::Size;

use super::{VulkanHandles, failure};
use crate::{Error, Result};

pub(super) const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

/// The host's device, which is never destroyed here.
pub(super) struct Gpu {
    pub(super) device: ash::Device,
    pub(super) queue_family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
    pub(super) properties: vk::PhysicalDeviceProperties,
}

pub(super) trait Object: Copy {
    /// # Safety
    ///
    /// It is `device`'s, and not in use.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! objects {
    ($($kind:ident: $destroy:ident,)*) => {$(
        impl Object for vk::$kind {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }
    )*};
}

objects! {
    Buffer: destroy_buffer,
    CommandPool: destroy_command_pool,
    DescriptorPool: destroy_descriptor_pool,
    DescriptorSetLayout: destroy_descriptor_set_layout,
    DeviceMemory: free_memory,
    Fence: destroy_fence,
    Framebuffer: destroy_framebuffer,
    Image: destroy_image,
    ImageView: destroy_image_view,
    Pipeline: destroy_pipeline,
    PipelineLayout: destroy_pipeline_layout,
    RenderPass: destroy_render_pass,
    Sampler: destroy_sampler,
    SamplerYcbcrConversion: destroy_sampler_ycbcr_conversion,
    ShaderModule: destroy_shader_module,
}

pub(super) struct Owned<T: Object>(T, Arc<Gpu>);

impl<T: Object> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Object> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: see the top of the file.
        unsafe { self.0.destroy(&self.1.device) }
    }
}

pub(super) struct Image {
    pub(super) view: Owned<vk::ImageView>,
    pub(super) handle: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
    pub(super) extent: vk::Extent2D,
}

/// A buffer that the CPU writes.
pub(super) struct Mapped {
    pub(super) handle: Owned<vk::Buffer>,
    _memory: Owned<vk::DeviceMemory>,
    bytes: *mut [u8],
}

// SAFETY: the mapping is its own, and belongs to no thread.
unsafe impl Send for Mapped {}

impl Mapped {
    pub(super) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: it is mapped until the memory is freed.
        unsafe { &mut *self.bytes }
    }
}

impl Gpu {
    /// # Safety
    ///
    /// The handles are valid for as long as this lives.
    pub(super) unsafe fn load(handles: &VulkanHandles) -> Result<Arc<Self>> {
        let VulkanHandles {
            get_instance_proc_addr,
            instance,
            physical_device,
            device,
            queue,
            queue_family,
        } = *handles;
        if [get_instance_proc_addr.cast_mut(), instance, physical_device, device, queue]
            .iter()
            .any(|it| it.is_null())
        {
            return Err(Error::Graphics("a Vulkan handle is null".into()));
        }
        // SAFETY: the caller's promise.
        unsafe {
            let get_instance_proc_addr = std::mem::transmute::<
                *const c_void,
                vk::PFN_vkGetInstanceProcAddr,
            >(get_instance_proc_addr);
            let instance = ash::Instance::load(
                &ash::StaticFn { get_instance_proc_addr },
                vk::Instance::from_raw(instance as u64),
            );
            let card = vk::PhysicalDevice::from_raw(physical_device as u64);
            Ok(Arc::new(Self {
                device: ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(device as u64)),
                queue_family,
                memory: instance.get_physical_device_memory_properties(card),
                properties: instance.get_physical_device_properties(card),
            }))
        }
    }

    pub(super) fn own<T: Object>(
        self: &Arc<Self>,
        made: ash::prelude::VkResult<T>,
    ) -> Result<Owned<T>> {
        Ok(Owned(made.map_err(failure)?, self.clone()))
    }

    /// A command buffer for the host's queue, and the pool that frees it.
    pub(super) fn command_buffer(
        self: &Arc<Self>,
    ) -> Result<(Owned<vk::CommandPool>, vk::CommandBuffer)> {
        let description =
            vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family);
        // SAFETY: the descriptions are complete.
        unsafe {
            let pool = self.own(self.device.create_command_pool(&description, None))?;
            let wanted = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(1);
            let commands = self.device.allocate_command_buffers(&wanted).map_err(failure)?[0];
            Ok((pool, commands))
        }
    }

    /// It can be sampled, besides `usage`.
    pub(super) fn image(
        self: &Arc<Self>,
        size: Size,
        format: vk::Format,
        usage: vk::ImageUsageFlags,
    ) -> Result<Image> {
        let longest_side = self.properties.limits.max_image_dimension2_d;
        if size.width.max(size.height) > longest_side {
            return Err(Error::Graphics(format!(
                "a texture of {size} is over its limit of {longest_side} a side"
            )));
        }
        let (device, extent) =
            (&self.device, vk::Extent2D { width: size.width, height: size.height });
        let description = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | vk::ImageUsageFlags::SAMPLED);
        // SAFETY: the size is checked, and every device has these formats for these uses.
        unsafe {
            let handle = self.own(device.create_image(&description, None))?;
            let memory = self.allocate(
                device.get_image_memory_requirements(*handle),
                vk::MemoryPropertyFlags::DEVICE_LOCAL,
            )?;
            device.bind_image_memory(*handle, *memory, 0).map_err(failure)?;
            let view = vk::ImageViewCreateInfo::default()
                .image(*handle)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(WHOLE_IMAGE);
            Ok(Image {
                view: self.own(device.create_image_view(&view, None))?,
                handle,
                _memory: memory,
                extent,
            })
        }
    }

    pub(super) fn mapped(
        self: &Arc<Self>,
        size: usize,
        usage: vk::BufferUsageFlags,
    ) -> Result<Mapped> {
        let (device, description) =
            (&self.device, vk::BufferCreateInfo::default().size(size as u64).usage(usage));
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the memory is as large as the buffer, and can be mapped.
        unsafe {
            let handle = self.own(device.create_buffer(&description, None))?;
            let memory = self.allocate(device.get_buffer_memory_requirements(*handle), flags)?;
            device.bind_buffer_memory(*handle, *memory, 0).map_err(failure)?;
            let start = device
                .map_memory(*memory, 0, vk::WHOLE_SIZE, Default::default())
                .map_err(failure)?;
            Ok(Mapped {
                handle,
                _memory: memory,
                bytes: std::ptr::slice_from_raw_parts_mut(start.cast(), size),
            })
        }
    }

    fn allocate(
        self: &Arc<Self>,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<Owned<vk::DeviceMemory>> {
        let (index, _) = ((0..).zip(self.memory.memory_types_as_slice()))
            .find(|(index, kind)| {
                needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags)
            })
            .ok_or_else(|| Error::Graphics(format!("it has no memory that is {flags:?}")))?;
        let description =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the type is one of the device's.
        self.own(unsafe { self.device.allocate_memory(&description, None) })
    }
}
