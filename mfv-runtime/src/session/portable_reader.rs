//! The portable decoder's pictures with no player, for the converter to check what it publishes.

use mfv_format::{Asset, FrameIndex, ReadAt};

use super::feeder::{Failure, Fed, Feeder};
use crate::{
    Error, Fallback, Result,
    decode::{Backend, portable::Portable},
};

/// Reads an asset's packed pictures with the portable decoder, on the calling thread and with no
/// player. It feeds the decoder as a session does, so a tool can check what players will be given.
pub struct PortableReader<'a> {
    asset: &'a Asset,
    source: &'a dyn ReadAt,
    feeder: Feeder,
}

impl<'a> PortableReader<'a> {
    /// `source` is what `asset` was opened from.
    pub fn new(asset: &'a Asset, source: &'a dyn ReadAt) -> Result<Self> {
        let decoder = Portable.open(asset).map_err(|error| refusal(format!("{error:?}")))?;
        Ok(Self { asset, source, feeder: Feeder::new(decoder, asset) })
    }

    /// Gives `take` each row of a frame's Y, then Cb, then Cr. Decode order is the fastest.
    pub fn read(&mut self, frame: FrameIndex, mut take: impl FnMut(&[u8])) -> Result<()> {
        let last = self.asset.metadata().timeline().last_frame();
        if frame > last {
            return Err(Error::NoSuchFrame { frame, last });
        }
        let surface = loop {
            match self.feeder.step(frame, self.asset, self.source, |_| true) {
                Ok(Fed::Picture(picture)) if picture.frame == frame => break picture.surface,
                Ok(_) => {}
                Err(Failure::Fatal(error)) => return Err(error),
                Err(Failure::Unsupported(reason) | Failure::Failed(reason)) => {
                    return Err(refusal(reason));
                }
                Err(Failure::Lost) => return Err(refusal("it was lost".into())),
            }
        };
        let planes = surface.planes().map_err(|format| refusal(format.into()))?;
        for (plane, row_bytes, rows) in planes.each(surface.size()) {
            (0..rows).for_each(|row| take(&plane.row(row)[..row_bytes]));
        }
        Ok(())
    }
}

fn refusal(reason: String) -> Error {
    Error::NoDecoder(vec![Fallback { decoder: Portable.name(), reason }])
}
