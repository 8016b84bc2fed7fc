//! Media Foundation's textures, through wgpu's Direct3D 12 or Vulkan back end.
//!
//! Workers open the textures, but only the render thread submits: wgpu forbids a submission while
//! the host configures a window.

// It goes below wgpu.
#![allow(unsafe_code)]

#[cfg(feature = "vulkan")]
mod plane_copy;
#[cfg(feature = "vulkan")]
mod vulkan;

use std::sync::Arc;

use mfv_format::Size;
use wgpu::{TextureFormat, TextureUsages, hal};
use windows::Win32::Graphics::{
    Direct3D11::ID3D11Texture2D,
    Direct3D12::{D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS, ID3D12Device},
};

use super::{
    WgpuCanvas,
    context::{Context, WgpuFence},
    nv12_views,
    target::describe,
};
use crate::decode::{
    Backend, DecodeError,
    media_foundation::{OnDevice, Pair, Paired, Place, refusal, unavailable},
};

pub(super) type Picture = OnDevice<Opened>;

pub(super) enum Opened {
    /// Its luma and its chroma.
    D3d12([wgpu::TextureView; 2]),
    #[cfg(feature = "vulkan")]
    Vulkan(Box<vulkan::Image>),
}

pub(super) fn decoder(context: &Arc<Context>) -> Arc<dyn Backend> {
    #[cfg(feature = "vulkan")]
    if let Some(host) = vulkan::Host::of(context) {
        return host.map_or_else(unavailable, |host| Paired::backend(OnVulkan(host)));
    }
    // SAFETY: nothing of wgpu's is destroyed.
    let Some(device) = (unsafe { context.device.as_hal::<hal::api::Dx12>() }) else {
        return unavailable("it needs wgpu on Direct3D 12, or on Vulkan with the feature `vulkan`");
    };
    if !context.device.features().contains(wgpu::Features::TEXTURE_FORMAT_NV12) {
        return unavailable("the wgpu device was made without TEXTURE_FORMAT_NV12");
    }
    Paired::backend(OnD3d12 { raw: device.raw_device().clone(), context: context.clone() })
}

pub(super) fn draw(canvas: &mut WgpuCanvas, picture: &Picture) -> crate::Result<WgpuFence> {
    let loan = Box::new(picture.clone());
    match picture.opened() {
        Opened::D3d12(views) => canvas.convert_borrowed(loan, |_| views.clone()),
        #[cfg(feature = "vulkan")]
        Opened::Vulkan(image) => {
            let last = plane_copy::last_planes(canvas);
            canvas
                .convert_borrowed(loan, |_| image.copy(last, picture.take_over(), picture.clone()))
        }
    }
}

struct OnD3d12 {
    raw: ID3D12Device,
    context: Arc<Context>,
}

impl Pair for OnD3d12 {
    type Opened = Opened;

    fn place(&self) -> Result<Place, DecodeError> {
        self.raw.place()
    }

    /// wgpu's first barrier takes it from `COMMON`, which keeps its contents.
    fn open(&self, texture: &ID3D11Texture2D, size: Size) -> Result<Opened, DecodeError> {
        let resource = self.raw.open(texture, size)?;
        // SAFETY: it only asks.
        let flags = unsafe { resource.GetDesc() }.Flags;
        // Only then does it fall back to `COMMON`, as sharing needs, after wgpu's barriers.
        if !flags.contains(D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS) {
            return Err(refusal("its textures do not allow simultaneous access"));
        }
        let shape = describe(size, TextureFormat::NV12, TextureUsages::TEXTURE_BINDING);
        // SAFETY: the resource is this device's, and has that shape.
        let views = self.context.guarded(|| unsafe {
            let (format, dimension) = (shape.format, shape.dimension);
            let raw =
                hal::dx12::Device::texture_from_raw(resource, format, dimension, shape.size, 1, 1);
            Ok(nv12_views(
                &self.context.device.create_texture_from_hal::<hal::api::Dx12>(raw, &shape),
            ))
        });
        views.map(Opened::D3d12).map_err(|error| refusal(error.to_string()))
    }
}

#[cfg(feature = "vulkan")]
struct OnVulkan(vulkan::Host);

#[cfg(feature = "vulkan")]
impl Pair for OnVulkan {
    type Opened = Opened;

    fn place(&self) -> Result<Place, DecodeError> {
        Ok(self.0.place())
    }

    fn open(&self, texture: &ID3D11Texture2D, size: Size) -> Result<Opened, DecodeError> {
        self.0.open(texture, size).map(Box::new).map(Opened::Vulkan)
    }
}
