//! The samples of a passage as one unbroken series, through laps and from clip to clip.

use std::ops::Range;

use super::{decoder::PACKET_SAMPLES, packets, sheet::Sheet};
use crate::player::{Part, Spot};

/// Added to the place of a frame's edge, so that rounding cannot put it in the frame before. It is
/// far less than a sample.
const NUDGE: f64 = 1e-6;

pub(super) struct Tape {
    spot: Spot,
    /// The spot's places.
    places: Range<f64>,
    /// The spot's samples, and the next to read.
    samples: Range<u64>,
    next: u64,
    sample_rate: u32,
    /// Whether the part had no sound when the tape entered it.
    is_silent: bool,
}

/// The next samples are not decoded, or their clip has just been silenced.
pub(super) struct Missing;

impl Tape {
    pub(super) fn at(sheet: &Sheet, place: f64) -> Option<Self> {
        let place = place + NUDGE;
        let part = sheet.score.part_at(place)?;
        let spot = part.spot_at(place);
        Some(Self {
            spot,
            places: part.place_of(spot.step)..part.place_of(spot.step + 1),
            samples: part.samples_of(spot.frame.unwrap_or_default()),
            next: part.samples_from(spot, place).start,
            sample_rate: part.sample_rate(),
            is_silent: sheet.is_silent(part),
        })
    }

    /// The place of the next sample.
    pub(super) fn place(&self) -> f64 {
        let share = (self.next - self.samples.start) as f64
            / (self.samples.end - self.samples.start) as f64;
        self.places.start + share * (self.places.end - self.places.start)
    }

    pub(super) fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// Whether the next sample is a clip's first.
    pub(super) fn is_at_the_top(&self) -> bool {
        self.next == 0
    }

    /// Whether a new sheet still has this frame at this place.
    pub(super) fn fits(&self, sheet: &Sheet) -> bool {
        let place = self.places.start + NUDGE;
        sheet.score.part_at(place).is_some_and(|part| part.spot_at(place) == self.spot)
    }

    /// Whether the next sample can be read.
    pub(super) fn is_ready(&self, sheet: &Sheet) -> bool {
        let Some(part) = sheet.score.part_of(self.spot.session) else { return false };
        let Some(sound) = self.sound_of(part) else { return true };
        let (packet, _) = packets::locate(sound, self.next.min(self.samples.end - 1));
        sheet.store_of(part).is_some_and(|store| store.has(packet))
    }

    /// Whether its clip has been silenced since the tape entered it.
    pub(super) fn is_lost(&self, sheet: &Sheet) -> bool {
        let part = sheet.score.part_of(self.spot.session);
        !self.is_silent && part.is_some_and(|part| sheet.is_silent(part))
    }

    /// Fills some of `out`, and returns how much. All of that is at [`Self::sample_rate`].
    pub(super) fn read(&mut self, sheet: &Sheet, out: [&mut [f32]; 2]) -> Result<usize, Missing> {
        if self.next == self.samples.end {
            self.advance(sheet)?;
        }
        let part = sheet.score.part_of(self.spot.session).ok_or(Missing)?;
        let mut count = (self.samples.end - self.next).min(out[0].len() as u64) as usize;
        if let Some(sound) = self.sound_of(part) {
            let (packet, first) = packets::locate(sound, self.next);
            count = count.min(PACKET_SAMPLES - first);
            let store = sheet.store_of(part).filter(|store| !store.is_silenced()).ok_or(Missing)?;
            if !store.copy(packet, first, out.map(|channel| &mut channel[..count])) {
                return Err(Missing);
            }
        } else {
            out.into_iter().for_each(|channel| channel[..count].fill(0.0));
        }
        self.next += count as u64;
        Ok(count)
    }

    fn advance(&mut self, sheet: &Sheet) -> Result<(), Missing> {
        let next = Self::at(sheet, self.places.end).ok_or(Missing)?;
        let is_same_clip = next.spot.session == self.spot.session;
        // At places too large for a float to tell frames apart, the tape would stand still.
        if is_same_clip && next.spot.step <= self.spot.step {
            return Err(Missing);
        }
        // Sound that is lost in mid-clip has to be faded out.
        let is_silent = if is_same_clip { self.is_silent } else { next.is_silent };
        *self = Self { is_silent, next: next.samples.start, ..next };
        Ok(())
    }

    /// `None` where the tape holds silence.
    fn sound_of(&self, part: &Part) -> Option<mfv_format::Sound> {
        part.sound.filter(|_| !self.is_silent && self.spot.frame.is_some())
    }
}
