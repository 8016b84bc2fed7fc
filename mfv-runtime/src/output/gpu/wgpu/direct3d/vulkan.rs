//! Direct3D's textures as Vulkan images, which wgpu never sees.
//!
//! wgpu takes a new texture's contents to be undefined, and on Vulkan its first barrier may discard
//! them. So each picture is copied, on the card, to planes that are wgpu's own.

use std::sync::Arc;

use ash::vk;
use mfv_format::Size;
use wgpu::hal;
use windows::Win32::Graphics::Direct3D11::ID3D11Texture2D;

use super::{super::context::Context, plane_copy};
use crate::{
    decode::{DecodeError, media_foundation::Place},
    output::gpu::sharing::vulkan::{Importer, SharedImage},
};

pub(super) struct Host {
    importer: Importer,
    context: Arc<Context>,
}

pub(in super::super) struct Image {
    shared: SharedImage,
    size: Size,
    /// After the image, whose device it keeps.
    context: Arc<Context>,
}

impl Host {
    /// `None` on another of wgpu's back ends.
    pub(super) fn of(context: &Arc<Context>) -> Option<Result<Self, &'static str>> {
        // SAFETY: nothing of wgpu's is destroyed, and its device outlives all that is made here.
        let importer = unsafe {
            let device = context.device.as_hal::<hal::api::Vulkan>()?;
            let instance = device.shared_instance();
            Importer::new(
                instance.entry().static_fn(),
                instance.raw_instance().handle(),
                device.raw_physical_device(),
                device.raw_device(),
                device.queue_family_index(),
            )
        };
        Some(importer.map(|importer| Self { importer, context: context.clone() }))
    }

    pub(super) fn place(&self) -> Place {
        self.importer.place()
    }

    pub(super) fn open(&self, texture: &ID3D11Texture2D, size: Size) -> Result<Image, DecodeError> {
        Ok(Image {
            shared: self.importer.open(texture, size)?,
            size,
            context: self.context.clone(),
        })
    }
}

impl Image {
    /// Submits the copy. `is_new` says that Direct3D has written since the last one, and `loan`
    /// keeps this image, and keeps Direct3D from writing again.
    pub(super) fn copy(
        &self,
        planes: Option<[wgpu::TextureView; 2]>,
        is_new: bool,
        loan: impl Send + 'static,
    ) -> [wgpu::TextureView; 2] {
        let planes = planes.unwrap_or_else(|| plane_copy::new_planes(&self.context, self.size));
        let (layout, access) =
            (vk::ImageLayout::TRANSFER_SRC_OPTIMAL, vk::AccessFlags::TRANSFER_READ);
        // SAFETY: the image is this device's, has the planes' size, and is kept until the copy is done.
        unsafe {
            plane_copy::submit(&self.context, self.shared.handle, &planes, |commands| {
                if is_new {
                    self.shared.acquire(commands, layout, access);
                }
            });
        }
        self.context.queue.on_submitted_work_done(move || drop(loan));
        planes
    }
}
