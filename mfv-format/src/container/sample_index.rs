use std::ops::Range;

use crate::{FrameIndex, FrameRate};

/// Where one frame's compressed bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The offset of its first byte in the file.
    pub offset: u64,
    /// Its length in bytes.
    pub size: u32,
    /// The frame that it decodes to.
    pub frame: FrameIndex,
}

impl Sample {
    pub(crate) fn range(&self) -> Range<u64> {
        self.offset..self.offset + u64::from(self.size)
    }
}

/// Every sample, in decode order and by frame.
///
/// GOPs are closed, so a key frame's position in decode order equals its frame number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SampleIndex {
    samples: Vec<Sample>,
    positions: Vec<u32>,
    key_frames: Vec<FrameIndex>,
    reorder_depth: u32,
}

impl SampleIndex {
    pub(crate) fn new(
        samples: Vec<Sample>,
        positions: Vec<u32>,
        key_frames: Vec<FrameIndex>,
    ) -> Self {
        let reorder_depth = reorder_depth(&samples, &positions);
        Self { samples, positions, key_frames, reorder_depth }
    }

    /// The samples in the order that a decoder takes them.
    pub fn in_decode_order(&self) -> &[Sample] {
        &self.samples
    }

    /// Where `frame` is in [`Self::in_decode_order`], or `None` past the end.
    pub fn decode_position(&self, frame: FrameIndex) -> Option<usize> {
        self.positions.get(frame.0 as usize).map(|&position| position as usize)
    }

    /// The IDR frames, rising from frame 0.
    pub fn key_frames(&self) -> &[FrameIndex] {
        &self.key_frames
    }

    /// Whether decoding can start at `frame`.
    pub fn is_key_frame(&self, frame: FrameIndex) -> bool {
        self.key_frames.binary_search(&frame).is_ok()
    }

    /// The key frame that starts the GOP of `frame`.
    pub fn key_frame_at_or_before(&self, frame: FrameIndex) -> FrameIndex {
        self.key_frames[self.key_frames.partition_point(|&key| key <= frame) - 1]
    }

    /// The most frames from one key frame to the next, or to the end.
    pub fn longest_gop(&self) -> u32 {
        let starts = self.key_frames.iter().map(|key| key.0);
        let ends = starts.clone().skip(1).chain([self.samples.len() as u32]);
        starts.zip(ends).map(|(start, end)| end - start).max().unwrap_or(0)
    }

    /// The most frames that are decoded before a frame but shown after it: 0 without B-frames.
    pub fn reorder_depth(&self) -> u32 {
        self.reorder_depth
    }

    /// The compressed bytes of all frames.
    pub fn total_bytes(&self) -> u64 {
        self.samples.iter().map(|sample| u64::from(sample.size)).sum()
    }

    /// Bits a second over the whole clip, rounded up.
    pub fn average_bit_rate(&self, rate: FrameRate) -> u64 {
        let bits = u128::from(self.total_bytes()) * 8 * u128::from(rate.numerator());
        // Samples are under 2^35 bits and come at most 240 a second, so this fits.
        bits.div_ceil(self.samples.len() as u128 * u128::from(rate.denominator())) as u64
    }
}

/// The most frames ever held back by a decoder that shows each as soon as its turn has come.
fn reorder_depth(samples: &[Sample], positions: &[u32]) -> u32 {
    let (mut shown, mut deepest) = (0, 0);
    for decoded in 1..=samples.len() {
        while positions.get(shown).is_some_and(|&position| (position as usize) < decoded) {
            shown += 1;
        }
        deepest = deepest.max(decoded - shown);
    }
    deepest as u32
}
