//! Vulkan Video, through `gpu-video`: from a sample to an NV12 texture on the host's wgpu device.

use std::sync::Arc;

use gpu_video::{
    DecoderError, DecoderEvent, EncodedInputChunk, VulkanDevice, WgpuTexturesDecoder,
    parameters::DecoderParameters,
};
use mfv_format::{Asset, Profile, Size, Stream};

use super::{
    AccessUnit, Backend, DecodeError, Decoder, Framing, IsWanted, Planes, Received, Sent, Surface,
    outbox::Outbox,
    vetting::{Vetter, vet_crop},
};

/// A PCI vendor number.
const NVIDIA: u32 = 0x10de;

pub(crate) struct VulkanVideo(pub(crate) Arc<VulkanDevice>);

impl VulkanVideo {
    /// The library leaves sizes unchecked, and a driver may do anything with one out of range.
    fn check(&self, stream: &Stream) -> Result<(), String> {
        let limits = self.0.decode_capabilities().h264.and_then(|h264| match stream.profile() {
            Profile::Baseline => h264.baseline_profile,
            Profile::Main => h264.main_profile,
            _ => h264.high_profile,
        });
        let limits = limits.ok_or("the card does not decode this profile")?;
        let least = Size::new(limits.min_width, limits.min_height);
        let most = Size::new(limits.max_width, limits.max_height);
        let fits =
            |inner: Size, outer: Size| inner.width <= outer.width && inner.height <= outer.height;
        if !fits(least, stream.size()) || !fits(stream.coded_size(), most) {
            return Err(format!("the card decodes {least} to {most}, not {}", stream.size()));
        }
        let is_nvidia = self.0.wgpu_adapter().get_info().vendor == NVIDIA;
        vet_crop(stream, is_nvidia).map_err(|fault| format!("gpu-video {fault}"))
    }
}

impl Backend for VulkanVideo {
    fn name(&self) -> &'static str {
        super::VULKAN_VIDEO
    }

    fn is_hardware(&self) -> bool {
        true
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        self.check(asset.stream()).map_err(DecodeError::Unsupported)?;
        let inner = self.0.create_wgpu_textures_decoder_h264(DecoderParameters::default());
        Ok(Box::new(Opened {
            inner: inner.map_err(refusal)?,
            vetter: Vetter::default(),
            outbox: Outbox::default(),
        }))
    }
}

/// Its errors do not tell damage from what it lacks. The next decoder will.
fn refusal(error: DecoderError) -> DecodeError {
    DecodeError::Unsupported(error.to_string())
}

struct Opened {
    inner: WgpuTexturesDecoder,
    vetter: Vetter,
    outbox: Outbox,
}

impl Decoder for Opened {
    fn framing(&self) -> Framing {
        Framing::AnnexB
    }

    fn holds_pictures_back(&self) -> bool {
        false
    }

    fn send(&mut self, unit: AccessUnit) -> Result<Sent, DecodeError> {
        if self.outbox.is_full() {
            return Ok(Sent::Full);
        }
        let AccessUnit { bytes: sample, frame, label, .. } = unit;
        (self.vetter.vet(sample)).map_err(|fault| {
            DecodeError::Unsupported(format!("gpu-video {fault} (frame {frame})"))
        })?;
        let chunk = EncodedInputChunk { data: sample, pts: Some(frame.0.into()) };
        // Its "flush" empties the parser and the reordering queue, and keeps the references. So
        // each picture comes out at once, in decode order.
        for event in [DecoderEvent::DecodeChunk(chunk), DecoderEvent::Flush] {
            for picture in self.inner.process_event(event).map_err(refusal)? {
                self.outbox.put(Box::new(Nv12Texture(picture.data)), label);
            }
        }
        Ok(Sent::Taken)
    }

    fn receive(&mut self, is_wanted: IsWanted) -> Result<Received, DecodeError> {
        Ok(self.outbox.receive(is_wanted))
    }

    fn drain(&mut self) -> Result<(), DecodeError> {
        self.outbox.drain();
        Ok(())
    }

    fn reset(&mut self) -> Result<(), DecodeError> {
        // The IDR that follows clears the references.
        self.outbox.reset();
        Ok(())
    }
}

/// A picture that is complete, in a texture of its own.
pub(crate) struct Nv12Texture(pub(crate) wgpu::Texture);

impl Surface for Nv12Texture {
    fn size(&self) -> Size {
        Size::new(self.0.width(), self.0.height())
    }

    fn planes(&self) -> Result<Planes<'_>, &'static str> {
        Err("a Vulkan Video texture")
    }
}
