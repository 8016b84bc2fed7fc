//! Decoding on the graphics card.

use std::{ffi::CStr, ptr};

use anyhow::Result;
use ffmpeg_next::ffi;

use crate::ffmpeg::{decode::Decoder, demux::Demuxer, init};

/// The platforms' own APIs, best first.
const ACCELERATORS: [&CStr; 5] = [c"videotoolbox", c"d3d11va", c"dxva2", c"cuda", c"vaapi"];

/// An open device of one of FFmpeg's hardware APIs.
pub struct Accelerator(*mut ffi::AVBufferRef);

// SAFETY: references are counted atomically, and a device may serve several decoders at once.
unsafe impl Send for Accelerator {}
// SAFETY: as above.
unsafe impl Sync for Accelerator {}

impl Accelerator {
    /// Each API that this FFmpeg has, and its device if the machine has one.
    pub fn all() -> impl Iterator<Item = (&'static str, Option<Self>)> {
        init();
        ACCELERATORS.into_iter().filter_map(|name| {
            // SAFETY: the name is terminated, and a device is only kept if it was made.
            let device = unsafe {
                use ffi::AVHWDeviceType::AV_HWDEVICE_TYPE_NONE as NONE;
                let kind = ffi::av_hwdevice_find_type_by_name(name.as_ptr());
                let next = |kind: &_| Some(ffi::av_hwdevice_iterate_types(*kind));
                let built_in = std::iter::successors(next(&NONE), next);
                built_in.take_while(|&it| it != NONE).find(|&it| it == kind)?;
                let mut device = ptr::null_mut();
                let code =
                    ffi::av_hwdevice_ctx_create(&mut device, kind, ptr::null(), ptr::null_mut(), 0);
                (code >= 0).then(|| Self(device))
            };
            Some((name.to_str().ok()?, device))
        })
    }

    /// FFmpeg decodes in software all the same if the device does not take the stream.
    pub fn decoder(&self, demuxer: &Demuxer, stream: usize) -> Result<Decoder> {
        Decoder::open_with(demuxer, stream, None, false, |context| {
            // SAFETY: the context is not open yet, and frees the new reference.
            unsafe { (*context.as_mut_ptr()).hw_device_ctx = ffi::av_buffer_ref(self.0) };
        })
    }
}

impl Drop for Accelerator {
    fn drop(&mut self) {
        // SAFETY: the reference is this value's own.
        unsafe { ffi::av_buffer_unref(&mut self.0) };
    }
}
