//! Classes of hardware decoder that an asset can be held to.

use clap::ValueEnum;
use mfv_format::{Asset, Level, Profile, Size};

use super::value::{parse_choice, read_by};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Target {
    /// Level 5.1, up to 4096x2304
    Desktop,
    /// Level 4.2, no side over 1920
    Mobile,
    /// Main profile, level 3.1, no side over 1280
    LowEnd,
}

read_by!(Target, parse_choice);

#[derive(Clone, Copy, Debug)]
pub struct DecoderLimits {
    pub profile: Profile,
    pub level: Level,
    pub size: Size,
}

impl Target {
    pub fn limits(self) -> DecoderLimits {
        let (profile, level, size) = match self {
            Self::Desktop => {
                (Profile::High, const { Level::from_idc(51).unwrap() }, Size::new(4096, 2304))
            }
            Self::Mobile => {
                (Profile::High, const { Level::from_idc(42).unwrap() }, Size::new(1920, 1920))
            }
            Self::LowEnd => {
                (Profile::Main, const { Level::from_idc(31).unwrap() }, Size::new(1280, 1280))
            }
        };
        DecoderLimits { profile, level, size }
    }

    pub fn met_by(asset: &Asset) -> impl Iterator<Item = Self> {
        Self::value_variants()
            .iter()
            .copied()
            .filter(|target| target.limits().shortfall(asset).is_none())
    }
}

impl DecoderLimits {
    pub(super) fn admit_sides(&self, canvas: Size) -> bool {
        canvas.width <= self.size.width && canvas.height <= self.size.height
    }

    /// The first limit that an asset goes past, in words. Decoders go by the declared level.
    pub fn shortfall(&self, asset: &Asset) -> Option<String> {
        let stream = asset.stream();
        if !self.admit_sides(stream.size()) {
            Some(format!("the canvas is {}, past {}", stream.size(), self.size))
        } else if stream.profile() > self.profile {
            Some(format!("the profile is {}, past {}", stream.profile(), self.profile))
        } else if stream.level() > self.level {
            Some(format!("the level is {}, past {}", stream.level(), self.level))
        } else {
            None
        }
    }
}
