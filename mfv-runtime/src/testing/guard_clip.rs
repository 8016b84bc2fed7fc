//! What a fake decoder makes of the guard's clip, rightly or wrongly.

use mfv_format::FrameIndex;

use super::fixtures::{self, Fixture};
use crate::{
    decode::{Chroma, Plane, Planes},
    session::guard,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "software"), allow(dead_code))]
pub(crate) enum Flaw {
    SwapsChroma,
    /// It stretches limited range to full.
    ConvertsRange,
    /// It crops two rows at the top, in place of the bottom.
    CropsWrongly,
    /// It decodes the second P-frame, and then does not keep it as a reference.
    DropsReference,
    /// One sample of one frame is off by one.
    Rounds,
}

pub(crate) fn is(clip: &Fixture) -> bool {
    std::ptr::eq(clip, &*fixtures::GUARD)
}

/// A frame as I420.
pub(crate) fn picture(frame: FrameIndex, flaw: Option<Flaw>) -> Vec<u8> {
    let size = guard::clip().metadata().layout().encoded_size();
    let mut picture = decoded(frame, flaw == Some(Flaw::DropsReference));
    let (luma, chroma) = picture.split_at_mut(size.area() as usize);
    match flaw {
        Some(Flaw::SwapsChroma) => chroma.rotate_left(chroma.len() / 2),
        Some(Flaw::ConvertsRange) => {
            luma.iter_mut().for_each(|it| *it = (f32::from(it.saturating_sub(16)) * 1.164) as u8);
        }
        Some(Flaw::CropsWrongly) => luma.rotate_left(2 * size.width as usize),
        Some(Flaw::Rounds) if frame.0 == 3 => luma[1000] ^= 1,
        Some(Flaw::Rounds | Flaw::DropsReference) | None => {}
    }
    picture
}

/// A frame as RGBA.
pub(crate) fn pixels(frame: FrameIndex, flaw: Option<Flaw>) -> Vec<u8> {
    let size = guard::clip().metadata().layout().encoded_size();
    let picture = picture(frame, flaw);
    let (luma, chroma) = picture.split_at(size.area() as usize);
    let (cb, cr) = chroma.split_at(chroma.len() / 2);
    let stride = size.width as usize;
    let [cb, cr] = [cb, cr].map(|bytes| Plane { bytes, stride: stride / 2 });
    let luma = Plane { bytes: luma, stride };
    guard::unpack(frame, Planes { luma, chroma: Chroma::I420 { cb, cr } })
}

/// With no decoder, the drawing stands in. It is close enough for a GPU, but its planes are not exact.
#[cfg(not(feature = "software"))]
fn decoded(frame: FrameIndex, _: bool) -> Vec<u8> {
    guard::drawing::draw(guard::clip().metadata().layout(), frame.0)
}

#[cfg(feature = "software")]
fn decoded(frame: FrameIndex, drops_reference: bool) -> Vec<u8> {
    use std::sync::LazyLock;

    const DROPPED: FrameIndex = FrameIndex(4);
    static RIGHT: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| decode_all(None));
    static WRONG: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| decode_all(Some(DROPPED)));
    let pictures = if drops_reference && frame != DROPPED { &WRONG } else { &RIGHT };
    pictures[frame.0 as usize].clone()
}

/// By the portable decoder, which is never given the sample of `dropped`.
#[cfg(feature = "software")]
fn decode_all(dropped: Option<FrameIndex>) -> Vec<Vec<u8>> {
    use crate::decode::{bitstream, portable};

    let Fixture { asset, bytes, .. } = &*fixtures::GUARD;
    let mut sets = Some(mfv_format::ParameterSets::of(asset.stream()));
    let mut decoder = rust_h264::decoder::Decoder::new();
    let mut pictures = vec![Vec::new(); guard::drawing::FRAMES as usize];
    for sample in asset.samples().in_decode_order().iter().filter(|it| Some(it.frame) != dropped) {
        let stored = &bytes[sample.offset as usize..][..sample.size as usize];
        let mut annex_b = Vec::new();
        bitstream::to_annex_b(stored, asset.stream(), sets.take().as_ref(), &mut annex_b);
        let picture = portable::decode(&mut decoder, &annex_b).unwrap();
        pictures[sample.frame.0 as usize] = [&picture.y[..], &picture.u, &picture.v].concat();
    }
    pictures
}
