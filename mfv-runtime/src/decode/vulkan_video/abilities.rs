//! What a card can decode, and how its pictures come out.

use std::{
    ffi::{CStr, c_void},
    mem, ptr,
};

use ash::{
    khr,
    vk::{self, ImageUsageFlags as Usage, native},
};
use mfv_format::{Size, Stream};

use crate::decode::bitstream;

pub(crate) const EXTENSIONS: [&CStr; 4] = [
    khr::synchronization2::NAME,
    khr::video_queue::NAME,
    khr::video_decode_queue::NAME,
    khr::video_decode_h264::NAME,
];

/// NV12.
pub(super) const FORMAT: vk::Format = vk::Format::G8_B8R8_2PLANE_420_UNORM;

/// Gives `work` the one profile that everything is made for. High holds Main, and all of Baseline
/// that the parser lets through, so any decoder serves any clip.
pub(super) fn with_profile<T>(work: impl FnOnce(&mut vk::VideoProfileInfoKHR) -> T) -> T {
    let mut h264 = vk::VideoDecodeH264ProfileInfoKHR::default()
        .std_profile_idc(native::StdVideoH264ProfileIdc_STD_VIDEO_H264_PROFILE_IDC_HIGH)
        .picture_layout(vk::VideoDecodeH264PictureLayoutFlagsKHR::PROGRESSIVE);
    let mut profile = vk::VideoProfileInfoKHR::default()
        .video_codec_operation(vk::VideoCodecOperationFlagsKHR::DECODE_H264)
        .chroma_subsampling(vk::VideoChromaSubsamplingFlagsKHR::TYPE_420)
        .luma_bit_depth(vk::VideoComponentBitDepthFlagsKHR::TYPE_8)
        .chroma_bit_depth(vk::VideoComponentBitDepthFlagsKHR::TYPE_8)
        .push_next(&mut h264);
    work(&mut profile)
}

/// The same, as images and buffers take it.
pub(super) fn with_profile_list<T>(work: impl FnOnce(&mut vk::VideoProfileListInfoKHR) -> T) -> T {
    with_profile(|profile| {
        work(&mut vk::VideoProfileListInfoKHR::default().profiles(std::slice::from_ref(profile)))
    })
}

/// How a decoded frame gets into an image that the host can sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Delivery {
    /// The card writes it there, and keeps its references elsewhere.
    Direct,
    /// The card writes only its references. Their layout cannot be sampled while later frames are
    /// decoded from them, so the decode queue copies each frame that is wanted.
    Copied,
}

impl Delivery {
    pub(super) fn reference_usage(self) -> Usage {
        match self {
            Self::Direct => Usage::VIDEO_DECODE_DPB_KHR,
            Self::Copied => {
                Usage::VIDEO_DECODE_DPB_KHR | Usage::VIDEO_DECODE_DST_KHR | Usage::TRANSFER_SRC
            }
        }
    }

    pub(super) fn output_usage(self) -> Usage {
        match self {
            Self::Direct => Usage::SAMPLED | Usage::VIDEO_DECODE_DST_KHR,
            Self::Copied => Usage::SAMPLED | Usage::TRANSFER_DST,
        }
    }
}

pub(crate) struct Abilities {
    pub(crate) family: u32,
    pub(crate) queue_count: u32,
    /// The card and its driver.
    pub(super) name: String,
    pub(super) delivery: Delivery,
    pub(super) reports_status: bool,
    /// If not, the references are layers of one image.
    pub(super) has_separate_references: bool,
    pub(super) bitstream_alignment: u64,
    pub(super) granularity: vk::Extent2D,
    pub(super) largest: Size,
    pub(super) most_slots: u32,
    pub(super) most_references: u32,
    pub(super) highest_level: native::StdVideoH264LevelIdc,
    pub(super) std_header: vk::ExtensionProperties,
    smallest: Size,
    copies_parts: bool,
}

impl Abilities {
    /// Those of `family`, or of the first family that decodes H.264.
    ///
    /// # Safety
    ///
    /// The card is the instance's, and that is of Vulkan 1.1 or later.
    pub(crate) unsafe fn of(
        entry: &ash::StaticFn,
        instance: &ash::Instance,
        card: vk::PhysicalDevice,
        family: Option<u32>,
    ) -> Result<Self, String> {
        // SAFETY: the caller's promise. The video functions are called only if the card has them.
        unsafe {
            let properties = instance.get_physical_device_properties(card);
            let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
            let lacking = || format!("{name} does not decode H.264 through Vulkan");
            let offered = instance.enumerate_device_extension_properties(card).unwrap_or_default();
            let has = |name| offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
            if properties.api_version < vk::API_VERSION_1_1 || !EXTENSIONS.into_iter().all(has) {
                return Err(lacking());
            }
            let (family, queues, reports_status) =
                find_family(instance, card, family).ok_or_else(lacking)?;
            let video = khr::video_queue::InstanceFn::load(|name| {
                mem::transmute::<vk::PFN_vkVoidFunction, *const c_void>((entry
                    .get_instance_proc_addr)(
                    instance.handle(),
                    name.as_ptr(),
                ))
            });

            let mut h264 = vk::VideoDecodeH264CapabilitiesKHR::default();
            let mut decode = vk::VideoDecodeCapabilitiesKHR::default();
            let mut limits =
                vk::VideoCapabilitiesKHR::default().push_next(&mut decode).push_next(&mut h264);
            let ask = video.get_physical_device_video_capabilities_khr;
            with_profile(|profile| ask(card, profile, &mut limits))
                .result()
                .map_err(|_| lacking())?;
            let vk::VideoCapabilitiesKHR {
                flags,
                min_bitstream_buffer_size_alignment,
                picture_access_granularity,
                min_coded_extent,
                max_coded_extent,
                max_dpb_slots,
                max_active_reference_pictures,
                std_header_version,
                ..
            } = limits;
            let delivery = choose_delivery(&video, card, decode.flags, queues.queue_flags)
                .ok_or_else(|| format!("{name} neither decodes into a separate picture nor copies on its decode queue"))?;

            let vk::PhysicalDeviceProperties { vendor_id, device_id, driver_version, .. } =
                properties;
            Ok(Self {
                family,
                queue_count: queues.queue_count,
                name: format!("{name} {vendor_id:04x}:{device_id:04x} driver {driver_version:x}"),
                delivery,
                reports_status,
                has_separate_references: flags
                    .contains(vk::VideoCapabilityFlagsKHR::SEPARATE_REFERENCE_IMAGES),
                bitstream_alignment: min_bitstream_buffer_size_alignment.max(1),
                granularity: picture_access_granularity,
                largest: Size::new(max_coded_extent.width, max_coded_extent.height),
                most_slots: max_dpb_slots,
                most_references: max_active_reference_pictures,
                highest_level: h264.max_level_idc,
                std_header: std_header_version,
                smallest: Size::new(min_coded_extent.width, min_coded_extent.height),
                copies_parts: delivery == Delivery::Copied
                    && queues.min_image_transfer_granularity.width == 1
                    && queues.min_image_transfer_granularity.height == 1,
            })
        }
    }

    /// A driver may do anything with a stream that is past its limits.
    pub(super) fn check(&self, stream: &Stream) -> Result<(), String> {
        let Self { smallest, largest, .. } = *self;
        let size = stream.coded_size();
        if !fits(smallest, size) || !fits(size, largest) {
            return Err(format!("the card decodes {smallest} to {largest}, not {size}"));
        }
        let references = stream.reference_frames().max(1);
        if references > self.most_references || references >= self.most_slots {
            return Err(format!("the card cannot keep {references} reference frames"));
        }
        if bitstream::crop_origin(stream) != [0, 0] && !self.copies_parts {
            return Err("the card cannot crop at the left or the top".into());
        }
        Ok(())
    }
}

pub(super) fn fits(inner: Size, outer: Size) -> bool {
    inner.width <= outer.width && inner.height <= outer.height
}

/// Its index, its properties, and whether it reports how a decode went.
unsafe fn find_family(
    instance: &ash::Instance,
    card: vk::PhysicalDevice,
    wanted: Option<u32>,
) -> Option<(u32, vk::QueueFamilyProperties, bool)> {
    // SAFETY: the card is the instance's, and has the extension that these structures belong to.
    unsafe {
        let count = instance.get_physical_device_queue_family_properties2_len(card);
        let mut codecs = vec![vk::QueueFamilyVideoPropertiesKHR::default(); count];
        let mut statuses = vec![vk::QueueFamilyQueryResultStatusPropertiesKHR::default(); count];
        let mut chains = Vec::new();
        for (codec, status) in codecs.iter_mut().zip(&mut statuses) {
            chains.push(vk::QueueFamilyProperties2::default().push_next(codec).push_next(status));
        }
        instance.get_physical_device_queue_family_properties2(card, &mut chains);
        let families = Vec::from_iter(chains.iter().map(|chain| chain.queue_family_properties));
        let h264 = vk::VideoCodecOperationFlagsKHR::DECODE_H264;
        let at = (0..count).find(|&at| {
            wanted.is_none_or(|wanted| wanted as usize == at)
                && families[at].queue_flags.contains(vk::QueueFlags::VIDEO_DECODE_KHR)
                && codecs[at].video_codec_operations.contains(h264)
        })?;
        Some((at as u32, families[at], statuses[at].query_result_status_support == vk::TRUE))
    }
}

unsafe fn choose_delivery(
    video: &khr::video_queue::InstanceFn,
    card: vk::PhysicalDevice,
    modes: vk::VideoDecodeCapabilityFlagsKHR,
    queue: vk::QueueFlags,
) -> Option<Delivery> {
    use vk::{ImageCreateFlags as Flags, VideoDecodeCapabilityFlagsKHR as Modes};

    // SAFETY: the card has the video extensions.
    let has = |usage, flags| unsafe { has_format(video, card, usage, flags) };
    let copies = vk::QueueFlags::TRANSFER | vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS;
    if modes.contains(Modes::DPB_AND_OUTPUT_DISTINCT)
        && has(Delivery::Direct.reference_usage(), Flags::empty())
        && has(Delivery::Direct.output_usage(), Flags::MUTABLE_FORMAT)
    {
        return Some(Delivery::Direct);
    }
    let can_copy = modes.contains(Modes::DPB_AND_OUTPUT_COINCIDE)
        && queue.intersects(copies)
        && has(Delivery::Copied.reference_usage(), Flags::empty());
    can_copy.then_some(Delivery::Copied)
}

/// Whether a video image can be NV12 with this usage and these flags.
unsafe fn has_format(
    video: &khr::video_queue::InstanceFn,
    card: vk::PhysicalDevice,
    usage: Usage,
    flags: vk::ImageCreateFlags,
) -> bool {
    with_profile_list(|profiles| {
        let wanted =
            vk::PhysicalDeviceVideoFormatInfoKHR::default().image_usage(usage).push_next(profiles);
        let ask = video.get_physical_device_video_format_properties_khr;
        let mut count = 0;
        // SAFETY: the second call has room for as many as the first one counted.
        unsafe {
            if ask(card, &wanted, &mut count, ptr::null_mut()) != vk::Result::SUCCESS {
                return false;
            }
            let mut formats = vec![vk::VideoFormatPropertiesKHR::default(); count as usize];
            ask(card, &wanted, &mut count, formats.as_mut_ptr()) == vk::Result::SUCCESS
                && formats.iter().any(|it| {
                    it.format == FORMAT
                        && it.image_tiling == vk::ImageTiling::OPTIMAL
                        && it.image_create_flags.contains(flags)
                })
        }
    })
}
