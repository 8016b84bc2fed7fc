//! Vulkan Video: from a sample to an NV12 image on the host's own device.
//!
//! A decoder submits to a queue that is not the host's. It hands a picture over only when that
//! queue's fence has passed, so the host's queue never waits for the card's decoder.

// The API is C.
#![allow(unsafe_code)]

mod abilities;
mod card;
mod commands;
mod decoder;
mod equipment;
mod flight;
mod gpu;
mod images;
mod offer;
mod picture;
mod queues;
mod session;
mod stuck;
mod syntax;

use std::sync::Arc;

use mfv_format::Asset;

pub use self::offer::VideoQueues;
use self::{abilities::Abilities, card::Card, decoder::VulkanDecoder, gpu::Gpu, queues::Queues};
pub(crate) use self::{gpu::HostDevice, picture::Picture};
use super::{Backend, DecodeError, Decoder};

/// A device's decoders.
pub(crate) struct VulkanVideo(Arc<Card>);

impl VulkanVideo {
    /// # Safety
    ///
    /// The device was made with `queues` and their extensions, and nothing else uses those queues.
    /// It lives until `shut`, or for as long as its `keeper`.
    pub(crate) unsafe fn new(host: HostDevice, queues: VideoQueues) -> Result<Self, String> {
        let VideoQueues { family, first, count } = queues;
        // SAFETY: the caller's promise.
        unsafe {
            let abilities = Abilities::of(host.entry, host.instance, host.card, Some(family))?;
            let end = first.saturating_add(count);
            if count == 0 || end > abilities.queue_count {
                let most = abilities.queue_count;
                return Err(format!("the card has {most} decode queues, not {first} to {end}"));
            }
            // A device gives no functions of the extensions that it was made without.
            for name in [c"vkCreateVideoSessionKHR", c"vkCmdDecodeVideoKHR"] {
                if host.instance.get_device_proc_addr(host.device.handle(), name.as_ptr()).is_none()
                {
                    return Err("the device was made without the video extensions".into());
                }
            }
            let handles = (first..end).map(|index| host.device.get_device_queue(family, index));
            let queues = Queues::new(family, handles);
            let gpu = Arc::new(Gpu::new(host, queues));
            Ok(Self(Arc::new(Card {
                idle: Default::default(),
                stuck: Default::default(),
                abilities,
                gpu,
            })))
        }
    }

    /// Destroys all that its decoders have made, after which they only fail. The host's queue is
    /// done with their pictures.
    #[cfg(feature = "vulkan")]
    pub(crate) fn shut(&self) {
        self.0.gpu.shut();
    }

    /// The same for a device that may be gone: all is leaked instead.
    #[cfg(feature = "vulkan")]
    pub(crate) fn abandon(&self) {
        self.0.gpu.abandon();
    }
}

impl Backend for VulkanVideo {
    fn name(&self) -> &'static str {
        super::VULKAN_VIDEO
    }

    fn is_hardware(&self) -> bool {
        true
    }

    fn device(&self) -> String {
        self.0.abilities.name.clone()
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        Ok(Box::new(VulkanDecoder::open(&self.0, asset.stream())?))
    }
}
