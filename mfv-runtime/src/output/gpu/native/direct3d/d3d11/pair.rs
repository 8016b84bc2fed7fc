//! Media Foundation on the host's card: on a device of the runtime's own, or else on the host's.

use std::{any::Any, os::windows::io::AsRawHandle, sync::Arc};

use mfv_format::Size;
use windows::{
    Win32::{
        Foundation::{HANDLE, LUID},
        Graphics::{Direct3D::D3D_SRV_DIMENSION_TEXTURE2D, Direct3D11::*, Dxgi::IDXGIDevice},
    },
    core::Interface,
};

use super::{super::PLANE_FORMATS, pass::is_single_threaded};
use crate::{
    com::made,
    decode::{
        Backend, DecodeError, Surface,
        media_foundation::{Attempt, OnDevice, Pair, Paired, Place, unavailable},
    },
    output::gpu::sharing::shared_handle,
};

type Views = [ID3D11ShaderResourceView; 2];

/// Decodes elsewhere, and never touches this device's context.
struct Sharing(ID3D11Device1);

struct SameDevice(ID3D11Device1);

/// Best first.
pub(super) fn decoders(
    device: &ID3D11Device1,
    context: &ID3D11DeviceContext,
) -> Vec<Arc<dyn Backend>> {
    // Workers could not even open a texture on it.
    if is_single_threaded(device) {
        return vec![unavailable("the host's device is single-threaded")];
    }
    let mut decoders = vec![Paired::backend(Sharing(device.clone()))];
    if let Ok(lock) = context.cast::<ID3D11Multithread>() {
        // SAFETY: the context is ours during a call, so no thread is inside it unprotected.
        let _ = unsafe { lock.SetMultithreadProtected(true) };
        decoders.push(Paired::backend(SameDevice(device.clone())));
    }
    decoders
}

pub(super) fn views(surface: &dyn Surface) -> Option<&[ID3D11ShaderResourceView]> {
    Some((surface as &dyn Any).downcast_ref::<OnDevice<Views>>()?.opened())
}

impl Pair for Sharing {
    type Opened = Views;

    fn place(&self) -> Result<Place, DecodeError> {
        card_of(&self.0).map(Place::Card)
    }

    fn open(&self, texture: &ID3D11Texture2D, _: Size) -> Result<Views, DecodeError> {
        let handle = shared_handle(texture)?;
        // SAFETY: the handle is open, and the texture does not need it afterwards.
        let opened = unsafe { self.0.OpenSharedResource1(HANDLE(handle.as_raw_handle())) };
        plane_views(&self.0, &opened.trying_to("open its texture on the host's device")?)
    }
}

impl Pair for SameDevice {
    const NAME: &'static str = "media-foundation-host-device";

    type Opened = Views;

    fn place(&self) -> Result<Place, DecodeError> {
        Ok(Place::Device(self.0.clone().into(), card_of(&self.0)?))
    }

    fn open(&self, texture: &ID3D11Texture2D, _: Size) -> Result<Views, DecodeError> {
        plane_views(&self.0, texture)
    }
}

fn card_of(device: &ID3D11Device) -> Result<LUID, DecodeError> {
    // SAFETY: they only ask.
    let ask = |device: IDXGIDevice| unsafe { Ok(device.GetAdapter()?.GetDesc()?.AdapterLuid) };
    device.cast().and_then(ask).trying_to("find the host's card")
}

/// A view's format chooses the plane: see NV12 in "DXGI_FORMAT". The views keep the texture.
fn plane_views(device: &ID3D11Device, texture: &ID3D11Texture2D) -> Result<Views, DecodeError> {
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
            device.CreateShaderResourceView(texture, Some(&description), Some(out))
        })
        .trying_to("show NV12 to a shader")
    });
    Ok([luma?, chroma?])
}
