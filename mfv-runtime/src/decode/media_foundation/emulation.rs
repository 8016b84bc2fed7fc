//! For tests under Wine, which has no DXVA but whose transform fills textures all the same.

use std::{
    ffi::c_void,
    sync::{Condvar, Mutex},
};

use windows::{
    Win32::{
        Foundation::{E_NOINTERFACE, E_NOTIMPL, S_OK},
        Media::MediaFoundation::{IMFAsyncCallback_Vtbl, MFASYNC_CALLBACK_QUEUE_STANDARD},
    },
    core::{GUID, HRESULT, IUnknown_Vtbl},
};

use super::Platform;

/// How many calls of [`CALLBACK`] were asked for, and how many were made.
static CALLS: Mutex<(u64, u64)> = Mutex::new((0, 0));
static CALLED: Condvar = Condvar::new();

static CALLBACK: &IMFAsyncCallback_Vtbl = {
    type This = *mut c_void;
    extern "system" fn query(_: This, _: *const GUID, _: *mut *mut c_void) -> HRESULT {
        E_NOINTERFACE
    }
    extern "system" fn count(_: This) -> u32 {
        1
    }
    extern "system" fn parameters(_: This, _: *mut u32, _: *mut u32) -> HRESULT {
        E_NOTIMPL
    }
    extern "system" fn invoke(_: This, _: *mut c_void) -> HRESULT {
        CALLS.lock().expect("nothing panics with it").1 += 1;
        CALLED.notify_all();
        S_OK
    }
    &IMFAsyncCallback_Vtbl {
        base__: IUnknown_Vtbl { QueryInterface: query, AddRef: count, Release: count },
        GetParameters: parameters,
        Invoke: invoke,
    }
};

/// Wine has ten textures, takes each back on the standard work queue, and drops a frame if it has
/// none. So this waits until that queue has done what it was given. It returns whether there is one.
pub(super) fn wait_for_work_queue(platform: &Platform) -> bool {
    let mut calls = CALLS.lock().expect("nothing panics with it");
    let (queue, callback) = (MFASYNC_CALLBACK_QUEUE_STANDARD, (&raw const CALLBACK).cast());
    // SAFETY: a pointer to a table of methods is a COM object, and this one lives for ever.
    let is_queued =
        unsafe { (platform.functions.put_work)(queue, callback, std::ptr::null()) }.is_ok();
    if is_queued {
        calls.0 += 1;
        let turn = calls.0;
        drop(CALLED.wait_while(calls, |calls| calls.1 < turn));
    }
    is_queued
}
