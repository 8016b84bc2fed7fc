//! VideoToolbox's pictures, where wgpu runs on Metal.

// A texture of Metal's own can only come in through wgpu's unsafe layer.
#![allow(unsafe_code)]

use std::sync::Arc;

use mfv_format::Size;
use objc2::{rc::Retained, runtime::ProtocolObject};
use objc2_metal::{MTLTexture, MTLTextureType};
use wgpu::{TextureFormat, hal};

use super::target::describe;
use crate::decode::{
    Backend,
    video_toolbox::{MetalPicture, VideoToolbox},
};

/// `None` on another of wgpu's back ends.
pub(super) fn paired_decoder(device: &wgpu::Device) -> Option<Arc<dyn Backend>> {
    // SAFETY: the device is alive, and is only retained.
    unsafe {
        let device = device.as_hal::<hal::api::Metal>()?;
        Some(Arc::new(VideoToolbox::on_metal(Retained::as_ptr(device.raw_device()).cast())))
    }
}

/// The picture must come from this device's paired decoder, and be kept while the views are read.
pub(super) fn views(device: &wgpu::Device, picture: &MetalPicture) -> [wgpu::TextureView; 2] {
    let [luma, chroma] = picture.textures();
    [(luma, TextureFormat::R8Unorm), (chroma, TextureFormat::Rg8Unorm)].map(|(raw, format)| {
        // SAFETY: it is a live 2D texture of this device and format, with one level, and the decoder
        // has filled it. wgpu gets a reference of its own, which it releases.
        let texture = unsafe {
            let raw: Retained<ProtocolObject<dyn MTLTexture>> =
                Retained::retain(raw.cast()).expect("it is not null");
            let size = Size::new(raw.width() as u32, raw.height() as u32);
            let extent = hal::CopyExtent { width: size.width, height: size.height, depth: 1 };
            device.create_texture_from_hal::<hal::api::Metal>(
                hal::metal::Device::texture_from_raw(
                    raw,
                    format,
                    MTLTextureType::Type2D,
                    1,
                    1,
                    extent,
                ),
                &describe(size, format, wgpu::TextureUsages::TEXTURE_BINDING),
            )
        };
        texture.create_view(&Default::default())
    })
}
