//! Samples become AAC.
//!
//! Each packet overlaps its neighbours, so the codec's error at either end of the clip depends on
//! what lies beyond it. A sound that loops is given its other end there, or its seam would click.
//! Any other is given silence.

use anyhow::Result;
use mfv_format::Sound;

use super::{
    mix::Mixed,
    seam::is_seamless,
    track::{Track, TrackWriter},
};
use crate::{ffmpeg::AacEncoder, report::Progress};

const PACKET: u64 = Sound::PACKET_SAMPLES as u64;
/// The packets that are encoded beyond either end, and then left out.
const MARGIN_PACKETS: u64 = 2;

pub(super) fn encode(mixed: &Mixed, bit_rate: u64, progress: &dyn Progress) -> Result<Track> {
    let sound = mixed.sound;
    let edge = sound.samples().min(MARGIN_PACKETS * PACKET);
    let start = mixed.read(0..edge)?;
    let end = mixed.read(sound.samples() - edge..sound.samples())?;
    let loops = mixed.is_resampled_loop || is_seamless(&end, &start, sound.channels() as usize);

    let mut encoder = AacEncoder::open(sound.format(), bit_rate)?;
    let mut writer = TrackWriter::new(sound, encoder.config())?;
    // The first that is kept is the priming.
    let wanted = MARGIN_PACKETS..MARGIN_PACKETS + u64::from(sound.packets_to_the_end());
    let mut index = 0;
    let mut keep = |packets: Vec<Vec<u8>>| {
        for packet in packets {
            if wanted.contains(&index) {
                writer.push(&packet)?;
            }
            index += 1;
        }
        anyhow::Ok(())
    };
    for packet in 0..sound.samples().div_ceil(PACKET) + 2 * MARGIN_PACKETS {
        let first = (packet * PACKET).cast_signed() - (MARGIN_PACKETS * PACKET).cast_signed();
        keep(encoder.encode(&samples_from(mixed, first, loops)?)?)?;
        progress.advance(0)?;
    }
    keep(encoder.finish()?)?;
    writer.finish()
}

/// One packet's worth. `first` is a multiple of that, and may lie beyond either end.
fn samples_from(mixed: &Mixed, first: i64, loops: bool) -> Result<Vec<f32>> {
    let length = mixed.sound.samples();
    if !loops {
        let first = u64::try_from(first).unwrap_or(length);
        return mixed.read(first..first + PACKET);
    }
    let mut values = Vec::new();
    let mut place = first.rem_euclid(length.cast_signed()).cast_unsigned();
    let mut left = PACKET;
    while left > 0 {
        let count = left.min(length - place);
        values.extend(mixed.read(place..place + count)?);
        left -= count;
        place = 0;
    }
    Ok(values)
}
