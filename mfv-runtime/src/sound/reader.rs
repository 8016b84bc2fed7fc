use std::fmt;

use mfv_format::{Asset, ReadAt};

use super::{
    aac,
    decoder::PACKET_SAMPLES,
    packets::{self, Packets},
};
use crate::{Result, panics::guarded};

/// Reads an asset's whole sound on the calling thread, with no player: for tools. It gives what a
/// player gives at the track's own rate, from the first frame's first sample to the video's end.
pub struct SoundReader<'a> {
    asset: &'a Asset,
    source: &'a dyn ReadAt,
    packets: Packets,
    next_sample: u64,
    interleaved: Vec<f32>,
}

impl<'a> SoundReader<'a> {
    /// `source` is what `asset` was opened from. `None` if the asset has no sound.
    pub fn new(asset: &'a Asset, source: &'a dyn ReadAt) -> Result<Option<Self>> {
        let Some(packets) = Packets::new(asset, aac::open)? else { return Ok(None) };
        Ok(Some(Self { asset, source, packets, next_sample: 0, interleaved: Vec::new() }))
    }

    /// The next samples, interleaved in the track's channels, or `None` at the end. Each packet is
    /// checked against its checksum. Samples may lie a little outside -1 to 1.
    pub fn read(&mut self) -> Result<Option<&[f32]>> {
        let sound = self.packets.sound;
        let left = sound.samples() - self.next_sample;
        if left == 0 {
            return Ok(None);
        }
        let (packet, first) = packets::locate(sound, self.next_sample);
        let count = left.min((PACKET_SAMPLES - first) as u64);
        guarded(|| {
            let decoded = self.packets.decode(packet, self.asset, self.source)?;
            self.interleaved.clear();
            for sample in first..first + count as usize {
                self.interleaved.extend(decoded[sample..].iter().step_by(PACKET_SAMPLES));
            }
            Ok(())
        })?;
        self.next_sample += count;
        Ok(Some(&self.interleaved))
    }
}

impl fmt::Debug for SoundReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SoundReader")
            .field("next_sample", &self.next_sample)
            .finish_non_exhaustive()
    }
}
