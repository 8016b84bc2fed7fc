//! What a source's alpha means. What an asset stores is the format's [`AlphaMode`].

use std::fmt;

use mfv_format::AlphaMode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    /// Colour is independent of alpha.
    Straight,
    /// Colour is already multiplied by alpha; any excess is additive light.
    Premultiplied,
    /// There is no alpha channel, or it is not used.
    Opaque,
}

impl Alpha {
    /// The mode that stores such colour as it is.
    pub fn kept(self) -> AlphaMode {
        match self {
            Self::Straight => AlphaMode::Straight,
            Self::Premultiplied => AlphaMode::Premultiplied,
            Self::Opaque => AlphaMode::Opaque,
        }
    }
}

impl fmt::Display for Alpha {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kept().fmt(f)
    }
}
