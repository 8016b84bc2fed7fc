//! Works out when each pull's samples are heard. A device plays evenly, but calls for samples with
//! jitter and in bursts, and its clock is not the system's.

use std::time::Duration;

use crate::player::PULL_PATIENCE;

const LONGEST_LATENCY: Duration = Duration::from_secs(1);
/// A pull that is off by less than this many seconds is jitter. More is a gap, or a new latency.
const JITTER: f64 = 0.012;
/// Over how many seconds jitter is averaged.
const SMOOTHING: f64 = 0.5;
/// The most seconds of sound in one burst of pulls.
const LONGEST_BURST: f64 = 0.5;

#[derive(Default)]
pub(super) struct Pacer {
    last_pull: Duration,
    last_length: Duration,
    /// When the last pulled sample is heard.
    pulled_until: Option<Duration>,
    /// The sound pulled since a pull's time was last measured.
    unmeasured: Duration,
}

/// When one pull is heard.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub(super) now: Duration,
    pub(super) begins: Duration,
    pub(super) ends: Duration,
    /// Whether it is heard straight after the pull before it.
    pub(super) is_contiguous: bool,
    /// Whether the pulling had stopped, so that the picture has gone on alone.
    pub(super) had_stopped: bool,
}

impl Pacer {
    pub(super) fn time(&mut self, now: Duration, latency: Duration, length: Duration) -> Timing {
        let stated = now + latency.min(LONGEST_LATENCY);
        let expected = self.pulled_until.filter(|&until| now <= until + PULL_PATIENCE);
        let smoothed = expected.and_then(|expected| self.smooth(expected, stated, now));
        if smoothed.is_none() {
            self.unmeasured = Duration::ZERO;
        }
        let begins = smoothed.unwrap_or(stated);
        let ends = begins + length;
        self.last_pull = now;
        self.last_length = length;
        self.pulled_until = Some(ends);
        self.unmeasured += length;
        let had_stopped = expected.is_none();
        Timing { now, begins, ends, is_contiguous: smoothed.is_some(), had_stopped }
    }

    /// `None` if the pull does not follow on from the last.
    fn smooth(&mut self, expected: Duration, stated: Duration, now: Duration) -> Option<Duration> {
        let lateness = stated.as_secs_f64() - expected.as_secs_f64();
        // The stated latency holds for the first pull of a burst. The others queue up behind it.
        let is_in_burst = now.saturating_sub(self.last_pull) < self.last_length / 4;
        if is_in_burst && (-LONGEST_BURST..0.0).contains(&lateness) {
            return Some(expected);
        }
        let share = (std::mem::take(&mut self.unmeasured).as_secs_f64() / SMOOTHING).min(1.0);
        let correction = Duration::from_secs_f64(lateness.abs() * share);
        let corrected = if lateness < 0.0 { expected - correction } else { expected + correction };
        (lateness.abs() <= JITTER).then_some(corrected)
    }
}
