//! What this FFmpeg has.

use std::ffi::CStr;

use ffmpeg_next::{codec, encoder, ffi, format, software::scaling, util};

pub fn has_x264() -> bool {
    encoder::find_by_name("libx264").is_some()
}

/// The name and version of each library that is loaded.
pub fn libraries() -> Vec<(&'static str, String)> {
    // SAFETY: it returns a static string.
    let release = unsafe { CStr::from_ptr(ffi::av_version_info()) }.to_string_lossy();
    let dotted = |number: u32| format!("{}.{}.{}", number >> 16, number >> 8 & 255, number & 255);
    vec![
        ("FFmpeg", release.into_owned()),
        ("libavcodec", dotted(codec::version())),
        ("libavformat", dotted(format::version())),
        ("libavutil", dotted(util::version())),
        ("libswscale", dotted(scaling::version())),
    ]
}
