//! From a container's timestamps to numbers of samples.

use num_rational::Ratio;

use crate::media::Fraction;

/// Timestamps this near to where the last run of samples ended are rounded, not a gap.
const LEEWAY: Fraction = Ratio::new_raw(1, 50);
/// The tick of Matroska and FLV. Longer ones count whole packets, and so are exact.
const ROUGHEST_TICK: Fraction = Ratio::new_raw(1, 1000);
/// The runs at the start of a track among which one may begin with the picture.
pub(super) const FIRST_RUNS: usize = 16;

pub fn samples_in(time: Fraction, sample_rate: u32) -> i128 {
    (time * i128::from(sample_rate)).round().to_integer()
}

/// Numbers the samples of a track, from 0 at the source's first frame.
pub(super) struct Clock {
    origin: Fraction,
    sample_rate: u32,
    /// Where the last run ended.
    end: Option<i128>,
}

impl Clock {
    /// `first_runs` are the timestamps and lengths with which the track begins.
    pub(super) fn new(
        mut origin: Fraction,
        tick: Option<Fraction>,
        sample_rate: u32,
        first_runs: &[(Option<Fraction>, usize)],
    ) -> Self {
        // A clock in milliseconds cannot say which sample goes with the first frame. If it says
        // that a run may, that is so: writers start both tracks together, after any priming.
        let sample = Ratio::new(1, i128::from(sample_rate));
        if let Some(tick) = tick.filter(|&tick| sample < tick && tick <= ROUGHEST_TICK)
            && let Some(&(Some(first), _)) = first_runs.first()
        {
            let mut start = first;
            for &(_, length) in first_runs {
                if origin - tick < start && start < origin + tick {
                    origin = start;
                    break;
                }
                start += sample * length as i128;
            }
        }
        Self { origin, sample_rate, end: None }
    }

    /// The number of the first sample of the next run.
    pub(super) fn place(&mut self, stamp: Option<Fraction>, length: usize) -> i128 {
        let stamped = stamp.map(|time| samples_in(time - self.origin, self.sample_rate));
        let leeway = samples_in(LEEWAY, self.sample_rate);
        let first = match (stamped, self.end) {
            (Some(stamped), Some(end)) if (stamped - end).abs() <= leeway => end,
            (stamped, end) => stamped.or(end).unwrap_or(0),
        };
        self.end = Some(first + length as i128);
        first
    }
}
