use std::os::windows::io::AsRawHandle;

use mfv_format::Size;
use windows::Win32::{
    Foundation::HANDLE,
    Graphics::{
        Direct3D11::ID3D11Texture2D,
        Direct3D12::{ID3D12Device, ID3D12Resource},
    },
};

use super::shared_handle;
use crate::{
    com::made,
    decode::{
        DecodeError,
        media_foundation::{Attempt, Pair, Place},
    },
};

impl Pair for ID3D12Device {
    /// It is in the state `COMMON`.
    type Opened = ID3D12Resource;

    fn place(&self) -> Result<Place, DecodeError> {
        // SAFETY: it only asks.
        Ok(Place::Card(unsafe { self.GetAdapterLuid() }))
    }

    fn open(&self, texture: &ID3D11Texture2D, _: Size) -> Result<ID3D12Resource, DecodeError> {
        let handle = shared_handle(texture)?;
        // SAFETY: the handle is open, and the resource does not need it afterwards.
        made(|out| unsafe { self.OpenSharedHandle(HANDLE(handle.as_raw_handle()), out) })
            .trying_to("open its texture in Direct3D 12")
    }
}
