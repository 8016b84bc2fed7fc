//! The part of OpenHarmony's headers that the decoder uses. The real bindings name libraries that
//! Linux lacks, so only a build for the real target holds the decoder to them.

use std::ffi::{c_char, c_void};

macro_rules! opaque {
    ($($name:ident),*) => {$(pub(crate) enum $name {})*};
}

macro_rules! numbers {
    ($($kind:ident { $($name:ident = $value:expr),* })*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        pub(crate) struct $kind(pub(crate) u32);

        impl $kind {
            $(pub(crate) const $name: Self = Self($value);)*
        }
    )*};
}

macro_rules! strings {
    ($($name:ident = $value:expr,)*) => {$(pub(crate) static mut $name: *const c_char = $value.as_ptr();)*};
}

opaque!(OH_AVBuffer, OH_AVCapability, OH_AVCodec, OH_AVFormat);
opaque!(OH_NativeBuffer, OH_NativeImage, OHNativeWindow, OHNativeWindowBuffer);

numbers! {
    OH_AVCProfile { AVC_PROFILE_BASELINE = 0, AVC_PROFILE_HIGH = 4, AVC_PROFILE_MAIN = 8 }
    OH_AVCodecBufferFlags { NONE = 0, EOS = 1, CODEC_DATA = 8 }
    OH_AVCodecCategory { HARDWARE = 0 }
    OH_AVErrCode {
        AV_ERR_OK = 0, AV_ERR_NO_MEMORY = 1, AV_ERR_INVALID_VAL = 3, AV_ERR_SERVICE_DIED = 7,
        AV_ERR_INVALID_STATE = 8
    }
    OH_AVPixelFormat {
        AV_PIXEL_FORMAT_YUVI420 = 1, AV_PIXEL_FORMAT_NV12 = 2, AV_PIXEL_FORMAT_NV21 = 3,
        AV_PIXEL_FORMAT_SURFACE_FORMAT = 4
    }
    OHNativeErrorCode { NATIVE_ERROR_NO_BUFFER = 40_601_000 }
}

strings! {
    OH_AVCODEC_MIMETYPE_VIDEO_AVC = c"video/avc",
    OH_MD_KEY_WIDTH = c"width",
    OH_MD_KEY_HEIGHT = c"height",
    OH_MD_KEY_FRAME_RATE = c"frame_rate",
    OH_MD_KEY_MAX_INPUT_SIZE = c"max_input_size",
    OH_MD_KEY_PIXEL_FORMAT = c"pixel_format",
    OH_MD_KEY_VIDEO_PIC_WIDTH = c"picture_width",
    OH_MD_KEY_VIDEO_PIC_HEIGHT = c"picture_height",
    OH_MD_KEY_VIDEO_STRIDE = c"stride",
    OH_MD_KEY_VIDEO_SLICE_HEIGHT = c"slice_height",
    OH_MD_KEY_VIDEO_CROP_LEFT = c"left",
    OH_MD_KEY_VIDEO_CROP_TOP = c"top",
    OH_MD_KEY_VIDEO_CROP_RIGHT = c"right",
    OH_MD_KEY_VIDEO_CROP_BOTTOM = c"bottom",
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct OH_AVCodecBufferAttr {
    pub(crate) pts: i64,
    pub(crate) size: i32,
    pub(crate) offset: i32,
    pub(crate) flags: u32,
}

#[repr(C)]
pub(crate) struct OH_NativeBuffer_Config {
    pub(crate) width: i32,
    pub(crate) height: i32,
    pub(crate) format: i32,
}

type OnBuffer = Option<unsafe extern "C" fn(*mut OH_AVCodec, u32, *mut OH_AVBuffer, *mut c_void)>;

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct OH_AVCodecCallback {
    pub(crate) onError: Option<unsafe extern "C" fn(*mut OH_AVCodec, i32, *mut c_void)>,
    pub(crate) onStreamChanged:
        Option<unsafe extern "C" fn(*mut OH_AVCodec, *mut OH_AVFormat, *mut c_void)>,
    pub(crate) onNeedInputBuffer: OnBuffer,
    pub(crate) onNewOutputBuffer: OnBuffer,
}
