//! A picture in a codec's own output buffer.

use std::sync::Arc;

use mfv_format::{Rect, Size};

use super::{Codec, Output, OutputFormat, Result, fail};
use crate::decode::{Chroma, DecodeError, Plane, Planes, Surface};

/// Small enough that no offset overflows in 32 bits.
const LONGEST_SIDE: u32 = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrangement {
    I420,
    Nv12,
}

pub(super) struct Lent<C: Codec> {
    codec: Arc<C>,
    output: Output,
    arrangement: Arrangement,
    /// The stride and the slice height.
    padded: Size,
    crop: Rect,
}

// SAFETY: the bytes belong to no thread, and a codec may be shared.
unsafe impl<C: Codec> Send for Lent<C> {}

impl<C: Codec> Lent<C> {
    pub(super) fn new(
        codec: Arc<C>,
        output: Output,
        format: &OutputFormat,
        crop: Rect,
    ) -> Result<Self> {
        let padded = Size::new(format.stride, format.slice_height);
        let arrangement = match &format.arrangement {
            Ok(arrangement) => *arrangement,
            Err(name) => return fail(format!("it gives {name}, not linear I420 or NV12")),
        };
        if !crop.fits_in(padded) || padded.width.max(padded.height) > LONGEST_SIDE {
            return fail(format!("it gives a crop of {crop} in planes of {padded}"));
        }
        if output.bytes.is_null() {
            return Err(DecodeError::Lost);
        }
        Ok(Self { codec, output, arrangement, padded, crop })
    }
}

impl<C: Codec> Surface for Lent<C> {
    fn size(&self) -> Size {
        self.crop.size()
    }

    fn planes(&self) -> std::result::Result<Planes<'_>, &'static str> {
        // SAFETY: it is not null and not released, and a shared codec is not borrowed mutably.
        let bytes = unsafe { &*self.output.bytes };
        let [stride, rows, x, y] =
            [self.padded.width, self.padded.height, self.crop.x, self.crop.y].map(|it| it as usize);
        // A buffer that is too short gives planes that the session refuses.
        let plane = |start: usize, stride: usize, x: usize, y: usize| Plane {
            bytes: bytes.get(start + y * stride + x..).unwrap_or_default(),
            stride,
        };
        let chroma = match self.arrangement {
            Arrangement::Nv12 => Chroma::Nv12(plane(stride * rows, stride, x, y / 2)),
            Arrangement::I420 => {
                let half = stride.div_ceil(2);
                let [cb, cr] = [0, half * rows.div_ceil(2)]
                    .map(|start| plane(stride * rows + start, half, x / 2, y / 2));
                Chroma::I420 { cb, cr }
            }
        };
        Ok(Planes { luma: plane(0, stride, x, y), chroma })
    }

    fn is_lent(&self) -> bool {
        true
    }
}

impl<C: Codec> Drop for Lent<C> {
    fn drop(&mut self) {
        // A codec that fails here fails its next call too.
        let _ = self.codec.release(self.output.index, false);
    }
}
