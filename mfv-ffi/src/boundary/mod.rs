//! What every entry point does on the way in and out.

pub(crate) mod audio_slots;
pub(crate) mod handles;
pub(crate) mod structs;
pub(crate) mod text;

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::status::{Failure, MfvStatus, Result};

/// The panic barrier. It also keeps a failure's details for `mfv_last_error`.
pub(crate) fn guard(work: impl FnOnce() -> Result<()>) -> MfvStatus {
    match catch(work) {
        Ok(()) => MfvStatus::Ok,
        Err(failure) => {
            text::set_last_error(&failure.detail);
            failure.status
        }
    }
}

/// The panic barrier for an audio thread. Keeping a failure's details would allocate.
pub(crate) fn guard_audio(work: impl FnOnce() -> std::result::Result<(), MfvStatus>) -> MfvStatus {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.err().unwrap_or(MfvStatus::Ok),
        Err(_) => MfvStatus::Panicked,
    }
}

pub(crate) fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Failure::new(MfvStatus::Panicked, format!("the library panicked: {message}")))
    })
}

/// [`guard`] for a function that makes an object. `handle` is 0 after a failure.
///
/// # Safety
///
/// `handle` is null or writable.
pub(crate) unsafe fn guard_create<T: Any + Send + Sync, Made: Into<Arc<T>>>(
    handle: *mut u32,
    make: impl FnOnce() -> Result<Made>,
) -> MfvStatus {
    guard(|| {
        // SAFETY: the caller's promise.
        let handle = unsafe { handle.as_mut() }.ok_or_else(|| Failure::null("the new handle"))?;
        *handle = 0;
        *handle = handles::insert(make()?.into())?;
        Ok(())
    })
}

/// A panic that was caught must not turn every later call into another.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_leaves_locks_usable() {
        let mutex = Mutex::new(7);
        let status = guard(|| {
            let frame = lock(&mutex);
            panic!("frame {frame} is odd")
        });
        assert_eq!(status, MfvStatus::Panicked);
        // SAFETY: it is this thread's text.
        let message = unsafe { CStr::from_ptr(text::last_error()) };
        assert_eq!(message, c"the library panicked: frame 7 is odd");
        assert!(mutex.is_poisoned());
        assert_eq!(*lock(&mutex), 7);
    }
}
