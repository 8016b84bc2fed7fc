//! The NDK's media functions. Pointers to results and strings must be valid, as in C.

#![allow(unsafe_op_in_unsafe_fn)]

use std::{
    ffi::{CStr, c_char, c_int, c_long, c_void},
    sync::atomic::{AtomicU32, Ordering::SeqCst},
    time::Duration,
};

use ndk_sys::{
    AHardwareBuffer, AHardwareBuffer_Desc, AImage, AImageReader, AMediaCodec,
    AMediaCodecBufferInfo, AMediaCrypto, AMediaFormat, ANativeWindow, media_status_t as Status,
};

use super::{
    Answer, Format, Layout, Refusal, Showing, Window, call,
    codec::{Geometry, News, State, size_in},
    model, number, pointer, require, text,
};
use crate::decode::buffer_queue::Content;

/// The store lists the software decoder first.
static NAMES: [&CStr; 2] = [c"c2.android.avc.decoder", c"c2.vendor.avc.decoder"];
const FLEXIBLE: i32 = 0x7f42_0888;
const TRY_AGAIN: isize = ndk_sys::AMEDIACODEC_INFO_TRY_AGAIN_LATER as isize;

pub(crate) fn has_store() -> bool {
    model().has_store
}

pub(crate) fn property(name: &CStr) -> String {
    format!("<{}>", name.to_string_lossy())
}

fn code(refusal: Refusal) -> Status {
    match refusal {
        Refusal::TakenAway => Status::AMEDIACODEC_ERROR_RECLAIMED,
        Refusal::NoResources => Status::AMEDIACODEC_ERROR_INSUFFICIENT_RESOURCE,
        Refusal::Misuse(_) | Refusal::Unsupported => Status::AMEDIA_ERROR_UNKNOWN,
    }
}

fn status(answer: Answer<()>) -> Status {
    answer.map_or_else(code, |()| Status::AMEDIA_OK)
}

fn color_format() -> i32 {
    match model().layout {
        Layout::I420 => 19,
        Layout::Nv12 | Layout::Nv21 => 21,
        Layout::Tiled => 0x7fa3_0c03,
    }
}

pub(crate) unsafe extern "C" fn AMediaFormat_new() -> *mut AMediaFormat {
    pointer(call(|device| Ok(device.formats.add(Format::new()))))
}

pub(crate) unsafe extern "C" fn AMediaFormat_delete(format: *mut AMediaFormat) -> Status {
    status(call(|device| device.formats.remove(format.addr()).map(drop)))
}

pub(crate) unsafe extern "C" fn AMediaFormat_setInt32(
    format: *mut AMediaFormat,
    key: *const c_char,
    value: i32,
) {
    let _ = call(|device| Ok(device.formats.get(format.addr())?.insert(text(key), vec![value])));
}

pub(crate) unsafe extern "C" fn AMediaFormat_setString(
    format: *mut AMediaFormat,
    key: *const c_char,
    value: *const c_char,
) {
    let entry = format!("{}={}", text(key), text(value));
    let _ = call(|device| Ok(device.formats.get(format.addr())?.insert(entry, Vec::new())));
}

pub(crate) unsafe extern "C" fn AMediaFormat_getInt32(
    format: *mut AMediaFormat,
    key: *const c_char,
    out: *mut i32,
) -> bool {
    let value = call(|device| Ok(number(device.formats.get(format.addr())?, &text(key))));
    value.ok().flatten().map(|value| *out = value).is_some()
}

pub(crate) unsafe extern "C" fn AMediaFormat_getRect(
    format: *mut AMediaFormat,
    key: *const c_char,
    left: *mut i32,
    top: *mut i32,
    right: *mut i32,
    bottom: *mut i32,
) -> bool {
    let value = call(|device| Ok(device.formats.get(format.addr())?.get(&text(key)).cloned()));
    let Ok(Some(edges)) = value else { return false };
    [left, top, right, bottom].into_iter().zip(edges).for_each(|(out, edge)| *out = edge);
    true
}

pub(crate) unsafe extern "C" fn AMediaCodecStore_findNextDecoderForFormat(
    format: *const AMediaFormat,
    entry: *mut *const c_void,
) -> Status {
    // The real list is one for the process, and is built by whoever finds it empty, with no lock.
    static BUILDERS: AtomicU32 = AtomicU32::new(0);
    let is_alone = BUILDERS.fetch_add(1, SeqCst) == 0;
    std::thread::sleep(Duration::from_millis(2));
    BUILDERS.fetch_sub(1, SeqCst);
    let size = call(|device| {
        require(is_alone, "two threads were in the list of codecs")?;
        size_in(device.formats.get(format.addr())?)
    });
    let has_hardware = model().has_hardware && size.is_ok_and(|size| model().takes(size));
    let next = (*entry).addr() + 1;
    let is_found = next <= 1 + usize::from(has_hardware);
    *entry = pointer::<c_void>(Ok(if is_found { next } else { 0 }));
    if is_found { Status::AMEDIA_OK } else { Status::AMEDIA_ERROR_UNSUPPORTED }
}

pub(crate) unsafe extern "C" fn AMediaCodecInfo_getCanonicalName(
    entry: *const c_void,
) -> *const c_char {
    NAMES[entry.addr() - 1].as_ptr()
}

pub(crate) unsafe extern "C" fn AMediaCodec_createDecoderByType(
    mime: *const c_char,
) -> *mut AMediaCodec {
    pointer(call(|device| {
        require(text(mime) == "video/avc", "it asked for another codec")?;
        device.create_codec()
    }))
}

pub(crate) unsafe extern "C" fn AMediaCodec_createCodecByName(
    name: *const c_char,
) -> *mut AMediaCodec {
    pointer(call(|device| {
        require(CStr::from_ptr(name) == NAMES[1], "it asked for another codec")?;
        device.create_codec()
    }))
}

pub(crate) unsafe extern "C" fn AMediaCodec_delete(codec: *mut AMediaCodec) -> Status {
    status(call(|device| device.codecs.remove(codec.addr()).map(drop)))
}

pub(crate) unsafe extern "C" fn AMediaCodec_getName(
    codec: *mut AMediaCodec,
    name: *mut *mut c_char,
) -> Status {
    status(call(|device| {
        device.codecs.get(codec.addr())?;
        device.formats.add(Format::from([("a name".into(), Vec::new())]));
        *name = NAMES[usize::from(device.model.has_hardware)].as_ptr().cast_mut();
        Ok(())
    }))
}

pub(crate) unsafe extern "C" fn AMediaCodec_releaseName(
    _codec: *mut AMediaCodec,
    _name: *mut c_char,
) {
    let _ = call(|device| {
        let name = device.formats.alive.iter().find(|(_, it)| it.contains_key("a name"));
        device.formats.remove(name.map_or(0, |(&handle, _)| handle))
    });
}

pub(crate) unsafe extern "C" fn AMediaCodec_configure(
    codec: *mut AMediaCodec,
    format: *const AMediaFormat,
    window: *mut ANativeWindow,
    _crypto: *mut AMediaCrypto,
    _flags: u32,
) -> Status {
    let own_format = color_format();
    status(call(|device| {
        let format = device.formats.get(format.addr())?.clone();
        require(format.contains_key("mime=video/avc"), "the format has no type")?;
        if !window.is_null() {
            let drops_frames = number(&format, "allow-frame-drop") != Some(0);
            device.windows.get(window.addr())?.drops_frames = drops_frames;
            device.codecs.get(codec.addr())?.window = Some(window.addr());
        }
        let wanted = number(&format, "color-format");
        let has_layout = wanted.is_none_or(|it| it == own_format || it == FLEXIBLE);
        device.configure(codec.addr(), &format, "max-input-size", has_layout)
    }))
}

pub(crate) unsafe extern "C" fn AMediaCodec_start(codec: *mut AMediaCodec) -> Status {
    status(call(|device| {
        let codec = device.codecs.get(codec.addr())?;
        codec.expect(&[State::Configured]).map(|()| codec.state = State::Running)
    }))
}

pub(crate) unsafe extern "C" fn AMediaCodec_flush(codec: *mut AMediaCodec) -> Status {
    status(call(|device| {
        device.log.flushes += 1;
        device.codecs.get(codec.addr())?.flush(State::Running)
    }))
}

// As in the real one, an error shares the result with the indices.
pub(crate) unsafe extern "C" fn AMediaCodec_dequeueInputBuffer(
    codec: *mut AMediaCodec,
    timeout: i64,
) -> isize {
    let answer = call(|device| {
        let codec = device.codecs.get(codec.addr())?;
        require(timeout >= 0, "it could block for good")?;
        codec.expect(&[State::Running])?;
        Ok(codec.lend_input().map_or(TRY_AGAIN, |index| index as isize))
    });
    answer.unwrap_or_else(|refusal| code(refusal).0 as isize)
}

pub(crate) unsafe extern "C" fn AMediaCodec_getInputBuffer(
    codec: *mut AMediaCodec,
    index: usize,
    size: *mut usize,
) -> *mut u8 {
    let answer = call(|device| {
        let bytes = device.codecs.get(codec.addr())?.input(index)?;
        *size = bytes.len();
        Ok(bytes.as_mut_ptr())
    });
    answer.unwrap_or_default()
}

pub(crate) unsafe extern "C" fn AMediaCodec_queueInputBuffer(
    codec: *mut AMediaCodec,
    index: usize,
    _offset: c_long,
    size: usize,
    time: u64,
    flags: u32,
) -> Status {
    let content = match flags {
        ndk_sys::AMEDIACODEC_BUFFER_FLAG_CODEC_CONFIG => Content::ParameterSets,
        ndk_sys::AMEDIACODEC_BUFFER_FLAG_END_OF_STREAM => Content::End,
        _ => Content::Sample,
    };
    status(call(|device| device.queue(codec.addr(), index, (content, size, time as i64))))
}

pub(crate) unsafe extern "C" fn AMediaCodec_dequeueOutputBuffer(
    codec: *mut AMediaCodec,
    info: *mut AMediaCodecBufferInfo,
    timeout: i64,
) -> isize {
    let answer = call(|device| {
        let fake = device.codecs.get(codec.addr())?;
        require(timeout >= 0, "it could block for good")?;
        fake.expect_running()?;
        fake.was_asked = !fake.was_asked;
        if fake.was_asked {
            return Ok(TRY_AGAIN);
        }
        // The end may be marked on the last picture.
        let index = match device.news(codec.addr(), true)? {
            None => return Ok(TRY_AGAIN),
            Some(News::Format) => return Ok(ndk_sys::AMEDIACODEC_INFO_OUTPUT_FORMAT_CHANGED as _),
            Some(News::Output(index)) => index,
        };
        let output = device.codecs.get(codec.addr())?.output(index)?;
        *info = AMediaCodecBufferInfo {
            // It is in the buffer's address already.
            offset: 40,
            size: output.bytes.len() as i32,
            presentationTimeUs: output.time,
            flags: u32::from(output.is_last) * ndk_sys::AMEDIACODEC_BUFFER_FLAG_END_OF_STREAM,
        };
        Ok(index as isize)
    });
    answer.unwrap_or_else(|refusal| code(refusal).0 as isize)
}

pub(crate) unsafe extern "C" fn AMediaCodec_getOutputBuffer(
    codec: *mut AMediaCodec,
    index: usize,
    size: *mut usize,
) -> *mut u8 {
    let answer = call(|device| {
        let codec = device.codecs.get(codec.addr())?;
        require(codec.window.is_none(), "a window's buffer has no address")?;
        *size = usize::MAX;
        Ok(codec.output(index)?.bytes.as_mut_ptr())
    });
    answer.unwrap_or_default()
}

pub(crate) unsafe extern "C" fn AMediaCodec_getOutputFormat(
    codec: *mut AMediaCodec,
) -> *mut AMediaFormat {
    let color_format = color_format() as u32;
    pointer(call(|device| {
        let Geometry { padded, mut crop } =
            device.codecs.get(codec.addr())?.geometry(&device.model);
        if device.model.ignores_crop {
            crop.width = crop.width.next_multiple_of(16);
            crop.height = crop.height.next_multiple_of(16);
        }
        let entries = [
            ("width", vec![(crop.x + crop.width).next_multiple_of(16)]),
            ("height", vec![(crop.y + crop.height).next_multiple_of(16)]),
            ("stride", vec![padded.width]),
            ("slice-height", vec![padded.height]),
            ("color-format", vec![color_format]),
            ("crop", vec![crop.x, crop.y, crop.x + crop.width - 1, crop.y + crop.height - 1]),
        ];
        let signed = |values: Vec<u32>| values.into_iter().map(u32::cast_signed).collect();
        Ok(device.formats.add(entries.map(|(key, values)| (key.into(), signed(values))).into()))
    }))
}

pub(crate) unsafe extern "C" fn AMediaCodec_releaseOutputBuffer(
    codec: *mut AMediaCodec,
    index: usize,
    render: bool,
) -> Status {
    status(call(|device| device.release(codec.addr(), index, render)))
}

pub(crate) unsafe extern "C" fn AImageReader_newWithUsage(
    _width: i32,
    _height: i32,
    format: i32,
    usage: u64,
    most: i32,
    reader: *mut *mut AImageReader,
) -> Status {
    status(call(|device| {
        require((format, usage) == (0x22, 1 << 8), "the reader is not for a GPU")?;
        let mut window = Window::default();
        window.most_acquired = Some(most as usize);
        *reader = pointer(Ok(device.windows.add(window)));
        Ok(())
    }))
}

pub(crate) unsafe extern "C" fn AImageReader_getWindow(
    reader: *mut AImageReader,
    window: *mut *mut ANativeWindow,
) -> Status {
    status(call(|device| device.windows.get(reader.addr()).map(|_| *window = reader.cast())))
}

pub(crate) unsafe extern "C" fn AImageReader_delete(reader: *mut AImageReader) {
    let _ = call(|device| device.destroy_window(reader.addr()));
}

pub(crate) unsafe extern "C" fn AImageReader_acquireNextImageAsync(
    reader: *mut AImageReader,
    image: *mut *mut AImage,
    fence: *mut c_int,
) -> Status {
    match call(|device| device.acquire(reader.addr())) {
        Ok(None) => Status::AMEDIA_IMGREADER_NO_BUFFER_AVAILABLE,
        Ok(Some((handle, descriptor))) => {
            (*image, *fence) = (pointer(Ok(handle)), descriptor);
            Status::AMEDIA_OK
        }
        Err(refusal) => code(refusal),
    }
}

pub(crate) unsafe extern "C" fn AImage_getHardwareBuffer(
    image: *const AImage,
    buffer: *mut *mut AHardwareBuffer,
) -> Status {
    status(call(|device| device.images.get(image.addr()).map(|_| *buffer = image as *mut _)))
}

pub(crate) unsafe extern "C" fn AImage_delete(image: *mut AImage) {
    let _ = call(|device| device.images.remove(image.addr()));
}

pub(crate) unsafe extern "C" fn AHardwareBuffer_describe(
    buffer: *const AHardwareBuffer,
    out: *mut AHardwareBuffer_Desc,
) {
    let _ = call(|device| {
        [(*out).width, (*out).height] = device.images.get(buffer.addr())?.allocated.into();
        (*out).format = if device.model.window == Showing::AsRgb565 { 4 } else { 0x7fa3_0c06 };
        Ok(())
    });
}
