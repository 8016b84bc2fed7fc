//! A decoder's images: those that hold its references, and those that it gives to the host.

use std::sync::Arc;

use ash::{
    prelude::VkResult,
    vk::{self, ImageAspectFlags as Aspect, ImageUsageFlags as Usage},
};
use mfv_format::Size;

use super::{
    abilities::{Abilities, Delivery, FORMAT, with_profile_list},
    gpu::{Gpu, ON_THE_CARD, Owned},
};

/// How many unused outputs are kept. There are many more for a while, when a clip plays backwards.
const MOST_SPARE: usize = 6;
const VIDEO_USAGE: Usage =
    Usage::from_raw(Usage::VIDEO_DECODE_DPB_KHR.as_raw() | Usage::VIDEO_DECODE_DST_KHR.as_raw());

/// An NV12 image with its memory.
pub(crate) struct Image {
    /// For the decoder, if that reads or writes the image.
    view: Option<Owned<vk::ImageView>>,
    pub(crate) handle: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
    pub(crate) extent: vk::Extent2D,
}

/// One layer of an image.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub(super) image: &'a Image,
    pub(super) index: u32,
}

/// A picture for the host. It can be sampled on the host's queue, in `SHADER_READ_ONLY_OPTIMAL`.
pub(crate) struct Output {
    /// Luma, then chroma.
    #[cfg(feature = "vulkan")]
    pub(crate) planes: [Owned<vk::ImageView>; 2],
    /// What a renderer has made of the image, kept for the next picture that is in it.
    #[cfg(feature = "vulkan-video")]
    pub(crate) wrapped: std::sync::OnceLock<Box<dyn std::any::Any + Send + Sync>>,
    pub(crate) image: Arc<Image>,
}

pub(super) struct Images {
    gpu: Arc<Gpu>,
    delivery: Delivery,
    pub(super) coded_size: Size,
    extent: vk::Extent2D,
    pub(super) slots: usize,
    /// One for each slot, or one with a layer for each.
    references: Vec<Image>,
    outputs: Vec<Arc<Output>>,
}

impl Images {
    pub(super) fn new(
        gpu: &Arc<Gpu>,
        abilities: &Abilities,
        coded_size: Size,
        slots: usize,
    ) -> VkResult<Self> {
        let extent = vk::Extent2D {
            width: coded_size.width.next_multiple_of(abilities.granularity.width.max(1)),
            height: coded_size.height.next_multiple_of(abilities.granularity.height.max(1)),
        };
        let delivery = abilities.delivery;
        let (count, layers) =
            if abilities.has_separate_references { (slots, 1) } else { (1, slots) };
        let mut references = Vec::new();
        for _ in 0..count {
            references.push(Image::new(gpu, extent, layers as u32, delivery.reference_usage())?);
        }
        let outputs = Vec::new();
        Ok(Self { gpu: gpu.clone(), delivery, coded_size, extent, slots, references, outputs })
    }

    pub(super) fn slot(&self, slot: usize) -> Layer<'_> {
        match &self.references[..] {
            [image] => Layer { image, index: slot as u32 },
            images => Layer { image: &images[slot], index: 0 },
        }
    }

    /// One that neither the card nor the host is using.
    pub(super) fn spare_output(&mut self) -> VkResult<Arc<Output>> {
        self.trim();
        for output in &mut self.outputs {
            if Arc::get_mut(output).is_some() {
                return Ok(output.clone());
            }
        }
        let image = Image::new(&self.gpu, self.extent, 1, self.delivery.output_usage())?;
        #[cfg(feature = "vulkan")]
        let plane =
            |aspect, format| view(&self.gpu, *image.handle, 1, aspect, format, Usage::SAMPLED);
        let output = Arc::new(Output {
            #[cfg(feature = "vulkan")]
            planes: [
                plane(Aspect::PLANE_0, vk::Format::R8_UNORM)?,
                plane(Aspect::PLANE_1, vk::Format::R8G8_UNORM)?,
            ],
            #[cfg(feature = "vulkan-video")]
            wrapped: Default::default(),
            image: Arc::new(image),
        });
        self.outputs.push(output.clone());
        Ok(output)
    }

    /// Lets go of the outputs past those that the next clip would soon need. Any that the host
    /// still has are freed when it is done with them.
    pub(super) fn shrink(&mut self) {
        self.outputs.truncate(MOST_SPARE);
    }

    pub(super) fn bytes(&self) -> u64 {
        self.coded_size.area() * 3 / 2 * (self.slots + self.outputs.len()) as u64
    }

    fn trim(&mut self) {
        let mut spare = 0;
        self.outputs.retain_mut(|output| {
            let is_spare = Arc::get_mut(output).is_some();
            spare += usize::from(is_spare);
            !is_spare || spare <= MOST_SPARE
        });
    }
}

impl Image {
    fn new(gpu: &Arc<Gpu>, extent: vk::Extent2D, layers: u32, usage: Usage) -> VkResult<Self> {
        let families = [gpu.queues.family, gpu.host_family];
        let mut description = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        if usage.contains(Usage::SAMPLED) {
            // For a view of each plane.
            description = description.flags(vk::ImageCreateFlags::MUTABLE_FORMAT);
            if families[0] != families[1] {
                description = description
                    .sharing_mode(vk::SharingMode::CONCURRENT)
                    .queue_family_indices(&families);
            }
        }
        let is_video = usage.intersects(VIDEO_USAGE);
        let device = &gpu.device;
        // SAFETY: `Abilities` has checked the size and the usage.
        unsafe {
            let handle = gpu.own(with_profile_list(|profiles| match is_video {
                true => device.create_image(&description.push_next(profiles), None),
                false => device.create_image(&description, None),
            })?);
            let memory =
                gpu.allocate(device.get_image_memory_requirements(*handle), ON_THE_CARD)?;
            device.bind_image_memory(*handle, *memory, 0)?;
            let whole = || view(gpu, *handle, layers, Aspect::COLOR, FORMAT, usage & VIDEO_USAGE);
            Ok(Self { view: is_video.then(whole).transpose()?, handle, _memory: memory, extent })
        }
    }
}

impl Layer<'_> {
    pub(super) fn resource(self, coded_size: Size) -> vk::VideoPictureResourceInfoKHR<'static> {
        vk::VideoPictureResourceInfoKHR::default()
            .coded_extent(vk::Extent2D { width: coded_size.width, height: coded_size.height })
            .base_array_layer(self.index)
            .image_view_binding(self.image.view.as_deref().copied().unwrap_or_default())
    }

    pub(super) fn range(self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(Aspect::COLOR)
            .level_count(1)
            .base_array_layer(self.index)
            .layer_count(1)
    }
}

fn view(
    gpu: &Arc<Gpu>,
    image: vk::Image,
    layers: u32,
    aspect: Aspect,
    format: vk::Format,
    usage: Usage,
) -> VkResult<Owned<vk::ImageView>> {
    let kind =
        if layers > 1 { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D };
    let range =
        vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(layers);
    let mut usage = vk::ImageViewUsageCreateInfo::default().usage(usage);
    let description = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(kind)
        .format(format)
        .subresource_range(range)
        .push_next(&mut usage);
    // SAFETY: the format is that of the aspect, and the image has the usage.
    Ok(gpu.own(unsafe { gpu.device.create_image_view(&description, None)? }))
}
