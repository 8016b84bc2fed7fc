use std::panic::{AssertUnwindSafe, catch_unwind};

/// The result of `work`, or the message with which it panicked.
pub(super) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let literal = panic.downcast_ref::<&str>().copied();
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        literal.or(formatted).unwrap_or("no message").into()
    })
}
