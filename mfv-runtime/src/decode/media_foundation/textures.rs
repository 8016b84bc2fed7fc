//! Pictures that stay on the card, in textures that the host's device can read.
//!
//! The transform's own slices are too few to lend to a session, which may keep two GOPs. So each
//! picture is copied once, on the card, to a texture from a pool.

use std::sync::{Arc, Mutex, PoisonError, Weak, atomic::AtomicBool};

use mfv_format::{Asset, Size};
use windows::Win32::{
    Foundation::LUID, Graphics::Direct3D11::*, Media::MediaFoundation::IMFMediaBuffer,
};

use super::{
    Attempt, Card, H264, OwnCard, adapter,
    card::Fence,
    opening, start_on_a_card_for,
    transform::{Geometry, Sink},
};
use crate::decode::{Backend, DecodeError, Decoder, Planes, Surface};

/// Enough for playing forwards. What a reverse cache leaves beyond these is freed.
const MOST_SPARES: usize = 4;

const MEDIA_FOUNDATION: &str = "media-foundation";

/// In place of a [`Paired`] decoder, for a host's device that cannot have one.
#[cfg(any(feature = "d3d11", feature = "vulkan", feature = "wgpu"))]
pub(crate) fn unavailable(reason: &'static str) -> Arc<dyn Backend> {
    Arc::new(crate::decode::Unavailable { name: MEDIA_FOUNDATION, reason })
}

/// Where decoding happens.
pub(crate) enum Place {
    /// On the host's own device, whose context is protected against other threads. The host keeps
    /// that context while it waits for the display, so this is the slower place.
    #[cfg_attr(not(feature = "d3d11"), expect(dead_code))]
    Device(ID3D11Device, LUID),
    /// On another device of the host's card. A picture is handed over once its fence has passed, so
    /// the host's queue never waits for the decoder.
    Card(LUID),
}

/// A host's device, as a worker sees it. A refusal from either method is a fallback.
pub(crate) trait Pair: Send + Sync + 'static {
    const NAME: &'static str = MEDIA_FOUNDATION;

    /// An NV12 texture as the host's API reads it.
    type Opened: Send + Sync + 'static;

    fn place(&self) -> Result<Place, DecodeError>;

    /// Called once for each texture, before it is first written.
    fn open(&self, texture: &ID3D11Texture2D, size: Size) -> Result<Self::Opened, DecodeError>;
}

pub(crate) struct Paired<P> {
    pair: Arc<P>,
    own_card: OwnCard,
}

impl<P: Pair> Paired<P> {
    pub(crate) fn backend(pair: P) -> Arc<dyn Backend> {
        Arc::new(Self { pair: Arc::new(pair), own_card: OwnCard::default() })
    }

    fn start(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        let platform = start_on_a_card_for(asset.stream())?;
        let (card, fence) = match self.pair.place()? {
            Place::Device(device, _) => (Card::on(device)?, None),
            Place::Card(luid) => {
                let card = Card::clone(&*self.own_card.on(Some(luid))?);
                let fence = Fence::new(&card).trying_to("make a fence")?;
                (card, Some(fence))
            }
        };
        card.check_decodes(asset.stream().coded_size())?;
        let pair = self.pair.clone();
        let pool = Pool { pair, card: card.clone(), fence, spares: Arc::default() };
        // A device that cannot share it is then passed over before a transform is made.
        let first = pool.create(asset.stream().size())?;
        pool.spares.lock().unwrap_or_else(PoisonError::into_inner).push(first);
        H264::open(platform, asset, Some(&card), Box::new(pool))
    }
}

impl<P: Pair> Backend for Paired<P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn is_hardware(&self) -> bool {
        true
    }

    fn device(&self) -> String {
        let Ok(Place::Device(_, luid) | Place::Card(luid)) = self.pair.place() else {
            return "no card".into();
        };
        adapter::describe(Some(luid))
    }

    fn open(&self, asset: &Asset) -> Result<Box<dyn Decoder>, DecodeError> {
        opening(|| self.start(asset))
    }
}

struct Texture<T> {
    opened: T,
    own: ID3D11Texture2D,
    size: Size,
}

type Spares<T> = Mutex<Vec<Texture<T>>>;

struct Pool<P: Pair> {
    pair: Arc<P>,
    card: Card,
    /// `None` on the host's own device, where the order of calls is enough.
    fence: Option<Fence>,
    spares: Arc<Spares<P::Opened>>,
}

impl<P: Pair> Pool<P> {
    fn create(&self, size: Size) -> Result<Texture<P::Opened>, DecodeError> {
        // Without the keyed mutex, which Direct3D 12 does not have.
        let shared = D3D11_RESOURCE_MISC_SHARED | D3D11_RESOURCE_MISC_SHARED_NTHANDLE;
        let sampled = D3D11_TEXTURE2D_DESC {
            BindFlags: D3D11_BIND_SHADER_RESOURCE.0 as u32,
            MiscFlags: if self.fence.is_some() { shared.0 as u32 } else { 0 },
            ..Default::default()
        };
        let own = self.card.nv12(size, sampled)?;
        Ok(Texture { opened: self.pair.open(&own, size)?, own, size })
    }
}

impl<P: Pair> Sink for Pool<P> {
    fn take(
        &mut self,
        buffer: &IMFMediaBuffer,
        Geometry { picture, .. }: Geometry,
    ) -> Result<Box<dyn Surface>, DecodeError> {
        let spare = self.spares.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let spare = spare.filter(|texture| texture.size == picture);
        let texture = spare.map_or_else(|| self.create(picture), Ok)?;
        self.card.copy(buffer, &texture.own, picture)?;
        self.fence.as_mut().map_or(Ok(()), Fence::wait).trying_to("wait for the card")?;
        let loan = Loan {
            texture: Some(texture),
            spares: Arc::downgrade(&self.spares),
            is_new: true.into(),
        };
        Ok(Box::new(OnDevice(Arc::new(loan))))
    }
}

/// A picture in a texture, which is written again once every clone is dropped.
pub(crate) struct OnDevice<T>(Arc<Loan<T>>);

struct Loan<T> {
    texture: Option<Texture<T>>,
    spares: Weak<Spares<T>>,
    #[cfg_attr(not(any(feature = "vulkan", feature = "wgpu")), expect(dead_code))]
    is_new: AtomicBool,
}

impl<T> OnDevice<T> {
    pub(crate) fn opened(&self) -> &T {
        &self.texture().opened
    }

    /// True once for each picture, though it may be drawn many times.
    #[cfg(any(feature = "vulkan", feature = "wgpu"))]
    pub(crate) fn take_over(&self) -> bool {
        self.0.is_new.swap(false, std::sync::atomic::Ordering::SeqCst)
    }

    fn texture(&self) -> &Texture<T> {
        self.0.texture.as_ref().expect("only dropping takes it")
    }
}

impl<T> Clone for OnDevice<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Send + Sync + 'static> Surface for OnDevice<T> {
    fn size(&self) -> Size {
        self.texture().size
    }

    fn planes(&self) -> Result<Planes<'_>, &'static str> {
        Err("a Direct3D texture")
    }
}

impl<T> Drop for Loan<T> {
    fn drop(&mut self) {
        let Some(spares) = self.spares.upgrade() else { return };
        let mut spares = spares.lock().unwrap_or_else(PoisonError::into_inner);
        if spares.len() < MOST_SPARES {
            spares.extend(self.texture.take());
        }
    }
}
