//! What should be heard, in a form that the audio thread can follow by itself.
//!
//! A *passage* is all that plays from one jump to the next, through laps and queued clips. A *place*
//! is a time in it, in seconds of clip time. A *run* lasts from one start of the clock to its stop.

use std::{ops::Range, time::Duration};

use mfv_format::{FrameIndex, FrameRate, Sound};

use super::{Route, SessionId};

/// The rate at which a clip with no sound is counted through.
const RATE_OF_SILENCE: u32 = 48_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Score {
    pub(crate) passage: u64,
    /// Never 0 while there is motion.
    pub(crate) run: u64,
    /// The current clip and the queued one.
    pub(crate) parts: [Option<Part>; 2],
    /// Where the picture, or the followed time, was at `time`.
    pub(crate) place: f64,
    pub(crate) time: Duration,
    pub(crate) motion: Motion,
    pub(crate) gain: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Motion {
    /// Paused, or moving in a way that is not heard.
    #[default]
    Silent,
    /// Sound is the clock. It starts at `from`, or else joins the picture.
    Leading { speed: f64, from: Option<f64> },
    /// Sound keeps to the host's clock, which counts as stopped after `until`.
    Following { speed: f64, until: Duration },
}

/// One clip's share of a passage.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub(crate) session: SessionId,
    pub(crate) route: Route,
    pub(crate) rate: FrameRate,
    pub(crate) sound: Option<Sound>,
    /// The place of step 0. It is infinite behind a clip that loops.
    pub(crate) start: f64,
}

/// One step of one part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    pub(crate) session: SessionId,
    pub(crate) step: u64,
    /// `None` after the end.
    pub(crate) frame: Option<FrameIndex>,
}

impl Score {
    /// Where the picture is at `time`, by the ordinary clock.
    pub(crate) fn place_at(&self, time: Duration) -> f64 {
        match self.motion {
            Motion::Silent => self.place,
            Motion::Leading { speed, .. } | Motion::Following { speed, .. } => {
                self.place + (time.as_secs_f64() - self.time.as_secs_f64()) * speed
            }
        }
    }

    /// The part that plays at `place`.
    pub(crate) fn part_at(&self, place: f64) -> Option<&Part> {
        let [current, queued] = &self.parts;
        queued.as_ref().filter(|queued| place >= queued.start).or(current.as_ref())
    }

    pub(crate) fn part_of(&self, session: SessionId) -> Option<&Part> {
        self.parts.iter().flatten().find(|part| part.session == session)
    }
}

impl Part {
    /// The step at `place`, or the route's first if that is later.
    pub(crate) fn spot_at(&self, place: f64) -> Spot {
        let step = ((place - self.start) * self.rate.as_f64()) as u64;
        let step = step.max(self.route.origin.step);
        Spot { session: self.session, step, frame: self.route.frame_at(step) }
    }

    pub(crate) fn place_of(&self, step: u64) -> f64 {
        self.start + step as f64 / self.rate.as_f64()
    }

    pub(crate) fn sample_rate(&self) -> u32 {
        self.sound.map_or(RATE_OF_SILENCE, |sound| sound.sample_rate())
    }

    /// A frame's samples. Each edge is on the nearest sample, so a lap is the same samples every
    /// time. It may be a fraction of a sample off the lap's time, which the picture makes up.
    pub(crate) fn samples_of(&self, frame: FrameIndex) -> Range<u64> {
        let frames = u128::from(self.rate.numerator());
        let samples = u128::from(self.rate.denominator()) * u128::from(self.sample_rate());
        let edge = |frame: u32| ((2 * u128::from(frame) * samples + frames) / (2 * frames)) as u64;
        edge(frame.0)..edge(frame.0 + 1)
    }

    /// Those of a spot's samples that lie at or after `place`.
    pub(crate) fn samples_from(&self, spot: Spot, place: f64) -> Range<u64> {
        let Range { start, end } = self.samples_of(spot.frame.unwrap_or_default());
        let share = (place - self.place_of(spot.step)) * self.rate.as_f64();
        let passed = (share * (end - start) as f64).round() as u64;
        end.min(start.saturating_add(passed))..end
    }
}
