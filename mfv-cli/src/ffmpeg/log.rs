//! FFmpeg's log, kept off the terminal and watched: some demuxers report a truncated or damaged
//! file only there, and then carry on as if all were well.

use std::{
    cell::RefCell,
    ffi::{CStr, c_char, c_int, c_void},
    mem::transmute,
};

use ffmpeg_next::ffi;

/// The C type of a `va_list` argument differs by platform, but each passes it as one pointer.
type Callback = unsafe extern "C" fn(*mut c_void, c_int, *const c_char, *mut c_void);
type FormatLine = unsafe extern "C" fn(
    *mut c_void,
    c_int,
    *const c_char,
    *mut c_void,
    *mut c_char,
    c_int,
    *mut c_int,
) -> c_int;

struct Watch {
    context: *const c_void,
    /// The least grave level that is kept.
    level: c_int,
    first_error: Option<String>,
}

thread_local! {
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

pub(super) fn install() {
    // SAFETY: the two function types differ only in the pointee of the `va_list` argument.
    #[allow(clippy::missing_transmute_annotations)]
    unsafe {
        ffi::av_log_set_callback(Some(transmute(record as Callback)));
    }
}

/// Runs `call`, and returns with its result the first error that `context` logged on this thread.
/// A null `context` stands for any.
pub(super) fn watch<T>(context: *const c_void, call: impl FnOnce() -> T) -> (T, Option<String>) {
    watch_down_to(ffi::AV_LOG_ERROR, context, call)
}

/// The same with warnings, which is how FFmpeg names a feature that it lacks.
pub(super) fn watch_warnings<T>(call: impl FnOnce() -> T) -> (T, Option<String>) {
    watch_down_to(ffi::AV_LOG_WARNING, std::ptr::null(), call)
}

fn watch_down_to<T>(
    level: c_int,
    context: *const c_void,
    call: impl FnOnce() -> T,
) -> (T, Option<String>) {
    let outer = WATCH.replace(Some(Watch { context, level, first_error: None }));
    let result = call();
    (result, WATCH.replace(outer).and_then(|watch| watch.first_error))
}

unsafe extern "C" fn record(
    context: *mut c_void,
    level: c_int,
    format: *const c_char,
    arguments: *mut c_void,
) {
    if level > ffi::AV_LOG_WARNING {
        return;
    }
    // A thread that is ending has no watch left, and needs none.
    let _ = WATCH.try_with(|watch| {
        let mut watch = watch.borrow_mut();
        let Some(watch) = watch.as_mut().filter(|watch| watch.first_error.is_none()) else {
            return;
        };
        if level > watch.level || !watch.context.is_null() && watch.context != context.cast_const()
        {
            return;
        }
        let mut line = [0 as c_char; 256];
        // SAFETY: `format` and `arguments` are FFmpeg's own, used once; see `Callback` for the
        // cast. The line is always terminated within the given size.
        let line = unsafe {
            let format_line =
                transmute::<*const (), FormatLine>(ffi::av_log_format_line2 as *const ());
            format_line(context, level, format, arguments, line.as_mut_ptr(), 256, &mut 0);
            CStr::from_ptr(line.as_ptr())
        };
        watch.first_error = Some(line.to_string_lossy().trim().trim_end_matches('.').to_owned());
    });
}
