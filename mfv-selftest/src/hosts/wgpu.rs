use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use mfv_runtime::{
    format::Size,
    gpu::{SAMPLE_WGSL, WgpuPlanes, WgpuRenderer, WgpuTexture},
};

use super::Host;

const BINDINGS: &str = "
@group(0) @binding(0) var<uniform> parameters: MfvParameters;
@group(0) @binding(1) var luma: texture_2d<f32>;
@group(0) @binding(2) var cb: texture_2d<f32>;
@group(0) @binding(3) var cr: texture_2d<f32>;
@vertex fn cover(@builtin(vertex_index) at: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(at & 1u) * 4.0 - 1.0, f32(at >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}";

/// A wgpu device on one back end.
pub struct WgpuHost {
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    make_renderer: Box<dyn Fn() -> mfv_runtime::Result<WgpuRenderer>>,
    errors: Arc<Mutex<Vec<String>>>,
}

impl WgpuHost {
    /// On the best card of a back end.
    pub fn new(backends: wgpu::Backends) -> Result<Self> {
        let plain = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            flags: wgpu::InstanceFlags::empty(),
            ..plain
        });
        let best = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&best))?;
        let description = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            // For Media Foundation's textures.
            required_features: adapter.features() & wgpu::Features::TEXTURE_FORMAT_NV12,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&description))?;
        Ok(Self::on(device.clone(), queue.clone(), move || WgpuRenderer::new(&device, &queue)))
    }

    /// On a card that decodes through Vulkan Video.
    #[cfg(feature = "vulkan-video")]
    pub fn with_video() -> Result<Self> {
        let video = mfv_runtime::gpu::VideoDevice::new(Default::default(), Default::default())?;
        Ok(Self::on(video.device.clone(), video.queue.clone(), move || video.renderer()))
    }

    fn on(
        device: wgpu::Device,
        queue: wgpu::Queue,
        make_renderer: impl Fn() -> mfv_runtime::Result<WgpuRenderer> + 'static,
    ) -> Self {
        let errors = Arc::<Mutex<Vec<String>>>::default();
        let list = errors.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            list.lock().unwrap().push(error.to_string())
        }));
        Self { device, queue, make_renderer: Box::new(make_renderer), errors }
    }

    /// Why the runtime refuses this device, if it is the kind of OpenGL context that the manual says
    /// it refuses.
    pub fn documented_refusal(&self) -> Option<String> {
        let refusal = (self.make_renderer)().err()?.to_string();
        refusal.contains("wgpu mixes up textures on OpenGL").then_some(refusal)
    }

    /// The bytes of one mip level of an RGBA8 texture.
    pub fn read_level(&self, texture: &wgpu::Texture, mip_level: u32) -> Result<Vec<u8>> {
        let size = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        let stride = (size.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (stride * size.height).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let level = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        encoder.copy_texture_to_buffer(
            level,
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            size,
        );
        self.queue.submit([encoder.finish()]);
        // The runtime's thread polls too, so the callback may be on its way there.
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        self.check()?;
        mapped.recv()??;
        let rows = buffer.get_mapped_range(..);
        Ok(rows
            .chunks(stride as usize)
            .flat_map(|row| &row[..size.width as usize * 4])
            .copied()
            .collect())
    }

    /// A shader of the host's own. `pixel` is WGSL for the colour at `position`.
    pub fn shader(&self, pixel: &str) -> wgpu::RenderPipeline {
        let fragment = format!(
            "@fragment fn shade(@builtin(position) at: vec4<f32>) -> @location(0) vec4<f32> {{ let position = at.xy; return {pixel}; }}"
        );
        let source = wgpu::ShaderSource::Wgsl([SAMPLE_WGSL, BINDINGS, &fragment].concat().into());
        let module =
            &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let targets = &[Some(wgpu::TextureFormat::Rgba8Unorm.into())];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    /// Draws `size` pixels from the planes.
    pub fn draw(
        &self,
        shader: &wgpu::RenderPipeline,
        planes: &WgpuPlanes,
        size: Size,
    ) -> Result<Vec<u8>> {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: size.width,
                height: size.height,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let views = [&planes.luma, &planes.cb, &planes.cr].map(wgpu::BindingResource::TextureView);
        let resources = [planes.parameters.as_entire_binding()].into_iter().chain(views);
        let entries = &Vec::from_iter(
            (0..)
                .zip(resources)
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        );
        let layout = &shader.get_bind_group_layout(0);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries,
        });
        let view = &texture.create_view(&Default::default());
        let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })];
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            ..Default::default()
        });
        pass.set_pipeline(shader);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.read_level(&texture, 0)
    }
}

impl Host for WgpuHost {
    type Renderer = WgpuRenderer;

    fn describe(&self) -> String {
        let info = self.device.adapter_info();
        format!("{}, {} {}", info.name, info.driver, info.driver_info)
    }

    fn renderer(&self) -> Result<WgpuRenderer> {
        Ok((self.make_renderer)()?)
    }

    fn read(&self, texture: &WgpuTexture, _: Size) -> Result<Vec<u8>> {
        self.read_level(texture.view().texture(), 0)
    }

    fn check(&self) -> Result<()> {
        let errors = std::mem::take(&mut *self.errors.lock().unwrap());
        ensure!(errors.is_empty(), "wgpu reports: {}", errors[0]);
        Ok(())
    }

    fn lose(&self, _: WgpuRenderer) {
        self.device.destroy();
    }
}
