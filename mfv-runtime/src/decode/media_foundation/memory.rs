//! Pictures that end in ordinary memory.

use std::{ptr, slice};

use mfv_format::Size;
use windows::Win32::{Graphics::Direct3D11::*, Media::MediaFoundation::IMFMediaBuffer};

use super::{
    Attempt, Card,
    card::Fence,
    failure,
    transform::{Geometry, Sink},
};
use crate::decode::{Chroma, DecodeError, Plane, Planes, Surface};

fn copy_nv12(bytes: &[u8], geometry: Geometry) -> Result<Box<dyn Surface>, DecodeError> {
    let Geometry { picture, rows, stride } = geometry;
    let planes = bytes.split_at_checked(rows * stride).map(|(luma, chroma)| Planes {
        luma: Plane { bytes: luma, stride },
        chroma: Chroma::Nv12(Plane { bytes: chroma, stride }),
    });
    let planes = planes.filter(|planes| planes.hold(picture));
    Ok(planes.ok_or_else(|| failure("its buffer is smaller than the picture"))?.to_surface(picture))
}

/// For the transform on the CPU.
pub(super) struct InMemory;

impl Sink for InMemory {
    fn take(
        &mut self,
        buffer: &IMFMediaBuffer,
        geometry: Geometry,
    ) -> Result<Box<dyn Surface>, DecodeError> {
        let (mut start, mut length) = (ptr::null_mut(), 0);
        // SAFETY: the bytes are read while the buffer is locked.
        unsafe {
            buffer.Lock(&mut start, None, Some(&mut length)).trying_to("lock a picture")?;
            let copy = copy_nv12(slice::from_raw_parts(start, length as usize), geometry);
            buffer.Unlock().trying_to("unlock a picture").and(copy)
        }
    }
}

/// For the transform on a card.
pub(super) struct Download {
    card: Card,
    /// Without one, `Map` does the waiting, and keeps other players from the card meanwhile.
    fence: Option<Fence>,
    staging: Option<(Size, ID3D11Texture2D)>,
}

impl Download {
    pub(super) fn new(card: &Card) -> Self {
        Self { card: card.clone(), fence: Fence::new(card).ok(), staging: None }
    }
}

impl Sink for Download {
    fn take(
        &mut self,
        buffer: &IMFMediaBuffer,
        Geometry { picture, .. }: Geometry,
    ) -> Result<Box<dyn Surface>, DecodeError> {
        let readable = D3D11_TEXTURE2D_DESC {
            Usage: D3D11_USAGE_STAGING,
            CPUAccessFlags: D3D11_CPU_ACCESS_READ.0 as u32,
            ..Default::default()
        };
        let staging = match self.staging.take() {
            Some((size, texture)) if size == picture => texture,
            _ => self.card.nv12(picture, readable)?,
        };
        let (_, staging) = &*self.staging.insert((picture, staging));
        self.card.copy(buffer, staging, picture)?;
        self.fence.as_mut().map_or(Ok(()), Fence::wait).trying_to("wait for the card")?;
        let (context, mut mapped) = (&self.card.context, D3D11_MAPPED_SUBRESOURCE::default());
        // SAFETY: "DXGI_FORMAT" has chroma follow luma's rows, at the same pitch.
        unsafe {
            (context.Map(staging, 0, D3D11_MAP_READ, 0, Some(&mut mapped)))
                .trying_to("read a picture back")?;
            let (rows, stride) = (picture.height as usize, mapped.RowPitch as usize);
            let bytes = slice::from_raw_parts(mapped.pData.cast(), (rows + rows / 2) * stride);
            let copy = copy_nv12(bytes, Geometry { picture, rows, stride });
            context.Unmap(staging, 0);
            copy
        }
    }
}
