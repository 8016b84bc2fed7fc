//! Sound whose packets say what to play, and the decoder that plays it. Like AAC, a packet comes out
//! right only straight after the one before it.

use std::f64::consts::TAU;

use mfv_format::{Packet, SoundSource, SoundTrack, inject_with_sound};

use super::fixtures;
use crate::{
    Input, Result,
    sound::{PACKET_SAMPLES, PacketDecoder},
};

/// What comes out where nothing should be heard: in the priming, after the end, and from a packet
/// that is decoded out of turn.
pub(crate) const GARBAGE: f32 = -9.0;
/// A numbered sample's value is its number, plus one, times this.
const UNIT: f32 = 1.0 / (1 << 19) as f32;
const PACKET_BYTES: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Wave {
    /// Each sample on the left holds its own number. The right has a click each second.
    Numbered,
    /// A cosine of this frequency at half of full scale, and half of that on the right.
    Tone(u32),
    /// The decoder panics.
    Fatal,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
    pub(crate) wave: Wave,
    pub(crate) sample_rate: u32,
    pub(crate) channels: u32,
    pub(crate) priming: u32,
}

impl Track {
    pub(crate) const NUMBERED: Self =
        Self { wave: Wave::Numbered, sample_rate: 48_000, channels: 2, priming: 2112 };

    pub(crate) fn tone(frequency: u32) -> Self {
        Self { wave: Wave::Tone(frequency), ..Self::NUMBERED }
    }

    pub(crate) fn input(self, clip: &str) -> Input {
        Input::shared_bytes(self.added_to(clip))
    }

    /// One of the numbered clips, with this sound.
    pub(crate) fn added_to(self, clip: &str) -> Vec<u8> {
        let clip = fixtures::named(clip);
        let metadata = clip.asset.metadata().clone();
        let metadata = metadata.with_sound(self.sample_rate, self.channels, self.priming).unwrap();
        let samples = metadata.sound().unwrap().samples() as u32;
        let (kind, frequency) = match self.wave {
            Wave::Numbered => (0, 0),
            Wave::Tone(frequency) => (1, frequency),
            Wave::Fatal => (2, 0),
        };
        let mut bytes = Vec::new();
        let mut packets = Vec::new();
        for index in 0..(self.priming + samples).div_ceil(PACKET_SAMPLES as u32) {
            packets.push(Packet::new(bytes.len() as u64, PACKET_BYTES as u32));
            let words = [index, kind, frequency, self.sample_rate, self.priming, samples];
            bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        }
        let rate_index = if self.sample_rate == 48_000 { 3 } else { 4 };
        let config = (2 << 11 | rate_index << 7 | (self.channels as u16) << 3).to_be_bytes();
        let source = SoundSource { config: &config, bytes: &bytes, packets: &packets };
        let mut asset = Vec::new();
        inject_with_sound(&clip.bytes, &source, &metadata, &mut asset).unwrap();
        asset
    }
}

/// The value of a numbered sample.
pub(crate) fn numbered(sample: u32) -> f32 {
    (sample + 1) as f32 * UNIT
}

/// The number that a value holds, if it is exactly a numbered sample's.
pub(crate) fn number_of(value: f32) -> Option<u32> {
    let number = ((value / UNIT) as u32).checked_sub(1)?;
    (numbered(number) == value).then_some(number)
}

pub(crate) fn open(_: &SoundTrack) -> Result<Box<dyn PacketDecoder>> {
    Ok(Box::new(FakeSoundDecoder { next: 0 }))
}

struct FakeSoundDecoder {
    next: u32,
}

impl PacketDecoder for FakeSoundDecoder {
    fn decode(&mut self, packet: &[u8], out: &mut [f32]) -> std::result::Result<(), String> {
        let words = <[[u8; 4]; 6]>::try_from(packet.as_chunks().0).unwrap();
        let [index, kind, frequency, rate, priming, samples] = words.map(u32::from_le_bytes);
        assert!(kind != 2, "a bug in the decoder");
        let is_in_turn = std::mem::replace(&mut self.next, index + 1) == index;
        let start = index * PACKET_SAMPLES as u32;
        let [from, to] = [priming, priming + samples]
            .map(|edge| (edge.saturating_sub(start) as usize).min(PACKET_SAMPLES));
        let first = start.saturating_sub(priming);
        if !is_in_turn || to - from < PACKET_SAMPLES {
            out.fill(GARBAGE);
        }
        for (channel, out) in out.chunks_mut(PACKET_SAMPLES).enumerate().filter(|_| is_in_turn) {
            let out = &mut out[from..to];
            match (kind, channel) {
                (0, 0) => count_up(out, first),
                (0, _) => click(out, first, rate),
                _ => {
                    for (sample, out) in (first..).zip(out) {
                        let turns = f64::from(sample) * f64::from(frequency) / f64::from(rate);
                        *out = (TAU * turns).cos() as f32 * [0.5, 0.25][channel];
                    }
                }
            }
        }
        Ok(())
    }

    fn reset(&mut self) {
        self.next = 0;
    }
}

fn count_up(out: &mut [f32], first: u32) {
    let first = numbered(first);
    for (index, out) in out.iter_mut().enumerate() {
        *out = first + index as i32 as f32 * UNIT;
    }
}

fn click(out: &mut [f32], first: u32, rate: u32) {
    out.fill(0.0);
    if let Some(out) = out.get_mut((first.next_multiple_of(rate) - first) as usize) {
        *out = 1.0;
    }
}
