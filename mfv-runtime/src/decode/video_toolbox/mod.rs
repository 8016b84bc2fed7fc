//! VideoToolbox, on iOS and macOS. Each picture comes out at once, so in decode order.

// The frameworks are C.
#![allow(unsafe_code)]

mod image;
mod object;
mod session;
pub(crate) mod sys;

#[cfg(any(video_toolbox_paired, test))]
use std::ffi::c_void;
use std::{ffi::CStr, ptr};

use mfv_format::{Asset, Size};

#[cfg(any(video_toolbox_paired, test))]
pub(crate) use image::MetalPicture;

use super::{
    AccessUnit, Backend, DecodeError, Decoder, Framing, IsWanted, Label, Received, Sent, Surface,
    bitstream,
};
use image::{Image, Locked, TextureCache};
use object::{Object, Pool};
use session::Session;

pub(crate) struct VideoToolbox {
    /// The `MTLDevice` that pictures stay on, if any.
    device: Option<Object>,
}

impl VideoToolbox {
    /// Its pictures are planes in memory.
    pub(crate) fn new() -> Self {
        Self { device: None }
    }

    /// Its pictures are [`MetalPicture`]s.
    ///
    /// # Safety
    ///
    /// `device` must be a live `id<MTLDevice>`. It is retained.
    #[cfg(any(video_toolbox_paired, test))]
    pub(crate) unsafe fn on_metal(device: *const c_void) -> Self {
        // SAFETY: the caller's promise.
        Self { device: unsafe { Object::retain(sys::Ref(device)) } }
    }
}

impl Backend for VideoToolbox {
    fn name(&self) -> &'static str {
        if self.device.is_some() { "video-toolbox-metal" } else { "video-toolbox" }
    }

    fn is_hardware(&self) -> bool {
        true
    }

    /// The decoder and its driver are a part of the system.
    fn device(&self) -> String {
        [c"hw.machine", c"hw.model", c"kern.osversion"].map(system_text).join(" ")
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        let (stream, _pool) = (asset.stream(), Pool::new());
        // Apple does not say where such a picture lies in its buffer.
        if bitstream::crop_origin(stream) != [0; 2] {
            return Err(DecodeError::Unsupported("it cannot crop at the left or the top".into()));
        }
        // Any range but the one in the stream's own header is met by converting, which loses levels.
        let pixel_format =
            if bitstream::is_full_range(stream) { sys::NV12_FULL } else { sys::NV12_LIMITED };
        let cache = self.device.as_ref().map(TextureCache::new).transpose()?;
        let session =
            Session::new(stream, pixel_format, cache.is_some()).map_err(|error| match error {
                // Any code here may only mean that this clip is too large.
                DecodeError::Failed(reason) => DecodeError::Unsupported(reason),
                other => other,
            })?;
        let size = stream.size();
        Ok(Box::new(Opened {
            session,
            cache,
            pixel_format,
            size,
            decoded: None,
            is_draining: false,
        }))
    }
}

fn system_text(name: &CStr) -> String {
    let mut value = [0u8; 128];
    let mut length = value.len() - 1;
    // SAFETY: it writes no more than `length` bytes, and sets nothing.
    unsafe {
        sys::sysctlbyname(name.as_ptr(), value.as_mut_ptr().cast(), &mut length, ptr::null_mut(), 0)
    };
    CStr::from_bytes_until_nul(&value).unwrap_or_default().to_string_lossy().into()
}

struct Opened {
    session: Session,
    cache: Option<TextureCache>,
    pixel_format: u32,
    size: Size,
    /// The last sample's label and `CVPixelBuffer`, until they are received.
    decoded: Option<(Label, Option<Object>)>,
    is_draining: bool,
}

impl Decoder for Opened {
    fn framing(&self) -> Framing {
        Framing::LengthPrefixed
    }

    fn holds_pictures_back(&self) -> bool {
        false
    }

    fn send(&mut self, unit: AccessUnit) -> Result<Sent, DecodeError> {
        if self.decoded.is_some() {
            return Ok(Sent::Full);
        }
        let _pool = Pool::new();
        self.decoded = Some((unit.label, self.session.decode(unit.bytes, unit.is_wanted)?));
        Ok(Sent::Taken)
    }

    fn receive(&mut self, is_wanted: IsWanted) -> Result<Received, DecodeError> {
        let Some((label, buffer)) = self.decoded.take() else {
            return Ok(if self.is_draining { Received::Drained } else { Received::Pending });
        };
        let (label, _pool) = (Some(label), Pool::new());
        let Some(buffer) = buffer.filter(|_| is_wanted(label)) else {
            return Ok(Received::Unwanted { label });
        };
        let image = Image::new(buffer, self.pixel_format, self.size)?;
        // Mapped here and not by the renderer, so that a refusal still leads to the next decoder.
        let surface: Box<dyn Surface> = match &self.cache {
            Some(cache) => Box::new(cache.map(image)?),
            None => Box::new(Locked::new(image)?),
        };
        Ok(Received::Picture { surface, label })
    }

    fn drain(&mut self) -> Result<(), DecodeError> {
        self.is_draining = true;
        Ok(())
    }

    fn reset(&mut self) -> Result<(), DecodeError> {
        // Nothing is inside the session, and the IDR that follows clears its references.
        (self.decoded, self.is_draining) = (None, false);
        Ok(())
    }
}
