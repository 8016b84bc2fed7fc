//! What the audio thread says of the sound that it has handed over, and the clock that comes of it.

use std::time::Duration;

/// How long after the last pulled sample is heard the pulling counts as stopped. Until then the
/// picture waits, since a mixer that is only late will go on with the next sample.
pub(crate) const PULL_PATIENCE: Duration = Duration::from_millis(80);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Heard {
    /// When the last pulled sample is heard, silence included. `None` before the first pull.
    pub(crate) pulled_until: Option<Duration>,
    /// The run that the rest is about, or 0.
    pub(crate) run: u64,
    pub(crate) latest: Stretch,
    /// What is heard until `latest` begins.
    pub(crate) earlier: Stretch,
    /// The place at the last pull by the report before, so that a correction never goes back.
    pub(crate) floor: f64,
    pub(crate) underruns: u64,
}

/// Sound that is heard at one speed and without a gap.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stretch {
    pub(crate) begins: Duration,
    pub(crate) ends: Duration,
    pub(crate) last_place: f64,
    pub(crate) speed: f64,
}

impl Heard {
    pub(crate) fn is_pulled(&self, now: Duration) -> bool {
        self.pulled_until.is_some_and(|until| now <= until + PULL_PATIENCE)
    }

    /// The place that is heard at `now`, if `run` is being pulled.
    pub(crate) fn place_in(&self, run: u64, now: Duration) -> Option<f64> {
        if self.run != run || !self.is_pulled(now) {
            return None;
        }
        let stretch = if now < self.latest.begins { &self.earlier } else { &self.latest };
        let to_come = stretch.ends.saturating_sub(now).as_secs_f64() * stretch.speed;
        Some(self.floor.max(stretch.last_place - to_come))
    }
}

/// How sound moves the current clip's clock.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lead {
    pub(super) run: u64,
    /// The place of the clip's step 0.
    pub(super) start: f64,
    /// Whether the picture waits for the run's first sample.
    pub(super) is_awaited: bool,
}

impl Lead {
    /// The seconds since step 0 that the clock should have reached. `None` leaves it to run.
    pub(super) fn seconds(&self, heard: &Heard, now: Duration) -> Option<f64> {
        match heard.place_in(self.run, now) {
            Some(place) => Some(place - self.start),
            None => (self.is_awaited && heard.is_pulled(now)).then_some(0.0),
        }
    }
}
