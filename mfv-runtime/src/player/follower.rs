//! Makes a steady motion of the positions that a host gives to `follow`, which come with the
//! jitter of its ticks and may be whole frames.

use std::{collections::VecDeque, time::Duration};

/// How far back the positions count.
const MEMORY: Duration = Duration::from_secs(1);
const MOST_SIGHTINGS: usize = 128;
/// How far a tick may be from the time that it names, in seconds.
const JITTER: f64 = 0.008;
/// A position this many seconds from where it was expected begins a new motion.
const SURPRISE: f64 = 0.04;
/// How long a position may stand, beyond the time between two, before the host counts as stopped.
const PATIENCE: Duration = Duration::from_millis(80);

#[derive(Default)]
pub(super) struct Follower {
    /// Each new place, and when it was first given.
    sightings: VecDeque<(Duration, f64)>,
    pace: Option<Pace>,
}

#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub(super) time: Duration,
    pub(super) place: f64,
    pub(super) speed: f64,
    /// When the host counts as stopped, if it gives no new place.
    pub(super) until: Duration,
}

impl Follower {
    pub(super) fn clear(&mut self) {
        self.sightings.clear();
        self.pace = None;
    }

    /// `None` until the position has moved forwards.
    pub(super) fn pace(&self) -> Option<Pace> {
        self.pace
    }

    pub(super) fn note(&mut self, place: f64, now: Duration) {
        let Some(&(last_time, last_place)) = self.sightings.back() else {
            return self.sightings.push_back((now, place));
        };
        if place == last_place {
            return;
        }
        if place < last_place || !self.is_expected(place, now) {
            self.clear();
        }
        self.sightings.push_back((now, place));
        while self.sightings.len() > MOST_SIGHTINGS
            || self.sightings.len() > 2 && self.sightings[0].0 + MEMORY < now
        {
            self.sightings.pop_front();
        }
        if place > last_place {
            // No speed that is heard takes longer than this over the last move.
            let slowest = Duration::try_from_secs_f64(2.0 * (place - last_place));
            let interval = now.saturating_sub(last_time).min(slowest.unwrap_or(Duration::MAX));
            self.pace = Some(self.fit(now, now + interval + PATIENCE));
        }
    }

    /// With no motion so far, normal speed is expected.
    fn is_expected(&self, place: f64, now: Duration) -> bool {
        let (time, known) = self.sightings[self.sightings.len() - 1];
        let (time, known, speed) =
            self.pace.map_or((time, known, 1.0), |pace| (pace.time, pace.place, pace.speed));
        let passed = now.saturating_sub(time).as_secs_f64();
        // Two places are too few to tell a speed by, but a long wait shows a pause.
        let is_plausible = self.sightings.len() < 3 && passed < 2.0 * (place - known) + SURPRISE;
        is_plausible || (known + passed * speed - place).abs() < SURPRISE
    }

    /// The least-squares line, at normal speed unless the places rule that out.
    fn fit(&self, now: Duration, until: Duration) -> Pace {
        let count = self.sightings.len() as f64;
        let points = || {
            let ago = |time| now.saturating_sub(time).as_secs_f64();
            self.sightings.iter().map(move |&(time, place)| (-ago(time), place))
        };
        let mean_time = points().map(|(time, _)| time).sum::<f64>() / count;
        let mean_place = points().map(|(_, place)| place).sum::<f64>() / count;
        let mut spread = 0.0;
        let mut rise = 0.0;
        for (time, place) in points() {
            spread += (time - mean_time) * (time - mean_time);
            rise += (time - mean_time) * (place - mean_place);
        }
        let is_normal = (rise - spread).abs() <= 2.0 * JITTER * spread.sqrt();
        let speed = if is_normal { 1.0 } else { rise / spread };
        Pace { time: now, place: mean_place - mean_time * speed, speed, until }
    }
}
