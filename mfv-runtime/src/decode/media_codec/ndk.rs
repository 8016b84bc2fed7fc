//! The NDK's functions, looked up at run time so that a game still starts on an Android without them.

// The fakes are found without it.
#![cfg_attr(not(media_codec), allow(unused_unsafe))]

use std::{
    ffi::{c_char, c_int, c_long, c_void},
    sync::LazyLock,
};

use ndk_sys::{
    AHardwareBuffer, AHardwareBuffer_Desc, AImage, AImageReader, AMediaCodec,
    AMediaCodecBufferInfo, AMediaCrypto, AMediaFormat, ANativeWindow, media_status_t as Status,
};

use crate::decode::buffer_queue::{Result, refuse};
#[cfg(not(media_codec))]
pub(super) use crate::testing::mobile::android::property;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Ndk {
            $(pub(super) $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        // Holds each signature to the NDK's headers, and links nothing.
        const _: Ndk = Ndk { $($name: ndk_sys::$name,)* };

        fn load() -> std::result::Result<Ndk, &'static str> {
            // SAFETY: the signatures are checked above.
            Ok(Ndk { $($name: unsafe { find!($name) }.ok_or(stringify!($name))?,)* })
        }
    };
}

#[cfg(media_codec)]
macro_rules! find {
    ($name:ident) => {
        symbol(concat!(stringify!($name), "\0"))
    };
}

#[cfg(not(media_codec))]
macro_rules! find {
    ($name:ident) => {
        Some(crate::testing::mobile::android::$name as _)
    };
}

/// # Safety
///
/// `name` ends in a zero, and `F` is a pointer to that function.
#[cfg(media_codec)]
unsafe fn symbol<F>(name: &str) -> Option<F> {
    // SAFETY: the caller's promise. The libraries are never closed.
    [c"libmediandk.so", c"libandroid.so"].into_iter().find_map(|library| unsafe {
        let library = libc::dlopen(library.as_ptr(), libc::RTLD_NOW).as_mut()?;
        let address = libc::dlsym(library, name.as_ptr().cast());
        (!address.is_null()).then(|| std::mem::transmute_copy(&address))
    })
}

functions! {
    AHardwareBuffer_describe(*const AHardwareBuffer, *mut AHardwareBuffer_Desc);
    AImage_delete(*mut AImage);
    AImage_getHardwareBuffer(*const AImage, *mut *mut AHardwareBuffer) -> Status;
    AImageReader_acquireNextImageAsync(*mut AImageReader, *mut *mut AImage, *mut c_int) -> Status;
    AImageReader_delete(*mut AImageReader);
    AImageReader_getWindow(*mut AImageReader, *mut *mut ANativeWindow) -> Status;
    AImageReader_newWithUsage(i32, i32, i32, u64, i32, *mut *mut AImageReader) -> Status;
    AMediaCodec_configure(
        *mut AMediaCodec, *const AMediaFormat, *mut ANativeWindow, *mut AMediaCrypto, u32
    ) -> Status;
    AMediaCodec_createCodecByName(*const c_char) -> *mut AMediaCodec;
    AMediaCodec_createDecoderByType(*const c_char) -> *mut AMediaCodec;
    AMediaCodec_delete(*mut AMediaCodec) -> Status;
    AMediaCodec_dequeueInputBuffer(*mut AMediaCodec, i64) -> isize;
    AMediaCodec_dequeueOutputBuffer(*mut AMediaCodec, *mut AMediaCodecBufferInfo, i64) -> isize;
    AMediaCodec_flush(*mut AMediaCodec) -> Status;
    AMediaCodec_getInputBuffer(*mut AMediaCodec, usize, *mut usize) -> *mut u8;
    AMediaCodec_getName(*mut AMediaCodec, *mut *mut c_char) -> Status;
    AMediaCodec_getOutputBuffer(*mut AMediaCodec, usize, *mut usize) -> *mut u8;
    AMediaCodec_getOutputFormat(*mut AMediaCodec) -> *mut AMediaFormat;
    AMediaCodec_queueInputBuffer(*mut AMediaCodec, usize, c_long, usize, u64, u32) -> Status;
    AMediaCodec_releaseName(*mut AMediaCodec, *mut c_char);
    AMediaCodec_releaseOutputBuffer(*mut AMediaCodec, usize, bool) -> Status;
    AMediaCodec_start(*mut AMediaCodec) -> Status;
    AMediaFormat_delete(*mut AMediaFormat) -> Status;
    AMediaFormat_getInt32(*mut AMediaFormat, *const c_char, *mut i32) -> bool;
    AMediaFormat_getRect(
        *mut AMediaFormat, *const c_char, *mut i32, *mut i32, *mut i32, *mut i32
    ) -> bool;
    AMediaFormat_new() -> *mut AMediaFormat;
    AMediaFormat_setInt32(*mut AMediaFormat, *const c_char, i32);
    AMediaFormat_setString(*mut AMediaFormat, *const c_char, *const c_char);
}

impl Ndk {
    pub(super) fn get() -> Result<&'static Self> {
        static NDK: LazyLock<std::result::Result<Ndk, &str>> = LazyLock::new(load);
        NDK.as_ref().or_else(|name| refuse(format!("it needs Android 9, for {name}")))
    }
}

/// A system property, or nothing if the device does not have it.
#[cfg(media_codec)]
pub(super) fn property(name: &std::ffi::CStr) -> String {
    let mut value = [0u8; libc::PROP_VALUE_MAX as usize];
    // SAFETY: no value is longer than this buffer.
    let length = unsafe { libc::__system_property_get(name.as_ptr(), value.as_mut_ptr().cast()) };
    String::from_utf8_lossy(value.get(..length as usize).unwrap_or_default()).into()
}

/// The list of codecs, which the NDK has from Android 16: `NdkMediaCodecStore.h`.
pub(super) struct Store {
    pub(super) next_decoder:
        unsafe extern "C" fn(*const AMediaFormat, *mut *const c_void) -> Status,
    pub(super) name: unsafe extern "C" fn(*const c_void) -> *const c_char,
}

impl Store {
    pub(super) fn get() -> Option<Self> {
        #[cfg(not(media_codec))]
        crate::testing::mobile::android::has_store().then_some(())?;
        // SAFETY: these are their signatures.
        unsafe {
            Some(Self {
                next_decoder: find!(AMediaCodecStore_findNextDecoderForFormat)?,
                name: find!(AMediaCodecInfo_getCanonicalName)?,
            })
        }
    }
}
