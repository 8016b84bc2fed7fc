//! Why a frame cannot be had, and the size past which FFmpeg may not try.

use std::fmt;

use mfv_format::limits::MAX_SIDE;

/// The largest picture, with room for a decoder's alignment.
pub(super) const MAX_PIXELS: u64 = (MAX_SIDE as u64 + 128).pow(2);

/// Why a frame cannot be had.
#[derive(Debug)]
pub enum Fault {
    Damaged(String),
    /// The file may be sound, but has a feature that this FFmpeg lacks, named if FFmpeg names it.
    Unsupported(Option<String>),
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self::Damaged(cause)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let advice = "Export ProRes 4444 or numbered PNG files";
        match self {
            Self::Damaged(cause) => f.write_str(cause),
            Self::Unsupported(None) => {
                write!(f, "it has a feature that this FFmpeg lacks. {advice}")
            }
            Self::Unsupported(Some(feature)) => {
                write!(f, "it has a feature that this FFmpeg lacks ({feature}). {advice}")
            }
        }
    }
}
