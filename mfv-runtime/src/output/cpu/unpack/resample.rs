//! Bilinear sampling of one region of the plan.
//!
//! Source rows are stretched across once and kept; the blend down is left to the shader's loop.

use std::ops::Range;

use mfv_format::{Region, Tap};
use multiversion::multiversion;

use super::BLOCK;
use crate::decode::Plane;

#[derive(Clone, Copy)]
pub(super) enum Channel<'a> {
    Planar(Plane<'a>),
    /// Every other byte, from byte 0 or 1.
    Interleaved(Plane<'a>, usize),
}

impl Channel<'_> {
    /// A new frame is in no cache of this core, and the CPU's own guess is lost between rows.
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    fn prefetch(self, row: usize, columns: Range<usize>) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        let (plane, width) = match self {
            Self::Planar(plane) => (plane, 1),
            Self::Interleaved(plane, _) => (plane, 2),
        };
        let start = row * plane.stride;
        let bytes = plane.bytes.get(start + columns.start * width..start + columns.end * width);
        for line in bytes.unwrap_or_default().chunks(64) {
            // SAFETY: every x86-64 CPU has SSE, and a prefetch changes nothing.
            unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()) };
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn prefetch(self, _: usize, _: Range<usize>) {}
}

/// The two source rows around an output row, at output width in whole blocks, and the lower one's share.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) upper: &'a [f32],
    pub(super) lower: &'a [f32],
    pub(super) weight: f32,
}

impl<'a> Rows<'a> {
    pub(super) fn single(row: &'a [f32]) -> Self {
        Self { upper: row, lower: row, weight: 0.0 }
    }
}

/// What a code stands for. Zero is subtracted first, so that clear is exactly 0.
#[derive(Clone, Copy)]
pub(super) struct Coding {
    pub(super) zero: u8,
    pub(super) scale: f32,
}

impl Coding {
    #[inline(always)]
    fn value(self, code: i32) -> f32 {
        (code - i32::from(self.zero)) as f32 * self.scale
    }
}

/// An axis of the plan, with its taps worked out.
struct Axis {
    source: Range<usize>,
    taps: Vec<Tap>,
}

impl Axis {
    fn new(axis: mfv_format::Axis) -> Self {
        Self { source: axis.samples(), taps: axis.taps().collect() }
    }

    fn is_identity(&self) -> bool {
        self.taps.len() == self.source.len()
            && self.taps.iter().zip(0..).all(|(&tap, index)| tap == Tap { index, weight: 0.0 })
    }

    /// The pairs of outputs that each lie between the same two samples, with the same two weights:
    /// all but the edges when doubling, as chroma and half-size masks are.
    fn doubled_span(&self) -> Range<usize> {
        let taps = &self.taps;
        let pair_at = |at: usize| taps.get(at + 1).is_some_and(|next| next.index == taps[at].index);
        let Some(start) = (2..4).find(|&at| pair_at(at)) else { return 0..0 };
        let repeats =
            |&at: &usize| taps[at] == Tap { index: taps[at - 2].index + 1, ..taps[at - 2] };
        start..start + 2 + (start + 2..taps.len()).take_while(repeats).count() / 2 * 2
    }
}

pub(super) struct Resampler {
    coding: Coding,
    across: Axis,
    down: Axis,
    is_identity: bool,
    doubled: Range<usize>,
    /// One source row, and one more sample for a last tap of no weight to read.
    source_row: Vec<f32>,
    /// An even and an odd source row at output width, each with its number.
    stretched: [(Option<usize>, Vec<f32>); 2],
}

impl Resampler {
    pub(super) fn new(region: Region, coding: Coding) -> Self {
        let across = Axis::new(region.across);
        let padded_width = across.taps.len().next_multiple_of(BLOCK);
        Self {
            coding,
            down: Axis::new(region.down),
            is_identity: across.is_identity(),
            doubled: across.doubled_span(),
            source_row: vec![0.0; across.source.len() + 1],
            stretched: std::array::from_fn(|_| (None, vec![0.0; padded_width])),
            across,
        }
    }

    pub(super) fn forget_rows(&mut self) {
        self.stretched.iter_mut().for_each(|(number, _)| *number = None);
    }

    pub(super) fn rows(&mut self, channel: Channel, y: usize) -> Rows<'_> {
        let Tap { index, weight } = self.down.taps[y];
        let upper = self.down.source.start + index as usize;
        let lower = upper + usize::from(weight > 0.0);
        self.load(channel, upper);
        self.load(channel, lower);
        Rows { upper: &self.stretched[upper % 2].1, lower: &self.stretched[lower % 2].1, weight }
    }

    fn load(&mut self, channel: Channel, row: usize) {
        let (number, out) = &mut self.stretched[row % 2];
        if number.replace(row) == Some(row) {
            return;
        }
        let columns = self.across.source.clone();
        channel.prefetch(row + 1, columns.clone());
        let widened = if self.is_identity { &mut *out } else { &mut self.source_row };
        match channel {
            Channel::Planar(plane) => widen(&plane.row(row)[columns], self.coding, widened),
            Channel::Interleaved(plane, byte) => {
                widen_one_of_two(
                    &plane.row(row).as_chunks().0[columns],
                    byte,
                    self.coding,
                    widened,
                );
            }
        }
        if self.is_identity {
            return;
        }
        let (taps, Range { start, end }) = (&self.across.taps, self.doubled.clone());
        stretch(&self.source_row, &taps[..start], &mut out[..start]);
        stretch(&self.source_row, &taps[end..], &mut out[end..]);
        if let [even, odd, ..] = taps[start..end] {
            let source = &self.source_row[even.index as usize..];
            double(source, [even.weight, odd.weight], out[start..end].as_chunks_mut().0);
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn widen(bytes: &[u8], coding: Coding, out: &mut [f32]) {
    for (out, &byte) in out.iter_mut().zip(bytes) {
        *out = coding.value(byte.into());
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn widen_one_of_two(pairs: &[[u8; 2]], byte: usize, coding: Coding, out: &mut [f32]) {
    for (out, &pair) in out.iter_mut().zip(pairs) {
        *out = coding.value((u16::from_le_bytes(pair) >> (8 * byte) & 0xff).into());
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn double(source: &[f32], weights: [f32; 2], out: &mut [[f32; 2]]) {
    for ((out, &left), &right) in out.iter_mut().zip(source).zip(&source[1..]) {
        *out = [left + (right - left) * weights[0], left + (right - left) * weights[1]];
    }
}

fn stretch(source: &[f32], taps: &[Tap], out: &mut [f32]) {
    for (out, &Tap { index, weight }) in out.iter_mut().zip(taps) {
        let pair = &source[index as usize..index as usize + 2];
        *out = pair[0] + (pair[1] - pair[0]) * weight;
    }
}
