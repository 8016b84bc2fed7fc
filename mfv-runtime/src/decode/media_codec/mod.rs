//! Android's MediaCodec, in synchronous mode.
//!
//! <https://developer.android.com/reference/android/media/MediaCodec> has the rules, and
//! <https://developer.android.com/ndk/reference/group/media> the functions.

// The NDK is C.
#![allow(unsafe_code)]

mod format;
mod image_reader;
mod ndk;

use std::{
    ffi::{CStr, CString},
    ptr,
    sync::{Arc, Mutex, PoisonError},
};

use mfv_format::Asset;
use ndk_sys::{AMediaCodec, AMediaCodecBufferInfo, media_status_t as Status};

use super::{
    DecodeError, Sent,
    buffer_queue::{
        Codec, Content, Event, Output, OutputFormat, Packet, Result, fail, input_capacity, refuse,
    },
};
use format::Format;
use image_reader::ImageReader;
use ndk::{Ndk, Store};

const AVC: &CStr = c"video/avc";

pub(crate) struct MediaCodec {
    ndk: &'static Ndk,
    handle: *mut AMediaCodec,
    reader: Option<Arc<ImageReader>>,
}

// SAFETY: each call is a message to the codec's own thread.
unsafe impl Send for MediaCodec {}
// SAFETY: the same.
unsafe impl Sync for MediaCodec {}

fn check(call: &str, status: Status) -> Result<()> {
    match status {
        Status::AMEDIA_OK => Ok(()),
        Status::AMEDIACODEC_ERROR_RECLAIMED => Err(DecodeError::Lost),
        Status::AMEDIACODEC_ERROR_INSUFFICIENT_RESOURCE => refuse("the hardware is fully in use"),
        Status(code) => fail(format!("{call} failed with {code}")),
    }
}

/// What a dequeue returned. Two of the errors are positive, and would pass for indices.
fn index(call: &str, result: isize) -> Result<Option<usize>> {
    const FIRST_ERROR: isize = Status::AMEDIACODEC_ERROR_INSUFFICIENT_RESOURCE.0 as isize;
    match result {
        0..FIRST_ERROR => Ok(Some(result as usize)),
        _ => match result as i32 {
            ndk_sys::AMEDIACODEC_INFO_TRY_AGAIN_LATER
            | ndk_sys::AMEDIACODEC_INFO_OUTPUT_BUFFERS_CHANGED => Ok(None),
            code => check(call, Status(code)).map(|()| None),
        },
    }
}

/// Whether it is one of Android's own.
fn is_software(name: &CStr) -> bool {
    ["c2.android.", "OMX.google."].iter().any(|start| name.to_bytes().starts_with(start.as_bytes()))
}

/// The first hardware decoder that says it takes the format.
fn choose(store: &Store, format: &Format) -> Option<CString> {
    // `NdkMediaCodecStore.cpp` fills its list on first use with no lock, and the entries move as
    // it grows.
    static LIST: Mutex<()> = Mutex::new(());
    let _alone = LIST.lock().unwrap_or_else(PoisonError::into_inner);
    let mut entry = ptr::null();
    // SAFETY: the search starts from null and goes on from its last answer. Android owns the
    // entries and their names.
    unsafe {
        while (store.next_decoder)(format.handle, &mut entry) == Status::AMEDIA_OK {
            let name = CStr::from_ptr((store.name)(entry).as_ref()?);
            if !is_software(name) {
                return Some(name.into());
            }
        }
    }
    None
}

impl MediaCodec {
    /// The codec of that name, or else the device's first.
    fn create(ndk: &'static Ndk, name: Option<&CStr>) -> Result<Self> {
        // SAFETY: the strings are terminated, and the name is given back after its last use.
        unsafe {
            let handle = match name {
                Some(name) => (ndk.AMediaCodec_createCodecByName)(name.as_ptr()),
                None => (ndk.AMediaCodec_createDecoderByType)(AVC.as_ptr()),
            };
            if handle.is_null() {
                return refuse("the system has no H.264 decoder to spare");
            }
            let (codec, mut name) = (Self { ndk, handle, reader: None }, ptr::null_mut());
            check("getName", (ndk.AMediaCodec_getName)(handle, &mut name))?;
            let owned = CString::from(CStr::from_ptr(name));
            (ndk.AMediaCodec_releaseName)(handle, name);
            if is_software(&owned) {
                return refuse(format!("{} is not hardware", owned.to_string_lossy()));
            }
            Ok(codec)
        }
    }

    fn run(mut self, format: &Format, reader: Option<Arc<ImageReader>>) -> Result<Self> {
        let window = reader.as_ref().map_or(Ok(ptr::null_mut()), |reader| reader.window())?;
        let (ndk, handle) = (self.ndk, self.handle);
        self.reader = reader;
        // SAFETY: the codec is new, and the window outlives it.
        unsafe {
            let no_crypto = ptr::null_mut();
            let status = (ndk.AMediaCodec_configure)(handle, format.handle, window, no_crypto, 0);
            check("configure", status)?;
            check("start", (ndk.AMediaCodec_start)(handle))?;
        }
        Ok(self)
    }
}

// SAFETY: an output buffer is the client's until it is released, flushed or deleted.
unsafe impl Codec for MediaCodec {
    const NAME: &'static str = "media-codec";
    const NAME_WITH_WINDOW: &'static str = "media-codec-surface";
    type Window = ImageReader;

    fn device() -> String {
        // The fingerprint says the same, but can be too long for a property's buffer.
        let names = [
            c"ro.product.manufacturer",
            c"ro.product.model",
            c"ro.board.platform",
            c"ro.build.id",
            c"ro.build.version.incremental",
            c"ro.vendor.build.version.incremental",
        ];
        names.map(ndk::property).join(" ")
    }

    fn start(asset: &Asset, reader: Option<Arc<ImageReader>>, rate: Option<i32>) -> Result<Self> {
        let (ndk, stream) = (Ndk::get()?, asset.stream());
        let format = Format::describing(ndk, asset)?;
        // Before Android 16 only Java can ask, and a refusal to configure has to do.
        let name = match Store::get().map(|store| choose(&store, &format)) {
            Some(None) => {
                return refuse(format!(
                    "no hardware takes {} at {}",
                    stream.profile(),
                    stream.size()
                ));
            }
            chosen => chosen.flatten(),
        };
        format.set(c"max-input-size", input_capacity(asset));
        if let Some(rate) = rate {
            format.set(c"frame-rate", rate);
            // With room for seeks, for catching up and for double speed.
            format.set(c"operating-rate", rate.saturating_mul(2));
            // Real time. At any other priority the rate is no promise.
            format.set(c"priority", 0);
        }
        let create = || Self::create(ndk, name.as_deref());
        if reader.is_some() {
            // "Using an Output Surface": from Android 10 it drops frames unless told not to.
            format.set(c"allow-frame-drop", 0);
            return create()?.run(&format, reader);
        }
        // A codec that has refused a format is in its error state, so each gets a new one.
        let [preferred @ .., last] = format::COLOR_FORMATS;
        for color_format in preferred {
            format.set(c"color-format", color_format);
            match create()?.run(&format, None) {
                Err(DecodeError::Unsupported(_) | DecodeError::Failed(_)) => {}
                settled => return settled,
            }
        }
        format.set(c"color-format", last);
        create()?.run(&format, None)
    }

    fn queue(&mut self, packet: Packet) -> Result<Sent> {
        let Self { ndk, handle, .. } = *self;
        let flags = match packet.content {
            Content::ParameterSets => ndk_sys::AMEDIACODEC_BUFFER_FLAG_CODEC_CONFIG,
            Content::Sample => 0,
            Content::End => ndk_sys::AMEDIACODEC_BUFFER_FLAG_END_OF_STREAM,
        };
        let (length, time, mut capacity) = (packet.bytes.len(), packet.microseconds as u64, 0);
        // SAFETY: the codec has been started, and a dequeued buffer is ours until it is queued.
        unsafe {
            let result = (ndk.AMediaCodec_dequeueInputBuffer)(handle, 0);
            let Some(at) = index("dequeueInputBuffer", result)? else { return Ok(Sent::Full) };
            let start = (ndk.AMediaCodec_getInputBuffer)(handle, at, &mut capacity);
            packet.copy_to(start, capacity)?;
            let status = (ndk.AMediaCodec_queueInputBuffer)(handle, at, 0, length, time, flags);
            check("queueInputBuffer", status).map(|()| Sent::Taken)
        }
    }

    fn dequeue(&mut self) -> Result<Option<Event>> {
        let Self { ndk, handle, .. } = *self;
        let mut info =
            AMediaCodecBufferInfo { offset: 0, size: 0, presentationTimeUs: 0, flags: 0 };
        // SAFETY: the codec has been started.
        let result = unsafe { (ndk.AMediaCodec_dequeueOutputBuffer)(handle, &mut info, 0) };
        if result == ndk_sys::AMEDIACODEC_INFO_OUTPUT_FORMAT_CHANGED as isize {
            return Ok(Some(Event::FormatChanged));
        }
        let Some(index) = index("dequeueOutputBuffer", result)? else { return Ok(None) };
        // Unlike Java's buffer, the pointer has `info.offset` in it already, and the size that comes
        // with it is not the data's: see `AMediaCodec_getOutputBuffer`.
        let start = match self.reader {
            // SAFETY: the buffer has just been dequeued.
            None => unsafe { (ndk.AMediaCodec_getOutputBuffer)(handle, index, &mut 0) },
            Some(_) => ptr::null_mut(),
        };
        Ok(Some(Event::Output(Output {
            index,
            microseconds: info.presentationTimeUs,
            // An empty buffer never reaches a window: see `MediaCodec::onReleaseOutputBuffer`.
            has_picture: info.size > 0,
            bytes: ptr::slice_from_raw_parts(start, info.size.max(0) as usize),
            is_last: info.flags & ndk_sys::AMEDIACODEC_BUFFER_FLAG_END_OF_STREAM != 0,
        })))
    }

    fn format(&mut self) -> Result<OutputFormat> {
        let Self { ndk, handle, .. } = *self;
        // SAFETY: the codec has been started, and the format is the caller's.
        Ok(unsafe { Format::own(ndk, (ndk.AMediaCodec_getOutputFormat)(handle)) }?.as_output())
    }

    fn release(&self, index: usize, render: bool) -> Result<()> {
        // SAFETY: the codec is alive, and checks the index.
        let status =
            unsafe { (self.ndk.AMediaCodec_releaseOutputBuffer)(self.handle, index, render) };
        check("releaseOutputBuffer", status)
    }

    fn flush(&mut self) -> Result<()> {
        // SAFETY: the codec has been started. In synchronous mode it goes on by itself.
        check("flush", unsafe { (self.ndk.AMediaCodec_flush)(self.handle) })
    }
}

impl Drop for MediaCodec {
    fn drop(&mut self) {
        // SAFETY: it is ours, and may be deleted in any state.
        unsafe { (self.ndk.AMediaCodec_delete)(self.handle) };
    }
}
