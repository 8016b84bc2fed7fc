//! Media Foundation's Direct3D 11 textures, opened by another device on the same card. The native
//! renderers and wgpu's both use these.

// The APIs are C.
#![allow(unsafe_code)]

#[cfg(any(feature = "d3d12", feature = "wgpu"))]
mod d3d12;
#[cfg(feature = "vulkan")]
pub(super) mod vulkan;

use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows::{
    Win32::Graphics::{
        Direct3D11::ID3D11Texture2D,
        Dxgi::{DXGI_SHARED_RESOURCE_READ, DXGI_SHARED_RESOURCE_WRITE, IDXGIResource1},
    },
    core::Interface,
};

use crate::decode::{DecodeError, media_foundation::Attempt};

/// For a texture of `Place::Card`, once: see "IDXGIResource1::CreateSharedHandle".
pub(super) fn shared_handle(texture: &ID3D11Texture2D) -> Result<OwnedHandle, DecodeError> {
    let access = DXGI_SHARED_RESOURCE_READ.0 | DXGI_SHARED_RESOURCE_WRITE.0;
    // SAFETY: it is a new NT handle, and so ours to close.
    let share = |resource: IDXGIResource1| unsafe {
        Ok(OwnedHandle::from_raw_handle(resource.CreateSharedHandle(None, access, None)?.0))
    };
    texture.cast().and_then(share).trying_to("share a texture")
}
