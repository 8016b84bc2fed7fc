//! A `VTDecompressionSession`, used synchronously: a sample goes in, and its image comes out.

use std::{
    ffi::c_void,
    ptr,
    sync::{Arc, Mutex, PoisonError},
};

use mfv_format::Stream;

use super::{
    object::{Object, check},
    sys::{self, Ref, Status, Time},
};
use crate::decode::DecodeError;

/// What the callback left. It may run on a thread of the system's.
type Inbox = Mutex<Option<(Status, Option<Object>)>>;

pub(super) struct Session {
    session: Object,
    format: Object,
    /// After `session`, which has its address.
    inbox: Arc<Inbox>,
}

impl Session {
    pub(super) fn new(
        stream: &Stream,
        pixel_format: u32,
        for_metal: bool,
    ) -> Result<Self, DecodeError> {
        let format = describe(stream)?;
        let attributes = image_attributes(pixel_format, for_metal)?;
        let inbox = Arc::<Inbox>::default();
        let callback = sys::Callback { function: deliver, context: Arc::as_ptr(&inbox).cast() };
        // With no specification, hardware is used where there is any, from macOS 10.15 on: see
        // kVTVideoDecoderSpecification_EnableHardwareAcceleratedVideoDecoder.
        // SAFETY: the record is copied, and the inbox outlives the session.
        let session = Object::create("start a session", |out| unsafe {
            let (format, attributes) = (format.raw(), attributes.raw());
            sys::VTDecompressionSessionCreate(
                Ref::NULL,
                format,
                Ref::NULL,
                attributes,
                &callback,
                out,
            )
        })?;
        Ok(Self { session, format, inbox })
    }

    /// Returns a `CVPixelBuffer`, if one is wanted.
    pub(super) fn decode(
        &mut self,
        sample: &[u8],
        is_wanted: bool,
    ) -> Result<Option<Object>, DecodeError> {
        let sample = self.wrap(sample)?;
        let flags = if is_wanted { 0 } else { sys::DO_NOT_OUTPUT };
        // With these flags, the callback has run when this returns (VTDecompressionSessionDecodeFrame).
        // That also avoids a known deadlock of asynchronous decoding in the background.
        // SAFETY: both objects are alive, and the pointers may be null.
        let returned = unsafe {
            let (session, sample) = (self.session.raw(), sample.raw());
            sys::VTDecompressionSessionDecodeFrame(
                session,
                sample,
                flags,
                ptr::null(),
                ptr::null_mut(),
            )
        };
        // That page promises no callback with an error, but both can come. So the callback is
        // given nothing to free, and its image is taken first.
        let delivered = self.inbox.lock().unwrap_or_else(PoisonError::into_inner).take();
        let (status, image) = delivered.unwrap_or_default();
        check("decode", returned)?;
        check("decode", status)?;
        if is_wanted && image.is_none() {
            return Err(DecodeError::Failed("it dropped a frame".into()));
        }
        // The flag is only a hint.
        Ok(image.filter(|_| is_wanted))
    }

    /// A `CMSampleBuffer` with its own copy, since the decoder may keep it after the call.
    fn wrap(&self, sample: &[u8]) -> Result<Object, DecodeError> {
        let (what, length) = ("copy a sample", sample.len());
        // SAFETY: with no memory given, the block allocates its own. The feeder sends no empty sample.
        let block = Object::create(what, |out| unsafe {
            sys::CMBlockBufferCreateWithMemoryBlock(
                Ref::NULL,
                ptr::null_mut(),
                length,
                Ref::NULL,
                ptr::null(),
                0,
                length,
                sys::ALLOCATE_NOW,
                out,
            )
        })?;
        // SAFETY: both hold `length` bytes.
        check(what, unsafe {
            sys::CMBlockBufferReplaceDataBytes(sample.as_ptr(), block.raw(), 0, length)
        })?;
        // SAFETY: there is one size and no timing, which only temporal processing needs.
        Object::create(what, |out| unsafe {
            let (block, format) = (block.raw(), self.format.raw());
            sys::CMSampleBufferCreateReady(
                Ref::NULL,
                block,
                format,
                1,
                0,
                ptr::null(),
                1,
                &length,
                out,
            )
        })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Others may have retained it, so a release alone does not end it
        // (VTDecompressionSessionInvalidate).
        // SAFETY: the session is alive.
        unsafe { sys::VTDecompressionSessionInvalidate(self.session.raw()) }
    }
}

unsafe extern "C" fn deliver(
    inbox: *const c_void,
    _: *const c_void,
    status: Status,
    _: u32,
    image: Ref,
    _: Time,
    _: Time,
) {
    // SAFETY: the inbox outlives the session. The image is null, or lent for this call
    // (VTDecompressionOutputCallback).
    let (inbox, image) = unsafe { (&*inbox.cast::<Inbox>(), Object::retain(image)) };
    *inbox.lock().unwrap_or_else(PoisonError::into_inner) = Some((status, image));
}

fn describe(stream: &Stream) -> Result<Object, DecodeError> {
    let sets = stream.sequence_parameter_sets().chain(stream.picture_parameter_sets());
    let (sets, sizes): (Vec<_>, Vec<_>) = sets.map(|set| (set.as_ptr(), set.len())).unzip();
    // SAFETY: each set has its size, and is copied.
    Object::create("read the parameter sets", |out| unsafe {
        sys::CMVideoFormatDescriptionCreateFromH264ParameterSets(
            Ref::NULL,
            sets.len(),
            sets.as_ptr(),
            sizes.as_ptr(),
            stream.nal_length_size() as _,
            out,
        )
    })
}

/// No size is asked for, since any other than the decoder's own would be met by scaling.
fn image_attributes(pixel_format: u32, for_metal: bool) -> Result<Object, DecodeError> {
    let number = Object::number(pixel_format)?;
    // SAFETY: every key is a constant, and every value is a constant or a local.
    unsafe {
        let defaults = Object::dictionary(&[])?;
        let mut entries = vec![(sys::kCVPixelBufferPixelFormatTypeKey, number.raw())];
        if for_metal {
            entries.push((sys::kCVPixelBufferMetalCompatibilityKey, sys::kCFBooleanTrue));
            entries.push((sys::kCVPixelBufferIOSurfacePropertiesKey, defaults.raw()));
        }
        Object::dictionary(&entries)
    }
}
