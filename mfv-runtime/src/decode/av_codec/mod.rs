//! OpenHarmony's AVCodec, at API level 12.
//!
//! The rules are in "Video Decoding" of the AVCodec Kit:
//! <https://gitee.com/openharmony/docs/blob/master/en/application-dev/media/avcodec/video-decoding.md>.

// The NDK is C.
#![allow(unsafe_code)]

mod capability;
mod format;
mod inbox;
mod native_image;

#[cfg(av_codec)]
mod sys {
    pub(super) use ohos_media_sys::{
        avbuffer::*, avbuffer_info::*, avcapability::*, avcodec_base::*, avcodec_videodecoder::*,
        averrors::*, avformat::*,
    };
    pub(super) use ohos_sys_opaque_types::{OH_NativeImage, OHNativeWindow, OHNativeWindowBuffer};
    pub(super) use ohos_window_sys::{
        OHNativeErrorCode,
        native_buffer::native_buffer::*,
        native_image::*,
        native_window::{
            OH_NativeWindow_NativeObjectReference, OH_NativeWindow_NativeObjectUnreference,
        },
    };

    // `deviceinfo.h`
    #[link(name = "deviceinfo_ndk.z")]
    unsafe extern "C" {
        pub(super) fn OH_GetVersionId() -> *const std::ffi::c_char;
        pub(super) fn OH_GetDisplayVersion() -> *const std::ffi::c_char;
    }
}

use std::{ffi::CStr, ptr, sync::Arc};

use mfv_format::Asset;

use super::{
    DecodeError, Sent,
    buffer_queue::{Codec, Content, Event, Output, OutputFormat, Packet, Result, fail, refuse},
};
#[cfg(not(av_codec))]
use crate::testing::mobile::open_harmony as sys;
use capability::Capability;
use format::Format;
use inbox::{Buffer, Inbox, News};
use native_image::NativeImage;
use sys::{OH_AVCodecBufferAttr, OH_AVCodecBufferFlags, OH_AVErrCode};

pub(crate) struct AvCodec {
    handle: *mut sys::OH_AVCodec,
    inbox: Arc<Inbox>,
    image: Option<Arc<NativeImage>>,
    /// The height of the output buffers, in buffer mode, once one has come.
    buffer_rows: Option<u32>,
}

// SAFETY: a decoder locks itself, and is meant to be fed and emptied by different threads.
unsafe impl Send for AvCodec {}
// SAFETY: the same.
unsafe impl Sync for AvCodec {}

fn check(call: &str, code: OH_AVErrCode) -> Result<()> {
    match code {
        OH_AVErrCode::AV_ERR_OK => Ok(()),
        // No call here is made out of turn, so it is the system that has changed the state.
        OH_AVErrCode::AV_ERR_SERVICE_DIED | OH_AVErrCode::AV_ERR_INVALID_STATE => {
            Err(DecodeError::Lost)
        }
        OH_AVErrCode::AV_ERR_NO_MEMORY => refuse("the hardware is fully in use"),
        OH_AVErrCode(code) => fail(format!("{call} failed with {code}")),
    }
}

/// # Safety
///
/// The buffer is an output in buffer mode, and the caller's.
unsafe fn rows_of(buffer: *mut sys::OH_AVBuffer) -> Option<u32> {
    // SAFETY: the native buffer comes with a reference for us. A configuration is only numbers.
    unsafe {
        let native = ptr::NonNull::new(sys::OH_AVBuffer_GetNativeBuffer(buffer))?.as_ptr();
        let mut config: sys::OH_NativeBuffer_Config = std::mem::zeroed();
        sys::OH_NativeBuffer_GetConfig(native, &mut config);
        sys::OH_NativeBuffer_Unreference(native);
        config.height.try_into().ok()
    }
}

impl AvCodec {
    /// An error that came by callback is the cause of a call's failure, so it goes first.
    fn check(&self, call: &str, code: OH_AVErrCode) -> Result<()> {
        self.inbox.check().and_then(|()| check(call, code))
    }
}

// SAFETY: an output buffer is the client's until it is freed, flushed or destroyed.
unsafe impl Codec for AvCodec {
    const NAME: &'static str = "av-codec";
    const NAME_WITH_WINDOW: &'static str = "av-codec-surface";
    type Window = NativeImage;

    fn device() -> String {
        // SAFETY: each is null or a string that the system keeps.
        let texts = unsafe {
            [sys::OH_GetVersionId(), sys::OH_GetDisplayVersion()]
                .map(|text| if text.is_null() { c"" } else { CStr::from_ptr(text) })
        };
        texts.map(CStr::to_string_lossy).join(" ")
    }

    fn start(asset: &Asset, image: Option<Arc<NativeImage>>, rate: Option<i32>) -> Result<Self> {
        let capability = Capability::taking(asset.stream())?;
        let format = Format::describing(asset, capability.pixel_format(image.is_some())?)?;
        if let Some(rate) = rate {
            format.set_rate(rate);
        }
        // SAFETY: the calls are in the order of the guide. The inbox and the window outlive the
        // decoder, whose destruction waits for its callbacks.
        unsafe {
            let handle = sys::OH_VideoDecoder_CreateByName(capability.name());
            if handle.is_null() {
                return refuse("the system has no H.264 decoder to spare");
            }
            let codec = Self { handle, inbox: Arc::default(), image, buffer_rows: None };
            let inbox = Arc::as_ptr(&codec.inbox).cast_mut().cast();
            let code = sys::OH_VideoDecoder_RegisterCallback(handle, inbox::CALLBACKS, inbox);
            codec.check("RegisterCallback", code)?;
            codec.check("Configure", sys::OH_VideoDecoder_Configure(handle, format.handle))?;
            if let Some(image) = &codec.image {
                codec.check(
                    "SetSurface",
                    sys::OH_VideoDecoder_SetSurface(handle, image.window()?),
                )?;
            }
            codec.check("Prepare", sys::OH_VideoDecoder_Prepare(handle))?;
            codec.check("Start", sys::OH_VideoDecoder_Start(handle))?;
            Ok(codec)
        }
    }

    fn queue(&mut self, packet: Packet) -> Result<Sent> {
        let Some(Buffer { index, handle }) = self.inbox.input()? else { return Ok(Sent::Full) };
        let flags = match packet.content {
            Content::ParameterSets => OH_AVCodecBufferFlags::CODEC_DATA,
            Content::Sample => OH_AVCodecBufferFlags::NONE,
            Content::End => OH_AVCodecBufferFlags::EOS,
        };
        let (pts, size) = (packet.microseconds, packet.bytes.len() as i32);
        let attributes = OH_AVCodecBufferAttr { pts, size, offset: 0, flags: flags.0 };
        // SAFETY: the buffer is ours until it is pushed.
        unsafe {
            let capacity = sys::OH_AVBuffer_GetCapacity(handle).max(0) as usize;
            packet.copy_to(sys::OH_AVBuffer_GetAddr(handle), capacity)?;
            self.check("SetBufferAttr", sys::OH_AVBuffer_SetBufferAttr(handle, &attributes))?;
            self.check(
                "PushInputBuffer",
                sys::OH_VideoDecoder_PushInputBuffer(self.handle, index),
            )?;
        }
        Ok(Sent::Taken)
    }

    fn dequeue(&mut self) -> Result<Option<Event>> {
        let Buffer { index, handle } = match self.inbox.news()? {
            None => return Ok(None),
            Some(News::StreamChanged) => {
                self.buffer_rows = None;
                return Ok(Some(Event::FormatChanged));
            }
            Some(News::Output(buffer)) => buffer,
        };
        let mut attributes = OH_AVCodecBufferAttr { pts: 0, size: 0, offset: 0, flags: 0 };
        // SAFETY: the buffer is ours until it is freed. With a surface it has no memory to ask for.
        let bytes = unsafe {
            self.check("GetBufferAttr", sys::OH_AVBuffer_GetBufferAttr(handle, &mut attributes))?;
            let [offset, size] = [attributes.offset, attributes.size].map(|it| it.max(0) as usize);
            if self.image.is_some() || size == 0 {
                ptr::slice_from_raw_parts(ptr::null(), size)
            } else {
                self.buffer_rows = self.buffer_rows.or_else(|| rows_of(handle));
                let room =
                    (sys::OH_AVBuffer_GetCapacity(handle).max(0) as usize).checked_sub(offset);
                let start = sys::OH_AVBuffer_GetAddr(handle);
                let room = room.filter(|_| !start.is_null()).ok_or(DecodeError::Lost)?;
                // The guide reads the planes by their strides, whatever `size` says.
                ptr::slice_from_raw_parts(start.add(offset).cast_const(), room)
            }
        };
        let is_last = attributes.flags & OH_AVCodecBufferFlags::EOS.0 != 0;
        Ok(Some(Event::Output(Output {
            index: index as usize,
            microseconds: attributes.pts,
            // A surface's pictures may have no size.
            has_picture: attributes.size > 0 || (self.image.is_some() && !is_last),
            bytes,
            is_last,
        })))
    }

    fn format(&mut self) -> Result<OutputFormat> {
        // SAFETY: the decoder is alive, and the format is the caller's.
        let format = unsafe { Format::own(sys::OH_VideoDecoder_GetOutputDescription(self.handle)) };
        let mut format = format?.as_output();
        // It is missing where the allocator does not say where the planes are. The system itself
        // then goes by the buffer's height: see `hdecoder.cpp`.
        if format.slice_height == 0 {
            format.slice_height = self.buffer_rows.unwrap_or(0);
        }
        Ok(format)
    }

    fn release(&self, index: usize, render: bool) -> Result<()> {
        let (name, call): (_, unsafe extern "C" fn(_, _) -> _) = match render {
            true => ("RenderOutputBuffer", sys::OH_VideoDecoder_RenderOutputBuffer),
            false => ("FreeOutputBuffer", sys::OH_VideoDecoder_FreeOutputBuffer),
        };
        // SAFETY: the decoder is alive, and checks the index.
        self.check(name, unsafe { call(self.handle, index as u32) })
    }

    fn flush(&mut self) -> Result<()> {
        // SAFETY: the decoder has been started.
        unsafe {
            self.check("Flush", sys::OH_VideoDecoder_Flush(self.handle))?;
            // Only now: callbacks go on until the flush returns, and it voids all their buffers.
            self.inbox.forget_buffers();
            self.check("Start", sys::OH_VideoDecoder_Start(self.handle))
        }
    }
}

impl Drop for AvCodec {
    fn drop(&mut self) {
        // SAFETY: it is ours, and may be destroyed in any state.
        unsafe { sys::OH_VideoDecoder_Destroy(self.handle) };
    }
}
