//! Media Foundation's Direct3D 11 textures, opened in another API on the same card. The native
//! renderers and wgpu's both use these.

// The APIs are C.
#![allow(unsafe_code)]

#[cfg(any(feature = "d3d12", feature = "wgpu"))]
mod d3d12;
#[cfg(feature = "vulkan")]
pub(super) mod vulkan;
