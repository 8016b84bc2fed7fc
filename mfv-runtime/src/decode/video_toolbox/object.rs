//! Core Foundation's objects and status codes, as Rust values.

use super::sys::{self, Ref, Status};
use crate::decode::DecodeError;

/// One reference to a Core Foundation or Objective-C object. Any thread may release it.
pub(super) struct Object(Ref);

impl Object {
    /// # Safety
    ///
    /// `object` must be null or alive.
    pub(super) unsafe fn retain(object: Ref) -> Option<Self> {
        // SAFETY: the caller's promise.
        (object != Ref::NULL).then(|| Self(unsafe { sys::CFRetain(object) }))
    }

    /// Takes what a function with "Create" in its name writes to its last argument. `what` is
    /// what it does, for the error.
    pub(super) fn create(
        what: &str,
        call: impl FnOnce(&mut Ref) -> Status,
    ) -> Result<Self, DecodeError> {
        let mut object = Ref::NULL;
        check(what, call(&mut object))?;
        Self::adopt(what, object)
    }

    fn adopt(what: &str, object: Ref) -> Result<Self, DecodeError> {
        if object == Ref::NULL {
            Err(error(what, sys::ALLOCATION_FAILED))
        } else {
            Ok(Self(object))
        }
    }

    pub(super) fn number(value: u32) -> Result<Self, DecodeError> {
        // SAFETY: the value has the size that is given, and is copied.
        let number =
            unsafe { sys::CFNumberCreate(Ref::NULL, sys::NUMBER_I32, (&raw const value).cast()) };
        Self::adopt("make a number", number)
    }

    /// # Safety
    ///
    /// The keys and the values must be alive. The dictionary retains them.
    pub(super) unsafe fn dictionary(entries: &[(Ref, Ref)]) -> Result<Self, DecodeError> {
        let (keys, values): (Vec<_>, Vec<_>) = entries.iter().copied().unzip();
        // SAFETY: both arrays have `entries.len()` items.
        let dictionary = unsafe {
            sys::CFDictionaryCreate(
                Ref::NULL,
                keys.as_ptr(),
                values.as_ptr(),
                entries.len() as isize,
                &raw const sys::kCFTypeDictionaryKeyCallBacks,
                &raw const sys::kCFTypeDictionaryValueCallBacks,
            )
        };
        Self::adopt("make a dictionary", dictionary)
    }

    pub(super) fn raw(&self) -> Ref {
        self.0
    }
}

impl Clone for Object {
    fn clone(&self) -> Self {
        // SAFETY: this reference keeps it alive.
        Self(unsafe { sys::CFRetain(self.0) })
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: this reference is ours, and is not null.
        unsafe { sys::CFRelease(self.0) }
    }
}

/// A worker has no autorelease pool, so what the frameworks leave to one would stay until it ends.
pub(super) struct Pool(Ref);

impl Pool {
    /// Keep it in a local, so that pools end in order and on their own thread.
    pub(super) fn new() -> Self {
        // SAFETY: it may be called at any time.
        Self(unsafe { sys::objc_autoreleasePoolPush() })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: it is this thread's innermost pool.
        unsafe { sys::objc_autoreleasePoolPop(self.0) }
    }
}

pub(super) fn check(what: &str, status: Status) -> Result<(), DecodeError> {
    if status == 0 { Ok(()) } else { Err(error(what, status)) }
}

/// Nothing is `Damaged`: the hardware also says "bad data" of sound streams that it cannot take,
/// and the next decoder will tell which it was.
fn error(what: &str, status: Status) -> DecodeError {
    let meaning = match status {
        // The app has been in the background, the Mac has slept, or the decoder's process has died.
        sys::INVALID_SESSION
        | sys::DECODER_MALFUNCTION
        | sys::DECODER_REMOVED
        | sys::SESSION_MALFUNCTION
        | sys::CALLBACK_MESSAGING
        | sys::DECODER_UNKNOWN
        | sys::NOT_AVAILABLE_NOW => return DecodeError::Lost,
        sys::NO_DECODER | sys::UNSUPPORTED_FORMAT => "the stream is not supported",
        sys::BAD_DATA => "bad data",
        sys::ALLOCATION_FAILED => "out of memory",
        _ => "error",
    };
    let reason = format!("it could not {what}: {meaning} ({status})");
    match status {
        sys::NO_DECODER | sys::UNSUPPORTED_FORMAT | sys::BAD_DATA | sys::ALLOCATION_FAILED => {
            DecodeError::Unsupported(reason)
        }
        _ => DecodeError::Failed(reason),
    }
}
