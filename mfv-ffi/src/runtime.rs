//! The runtime, its budget and its guard.

use std::{ffi::c_char, time::Duration};

use mfv_runtime::{Budget, Runtime};

use crate::{
    boundary::{
        guard, guard_create, handles,
        structs::{self, set_unless_zero},
        text,
    },
    status::{Failure, MfvStatus},
};

/// Keeps its players within one budget, and retires their clips on a thread of its own.
pub type MfvRuntime = u32;

/// The most that a runtime's clips may hold together, or what they hold now.
#[repr(C)]
pub struct MfvBudget {
    /// This struct's `sizeof`.
    pub size: u32,
    /// Open and queued clips, until they are retired. Default: 8.
    pub sessions: u32,
    /// The sum of their encoded areas. Default: 2^25, or ten 1080p clips with alpha.
    pub encoded_pixels: u64,
    /// Their memory. Default: 1 GiB.
    pub bytes: u64,
}

/// Starts a runtime.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_runtime_create(
    budget: *const MfvBudget,
    runtime: *mut MfvRuntime,
) -> MfvStatus {
    // SAFETY: the header's rule for pointers.
    unsafe {
        guard_create::<Runtime, _>(runtime, || {
            let (asked, mut budget) = (structs::read(budget)?, Budget::default());
            set_unless_zero(&mut budget.sessions, asked.sessions);
            set_unless_zero(&mut budget.encoded_pixels, asked.encoded_pixels);
            set_unless_zero(&mut budget.bytes, asked.bytes);
            Ok(Runtime::new(budget)?)
        })
    }
}

/// For quitting: blocks until every clip is retired, or gives `MFV_STATUS_TIMED_OUT`. Destroy the
/// players first. A process that exits sooner may unload a driver that a decoder is still in.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_runtime_wait_for_retirement(
    runtime: MfvRuntime,
    milliseconds: u32,
) -> MfvStatus {
    let timeout = Duration::from_millis(milliseconds.into());
    guard(|| Ok(handles::get::<Runtime>(runtime)?.wait_for_retirement(timeout)?))
}

/// Its players go on working, and its thread ends after the last of them.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_runtime_destroy(runtime: MfvRuntime) -> MfvStatus {
    guard(|| handles::remove::<Runtime>(runtime).map(drop))
}

/// How much of the budget is held, by clips that are closed and not yet retired too.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_runtime_usage(
    runtime: MfvRuntime,
    usage: *mut MfvBudget,
) -> MfvStatus {
    let measure = || {
        let usage = handles::get::<Runtime>(runtime)?.usage();
        let (sessions, encoded_pixels) = (usage.sessions, usage.encoded_pixels);
        Ok(MfvBudget { size: 0, sessions, encoded_pixels, bytes: usage.memory.total() })
    };
    // SAFETY: the header's rule for pointers.
    guard(|| unsafe { structs::fill(usage, measure) })
}

/// Turns the guard on (the default) or, with 0, off, for clips that are opened later. The guard
/// checks each hardware decoder on a built-in clip before its first use, and passes over one that
/// gives wrong pixels.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_runtime_set_decoder_guard(runtime: MfvRuntime, is_on: u32) -> MfvStatus {
    guard(|| handles::get::<Runtime>(runtime).map(|it| it.set_decoder_guard(is_on != 0)))
}

/// What the guard has found, as a text to store for the next run. It is empty if there is nothing.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_runtime_decoder_verdicts(
    runtime: MfvRuntime,
    verdicts: *mut *const c_char,
) -> MfvStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let verdicts = unsafe { verdicts.as_mut() }.ok_or_else(|| Failure::null("the verdicts"))?;
        *verdicts = text::reply(handles::get::<Runtime>(runtime)?.decoder_verdicts());
        Ok(())
    })
}

/// Takes an earlier run's verdicts, so that its checks are not made again. Call it before opening
/// clips. Lines that are damaged, or are of another device or driver, have no effect.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_runtime_restore_decoder_verdicts(
    runtime: MfvRuntime,
    verdicts: *const c_char,
) -> MfvStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let verdicts = unsafe { text::read(verdicts, "the verdicts") }?;
        handles::get::<Runtime>(runtime)?.restore_decoder_verdicts(&verdicts.to_string_lossy());
        Ok(())
    })
}
