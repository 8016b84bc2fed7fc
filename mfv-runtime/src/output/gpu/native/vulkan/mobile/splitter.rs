//! The pipelines that read one format of buffer. Its sampler is part of their layout.

use std::sync::Arc;

use ash::vk;

use super::external::{Format, Imported};
use crate::{
    Result,
    output::gpu::native::vulkan::{
        failure,
        objects::{Gpu, Owned, WHOLE_IMAGE},
        pass,
    },
};

const FRAGMENT: &[u8] = include_bytes!("../../../shaders/generated/split.spv");
const DESCRIPTOR: vk::DescriptorType = vk::DescriptorType::COMBINED_IMAGE_SAMPLER;
/// Such a sampler may take a descriptor for each plane, and an external format cannot be asked.
const MOST_DESCRIPTORS: u32 = 4;

pub(super) struct Splitter {
    pub(super) format: Format,
    /// For luma, then chroma.
    pub(super) pipelines: Vec<Owned<vk::Pipeline>>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    set_layout: Owned<vk::DescriptorSetLayout>,
    _sampler: Owned<vk::Sampler>,
    conversion: Owned<vk::SamplerYcbcrConversion>,
}

/// An imported image, ready for a [`Splitter`]'s draws.
pub(super) struct Bound {
    pub(super) bindings: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
    _view: Owned<vk::ImageView>,
    pub(super) imported: Imported,
}

impl Splitter {
    pub(super) fn new(
        gpu: &Arc<Gpu>,
        format: Format,
        render_passes: &[Owned<vk::RenderPass>],
    ) -> Result<Self> {
        let (device, mut external) = (&gpu.device, format.as_extension());
        // This model leaves the samples as they are, range and all, with Y in green and Cb in blue.
        let description = vk::SamplerYcbcrConversionCreateInfo::default()
            .format(format.known)
            .ycbcr_model(vk::SamplerYcbcrModelConversion::RGB_IDENTITY)
            .components(format.components)
            .x_chroma_offset(format.chroma_sites[0])
            .y_chroma_offset(format.chroma_sites[1])
            .chroma_filter(vk::Filter::NEAREST)
            .push_next(&mut external);
        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let fragment_stage = vk::ShaderStageFlags::FRAGMENT;
        // SAFETY: the host has enabled the conversion, and the sampler is as it demands: clamped,
        // normalised, and with its filter.
        unsafe {
            let conversion = gpu.own(device.create_sampler_ycbcr_conversion(&description, None))?;
            let mut converting = vk::SamplerYcbcrConversionInfo::default().conversion(*conversion);
            let description = vk::SamplerCreateInfo::default()
                .address_mode_u(edge)
                .address_mode_v(edge)
                .address_mode_w(edge)
                .push_next(&mut converting);
            let sampler = gpu.own(device.create_sampler(&description, None))?;
            let samplers = [*sampler];
            let bindings = [vk::DescriptorSetLayoutBinding::default()
                .descriptor_type(DESCRIPTOR)
                .stage_flags(fragment_stage)
                .immutable_samplers(&samplers)];
            let description = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set_layout = gpu.own(device.create_descriptor_set_layout(&description, None))?;
            let sets = [*set_layout];
            let constants = [vk::PushConstantRange::default().stage_flags(fragment_stage).size(32)];
            let description = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&constants);
            let layout = gpu.own(device.create_pipeline_layout(&description, None))?;

            let (vertex, fragment) =
                (pass::module(gpu, pass::SHADERS)?, pass::module(gpu, FRAGMENT)?);
            let pipelines = (render_passes.iter())
                .map(|it| pass::pipeline(gpu, *vertex, (*fragment, c"main"), *layout, **it))
                .collect::<Result<_>>()?;
            Ok(Self { format, pipelines, layout, set_layout, _sampler: sampler, conversion })
        }
    }

    pub(super) fn bind(&self, gpu: &Arc<Gpu>, imported: Imported) -> Result<Bound> {
        let (device, layouts) = (&gpu.device, [*self.set_layout]);
        let mut converting = vk::SamplerYcbcrConversionInfo::default().conversion(*self.conversion);
        let description = vk::ImageViewCreateInfo::default()
            .image(*imported.image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(self.format.known)
            .subresource_range(WHOLE_IMAGE)
            .push_next(&mut converting);
        let sizes = [vk::DescriptorPoolSize { ty: DESCRIPTOR, descriptor_count: MOST_DESCRIPTORS }];
        // SAFETY: the image has this format, and the pool has room for the set.
        unsafe {
            let view = gpu.own(device.create_image_view(&description, None))?;
            let room = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = gpu.own(device.create_descriptor_pool(&room, None))?;
            let wanted = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(&layouts);
            let bindings = device.allocate_descriptor_sets(&wanted).map_err(failure)?[0];
            let images = [vk::DescriptorImageInfo::default()
                .image_view(*view)
                .image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)];
            let write =
                vk::WriteDescriptorSet::default().dst_set(bindings).descriptor_type(DESCRIPTOR);
            device.update_descriptor_sets(&[write.image_info(&images)], &[]);
            Ok(Bound { bindings, _pool: pool, _view: view, imported })
        }
    }
}
