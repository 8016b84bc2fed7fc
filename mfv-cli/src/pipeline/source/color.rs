//! What a source's values mean: its tags, the user's word, or a guess that is said aloud.

use anyhow::{Result, bail};
use mfv_format::Size;

use crate::{
    media::{Alpha, ColorTags, Matrix, Primaries, Range, Transfer, YuvCoding},
    report::{Notices, name_of},
    settings::convert::SourceOptions,
};

/// What a file says of its fourth channel, and so how much is left for the pixels to settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlphaClaim {
    /// There is nothing to find out.
    Settled,
    Premultiplied,
    /// The colour is blended with white by its alpha.
    WhiteMatte,
    /// Photoshop does so in this format, but other writers do not.
    LikelyWhiteMatte,
    /// It is alpha, straight by convention. Many programs premultiply all the same.
    Usual,
    /// As `Usual`, in a format whose writers may also leave the channel at 0.
    Loose,
    /// The format calls it padding, though many writers put alpha there.
    Spare,
}

impl AlphaClaim {
    /// What the colour means until the pixels say otherwise, once any matte is removed.
    pub fn meaning(self) -> Alpha {
        if self == Self::Premultiplied { Alpha::Premultiplied } else { Alpha::Straight }
    }
}

impl YuvCoding {
    /// Grey pictures have no use for a matrix, and by custom are full range.
    pub fn resolve(
        tags: ColorTags,
        (codec, size, is_grey): (&str, Size, bool),
        options: &SourceOptions,
        notices: &mut Notices,
    ) -> Result<Self> {
        // Browsers and FFmpeg alike take these as BT.601 at any size.
        let is_web_codec = matches!(codec, "vp8" | "vp9" | "mjpeg" | "theora" | "webp");
        let mut is_matrix_guessed = false;
        let matrix = match (options.source_matrix, tags.matrix) {
            (Some(matrix), _) => matrix,
            (_, 1) => Matrix::Bt709,
            (_, 4) => Matrix::Fcc,
            (_, 5 | 6) => Matrix::Bt601,
            (_, 7) => Matrix::Smpte240,
            (_, 9) => Matrix::Bt2020,
            _ if is_grey => Matrix::Bt709,
            (_, 0 | 2 | 3) => {
                let is_hd = size.width >= 1280 || size.height > 576;
                let guess = match tags.primaries {
                    9 => Matrix::Bt2020,
                    5 | 6 => Matrix::Bt601,
                    _ if is_hd && !is_web_codec => Matrix::Bt709,
                    _ => Matrix::Bt601,
                };
                is_matrix_guessed = true;
                let name = name_of(guess);
                notices.note(format!(
                    "the colour matrix is untagged; guessing {name} (--source-matrix)"
                ));
                guess
            }
            (_, code) => bail!(
                "colour matrix {code} of ITU-T H.273 is not supported. Export the clip in BT.709"
            ),
        };
        let range = options.source_range.unwrap_or_else(|| match tags.is_full_range {
            Some(true) => Range::Full,
            Some(false) => Range::Limited,
            None if is_grey => Range::Full,
            None => {
                notices.note("the colour range is untagged; guessing limited (--source-range)");
                Range::Limited
            }
        });
        Ok(Self { matrix, is_matrix_guessed, range, centres_chroma: is_web_codec })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceColor {
    /// `None` for RGB.
    pub coding: Option<YuvCoding>,
    pub transfer: Transfer,
    pub primaries: Primaries,
}

impl SourceColor {
    pub const SRGB: Self =
        Self { coding: None, transfer: Transfer::Sdr, primaries: Primaries::Bt709 };

    pub fn resolve(
        tags: ColorTags,
        coding: Option<YuvCoding>,
        options: &SourceOptions,
        notices: &mut Notices,
    ) -> Self {
        let is_wide = coding.is_some_and(|coding| coding.matrix == Matrix::Bt2020);
        let transfer = options.source_transfer.unwrap_or_else(|| match tags.transfer {
            8 => Transfer::Linear,
            16 => Transfer::Pq,
            18 => Transfer::Hlg,
            0 | 2 | 3 if is_wide || tags.primaries == 9 => {
                notices.note("the transfer curve is untagged; guessing SDR (--source-transfer pq or hlg if it looks flat)");
                Transfer::Sdr
            }
            9 | 10 | 17 => {
                notices.warn("the log or cinema transfer curve is passed through. Export in BT.709");
                Transfer::Sdr
            }
            _ => Transfer::Sdr,
        });
        let is_hdr = matches!(transfer, Transfer::Pq | Transfer::Hlg);
        let primaries = options.source_primaries.unwrap_or_else(|| match tags.primaries {
            9 => Primaries::Bt2020,
            11 | 12 => Primaries::P3,
            0 | 2 | 3 if is_wide || is_hdr => {
                notices.note("the primaries are untagged; guessing bt2020 (--source-primaries)");
                Primaries::Bt2020
            }
            // Standard-definition primaries are near enough that every player treats them so.
            _ => Primaries::Bt709,
        });
        Self { coding, transfer, primaries }
    }
}
