//! Media Foundation on the host's own device.

use std::{any::Any, sync::Arc};

use mfv_format::Size;
use windows::{
    Win32::Graphics::{Direct3D::D3D_SRV_DIMENSION_TEXTURE2D, Direct3D11::*},
    core::Interface,
};

use super::{super::PLANE_FORMATS, pass::is_single_threaded};
use crate::{
    com::made,
    decode::{
        Backend, DecodeError, Surface,
        media_foundation::{Attempt, OnDevice, Pair, Paired, Place, unavailable},
    },
};

type Views = [ID3D11ShaderResourceView; 2];

struct SameDevice(ID3D11Device);

pub(super) fn decoder(device: &ID3D11Device, context: &ID3D11DeviceContext) -> Arc<dyn Backend> {
    if is_single_threaded(device) {
        return unavailable("the host's device is single-threaded");
    }
    let Ok(lock) = context.cast::<ID3D11Multithread>() else {
        return unavailable("the host's device has no multithread protection");
    };
    // SAFETY: the context is ours during a call, so no thread is inside it unprotected.
    let _ = unsafe { lock.SetMultithreadProtected(true) };
    Paired::backend(SameDevice(device.clone()))
}

pub(super) fn views(surface: &dyn Surface) -> Option<&[ID3D11ShaderResourceView]> {
    Some((surface as &dyn Any).downcast_ref::<OnDevice<Views>>()?.opened())
}

impl Pair for SameDevice {
    type Opened = Views;

    fn place(&self) -> Result<Place, DecodeError> {
        Ok(Place::Device(self.0.clone()))
    }

    /// A view's format chooses the plane: see NV12 in "DXGI_FORMAT".
    fn open(&self, texture: &ID3D11Texture2D, _: Size) -> Result<Views, DecodeError> {
        let [luma, chroma] = PLANE_FORMATS.map(|format| {
            let description = D3D11_SHADER_RESOURCE_VIEW_DESC {
                Format: format,
                ViewDimension: D3D_SRV_DIMENSION_TEXTURE2D,
                Anonymous: D3D11_SHADER_RESOURCE_VIEW_DESC_0 {
                    Texture2D: D3D11_TEX2D_SRV { MostDetailedMip: 0, MipLevels: 1 },
                },
            };
            // SAFETY: the device checks the description.
            made(|out| unsafe {
                self.0.CreateShaderResourceView(texture, Some(&description), Some(out))
            })
            .trying_to("show NV12 to a shader")
        });
        Ok([luma?, chroma?])
    }
}
