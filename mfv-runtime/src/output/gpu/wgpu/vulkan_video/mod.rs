//! Vulkan Video under wgpu, which knows nothing of it.

// It goes below wgpu.
#![allow(unsafe_code)]

mod device;
mod pictures;

pub(super) use device::{best_card, decoder, open_device};
pub(super) use pictures::draw;
