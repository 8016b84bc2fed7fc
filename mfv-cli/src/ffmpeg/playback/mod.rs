//! What only `play` and `doctor` ask of FFmpeg.

mod hardware;
mod installed;
mod seek;

pub use hardware::Accelerator;
pub use installed::{has_x264, libraries};
