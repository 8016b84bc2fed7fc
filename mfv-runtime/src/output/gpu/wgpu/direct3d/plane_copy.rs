//! From an NV12 image of Vulkan's to two textures of wgpu's.

use std::iter;

use ash::vk;
use mfv_format::Size;
use wgpu::{TextureFormat, TextureUsages, TextureUses, hal};

use super::super::{WgpuCanvas, context::Context, target::describe};

const FORMATS: [TextureFormat; 2] = [TextureFormat::R8Unorm, TextureFormat::Rg8Unorm];

/// Those of the frame before. They can be written again, as the queue keeps its order.
pub(super) fn last_planes(canvas: &WgpuCanvas) -> Option<[wgpu::TextureView; 2]> {
    let planes = canvas.texture()?.planes();
    let views = [planes.luma.clone(), planes.cb.clone()];
    (views.each_ref().map(|view| view.texture().format()) == FORMATS).then_some(views)
}

pub(super) fn new_planes(context: &Context, size: Size) -> [wgpu::TextureView; 2] {
    let sizes = [size, Size::new(size.width / 2, size.height / 2)];
    [0, 1].map(|plane| {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let texture = context.device.create_texture(&describe(sizes[plane], FORMATS[plane], usage));
        // wgpu clears a texture that it has not seen written. One texel makes it do so now, and
        // not after the copy.
        let one_texel = wgpu::Extent3d::default();
        context.queue.write_texture(
            texture.as_image_copy(),
            &[0; 2],
            Default::default(),
            one_texel,
        );
        texture.create_view(&Default::default())
    })
}

/// `prepare` records whatever must come before the copy.
///
/// # Safety
///
/// wgpu runs on Vulkan. `image` is NV12 of the planes' size on its device, lives until the copy is
/// done, and is in `TRANSFER_SRC_OPTIMAL` after `prepare`.
pub(super) unsafe fn submit(
    context: &Context,
    image: vk::Image,
    planes: &[wgpu::TextureView; 2],
    prepare: impl FnOnce(vk::CommandBuffer),
) {
    // An encoder takes either wgpu's commands or Vulkan's, so there are two.
    let mut barriers = context.device.create_command_encoder(&Default::default());
    let transitions = planes.iter().map(|view| wgpu::TextureTransition {
        texture: view.texture(),
        selector: None,
        state: TextureUses::COPY_DST,
    });
    barriers.transition_resources(iter::empty(), transitions);

    let mut copies = context.device.create_command_encoder(&Default::default());
    let whole = |aspect| vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(1);
    // SAFETY: the caller's promise. wgpu keeps the planes, as its barriers name them.
    unsafe {
        // Each is `None` only once the device is lost, which the pass that follows reports.
        let Some(device) = context.device.as_hal::<hal::api::Vulkan>() else { return };
        let targets = planes.each_ref().map(|view| {
            let raw = view.texture().as_hal::<hal::api::Vulkan>()?;
            Some((raw.raw_handle(), view.texture().size()))
        });
        let [Some(luma), Some(chroma)] = targets else { return };
        copies.as_hal_mut::<hal::api::Vulkan, _, _>(|raw| {
            let Some(commands) = raw.map(|raw| raw.raw_handle()) else { return };
            prepare(commands);
            let aspects = [vk::ImageAspectFlags::PLANE_0, vk::ImageAspectFlags::PLANE_1];
            for (aspect, (target, size)) in aspects.into_iter().zip([luma, chroma]) {
                let region = vk::ImageCopy::default()
                    .src_subresource(whole(aspect))
                    .dst_subresource(whole(vk::ImageAspectFlags::COLOR))
                    .extent(vk::Extent3D { width: size.width, height: size.height, depth: 1 });
                device.raw_device().cmd_copy_image(
                    commands,
                    image,
                    vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
                    target,
                    vk::ImageLayout::TRANSFER_DST_OPTIMAL,
                    &[region],
                );
            }
        });
    }
    context.queue.submit([barriers.finish(), copies.finish()]);
}

#[cfg(test)]
mod tests {
    use std::{
        pin::pin,
        task::{self, Poll, Waker},
    };

    use wgpu::TextureAspect;

    use super::*;
    use crate::{
        Blending,
        gpu::{PixelFormat, WgpuRenderer},
        testing::fixtures,
    };

    fn ready<T>(future: impl Future<Output = T>) -> T {
        match pin!(future).poll(&mut task::Context::from_waker(Waker::noop())) {
            Poll::Ready(value) => value,
            Poll::Pending => panic!("native back ends answer at once"),
        }
    }

    fn renderer() -> WgpuRenderer {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = ready(instance.request_adapter(&Default::default())).unwrap();
        let required_features = wgpu::Features::TEXTURE_FORMAT_NV12;
        let wanted = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = ready(adapter.request_device(&wanted)).unwrap();
        WgpuRenderer::new(&device, &queue).unwrap()
    }

    /// In place of Direct3D's texture, which Wine cannot share.
    fn nv12(context: &Context, size: Size, planes: &[Vec<u8>; 2]) -> wgpu::Texture {
        let usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let texture = context.device.create_texture(&describe(size, TextureFormat::NV12, usage));
        for (plane, aspect) in
            [TextureAspect::Plane0, TextureAspect::Plane1].into_iter().enumerate()
        {
            context.queue.write_texture(
                wgpu::TexelCopyTextureInfo { aspect, ..texture.as_image_copy() },
                &planes[plane],
                wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(size.width),
                    ..Default::default()
                },
                wgpu::Extent3d {
                    width: size.width >> plane,
                    height: size.height >> plane,
                    depth_or_array_layers: 1,
                },
            );
        }
        let mut encoder = context.device.create_command_encoder(&Default::default());
        let state = TextureUses::COPY_SRC;
        let transition = wgpu::TextureTransition { texture: &texture, selector: None, state };
        encoder.transition_resources(iter::empty(), iter::once(transition));
        context.queue.submit([encoder.finish()]);
        texture
    }

    fn pixels(context: &Context, canvas: &WgpuCanvas) -> Vec<u8> {
        let texture = canvas.texture().unwrap().view().texture();
        let pitch = (texture.width() * 4).next_multiple_of(256);
        let buffer = context.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (pitch * texture.height()).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let mut encoder = context.device.create_command_encoder(&Default::default());
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        context.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        context.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).to_vec()
    }

    #[test]
    #[ignore = "it needs a Vulkan driver with NV12"]
    fn copied_planes_draw_as_uploaded_ones_do() {
        let (renderer, metadata) = (renderer(), fixtures::asset("25-p").metadata());
        let (context, size) = (&*renderer.context, metadata.layout().encoded_size());
        let canvas = || renderer.canvas(metadata.layout(), metadata.color(), Blending::Gamma);
        let (mut copied, mut uploaded) = (canvas().unwrap(), canvas().unwrap());
        let mut noise = fastrand::Rng::with_seed(1);
        for frame in 0..3 {
            let bytes =
                [1, 2].map(|part| Vec::from_iter((0..size.area() / part).map(|_| noise.u8(..))));
            let source = nv12(context, size, &bytes);
            let last = last_planes(&copied);
            assert_eq!(last.is_some(), frame > 0);
            let copy = |_: &_| {
                let planes = last.unwrap_or_else(|| new_planes(context, size));
                // SAFETY: the source outlives the read-back below.
                unsafe {
                    let image = source.as_hal::<hal::api::Vulkan>().unwrap().raw_handle();
                    submit(context, image, &planes, |_| {});
                }
                planes
            };
            copied.convert_borrowed(Box::new(()), copy).unwrap();
            let planes = bytes.each_ref().map(|plane| (&plane[..], size.width as usize));
            uploaded.draw(PixelFormat::Nv12, &planes).unwrap();
            assert!(pixels(context, &copied) == pixels(context, &uploaded), "frame {frame}");
        }
    }
}
