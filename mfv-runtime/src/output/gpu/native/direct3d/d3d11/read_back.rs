//! A target's pixels on their way to memory, through a staging texture.

use mfv_format::Size;
use windows::Win32::Graphics::Direct3D11::*;

use super::{
    super::{failure, read_rows},
    D3d11, Target,
};
use crate::{
    Result,
    com::made,
    output::gpu::native::{Api, Point, ReadBack},
};

pub(crate) struct Download(ID3D11Texture2D);

impl ReadBack<D3d11> for Download {
    /// The decoder names the card and its driver.
    fn describe(_: &D3d11) -> String {
        "Direct3D 11".into()
    }

    fn start(api: &mut D3d11, target: &Target, _: Size) -> Result<(Self, Point)> {
        let mut description = D3D11_TEXTURE2D_DESC::default();
        // SAFETY: the context is ours during a call, and the two textures have one size and format.
        let staging = unsafe {
            target.texture.GetDesc(&mut description);
            description.Usage = D3D11_USAGE_STAGING;
            description.BindFlags = 0;
            description.CPUAccessFlags = D3D11_CPU_ACCESS_READ.0 as u32;
            let staging = made(|out| api.device.CreateTexture2D(&description, None, Some(out)));
            let staging: ID3D11Texture2D = staging.map_err(failure)?;
            // A predicate that the host has left set would apply to the copy.
            let (mut predicate, mut value) = (None, Default::default());
            api.context.GetPredication(Some(&mut predicate), Some(&mut value));
            api.context.SetPredication(None, false);
            api.context.CopyResource(&staging, &target.texture);
            api.context.SetPredication(predicate.as_ref(), value.as_bool());
            staging
        };
        Ok((Self(staging), api.signal()?))
    }

    fn finish(self, api: &mut D3d11, size: Size) -> Result<Vec<u8>> {
        let mut mapped = D3D11_MAPPED_SUBRESOURCE::default();
        // SAFETY: the texture has this size. The copy has ended, so mapping does not wait.
        unsafe {
            api.context.Map(&self.0, 0, D3D11_MAP_READ, 0, Some(&mut mapped)).map_err(failure)?;
            let pixels = read_rows(mapped.pData.cast(), mapped.RowPitch as usize, size);
            api.context.Unmap(&self.0, 0);
            Ok(pixels)
        }
    }
}
