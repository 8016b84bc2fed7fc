//! Frames as textures on the host's own graphics device.
//!
//! Make one renderer for the device, and pass it to [`Runtime::gpu_player`](crate::Runtime::gpu_player)
//! for each player. One pass turns the decoder's planes into a display-size RGBA8 texture, whose
//! first row is the top of the picture. A clip keeps the same texture for as long as it is open.
//!
//! The pass is put on the host's queue by [`GpuOutput::render`]. So call that before the frame's
//! draws, and submit those before calling it again.

pub use crate::{
    host::{GpuOutput, Hold, Texture},
    output::gpu::*,
};
