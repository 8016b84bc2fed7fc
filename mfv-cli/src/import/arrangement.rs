//! Where colour and mask lie in another tool's picture.

use std::fmt;

use anyhow::{Result, ensure};
use mfv_format::{Layout, Rect, Size};
use serde::Serialize;

use crate::media::Alpha;

/// What told the arrangement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Vap,
    Yyeva,
    Layout,
    Mask,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vap => "VAP",
            Self::Yyeva => "YYEVA",
            Self::Layout => "packed video",
            Self::Mask => "video and mask",
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Arrangement {
    pub(super) origin: Origin,
    pub(super) display: Size,
    pub(super) colour: Rect,
    /// `None` when the mask is all of another video.
    pub(super) mask: Option<Rect>,
    pub(super) alpha: Alpha,
}

impl Arrangement {
    pub(super) fn separate(size: Size) -> Self {
        Self {
            origin: Origin::Mask,
            display: size,
            colour: size.into(),
            mask: None,
            alpha: Alpha::Straight,
        }
    }

    pub(super) fn layout(&self, picture: Size) -> mfv_format::Result<Layout> {
        let layout = Layout::new(picture, self.display, self.colour)?;
        match self.mask.filter(|_| self.alpha != Alpha::Opaque) {
            Some(mask) => layout.with_mask(mask, self.alpha.kept()),
            None => Ok(layout),
        }
    }
}

/// Which half of the picture is the mask.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Halves {
    /// AlphaPlayer
    #[value(name = "alpha-left")]
    Left,
    /// AVPro's left-right, and YYEVA without metadata
    #[value(name = "alpha-right")]
    Right,
    #[value(name = "alpha-top")]
    Top,
    /// AVPro's top-bottom
    #[value(name = "alpha-bottom")]
    Bottom,
}

impl Halves {
    /// A half may have an odd size. Of an odd whole, the middle line belongs to neither.
    pub(super) fn arrangement(self, size: Size) -> Result<Arrangement> {
        let display = match self {
            Self::Left | Self::Right => Size::new(size.width / 2, size.height),
            Self::Top | Self::Bottom => Size::new(size.width, size.height / 2),
        };
        ensure!(display.area() > 0, "a picture of {size} has no such halves. Check --layout");
        let first = Rect::from(display);
        let second =
            Rect { x: size.width - display.width, y: size.height - display.height, ..first };
        let (mask, colour) =
            if matches!(self, Self::Left | Self::Top) { (first, second) } else { (second, first) };
        Ok(Arrangement {
            origin: Origin::Layout,
            display,
            colour,
            mask: Some(mask),
            alpha: Alpha::Straight,
        })
    }
}
