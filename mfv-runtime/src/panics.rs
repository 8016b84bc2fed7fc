use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Result};

/// The result of `work`, or the message with which it panicked.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> std::result::Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let literal = panic.downcast_ref::<&str>().copied();
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        literal.or(formatted).unwrap_or("no message").into()
    })
}

/// Turns a panic in `work` into [`Error::Panicked`].
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch(work).unwrap_or_else(|text| Err(Error::Panicked(text)))
}
