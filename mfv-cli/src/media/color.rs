//! Colour tags, and the matrices, ranges, curves and primaries that they name.

use clap::ValueEnum;
use mfv_format::ColorMatrix;

/// Code points of ITU-T H.273.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColorTags {
    pub matrix: u8,
    pub transfer: u8,
    pub primaries: u8,
    pub is_full_range: Option<bool>,
}

impl ColorTags {
    pub const UNTAGGED: Self = Self { matrix: 2, transfer: 2, primaries: 2, is_full_range: None };
    pub const LINEAR: Self = Self { transfer: 8, ..Self::UNTAGGED };

    /// Whether they ask for no other curve or primaries than SDR video's.
    pub fn is_plain(self) -> bool {
        !matches!(self.transfer, 8 | 16 | 18) && !matches!(self.primaries, 9 | 11 | 12)
    }

    /// These tags, with `other` wherever they say nothing.
    pub fn or(self, other: Self) -> Self {
        let pick = |own: u8, other: u8| if matches!(own, 0 | 2 | 3) { other } else { own };
        Self {
            matrix: pick(self.matrix, other.matrix),
            transfer: pick(self.transfer, other.transfer),
            primaries: pick(self.primaries, other.primaries),
            is_full_range: self.is_full_range.or(other.is_full_range),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Matrix {
    Bt601,
    Bt709,
    Bt2020,
    #[value(hide = true)]
    Smpte240,
    #[value(hide = true)]
    Fcc,
}

impl Matrix {
    pub fn luma_weights(self) -> [f32; 3] {
        match self {
            Self::Bt601 => ColorMatrix::Bt601.luma_weights(),
            Self::Bt709 => ColorMatrix::Bt709.luma_weights(),
            Self::Bt2020 => [0.2627, 0.678, 0.0593],
            Self::Smpte240 => [0.212, 0.701, 0.087],
            Self::Fcc => [0.3, 0.59, 0.11],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Range {
    Limited,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Transfer {
    Sdr,
    Linear,
    Pq,
    Hlg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Primaries {
    Bt709,
    Bt2020,
    P3,
    Aces,
    Acescg,
}

impl Primaries {
    /// CIE xy of red, green, blue and white.
    pub fn chromaticities(self) -> [[f32; 2]; 4] {
        const D65: [f32; 2] = [0.3127, 0.329];
        const ACES_WHITE: [f32; 2] = [0.32168, 0.33767];
        match self {
            Self::Bt709 => [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], D65],
            Self::Bt2020 => [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65],
            Self::P3 => [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65],
            Self::Aces => [[0.7347, 0.2653], [0.0, 1.0], [0.0001, -0.077], ACES_WHITE],
            Self::Acescg => [[0.713, 0.293], [0.165, 0.83], [0.128, 0.044], ACES_WHITE],
        }
    }

    pub fn with_chromaticities(points: [[f32; 2]; 4]) -> Option<Self> {
        Self::value_variants().iter().copied().find(|known| {
            let pairs =
                known.chromaticities().into_iter().flatten().zip(points.into_iter().flatten());
            pairs.into_iter().all(|(known, given)| (known - given).abs() < 0.015)
        })
    }
}

/// How YCbCr samples become RGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct YuvCoding {
    pub matrix: Matrix,
    pub is_matrix_guessed: bool,
    pub range: Range,
    /// Where chroma is sited across, for frames that do not say.
    pub centres_chroma: bool,
}
