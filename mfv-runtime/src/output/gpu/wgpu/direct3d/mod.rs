//! Media Foundation's textures, through wgpu's Direct3D 12 or Vulkan back end.

// It goes below wgpu.
#![allow(unsafe_code)]

use std::{iter, sync::Arc, time::Duration};

use mfv_format::Size;
use wgpu::{TextureFormat, TextureUsages, TextureUses, hal};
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
#[cfg(feature = "vulkan")]
use crate::output::gpu::sharing::vulkan::{Importer, SharedImage};
use crate::{
    decode::{
        Backend, DecodeError,
        media_foundation::{OnDevice, Pair, Paired, Place, refusal, unavailable},
    },
    output::Fence,
};

pub(super) type Picture = OnDevice<Opened>;

pub(super) struct Opened {
    views: [wgpu::TextureView; 2],
    #[cfg(feature = "vulkan")]
    image: Option<(Arc<SharedImage>, Arc<Context>)>,
}

struct Host {
    below: Below,
    context: Arc<Context>,
}

enum Below {
    D3d12(ID3D12Device),
    #[cfg(feature = "vulkan")]
    Vulkan(Box<Importer>),
}

pub(super) fn decoder(context: &Arc<Context>) -> Arc<dyn Backend> {
    let host = |below| Paired::backend(Host { below, context: context.clone() });
    below(&context.device).map_or_else(unavailable, host)
}

fn below(device: &wgpu::Device) -> Result<Below, &'static str> {
    if !device.features().contains(wgpu::Features::TEXTURE_FORMAT_NV12) {
        return Err("the wgpu device was made without TEXTURE_FORMAT_NV12");
    }
    // SAFETY: nothing of wgpu's is destroyed, and its device outlives all that is made here.
    unsafe {
        if let Some(device) = device.as_hal::<hal::api::Dx12>() {
            return Ok(Below::D3d12(device.raw_device().clone()));
        }
        #[cfg(feature = "vulkan")]
        if let Some(device) = device.as_hal::<hal::api::Vulkan>() {
            let instance = device.shared_instance();
            let importer = Importer::new(
                instance.entry().static_fn(),
                instance.raw_instance().handle(),
                device.raw_physical_device(),
                device.raw_device(),
                device.queue_family_index(),
            );
            return importer.map(Box::new).map(Below::Vulkan);
        }
    }
    Err("it needs wgpu on Direct3D 12, or on Vulkan with the feature `vulkan`")
}

impl Host {
    /// wgpu takes a new texture's contents to be undefined, and its first barrier may discard them.
    /// So that barrier is put behind us before the decoder writes.
    fn adopt(&self, wrap: impl FnOnce() -> wgpu::Texture) -> Result<Opened, DecodeError> {
        let Context { device, queue, .. } = &*self.context;
        let views = self.context.guarded(|| {
            let (texture, mut encoder) =
                (wrap(), device.create_command_encoder(&Default::default()));
            let state = TextureUses::RESOURCE;
            let transition = wgpu::TextureTransition { texture: &texture, selector: None, state };
            encoder.transition_resources(iter::empty(), iter::once(transition));
            queue.submit([encoder.finish()]);
            Ok(nv12_views(&texture))
        });
        let fence = self.context.fence();
        while !fence.has_passed() {
            std::thread::sleep(Duration::from_micros(500));
        }
        Ok(Opened {
            views: views.map_err(|error| refusal(error.to_string()))?,
            #[cfg(feature = "vulkan")]
            image: None,
        })
    }
}

impl Pair for Host {
    type Opened = Opened;

    fn place(&self) -> Result<Place, DecodeError> {
        match &self.below {
            Below::D3d12(device) => device.place(),
            #[cfg(feature = "vulkan")]
            Below::Vulkan(importer) => Ok(importer.place()),
        }
    }

    fn open(&self, texture: &ID3D11Texture2D, size: Size) -> Result<Opened, DecodeError> {
        let device = &self.context.device;
        let shape = describe(size, TextureFormat::NV12, TextureUsages::TEXTURE_BINDING);
        match &self.below {
            // SAFETY: the resource is this device's, and has that shape.
            Below::D3d12(raw) => unsafe {
                let resource = raw.open(texture, size)?;
                // Only then does it fall back to `COMMON`, as sharing needs, after wgpu's barriers.
                if !resource.GetDesc().Flags.contains(D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS)
                {
                    return Err(refusal("its textures do not allow simultaneous access"));
                }
                let (format, dimension) = (shape.format, shape.dimension);
                let raw = hal::dx12::Device::texture_from_raw(
                    resource, format, dimension, shape.size, 1, 1,
                );
                self.adopt(|| device.create_texture_from_hal::<hal::api::Dx12>(raw, &shape))
            },
            // SAFETY: the image is this device's, has that shape, and lives until wgpu calls back.
            #[cfg(feature = "vulkan")]
            Below::Vulkan(importer) => unsafe {
                let image = Arc::new(importer.open(texture, size)?);
                let description = hal::TextureDescriptor {
                    label: None,
                    size: shape.size,
                    mip_level_count: 1,
                    sample_count: 1,
                    dimension: shape.dimension,
                    format: shape.format,
                    usage: TextureUses::RESOURCE,
                    memory_flags: hal::MemoryFlags::empty(),
                    view_formats: Vec::new(),
                };
                let (kept, memory) = (image.clone(), hal::vulkan::TextureMemory::External);
                let raw = (device.as_hal::<hal::api::Vulkan>().expect("the importer came of it"))
                    .texture_from_raw(
                        image.handle,
                        &description,
                        Some(Box::new(|| drop(kept))),
                        memory,
                    );
                let opened =
                    self.adopt(|| device.create_texture_from_hal::<hal::api::Vulkan>(raw, &shape))?;
                Ok(Opened { image: Some((image, self.context.clone())), ..opened })
            },
        }
    }
}

impl Opened {
    fn acquire(&self) {
        #[cfg(feature = "vulkan")]
        if let Some((image, context)) = &self.image {
            let mut encoder = context.device.create_command_encoder(&Default::default());
            // SAFETY: wgpu's buffer is recording, and the layout ends as wgpu believes it to be.
            unsafe {
                encoder.as_hal_mut::<hal::api::Vulkan, _, _>(|raw| {
                    raw.into_iter().for_each(|raw| image.acquire(raw.raw_handle()));
                });
            }
            context.queue.submit([encoder.finish()]);
        }
    }
}

pub(super) fn draw(canvas: &mut WgpuCanvas, picture: &Picture) -> crate::Result<WgpuFence> {
    canvas.convert_borrowed(Box::new(picture.clone()), |_| {
        if picture.take_over() {
            picture.opened().acquire();
        }
        picture.opened().views.clone()
    })
}
