//! A piece of text as a small picture.

use mfv_format::Size;

/// Tells labels apart, so that a presenter uploads each only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LabelId(pub u64);

/// It is drawn pixel for pixel.
pub(crate) struct Label {
    pub id: LabelId,
    /// What the text takes in a layout.
    pub width: f32,
    pub height: f32,
    /// How far the picture reaches past that on every side, for accents and tails.
    pub margin: f32,
    /// The picture's.
    pub size: Size,
    /// Premultiplied, with no padding.
    pub rgba: Vec<u8>,
}
