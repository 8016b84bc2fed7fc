//! Media Foundation's textures. Workers open them, so that a failure is a fallback. But workers can
//! outlive the host's device, so the images belong to the renderer and a picture only has a ticket.

use std::{
    any::Any,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use ash::vk::{self, Handle};
use mfv_format::Size;
use windows::Win32::Graphics::Direct3D11::ID3D11Texture2D;

use super::{
    VulkanHandles,
    objects::{Gpu, Owned, WHOLE_IMAGE},
};
use crate::{
    decode::{
        Backend, DecodeError, Surface,
        media_foundation::{OnDevice, Pair, Paired, Place, refusal, unavailable},
    },
    output::gpu::sharing::vulkan::{Importer, SharedImage},
};

/// The renderer's end. Dropping it destroys every image.
pub(super) struct Imports(Result<Desk, &'static str>);

#[derive(Clone)]
struct Desk(Arc<Mutex<Option<Open>>>);

struct Open {
    gpu: Arc<Gpu>,
    importer: Importer,
    images: Vec<Arc<Imported>>,
}

pub(super) struct Imported {
    pub(super) planes: [Owned<vk::ImageView>; 2],
    image: SharedImage,
}

struct Ticket {
    desk: Desk,
    image: Weak<Imported>,
}

impl Imports {
    /// # Safety
    ///
    /// `gpu` was loaded from `handles`, which are valid for as long as this lives.
    pub(super) unsafe fn new(handles: &VulkanHandles, gpu: &Arc<Gpu>) -> Self {
        let instance = vk::Instance::from_raw(handles.instance as u64);
        let card = vk::PhysicalDevice::from_raw(handles.physical_device as u64);
        // SAFETY: the caller's promise.
        let importer = unsafe {
            let get_instance_proc_addr = std::mem::transmute::<
                *const std::ffi::c_void,
                vk::PFN_vkGetInstanceProcAddr,
            >(handles.get_instance_proc_addr);
            let entry = ash::StaticFn { get_instance_proc_addr };
            Importer::new(&entry, instance, card, &gpu.device, gpu.queue_family)
        };
        let open = importer.map(|importer| Open { gpu: gpu.clone(), importer, images: Vec::new() });
        Self(open.map(|open| Desk(Arc::new(Mutex::new(Some(open))))))
    }

    pub(super) fn abandon(&self) {
        if let Ok(desk) = &self.0 {
            std::mem::forget(desk.lock().take());
        }
    }

    pub(super) fn decoder(&self) -> Arc<dyn Backend> {
        self.0.clone().map_or_else(unavailable, Paired::backend)
    }
}

impl Drop for Imports {
    fn drop(&mut self) {
        if let Ok(desk) = &self.0 {
            *desk.lock() = None;
        }
    }
}

impl Desk {
    fn lock(&self) -> MutexGuard<'_, Option<Open>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&mut Open) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        self.lock().as_mut().map_or_else(|| Err(refusal("the renderer is gone")), work)
    }
}

impl Pair for Desk {
    type Opened = Ticket;

    fn place(&self) -> Result<Place, DecodeError> {
        self.with(|open| Ok(open.importer.place()))
    }

    fn open(&self, texture: &ID3D11Texture2D, size: Size) -> Result<Ticket, DecodeError> {
        self.with(|Open { gpu, importer, images }| {
            let image = importer.open(texture, size)?;
            let view = |aspect_mask, format| {
                let description = vk::ImageViewCreateInfo::default()
                    .image(image.handle)
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(format)
                    .subresource_range(vk::ImageSubresourceRange { aspect_mask, ..WHOLE_IMAGE });
                // SAFETY: each format is that of its plane.
                gpu.own(unsafe { gpu.device.create_image_view(&description, None) })
                    .map_err(|error| refusal(error.to_string()))
            };
            let planes = [
                view(vk::ImageAspectFlags::PLANE_0, vk::Format::R8_UNORM)?,
                view(vk::ImageAspectFlags::PLANE_1, vk::Format::R8G8_UNORM)?,
            ];
            let imported = Arc::new(Imported { planes, image });
            let image = Arc::downgrade(&imported);
            images.push(imported);
            Ok(Ticket { desk: self.clone(), image })
        })
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if let Some(open) = &mut *self.desk.lock() {
            open.images.retain(|image| Arc::as_ptr(image) != self.image.as_ptr());
        }
    }
}

fn picture(surface: &dyn Surface) -> Option<&OnDevice<Ticket>> {
    (surface as &dyn Any).downcast_ref()
}

pub(super) fn can_read(surface: &dyn Surface) -> bool {
    picture(surface).is_some()
}

/// A picture's image, made ready for `commands` to sample. A slot keeps it until it is idle again.
pub(super) fn acquire(commands: vk::CommandBuffer, surface: &dyn Surface) -> Option<Arc<Imported>> {
    let picture = picture(surface)?;
    let imported = picture.opened().image.upgrade()?;
    if picture.take_over() {
        let layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
        // SAFETY: the buffer is recording.
        unsafe { imported.image.acquire(commands, layout, vk::AccessFlags::SHADER_READ) };
    }
    Some(imported)
}
