//! Draws a scene's triangles with wgpu.

use std::collections::HashMap;

use anyhow::Result;
use wgpu::util::DeviceExt;

use crate::{
    presenter::labels,
    scene::{LabelId, Paint, Scene, Slot},
};

const SHADERS: [&str; 4] = ["solid", "checker", "color", "alpha"];
const ATTRIBUTES: [wgpu::VertexAttribute; 3] =
    wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4];

pub(super) struct Painter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    pipelines: [wgpu::RenderPipeline; SHADERS.len()],
    smooth: wgpu::Sampler,
    sharp: wgpu::Sampler,
    /// For the paints that read no texture.
    blank: wgpu::TextureView,
    labels: HashMap<LabelId, wgpu::TextureView>,
}

pub(super) fn describe_texture(
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    let (size, dimension) =
        (wgpu::Extent3d { width, height, ..Default::default() }, wgpu::TextureDimension::D2);
    let (label, mip_level_count, sample_count, view_formats) = (Some("mfv play"), 1, 1, &[]);
    wgpu::TextureDescriptor {
        label,
        size,
        mip_level_count,
        sample_count,
        dimension,
        format,
        usage,
        view_formats,
    }
}

fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    size: [u32; 2],
    rgba: &[u8],
) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING;
    let descriptor = describe_texture(size, wgpu::TextureFormat::Rgba8Unorm, usage);
    let texture = device.create_texture_with_data(queue, &descriptor, Default::default(), rgba);
    texture.create_view(&Default::default())
}

impl Painter {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let module = device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: Default::default(),
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[entry(0, texture), entry(1, sampler)],
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let buffers = &[wgpu::VertexBufferLayout {
            array_stride: ATTRIBUTES.iter().map(|attribute| attribute.format.size()).sum(),
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &ATTRIBUTES,
        }];
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let targets = &[Some(wgpu::ColorTargetState { blend, ..format.into() })];
        let pipelines = SHADERS.map(|shader| {
            let (module, options) = (&module, wgpu::PipelineCompilationOptions::default);
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(shader),
                layout: Some(&pipeline_layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    buffers,
                    compilation_options: options(),
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(shader),
                    targets,
                    compilation_options: options(),
                }),
                depth_stencil: None,
                primitive: Default::default(),
                multiview_mask: None,
                multisample: Default::default(),
                cache: None,
            })
        });
        let smooth = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout,
            pipelines,
            smooth,
            sharp: device.create_sampler(&Default::default()),
            blank: upload(device, queue, [1, 1], &[0; 4]),
            labels: HashMap::new(),
        }
    }

    pub fn record(
        &mut self,
        scene: &Scene,
        pictures: &HashMap<Slot, wgpu::TextureView>,
        target: &wgpu::Texture,
    ) -> Result<wgpu::CommandEncoder> {
        labels::update(&mut self.labels, scene, |label| {
            Ok(upload(&self.device, &self.queue, label.size.into(), &label.rgba))
        })?;
        let vertices = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &scene.vertex_bytes(),
            usage: wgpu::BufferUsages::VERTEX,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                ops: Default::default(),
                depth_slice: None,
                resolve_target: None,
            })],
            ..Default::default()
        });
        pass.set_vertex_buffer(0, vertices.slice(..));
        let blank = self.bind(&self.blank, true);
        for (paint, range) in &scene.batches {
            let group = match *paint {
                Paint::Solid | Paint::Checker => blank.clone(),
                Paint::Picture { slot, is_sharp, .. } => match pictures.get(&slot) {
                    Some(view) => self.bind(view, is_sharp),
                    None => continue,
                },
                Paint::Label(id) => self.bind(&self.labels[&id], true),
            };
            pass.set_pipeline(&self.pipelines[paint.shader()]);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(range.start as u32..range.end as u32, 0..1);
        }
        drop(pass);
        Ok(encoder)
    }

    fn bind(&self, view: &wgpu::TextureView, is_sharp: bool) -> wgpu::BindGroup {
        let sampler = if is_sharp { &self.sharp } else { &self.smooth };
        let entries = &[
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(view) },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(sampler) },
        ];
        let layout = &self.layout;
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}
