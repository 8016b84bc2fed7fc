//! The decoder's images as wgpu textures.

use mfv_format::Size;
use wgpu::{TextureFormat, TextureUsages, TextureUses, hal};

use crate::{
    Result,
    decode::vulkan_video::Picture,
    output::gpu::wgpu::{WgpuCanvas, context::WgpuFence, nv12_views, target::describe},
};

type Views = [wgpu::TextureView; 2];

pub(in crate::output::gpu::wgpu) fn draw(
    canvas: &mut WgpuCanvas,
    picture: &Picture,
) -> Result<WgpuFence> {
    canvas.convert_borrowed(Box::new(picture.clone()), |device| {
        let wrapped = picture.output.wrapped.get_or_init(|| Box::new(wrap(device, picture)));
        wrapped.downcast_ref::<Views>().expect("only this wraps them").clone()
    })
}

/// wgpu leaves the texture in the layout that the decoder does, and so adds no barrier after the
/// first. That one says that the contents are undefined, and wgpu cannot be told otherwise. A driver
/// has no reason to act on it, since the decode queue can write no compressed form that would need
/// setting up.
fn wrap(device: &wgpu::Device, picture: &Picture) -> Views {
    let image = picture.output.image.clone();
    let size = Size::new(image.extent.width, image.extent.height);
    let shape = describe(size, TextureFormat::NV12, TextureUsages::TEXTURE_BINDING);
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
    let handle = *image.handle;
    let release: hal::DropCallback = Box::new(move || drop(image));
    // SAFETY: the image is this device's, has that shape, and lives until wgpu calls back.
    let texture = unsafe {
        let raw = (device.as_hal::<hal::api::Vulkan>().expect("the decoder came of it"))
            .texture_from_raw(
                handle,
                &description,
                Some(release),
                hal::vulkan::TextureMemory::External,
            );
        device.create_texture_from_hal::<hal::api::Vulkan>(raw, &shape)
    };
    nv12_views(&texture)
}
