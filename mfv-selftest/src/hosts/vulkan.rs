use std::{
    convert::identity,
    ffi::{c_char, c_void},
    sync::Mutex,
};

use anyhow::{Context, Result, ensure};
use ash::vk::{self, AccessFlags, Handle, ImageLayout};
use mfv_runtime::{
    format::Size,
    gpu::{VulkanHandles, VulkanRenderer, VulkanTexture},
};

use super::Host;

const VALIDATION: &std::ffi::CStr = c"VK_LAYER_KHRONOS_validation";

/// What the validation layer has said, of any device in the process.
static COMPLAINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// A plain Vulkan 1.0 device, under the validation layer if that is installed. On a phone it has
/// Vulkan 1.1 and the means to import a decoder's surfaces.
pub struct VulkanHost {
    /// Keeps the library loaded.
    _loader: ash::Entry,
    entry: ash::Entry,
    instance: ash::Instance,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    card: vk::PhysicalDevice,
    device: ash::Device,
    queue: vk::Queue,
    queue_family: u32,
    make_renderer: MakeRenderer,
}

type MakeRenderer = Box<dyn Fn(&VulkanHandles) -> mfv_runtime::Result<VulkanRenderer>>;

/// What a device has beside one queue to draw on.
struct Additions {
    /// A family, and how many of its queues.
    queues: Option<(u32, u32)>,
    extensions: Vec<*const c_char>,
    make_renderer: MakeRenderer,
}

unsafe extern "system" fn complain(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes a valid message.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy();
    eprintln!("{message}");
    COMPLAINTS.lock().unwrap().push(message.into());
    vk::FALSE
}

impl VulkanHost {
    /// On the best card.
    pub fn new() -> Result<Self> {
        let is_phone = cfg!(any(target_os = "android", target_env = "ohos"));
        let version = if is_phone { vk::API_VERSION_1_1 } else { vk::API_VERSION_1_0 };
        Self::through(version, identity)
    }

    /// The same, for an engine that lets plugins intercept Vulkan. `intercept` gets the loader's
    /// `vkGetInstanceProcAddr`, and gives the one through which every function is found.
    pub fn through(
        version: u32,
        intercept: impl FnOnce(vk::PFN_vkGetInstanceProcAddr) -> vk::PFN_vkGetInstanceProcAddr,
    ) -> Result<Self> {
        // SAFETY: the host outlives the renderer, and both stay on this thread.
        let make_renderer = Box::new(|handles: &_| unsafe { VulkanRenderer::new(handles) });
        Self::open(version, intercept, |_, _, _| {
            Ok(Additions { queues: None, extensions: Vec::new(), make_renderer })
        })
    }

    /// With the queues and extensions of Vulkan Video, as a game would add them.
    #[cfg(any(windows, all(target_os = "linux", not(target_env = "ohos"))))]
    pub fn with_video() -> Result<Self> {
        use mfv_runtime::gpu::VideoQueues;

        Self::open(vk::API_VERSION_1_1, identity, |entry, instance, card| {
            // SAFETY: the handles are valid, and the instance is of Vulkan 1.1.
            let queues = unsafe {
                VideoQueues::offered(
                    entry.static_fn().get_instance_proc_addr as *const c_void,
                    instance.handle().as_raw() as *mut c_void,
                    card.as_raw() as *mut c_void,
                )?
            };
            Ok(Additions {
                queues: Some((queues.family, queues.count)),
                extensions: VideoQueues::EXTENSIONS.iter().map(|name| name.as_ptr()).collect(),
                // SAFETY: as above. The suite has one renderer at a time.
                make_renderer: Box::new(move |handles| unsafe {
                    VulkanRenderer::with_video(handles, queues)
                }),
            })
        })
    }

    fn open(
        version: u32,
        intercept: impl FnOnce(vk::PFN_vkGetInstanceProcAddr) -> vk::PFN_vkGetInstanceProcAddr,
        add: impl FnOnce(&ash::Entry, &ash::Instance, vk::PhysicalDevice) -> Result<Additions>,
    ) -> Result<Self> {
        // SAFETY: the library is the system's loader, and the descriptions are complete.
        unsafe {
            let loader = match cfg!(target_env = "ohos") {
                true => ash::Entry::load_from("libvulkan.so")?,
                false => ash::Entry::load()?,
            };
            let get_instance_proc_addr = intercept(loader.static_fn().get_instance_proc_addr);
            let entry = ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr });
            let layers = entry.enumerate_instance_layer_properties()?;
            let validates =
                layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION));
            let (layers, extensions) = ([VALIDATION.as_ptr()], [vk::EXT_DEBUG_UTILS_NAME.as_ptr()]);
            let hazards = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
            let mut features =
                vk::ValidationFeaturesEXT::default().enabled_validation_features(&hazards);
            let application = vk::ApplicationInfo::default().api_version(version);
            let mut description = vk::InstanceCreateInfo::default().application_info(&application);
            if validates {
                description = description
                    .enabled_layer_names(&layers)
                    .enabled_extension_names(&extensions)
                    .push_next(&mut features);
            }
            let instance = entry.create_instance(&description, None)?;
            let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(
                    vk::DebugUtilsMessageSeverityFlagsEXT::WARNING
                        | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
                )
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(complain));
            let listen = || {
                ash::ext::debug_utils::Instance::new(&entry, &instance)
                    .create_debug_utils_messenger(&listener, None)
            };
            let messenger = validates.then(listen).transpose()?;

            let card = (instance.enumerate_physical_devices()?.into_iter())
                .min_by_key(|&card| {
                    instance.get_physical_device_properties(card).device_type
                        == vk::PhysicalDeviceType::CPU
                })
                .context("Vulkan has no device")?;
            let queue_family = (instance.get_physical_device_queue_family_properties(card).iter())
                .position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
                .context("the device cannot draw")? as u32;
            let Additions { queues: more, extensions, make_renderer } =
                add(&entry, &instance, card)?;
            let family = |index| vk::DeviceQueueCreateInfo::default().queue_family_index(index);
            let mut queues = vec![family(queue_family).queue_priorities(&[1.0])];
            let priorities = vec![1.0; more.map_or(0, |(_, count)| count as usize)];
            if let Some((index, _)) = more {
                ensure!(
                    index != queue_family,
                    "the card draws and decodes on one family of queues"
                );
                queues.push(family(index).queue_priorities(&priorities));
            }
            let mut description = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let mut conversion = vk::PhysicalDeviceSamplerYcbcrConversionFeatures::default()
                .sampler_ycbcr_conversion(true);
            let imports = super::mobile::import_extensions(&instance, card);
            if let Some(names) = &imports {
                description = description.enabled_extension_names(names).push_next(&mut conversion);
            }
            let device = instance.create_device(card, &description, None)?;
            let queue = device.get_device_queue(queue_family, 0);
            Ok(Self {
                _loader: loader,
                entry,
                instance,
                messenger,
                card,
                device,
                queue,
                queue_family,
                make_renderer,
            })
        }
    }

    /// Valid for as long as the host lives.
    pub fn handles(&self) -> VulkanHandles {
        VulkanHandles {
            get_instance_proc_addr: self.entry.static_fn().get_instance_proc_addr as *const c_void,
            instance: self.instance.handle().as_raw() as *mut c_void,
            physical_device: self.card.as_raw() as *mut c_void,
            device: self.device.handle().as_raw() as *mut c_void,
            queue: self.queue.as_raw() as *mut c_void,
            queue_family: self.queue_family,
        }
    }

    /// `vkDeviceWaitIdle`, with no regard for a renderer's video queues.
    pub fn wait_idle(&self) -> Result<()> {
        // SAFETY: the host's queue is this thread's. Any others are the interception's to guard.
        Ok(unsafe { self.device.device_wait_idle() }?)
    }

    /// The bytes of a `VkImage` that is in `SHADER_READ_ONLY_OPTIMAL`.
    pub fn read_image(&self, image: u64, size: Size) -> Result<Vec<u8>> {
        let (device, image, length) = (&self.device, vk::Image::from_raw(image), size.area() * 4);
        let visible =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the queue is this thread's, and nothing is freed before it is idle.
        unsafe {
            let buffer = vk::BufferCreateInfo::default()
                .size(length)
                .usage(vk::BufferUsageFlags::TRANSFER_DST);
            let buffer = device.create_buffer(&buffer, None)?;
            let needs = device.get_buffer_memory_requirements(buffer);
            let kinds = self.instance.get_physical_device_memory_properties(self.card).memory_types;
            let kind = (0..32).find(|&at| {
                needs.memory_type_bits >> at & 1 == 1
                    && kinds[at as usize].property_flags.contains(visible)
            });
            let memory = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(kind.context("no memory")?);
            let memory = device.allocate_memory(&memory, None)?;
            device.bind_buffer_memory(buffer, memory, 0)?;

            let pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family),
                None,
            )?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default()
                    .command_pool(pool)
                    .command_buffer_count(1),
            )?;
            device.begin_command_buffer(commands[0], &Default::default())?;
            self.record_copy(commands[0], image, buffer, size);
            device.end_command_buffer(commands[0])?;
            device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(self.queue)?;

            let bytes = device.map_memory(memory, 0, length, Default::default())?;
            let pixels = std::slice::from_raw_parts(bytes.cast::<u8>(), length as usize).to_vec();
            device.destroy_command_pool(pool, None);
            device.destroy_buffer(buffer, None);
            device.free_memory(memory, None);
            self.check().map(|()| pixels)
        }
    }

    fn record_copy(
        &self,
        commands: vk::CommandBuffer,
        image: vk::Image,
        buffer: vk::Buffer,
        size: Size,
    ) {
        let (all, color) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::ImageAspectFlags::COLOR);
        let (sampled, copied) =
            (ImageLayout::SHADER_READ_ONLY_OPTIMAL, ImageLayout::TRANSFER_SRC_OPTIMAL);
        let whole =
            vk::ImageSubresourceRange::default().aspect_mask(color).level_count(1).layer_count(1);
        let change = |old, new| {
            vk::ImageMemoryBarrier::default()
                .image(image)
                .subresource_range(whole)
                .old_layout(old)
                .new_layout(new)
                .dst_access_mask(AccessFlags::MEMORY_READ)
        };
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(AccessFlags::HOST_READ);
        let region = vk::BufferImageCopy::default()
            .image_subresource(
                vk::ImageSubresourceLayers::default().aspect_mask(color).layer_count(1),
            )
            .image_extent(vk::Extent3D { width: size.width, height: size.height, depth: 1 });
        let (device, none, with_host) =
            (&self.device, Default::default(), all | vk::PipelineStageFlags::HOST);
        // SAFETY: the buffer is recording.
        unsafe {
            device.cmd_pipeline_barrier(
                commands,
                all,
                all,
                none,
                &[],
                &[],
                &[change(sampled, copied)],
            );
            device.cmd_copy_image_to_buffer(commands, image, copied, buffer, &[region]);
            device.cmd_pipeline_barrier(
                commands,
                all,
                with_host,
                none,
                &[to_host],
                &[],
                &[change(copied, sampled)],
            );
        }
    }
}

impl Host for VulkanHost {
    type Renderer = VulkanRenderer;

    fn describe(&self) -> String {
        // SAFETY: the card is the instance's.
        let properties = unsafe { self.instance.get_physical_device_properties(self.card) };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
        format!(
            "{name}, {} the validation layer",
            if self.messenger.is_some() { "with" } else { "without" }
        )
    }

    fn renderer(&self) -> Result<VulkanRenderer> {
        Ok((self.make_renderer)(&self.handles())?)
    }

    fn read(&self, texture: &VulkanTexture, size: Size) -> Result<Vec<u8>> {
        self.read_image(texture.image, size)
    }

    fn check(&self) -> Result<()> {
        let complaints = std::mem::take(&mut *COMPLAINTS.lock().unwrap());
        ensure!(complaints.is_empty(), "the validation layer says: {}", complaints[0]);
        Ok(())
    }
}

impl Drop for VulkanHost {
    fn drop(&mut self) {
        // SAFETY: the renderers are gone. The layer names whatever they left.
        unsafe {
            self.device.destroy_device(None);
            if let Some(messenger) = self.messenger {
                ash::ext::debug_utils::Instance::new(&self.entry, &self.instance)
                    .destroy_debug_utils_messenger(messenger, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}
