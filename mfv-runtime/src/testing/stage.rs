//! A game with a mixer, in virtual time: it ticks at 60 Hz, and pulls sound as a device would.

use std::time::Duration;

use super::{
    fake_decoder::{Output, Quirks},
    fake_sound,
    rig::{Rig, Seat, TICK},
};
use crate::{
    Budget, Input, Player, PlayerOptions, Sound, SoundFormat, decode::Framing, sound::OpenDecoder,
    sync::lockings,
};

/// It draws no pixels, which makes hours of playback affordable.
pub(crate) const QUICKEST: Quirks =
    Quirks { framing: Framing::LengthPrefixed, output: Output::TextureSlice, ..Quirks::PLAIN };

pub(crate) struct Stage {
    pub(crate) rig: Rig,
    pub(crate) seat: Seat,
    pub(crate) sound: Sound,
    pub(crate) format: SoundFormat,
    /// Samples of each channel in a pull.
    pub(crate) pull_length: usize,
    pub(crate) latency: Duration,
    pub(crate) is_pulling: bool,
    next_pull: Duration,
    next_tick: Duration,
}

impl Stage {
    /// It pulls 10 ms of stereo at 48 kHz at a time, with no latency.
    pub(crate) fn new() -> Self {
        Self::with(Budget::default(), PlayerOptions::default(), fake_sound::open)
    }

    pub(crate) fn with(budget: Budget, options: PlayerOptions, decoder: OpenDecoder) -> Self {
        let rig = Rig::new(budget);
        let seat = rig.seat(&[QUICKEST], options);
        Self {
            sound: seat.player.sound_with(decoder),
            rig,
            seat,
            format: SoundFormat::new(48_000, 2).unwrap(),
            pull_length: 480,
            latency: Duration::ZERO,
            is_pulling: true,
            next_pull: Duration::ZERO,
            next_tick: Duration::ZERO,
        }
    }

    pub(crate) fn playing(input: Input) -> Self {
        let stage = Self::new();
        stage.play(input);
        stage
    }

    pub(crate) fn play(&self, input: Input) {
        self.player().open(input).unwrap();
        self.player().play();
    }

    pub(crate) fn player(&self) -> &Player {
        &self.seat.player
    }

    /// Lets `seconds` pass, and returns the first channel of what was pulled.
    pub(crate) fn run(&mut self, seconds: f64) -> Vec<f32> {
        self.run_with(seconds, |_, _| ())
    }

    /// As [`Self::run`], with a call of `each_tick` with the time before each rendering.
    pub(crate) fn run_with(
        &mut self,
        seconds: f64,
        each_tick: impl FnMut(&Player, Duration),
    ) -> Vec<f32> {
        let channels = self.format.channels().into();
        self.run_interleaved(seconds, each_tick).into_iter().step_by(channels).collect()
    }

    pub(crate) fn run_interleaved(
        &mut self,
        seconds: f64,
        mut each_tick: impl FnMut(&Player, Duration),
    ) -> Vec<f32> {
        let end = self.rig.now() + Duration::from_secs_f64(seconds);
        let mut pulled = Vec::new();
        loop {
            let next = self.next_pull.min(self.next_tick).min(end);
            self.rig.driver.time().advance_to(next);
            if next == end {
                return pulled;
            } else if next == self.next_tick {
                each_tick(&self.seat.player, next);
                self.rig.tick(&mut self.seat, Duration::ZERO);
                self.next_tick += TICK;
            } else {
                if self.is_pulling {
                    pulled.extend(self.pull());
                }
                let length = Duration::from_secs(self.pull_length as u64);
                self.next_pull += length / self.format.sample_rate();
            }
        }
    }

    /// Skips the ticks and pulls of the time that a test has let pass by itself.
    pub(crate) fn catch_up(&mut self) {
        self.next_pull = self.rig.now();
        self.next_tick = self.rig.now();
    }

    /// One pull, with no time passing.
    pub(crate) fn pull(&mut self) -> Vec<f32> {
        let mut samples = vec![f32::NAN; self.pull_length * usize::from(self.format.channels())];
        pull_without_locking(&mut self.sound, &mut samples, self.format, self.latency);
        samples
    }

    pub(crate) fn position(&self) -> f64 {
        self.player().position().unwrap().as_secs_f64()
    }

    pub(crate) fn underruns(&self) -> u64 {
        self.player().statistics().sound_underruns
    }
}

pub(crate) fn pull_without_locking(
    sound: &mut Sound,
    samples: &mut [f32],
    format: SoundFormat,
    latency: Duration,
) {
    let before = lockings();
    sound.pull(samples, format, latency);
    assert_eq!(lockings(), before, "a pull took a lock");
}
