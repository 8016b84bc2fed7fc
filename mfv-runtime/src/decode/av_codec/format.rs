//! `OH_AVFormat`: what is asked of the decoder, and what it says of its pictures.

use std::ffi::c_char;

use mfv_format::{Asset, Size};

use super::sys::{self, OH_AVPixelFormat};
use crate::decode::{
    DecodeError,
    buffer_queue::{Arrangement, OutputFormat, Result, inclusive_rect, input_capacity, refuse},
};

pub(super) struct Format {
    pub(super) handle: *mut sys::OH_AVFormat,
}

impl Format {
    /// # Safety
    ///
    /// `handle` is null, or the caller's to destroy.
    pub(super) unsafe fn own(handle: *mut sys::OH_AVFormat) -> Result<Self> {
        if handle.is_null() { Err(DecodeError::Lost) } else { Ok(Self { handle }) }
    }

    pub(super) fn describing(asset: &Asset, pixel_format: OH_AVPixelFormat) -> Result<Self> {
        let size = asset.stream().size();
        // SAFETY: a new format is ours, and the keys are the system's constants.
        unsafe {
            let format = Self::own(sys::OH_AVFormat_Create())?;
            let values = [
                (sys::OH_MD_KEY_WIDTH, size.width as i32),
                (sys::OH_MD_KEY_HEIGHT, size.height as i32),
                (sys::OH_MD_KEY_PIXEL_FORMAT, pixel_format.0 as i32),
                (sys::OH_MD_KEY_MAX_INPUT_SIZE, input_capacity(asset)),
            ];
            let set = |(key, value)| sys::OH_AVFormat_SetIntValue(format.handle, key, value);
            if values.into_iter().all(set) { Ok(format) } else { refuse("it takes no format") }
        }
    }

    pub(super) fn set_rate(&self, rate: i32) {
        // SAFETY: the format is alive, and the key is the system's constant.
        unsafe {
            sys::OH_AVFormat_SetDoubleValue(self.handle, sys::OH_MD_KEY_FRAME_RATE, rate.into())
        };
    }

    /// A number that is missing is 0.
    pub(super) fn as_output(&self) -> OutputFormat {
        // SAFETY: the format is alive, and the keys are the system's constants.
        let [width, height, stride, slice_height, pixel_format, edges @ ..] = unsafe {
            [
                sys::OH_MD_KEY_VIDEO_PIC_WIDTH,
                sys::OH_MD_KEY_VIDEO_PIC_HEIGHT,
                sys::OH_MD_KEY_VIDEO_STRIDE,
                sys::OH_MD_KEY_VIDEO_SLICE_HEIGHT,
                sys::OH_MD_KEY_PIXEL_FORMAT,
                sys::OH_MD_KEY_VIDEO_CROP_LEFT,
                sys::OH_MD_KEY_VIDEO_CROP_TOP,
                sys::OH_MD_KEY_VIDEO_CROP_RIGHT,
                sys::OH_MD_KEY_VIDEO_CROP_BOTTOM,
            ]
            .map(|key: *const c_char| {
                let mut value = 0;
                let is_set = sys::OH_AVFormat_GetIntValue(self.handle, key, &mut value);
                if is_set { value.max(0) } else { 0 }
            })
        };
        OutputFormat {
            arrangement: arrangement(OH_AVPixelFormat(pixel_format as u32)),
            stride: stride as u32,
            slice_height: slice_height as u32,
            size: Size::new(width as u32, height as u32),
            crop: inclusive_rect(edges),
        }
    }
}

impl Drop for Format {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { sys::OH_AVFormat_Destroy(self.handle) }
    }
}

fn arrangement(format: OH_AVPixelFormat) -> std::result::Result<Arrangement, String> {
    let name = match format {
        OH_AVPixelFormat::AV_PIXEL_FORMAT_YUVI420 => return Ok(Arrangement::I420),
        OH_AVPixelFormat::AV_PIXEL_FORMAT_NV12 => return Ok(Arrangement::Nv12),
        OH_AVPixelFormat::AV_PIXEL_FORMAT_NV21 => "NV21",
        OH_AVPixelFormat::AV_PIXEL_FORMAT_SURFACE_FORMAT => "a surface's own layout",
        _ => "an unknown format",
    };
    Err(format!("{name} ({:#x})", format.0))
}
