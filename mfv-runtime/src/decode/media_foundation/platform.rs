//! `mfplat.dll`. Windows N has none, so it is loaded at run time: a game must still start there.

use std::{ffi::c_void, sync::OnceLock};

use windows::{
    Win32::{
        Media::MediaFoundation::{
            IMFDXGIDeviceManager, IMFMediaBuffer, IMFMediaType, IMFSample, MF_VERSION,
            MFSTARTUP_LITE,
        },
        System::{
            Com::CoIncrementMTAUsage,
            LibraryLoader::{GetProcAddress, LOAD_LIBRARY_SEARCH_SYSTEM32, LoadLibraryExW},
        },
    },
    core::{HRESULT, Result, s, w},
};

use super::{Card, DecodeError, refusal};
use crate::com::made;

macro_rules! functions {
    ($($(#[$condition:meta])* $field:ident = $name:literal($($argument:ty),*);)*) => {
        pub(super) struct Functions {
            $($(#[$condition])* pub(super) $field: unsafe extern "system" fn($($argument),*) -> HRESULT,)*
        }

        impl Functions {
            /// The library is never unloaded.
            fn load() -> Option<Self> {
                // SAFETY: it is the system's own, and the signatures are those of mfapi.h.
                unsafe {
                    let library = LoadLibraryExW(w!("mfplat.dll"), None, LOAD_LIBRARY_SEARCH_SYSTEM32).ok()?;
                    Some(Self {$(
                        $(#[$condition])*
                        $field: std::mem::transmute::<*const c_void, unsafe extern "system" fn($($argument),*) -> HRESULT>(
                            GetProcAddress(library, s!($name))? as *const c_void,
                        ),
                    )*})
                }
            }
        }
    };
}

functions! {
    start = "MFStartup"(u32, u32);
    media_type = "MFCreateMediaType"(*mut Option<IMFMediaType>);
    sample = "MFCreateSample"(*mut Option<IMFSample>);
    buffer = "MFCreateAlignedMemoryBuffer"(u32, u32, *mut Option<IMFMediaBuffer>);
    #[cfg(any(test, feature = "unstable-selftest"))]
    put_work = "MFPutWorkItem"(u32, *const c_void, *const c_void);
    manager = "MFCreateDXGIDeviceManager"(*mut u32, *mut Option<IMFDXGIDeviceManager>);
}

/// Media Foundation, started. It is started once, and stays so until the process ends.
#[derive(Clone, Copy)]
pub(super) struct Platform {
    pub(super) functions: &'static Functions,
}

impl Platform {
    pub(super) fn start() -> std::result::Result<Self, DecodeError> {
        static STARTED: OnceLock<std::result::Result<Functions, String>> = OnceLock::new();
        let started = STARTED.get_or_init(|| {
            let functions = Functions::load().ok_or(
                "this Windows has no Media Foundation: N editions need the Media Feature Pack",
            )?;
            // This puts every thread that has no apartment into the multithreaded one. A polled
            // runtime decodes on the host's thread, whose own apartment is left as it is.
            // SAFETY: both only count a user.
            unsafe {
                CoIncrementMTAUsage()
                    .and_then(|_| (functions.start)(MF_VERSION, MFSTARTUP_LITE).ok())
            }
            .map_err(|error| format!("it could not start: {error}"))?;
            Ok(functions)
        });
        started.as_ref().map(|functions| Self { functions }).map_err(refusal)
    }

    pub(super) fn media_type(&self) -> Result<IMFMediaType> {
        // SAFETY: it only fills the pointer.
        made(|out| unsafe { (self.functions.media_type)(out) }.ok())
    }

    /// `alignment` is a power of two, or 0 for any.
    pub(super) fn buffer(&self, size: u32, alignment: u32) -> Result<IMFMediaBuffer> {
        // SAFETY: it only fills the pointer. It takes the alignment as a mask.
        made(|out| unsafe { (self.functions.buffer)(size, alignment.max(16) - 1, out) }.ok())
    }

    pub(super) fn sample(&self, buffer: &IMFMediaBuffer) -> Result<IMFSample> {
        // SAFETY: it only fills the pointer.
        unsafe {
            let sample = made(|out| (self.functions.sample)(out).ok())?;
            sample.AddBuffer(buffer).map(|()| sample)
        }
    }

    pub(super) fn manager(&self, card: &Card) -> Result<IMFDXGIDeviceManager> {
        let mut token = 0;
        // SAFETY: it only fills the pointers.
        unsafe {
            let manager = made(|out| (self.functions.manager)(&mut token, out).ok())?;
            manager.ResetDevice(&card.device, token).map(|()| manager)
        }
    }
}
