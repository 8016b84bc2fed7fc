//! The result of a conversion, before and after it takes its place.

use anyhow::Result;
use mfv_format::Asset;

use super::staged::Staged;

/// A verified asset, and any WAV file, that have yet to take the place of the old ones.
pub struct Prepared {
    pub asset: Asset,
    pub output: Staged,
    pub wav: Option<Staged>,
}

impl Prepared {
    pub fn publish(self) -> Result<Converted> {
        let bytes = self.output.file().metadata()?.len();
        self.wav.map_or(Ok(()), Staged::publish)?;
        self.output.publish()?;
        Ok(Converted { asset: self.asset, bytes })
    }
}

pub struct Converted {
    pub asset: Asset,
    pub bytes: u64,
}
