//! The Direct3D 11 device that decodes: one that all players on a card share, or else the host's.

use std::{
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    sync::{Arc, Mutex, PoisonError, Weak},
};

use mfv_format::Size;
use windows::{
    Win32::{
        Foundation::{HANDLE, LUID, WAIT_FAILED},
        Graphics::{
            Direct3D::{D3D_DRIVER_TYPE_HARDWARE, D3D_DRIVER_TYPE_UNKNOWN},
            Direct3D11::*,
            Dxgi::Common::*,
        },
        Media::MediaFoundation::{IMFDXGIBuffer, IMFMediaBuffer},
        System::Threading::{CreateEventW, WaitForSingleObject},
    },
    core::{Error, Interface, Result as ComResult},
};

use super::{Attempt, DecodeError, adapter, failure, fits, refusal};
use crate::com::made;

#[derive(Clone)]
pub(super) struct Card {
    pub(super) device: ID3D11Device,
    pub(super) context: ID3D11DeviceContext,
    lock: ID3D11Multithread,
}

impl Card {
    pub(super) fn on(device: ID3D11Device) -> Result<Self, DecodeError> {
        // SAFETY: a device that is not single-threaded takes these calls on any thread.
        unsafe {
            let context = device.GetImmediateContext().trying_to("get the device's context")?;
            let lock: ID3D11Multithread = context.cast().trying_to("lock the device's context")?;
            Ok(Self { device, context, lock })
        }
    }

    fn create(luid: Option<LUID>) -> Result<Self, DecodeError> {
        let kind = if luid.is_some() { D3D_DRIVER_TYPE_UNKNOWN } else { D3D_DRIVER_TYPE_HARDWARE };
        let (flags, version) = (D3D11_CREATE_DEVICE_VIDEO_SUPPORT, D3D11_SDK_VERSION);
        // SAFETY: the driver's type is `UNKNOWN` just when there is an adapter, as it must be.
        unsafe {
            let adapter = luid.map(|luid| adapter::find(Some(luid)));
            let adapter = adapter.transpose().trying_to("find the host's card")?;
            let (adapter, module) = (adapter.as_ref(), Default::default());
            let device = made(|out| {
                D3D11CreateDevice(
                    adapter,
                    kind,
                    module,
                    flags,
                    None,
                    version,
                    Some(out),
                    None,
                    None,
                )
            });
            let card = Self::on(device.trying_to("make a Direct3D 11 device for video")?)?;
            let _ = card.lock.SetMultithreadProtected(true);
            Ok(card)
        }
    }

    pub(super) fn is_removed(&self) -> bool {
        // SAFETY: it only asks.
        unsafe { self.device.GetDeviceRemovedReason() }.is_err()
    }

    /// Asked first, as the transform may go on without the card and not say so.
    pub(super) fn check_decodes(&self, size: Size) -> Result<(), DecodeError> {
        #[cfg(any(test, feature = "unstable-selftest"))]
        if super::is_emulated() {
            return Ok(());
        }
        let wanted = D3D11_VIDEO_DECODER_DESC {
            Guid: D3D11_DECODER_PROFILE_H264_VLD_NOFGT,
            SampleWidth: size.width,
            SampleHeight: size.height,
            OutputFormat: DXGI_FORMAT_NV12,
        };
        // A driver may list a configuration and then make no decoder for it.
        // SAFETY: each configuration is one that the driver gave for this description.
        let makes_one = |video: ID3D11VideoDevice| unsafe {
            (0..video.GetVideoDecoderConfigCount(&wanted).unwrap_or(0)).any(|index| {
                let mut configuration = D3D11_VIDEO_DECODER_CONFIG::default();
                video.GetVideoDecoderConfig(&wanted, index, &mut configuration).is_ok()
                    && video.CreateVideoDecoder(&wanted, &configuration).is_ok()
            })
        };
        match self.device.cast().map(makes_one) {
            Ok(true) => Ok(()),
            _ if self.is_removed() => Err(DecodeError::Lost),
            _ => Err(refusal(format!("the card does not decode H.264 at {size}"))),
        }
    }

    /// `purpose` gives the usage and the flags.
    pub(super) fn nv12(
        &self,
        size: Size,
        purpose: D3D11_TEXTURE2D_DESC,
    ) -> Result<ID3D11Texture2D, DecodeError> {
        let description = D3D11_TEXTURE2D_DESC {
            Width: size.width,
            Height: size.height,
            MipLevels: 1,
            ArraySize: 1,
            Format: DXGI_FORMAT_NV12,
            SampleDesc: DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
            ..purpose
        };
        // SAFETY: the description is complete.
        made(|out| unsafe { self.device.CreateTexture2D(&description, None, Some(out)) })
            .trying_to("make an NV12 texture")
    }

    /// Crops a slice of the transform's array, which shaders cannot read, into a texture of `size`.
    pub(super) fn copy(
        &self,
        buffer: &IMFMediaBuffer,
        to: &ID3D11Texture2D,
        size: Size,
    ) -> Result<(), DecodeError> {
        let buffer: IMFDXGIBuffer =
            buffer.cast().map_err(|_| refusal("it left this stream to the CPU"))?;
        let (mut found, mut predicate, mut skips_on) = Default::default();
        // SAFETY: the box lies inside both textures, and the context is locked while it is changed.
        unsafe {
            let from: ID3D11Texture2D =
                made(|out: *mut Option<_>| buffer.GetResource(&ID3D11Texture2D::IID, out.cast()))
                    .trying_to("give a texture")?;
            let slice = buffer.GetSubresourceIndex().trying_to("name a slice")?;
            from.GetDesc(&mut found);
            let D3D11_TEXTURE2D_DESC { Width: width, Height: height, Format: format, .. } = found;
            if format != DXGI_FORMAT_NV12 || !fits(size, Size::new(width, height)) {
                return Err(failure(format!("its textures are {width}×{height} of {format:?}")));
            }
            let area =
                D3D11_BOX { right: size.width, bottom: size.height, back: 1, ..Default::default() };
            // A copy obeys the predicate that the host may have set for its own draws.
            self.lock.Enter();
            self.context.GetPredication(Some(&mut predicate), Some(&mut skips_on));
            self.context.SetPredication(None, false);
            self.context.CopySubresourceRegion(to, 0, 0, 0, 0, &from, slice, Some(&area));
            self.context.SetPredication(predicate.as_ref(), skips_on.into());
            self.lock.Leave();
        }
        Ok(())
    }
}

/// A backend's hold on a device of the runtime's own, which is slow to make.
#[derive(Default)]
pub(super) struct OwnCard(Mutex<Option<Arc<Card>>>);

impl OwnCard {
    /// `None` is the system's default card.
    pub(super) fn on(&self, luid: Option<LUID>) -> Result<Arc<Card>, DecodeError> {
        static ALL: Mutex<Vec<(Option<LUID>, Weak<Card>)>> = Mutex::new(Vec::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|(_, card)| card.upgrade().is_some_and(|card| !card.is_removed()));
        let card = match all.iter().find(|it| it.0 == luid).and_then(|it| it.1.upgrade()) {
            Some(card) => card,
            None => {
                let card = Arc::new(Card::create(luid)?);
                all.push((luid, Arc::downgrade(&card)));
                card
            }
        };
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(card.clone());
        Ok(card)
    }
}

/// Lets a worker wait for the card without holding its context. It needs Windows 10, version 1703.
pub(super) struct Fence {
    card: Card,
    context: ID3D11DeviceContext4,
    fence: ID3D11Fence,
    event: OwnedHandle,
    value: u64,
}

impl Fence {
    pub(super) fn new(card: &Card) -> ComResult<Self> {
        let (device, context) = (card.device.cast::<ID3D11Device5>()?, card.context.cast()?);
        // SAFETY: the event is new, and so ours to close.
        unsafe {
            let fence = made(|out| device.CreateFence(0, D3D11_FENCE_FLAG_NONE, out))?;
            let event = OwnedHandle::from_raw_handle(CreateEventW(None, false, false, None)?.0);
            Ok(Self { card: card.clone(), context, fence, event, value: 0 })
        }
    }

    /// Returns when the card has done all that it was given.
    pub(super) fn wait(&mut self) -> ComResult<()> {
        self.value += 1;
        let event = HANDLE(self.event.as_raw_handle());
        // SAFETY: the context is protected, and the event is open.
        unsafe {
            self.context.Signal(&self.fence, self.value)?;
            self.context.Flush();
            self.fence.SetEventOnCompletion(self.value, event)?;
            loop {
                let has_failed = WaitForSingleObject(event, 100) == WAIT_FAILED;
                // Removal also passes every fence.
                self.card.device.GetDeviceRemovedReason()?;
                if self.fence.GetCompletedValue() >= self.value {
                    return Ok(());
                } else if has_failed {
                    return Err(Error::from_thread());
                }
            }
        }
    }
}
