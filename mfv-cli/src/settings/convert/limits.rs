//! What a decoder's limits allow of a canvas that is yet to be encoded.

use mfv_format::{FrameRate, Level, Profile, Size, limits::MAX_SIDE};

use crate::settings::target::DecoderLimits;

impl DecoderLimits {
    /// What any MFV must stay within.
    pub const FORMAT: Self =
        Self { profile: Profile::High, level: Level::MAX, size: Size::new(MAX_SIDE, MAX_SIDE) };

    pub fn admit(&self, canvas: Size, rate: FrameRate) -> bool {
        self.admit_sides(canvas) && self.level.covers(canvas, rate)
    }
}
