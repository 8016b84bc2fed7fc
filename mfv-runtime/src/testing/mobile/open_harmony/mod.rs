//! OpenHarmony's media and window functions. Pointers to results and strings must be valid, as in
//! C. Callbacks come inside the calls that make them due.

#![allow(unsafe_op_in_unsafe_fn)]

mod headers;

use std::{
    collections::BTreeMap,
    ffi::{c_char, c_int, c_void},
    ptr,
};

pub(crate) use headers::*;
use mfv_format::Size;

use super::{
    Answer, Device, Format, Layout, Refusal, Showing, Window, call,
    codec::{Geometry, News, State, size_in},
    model, number, pointer, require, text,
};
use crate::decode::buffer_queue::Content;

/// A buffer's handle is its codec's, then whether it is an output, then its index.
const OUTPUT: usize = 0x80;

pub(super) struct Callbacks {
    functions: OH_AVCodecCallback,
    user: *mut c_void,
    /// Of the input buffers.
    attributes: BTreeMap<usize, OH_AVCodecBufferAttr>,
}

impl Callbacks {
    fn lend(&self, codec: usize, index: usize, kind: usize) {
        let OH_AVCodecCallback { onNeedInputBuffer, onNewOutputBuffer, .. } = self.functions;
        let function = if kind == OUTPUT { onNewOutputBuffer } else { onNeedInputBuffer };
        let buffer = pointer(Ok(codec << 8 | kind | index));
        // SAFETY: the client registered it with this data.
        unsafe { function.unwrap()(pointer(Ok(codec)), index as u32, buffer, self.user) }
    }
}

impl Device {
    fn call_back(&mut self, handle: usize) -> Answer<()> {
        loop {
            let is_running =
                matches!(self.codecs.get(handle)?.state, State::Running | State::Ending);
            let news = if is_running { self.news(handle, false)? } else { None };
            let codec = self.codecs.get(handle)?;
            let input = if news.is_none() { codec.lend_input() } else { None };
            let Some(callbacks) = &codec.callbacks else { return Ok(()) };
            let (functions, own, user) = (callbacks.functions, pointer(Ok(handle)), callbacks.user);
            match (news, input) {
                // SAFETY: the client registered it with this data.
                (Some(News::Format), _) => unsafe {
                    functions.onStreamChanged.unwrap()(own, ptr::null_mut(), user);
                },
                (Some(News::Output(index)), _) => callbacks.lend(handle, index, OUTPUT),
                (None, Some(index)) => callbacks.lend(handle, index, 0),
                (None, None) if codec.state == State::TakenAway => {
                    let died = OH_AVErrCode::AV_ERR_SERVICE_DIED.0 as i32;
                    // SAFETY: the same.
                    unsafe { functions.onError.unwrap()(own, died, user) };
                    return Ok(());
                }
                (None, None) => return Ok(()),
            }
        }
    }

    fn advance(&mut self, codec: usize, from: &[State], to: State) -> Answer<()> {
        let codec = self.codecs.get(codec)?;
        require(codec.callbacks.is_some(), "no callbacks are registered")?;
        codec.expect(from).map(|()| codec.state = to)
    }

    fn memory(&mut self, buffer: *mut OH_AVBuffer) -> Answer<&mut Vec<u8>> {
        let (codec, index) = (self.codecs.get(buffer.addr() >> 8)?, buffer.addr() % OUTPUT);
        if buffer.addr() & OUTPUT == 0 {
            return codec.input(index);
        }
        require(codec.window.is_none(), "a window's buffer has no address")?;
        Ok(&mut codec.output(index)?.bytes)
    }

    fn attributes(&mut self, codec: usize) -> Answer<&mut BTreeMap<usize, OH_AVCodecBufferAttr>> {
        let callbacks = self.codecs.get(codec)?.callbacks.as_mut();
        Ok(&mut callbacks.ok_or(Refusal::Misuse("no callbacks are registered"))?.attributes)
    }

    /// A window buffer lives until it is both back and unreferenced.
    fn let_go(&mut self, buffer: usize) -> Answer<()> {
        let image = self.images.get(buffer)?;
        if image.window.is_none() && image.references == 0 {
            self.images.remove(buffer)?;
        }
        Ok(())
    }
}

/// The body of a function after which callbacks may be due.
fn act(body: impl FnOnce(&mut Device) -> Answer<()>) -> OH_AVErrCode {
    let answer = call(|device| {
        body(device)?;
        let codecs = Vec::from_iter(device.codecs.alive.keys().copied());
        codecs.into_iter().try_for_each(|codec| device.call_back(codec))
    });
    match answer {
        Ok(()) => OH_AVErrCode::AV_ERR_OK,
        Err(Refusal::TakenAway) => OH_AVErrCode::AV_ERR_INVALID_STATE,
        Err(Refusal::NoResources) => OH_AVErrCode::AV_ERR_NO_MEMORY,
        Err(Refusal::Misuse(_) | Refusal::Unsupported) => OH_AVErrCode::AV_ERR_INVALID_VAL,
    }
}

/// The one that it offers, and the one that it then writes.
fn pixel_formats(layout: Layout) -> &'static [i32; 2] {
    match layout {
        Layout::I420 => &[1, 1],
        Layout::Nv12 | Layout::Nv21 => &[2, 2],
        Layout::Tiled => &[2, 4],
    }
}

pub(crate) unsafe extern "C" fn OH_GetVersionId() -> *const c_char {
    c"phone/maker/model/12/build".as_ptr()
}

pub(crate) unsafe extern "C" fn OH_GetDisplayVersion() -> *const c_char {
    c"5.0.0.1".as_ptr()
}

pub(crate) unsafe extern "C" fn OH_AVCodec_GetCapabilityByCategory(
    mime: *const c_char,
    is_encoder: bool,
    category: OH_AVCodecCategory,
) -> *mut OH_AVCapability {
    let is_ours = text(mime) == "video/avc" && !is_encoder && category.0 == 0;
    pointer(Ok(usize::from(is_ours && model().has_hardware)))
}

pub(crate) unsafe extern "C" fn OH_AVCapability_GetName(
    _capability: *mut OH_AVCapability,
) -> *const c_char {
    c"vendor.avc".as_ptr()
}

pub(crate) unsafe extern "C" fn OH_AVCapability_IsVideoSizeSupported(
    _it: *mut OH_AVCapability,
    width: i32,
    height: i32,
) -> bool {
    model().takes(Size::new(width as u32, height as u32))
}

pub(crate) unsafe extern "C" fn OH_AVCapability_GetSupportedProfiles(
    _capability: *mut OH_AVCapability,
    list: *mut *const i32,
    count: *mut u32,
) -> OH_AVErrCode {
    static PROFILES: [i32; 3] = [0, 4, 8];
    (*list, *count) = (PROFILES.as_ptr(), 3);
    OH_AVErrCode::AV_ERR_OK
}

pub(crate) unsafe extern "C" fn OH_AVCapability_GetVideoSupportedPixelFormats(
    _capability: *mut OH_AVCapability,
    list: *mut *const i32,
    count: *mut u32,
) -> OH_AVErrCode {
    (*list, *count) = (pixel_formats(model().layout).as_ptr(), 1);
    OH_AVErrCode::AV_ERR_OK
}

pub(crate) unsafe extern "C" fn OH_AVFormat_Create() -> *mut OH_AVFormat {
    pointer(call(|device| Ok(device.formats.add(Format::new()))))
}

pub(crate) unsafe extern "C" fn OH_AVFormat_Destroy(format: *mut OH_AVFormat) {
    let _ = call(|device| device.formats.remove(format.addr()));
}

pub(crate) unsafe extern "C" fn OH_AVFormat_SetIntValue(
    format: *mut OH_AVFormat,
    key: *const c_char,
    value: i32,
) -> bool {
    call(|device| Ok(device.formats.get(format.addr())?.insert(text(key), vec![value]))).is_ok()
}

pub(crate) unsafe extern "C" fn OH_AVFormat_SetDoubleValue(
    format: *mut OH_AVFormat,
    key: *const c_char,
    value: f64,
) -> bool {
    OH_AVFormat_SetIntValue(format, key, value as i32)
}

pub(crate) unsafe extern "C" fn OH_AVFormat_GetIntValue(
    format: *mut OH_AVFormat,
    key: *const c_char,
    out: *mut i32,
) -> bool {
    super::android::AMediaFormat_getInt32(format.cast(), key, out)
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_CreateByName(
    name: *const c_char,
) -> *mut OH_AVCodec {
    pointer(call(|device| {
        require(text(name) == "vendor.avc", "it asked for another codec")?;
        device.create_codec()
    }))
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_Destroy(codec: *mut OH_AVCodec) -> OH_AVErrCode {
    act(|device| device.codecs.remove(codec.addr()).map(drop))
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_RegisterCallback(
    codec: *mut OH_AVCodec,
    functions: OH_AVCodecCallback,
    user: *mut c_void,
) -> OH_AVErrCode {
    act(|device| {
        let codec = device.codecs.get(codec.addr())?;
        codec.callbacks = Some(Callbacks { functions, user, attributes: BTreeMap::new() });
        codec.expect(&[State::Created, State::Configured])
    })
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_Configure(
    codec: *mut OH_AVCodec,
    format: *mut OH_AVFormat,
) -> OH_AVErrCode {
    act(|device| {
        let format = device.formats.get(format.addr())?.clone();
        let is_offered =
            number(&format, "pixel_format") == Some(pixel_formats(device.model.layout)[0]);
        device.configure(codec.addr(), &format, "max_input_size", is_offered)
    })
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_SetSurface(
    codec: *mut OH_AVCodec,
    window: *mut OHNativeWindow,
) -> OH_AVErrCode {
    act(|device| {
        device.windows.get(window.addr())?.drops_frames = true;
        let codec = device.codecs.get(codec.addr())?;
        codec.expect(&[State::Configured]).map(|()| codec.window = Some(window.addr()))
    })
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_Prepare(codec: *mut OH_AVCodec) -> OH_AVErrCode {
    act(|device| device.advance(codec.addr(), &[State::Configured], State::Prepared))
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_Start(codec: *mut OH_AVCodec) -> OH_AVErrCode {
    act(|device| device.advance(codec.addr(), &[State::Prepared, State::Flushed], State::Running))
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_Flush(codec: *mut OH_AVCodec) -> OH_AVErrCode {
    act(|device| {
        let fake = device.codecs.get(codec.addr())?;
        fake.flush(State::Flushed)?;
        device.log.flushes += 1;
        // A callback that was under way, with a buffer that the flush makes void.
        fake.callbacks.iter().for_each(|callbacks| callbacks.lend(codec.addr(), 9, OUTPUT));
        Ok(())
    })
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_PushInputBuffer(
    codec: *mut OH_AVCodec,
    index: u32,
) -> OH_AVErrCode {
    act(|device| {
        device.codecs.get(codec.addr())?.input(index as usize)?;
        let attributes = device.attributes(codec.addr())?.remove(&(index as usize));
        let OH_AVCodecBufferAttr { pts, size, flags, .. } =
            attributes.ok_or(Refusal::Misuse("the buffer has no attributes"))?;
        let content = match OH_AVCodecBufferFlags(flags) {
            OH_AVCodecBufferFlags::CODEC_DATA => Content::ParameterSets,
            OH_AVCodecBufferFlags::EOS => Content::End,
            _ => Content::Sample,
        };
        device.queue(codec.addr(), index as usize, (content, size as usize, pts))
    })
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_FreeOutputBuffer(
    codec: *mut OH_AVCodec,
    index: u32,
) -> OH_AVErrCode {
    act(|device| device.release(codec.addr(), index as usize, false))
}

pub(crate) unsafe extern "C" fn OH_VideoDecoder_RenderOutputBuffer(
    codec: *mut OH_AVCodec,
    index: u32,
) -> OH_AVErrCode {
    act(|device| device.release(codec.addr(), index as usize, true))
}

// With a window there are no strides, and without a margin no crop.
pub(crate) unsafe extern "C" fn OH_VideoDecoder_GetOutputDescription(
    codec: *mut OH_AVCodec,
) -> *mut OH_AVFormat {
    pointer(call(|device| {
        let codec = device.codecs.get(codec.addr())?;
        let Geometry { padded, crop } = codec.geometry(&device.model);
        let mut entries = vec![("picture_width", crop.width), ("picture_height", crop.height)];
        entries.push(("pixel_format", pixel_formats(device.model.layout)[1] as u32));
        if codec.window.is_none() {
            entries.push(("stride", padded.width));
            entries.extend(device.model.has_plane_info.then_some(("slice_height", padded.height)));
        }
        if crop.x + crop.y > 0 {
            let (right, bottom) = (crop.x + crop.width - 1, crop.y + crop.height - 1);
            entries.extend([
                ("left", crop.x),
                ("top", crop.y),
                ("right", right),
                ("bottom", bottom),
            ]);
        }
        let format = entries.into_iter().map(|(key, value)| (key.into(), vec![value as i32]));
        Ok(device.formats.add(format.collect()))
    }))
}

pub(crate) unsafe extern "C" fn OH_AVBuffer_GetAddr(buffer: *mut OH_AVBuffer) -> *mut u8 {
    call(|device| Ok(device.memory(buffer)?.as_mut_ptr())).unwrap_or_default()
}

pub(crate) unsafe extern "C" fn OH_AVBuffer_GetCapacity(buffer: *mut OH_AVBuffer) -> i32 {
    call(|device| Ok(device.memory(buffer)?.len() as i32)).unwrap_or(-1)
}

// It is kept with the formats, as only its size is asked for.
pub(crate) unsafe extern "C" fn OH_AVBuffer_GetNativeBuffer(
    buffer: *mut OH_AVBuffer,
) -> *mut OH_NativeBuffer {
    pointer(call(|device| {
        device.memory(buffer)?;
        let padded = device.codecs.get(buffer.addr() >> 8)?.geometry(&device.model).padded;
        let sides = [("width", padded.width), ("height", padded.height)];
        Ok(device.formats.add(sides.map(|(key, side)| (key.into(), vec![side as i32])).into()))
    }))
}

pub(crate) unsafe extern "C" fn OH_NativeBuffer_Unreference(buffer: *mut OH_NativeBuffer) -> i32 {
    act(|device| device.formats.remove(buffer.addr()).map(drop)).0 as i32
}

pub(crate) unsafe extern "C" fn OH_AVBuffer_SetBufferAttr(
    buffer: *mut OH_AVBuffer,
    given: *const OH_AVCodecBufferAttr,
) -> OH_AVErrCode {
    act(|device| {
        device.memory(buffer)?;
        device.attributes(buffer.addr() >> 8)?.insert(buffer.addr() % OUTPUT, *given);
        Ok(())
    })
}

pub(crate) unsafe extern "C" fn OH_AVBuffer_GetBufferAttr(
    buffer: *mut OH_AVBuffer,
    out: *mut OH_AVCodecBufferAttr,
) -> OH_AVErrCode {
    act(|device| {
        let codec = device.codecs.get(buffer.addr() >> 8)?;
        let is_in_memory = codec.window.is_none();
        let output = codec.output(buffer.addr() % OUTPUT)?;
        let size = if is_in_memory { output.bytes.len() as i32 } else { 0 };
        *out = OH_AVCodecBufferAttr {
            pts: output.time,
            size,
            offset: 0,
            flags: output.is_last.into(),
        };
        Ok(())
    })
}

pub(crate) unsafe extern "C" fn OH_ConsumerSurface_Create() -> *mut OH_NativeImage {
    pointer(call(|device| Ok(device.windows.add(Window::default()))))
}

pub(crate) unsafe extern "C" fn OH_NativeImage_AcquireNativeWindow(
    image: *mut OH_NativeImage,
) -> *mut OHNativeWindow {
    pointer(call(|device| device.windows.get(image.addr()).map(|_| image.addr())))
}

pub(crate) unsafe extern "C" fn OH_NativeImage_Destroy(image: *mut *mut OH_NativeImage) {
    let _ = call(|device| device.destroy_window(image.replace(ptr::null_mut()).addr()));
}

pub(crate) unsafe extern "C" fn OH_NativeImage_AcquireNativeWindowBuffer(
    image: *mut OH_NativeImage,
    buffer: *mut *mut OHNativeWindowBuffer,
    fence: *mut c_int,
) -> i32 {
    let Ok(Some((handle, descriptor))) = call(|device| device.acquire(image.addr())) else {
        return OHNativeErrorCode::NATIVE_ERROR_NO_BUFFER.0 as i32;
    };
    (*buffer, *fence) = (pointer(Ok(handle)), descriptor);
    0
}

pub(crate) unsafe extern "C" fn OH_NativeImage_ReleaseNativeWindowBuffer(
    image: *mut OH_NativeImage,
    buffer: *mut OHNativeWindowBuffer,
    _fence: c_int,
) -> i32 {
    let code = act(|device| {
        let window = device.images.get(buffer.addr())?.window.take();
        require(window == Some(image.addr()), "it was freed twice")?;
        device.let_go(buffer.addr())
    });
    code.0 as i32
}

pub(crate) unsafe extern "C" fn OH_NativeWindow_NativeObjectReference(buffer: *mut c_void) -> i32 {
    act(|device| device.images.get(buffer.addr()).map(|image| image.references += 1)).0 as i32
}

pub(crate) unsafe extern "C" fn OH_NativeWindow_NativeObjectUnreference(
    buffer: *mut c_void,
) -> i32 {
    let code = act(|device| {
        let image = device.images.get(buffer.addr())?;
        require(image.references > 0, "it was freed twice")?;
        image.references -= 1;
        device.let_go(buffer.addr())
    });
    code.0 as i32
}

pub(crate) unsafe extern "C" fn OH_NativeBuffer_FromNativeWindowBuffer(
    buffer: *mut OHNativeWindowBuffer,
    native: *mut *mut OH_NativeBuffer,
) -> i32 {
    *native = buffer.cast();
    act(|device| require(device.images.get(buffer.addr())?.references > 0, "it has no reference")).0
        as i32
}

pub(crate) unsafe extern "C" fn OH_NativeBuffer_GetConfig(
    buffer: *mut OH_NativeBuffer,
    config: *mut OH_NativeBuffer_Config,
) {
    act(|device| {
        let Size { width, height } = match device.formats.alive.get(&buffer.addr()) {
            Some(format) => size_in(format)?,
            None => device.images.get(buffer.addr())?.allocated,
        };
        let format = if device.model.window == Showing::AsRgb565 { 3 } else { 24 };
        *config = OH_NativeBuffer_Config { width: width as i32, height: height as i32, format };
        Ok(())
    });
}
