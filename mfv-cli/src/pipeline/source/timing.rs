//! Whether a source's frames come at a constant rate, and which.

use mfv_format::limits::MAX_FRAME_RATE;
use num_rational::Ratio;

use crate::media::{Fraction, as_f64};

/// The rates that people choose, rising.
pub fn common_rates() -> impl Iterator<Item = Fraction> + Clone {
    let whole = [
        1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 16, 18, 20, 24, 25, 30, 40, 48, 50, 60, 72, 75, 90, 100,
        120, 144, 240,
    ];
    whole.into_iter().flat_map(|rate| {
        let ntsc =
            [15, 24, 30, 48, 60, 120, 240].contains(&rate).then(|| Ratio::new(rate * 1000, 1001));
        ntsc.into_iter().chain([Ratio::from(rate)])
    })
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Numbered images, or a stream with no usable times.
    Untimed {
        frames: usize,
    },
    Constant {
        frames: usize,
        rate: Fraction,
    },
    /// When each frame starts and then when the last ends, in ticks from 0.
    Variable {
        edges: Vec<i64>,
        tick: Fraction,
    },
}

/// Frame times as a container gives them.
pub struct Timestamps<'a> {
    /// Rising, from any first value.
    pub starts: &'a [i64],
    pub last_duration: Option<i64>,
    pub tick: Fraction,
    /// How far, in seconds, rounding may have moved one time against another.
    pub rounding: f64,
    pub declared_rates: &'a [Fraction],
}

impl Timing {
    pub fn frames(&self) -> usize {
        match self {
            Self::Untimed { frames } | Self::Constant { frames, .. } => *frames,
            Self::Variable { edges, .. } => edges.len() - 1,
        }
    }

    pub fn duration(&self) -> Option<Fraction> {
        match self {
            Self::Untimed { .. } => None,
            Self::Constant { frames, rate } => Some(rate.recip() * *frames as i128),
            Self::Variable { edges, tick } => Some(tick * i128::from(*edges.last()?)),
        }
    }

    /// For frames whose only order is the file's: the first believable rate in the headers.
    pub(super) fn declared(frames: usize, rates: &[Fraction]) -> Self {
        match rates.iter().find(|rate| **rate <= Ratio::from(i128::from(MAX_FRAME_RATE))) {
            Some(&rate) => Self::Constant { frames, rate: snap(rate) },
            None => Self::Untimed { frames },
        }
    }

    pub(super) fn measure(times: &Timestamps) -> Self {
        let frames = times.starts.len();
        let Some(&first) = times.starts.first() else { return Self::Untimed { frames } };
        let mut edges: Vec<i64> =
            times.starts.iter().map(|start| start.saturating_sub(first)).collect();
        let mut steps: Vec<i64> = edges.windows(2).map(|pair| pair[1] - pair[0]).collect();
        steps.sort_unstable();
        let last_duration = times.last_duration.filter(|&ticks| ticks > 0);
        let Some(usual_step) =
            steps.get(steps.len() / 2).copied().or(last_duration).filter(|&ticks| ticks > 0)
        else {
            return Self::declared(frames, times.declared_rates);
        };
        let last_duration = last_duration.unwrap_or(usual_step);
        if frames == 1 {
            // One frame's length is all there is to go by.
            edges.push(last_duration);
        }
        // Muxers often make the last frame a little long; only a whole extra frame is a hold.
        let is_held = |rate: &Fraction| as_f64(times.tick * rate * i128::from(last_duration)) > 1.9;
        match constant_rate(&edges, times).filter(|rate| !is_held(rate)) {
            Some(rate) => Self::Constant { frames, rate },
            None => {
                edges.truncate(frames);
                edges.push(edges[frames - 1].saturating_add(last_duration));
                Self::Variable { edges, tick: times.tick }
            }
        }
    }
}

/// Headers spell 30000/1001 as 2997/100, and 60000/1001 as 19001/317.
fn snap(rate: Fraction) -> Fraction {
    common_rates().find(|&common| (as_f64(common / rate) - 1.0).abs() < 2e-5).unwrap_or(rate)
}

/// The plainest rate that explains `starts`, which begin at 0.
fn constant_rate(starts: &[i64], times: &Timestamps) -> Option<Fraction> {
    let (steps, span) = (starts.len() as i128 - 1, i128::from(*starts.last()?));
    if span == 0 {
        return None;
    }
    let mean = (times.tick * span).recip() * steps;
    let tick = as_f64(times.tick);
    let is_even = starts.windows(2).all(|pair| pair[1] - pair[0] == starts[1]);
    // Steps that are all equal, and not whole milliseconds, were never rounded to milliseconds.
    let is_exact = is_even && !(mean.recip() * 1000).is_integer();
    let tolerance = if is_exact { tick.min(times.rounding) } else { times.rounding } + 1e-9;
    let spread = |rate: Fraction| {
        let step = 1.0 / as_f64(rate);
        let errors =
            starts.iter().enumerate().map(|(k, &start)| start as f64 * tick - k as f64 * step);
        let (low, high) =
            errors.fold((0.0, 0.0), |(low, high), error| (error.min(low), error.max(high)));
        high - low
    };
    let fits = |rate: &Fraction| spread(*rate) <= tolerance.min(0.7 / as_f64(*rate));
    let is_tidy = |rate: &Fraction| *rate.denom() <= 4 || *rate.denom() == 1001;

    let declared = times.declared_rates.iter().map(|&rate| snap(rate));
    // Whole rates first: a short clip's rounded times fit 29.97 as well as 30.
    let common = common_rates().filter(Ratio::is_integer).chain(common_rates());
    let exact = is_even.then(|| snap(mean));
    let simple = (1..=1001).map(|denominator| (mean * denominator).round() / denominator);
    let near = |rate: &Fraction| *rate.numer() > 0 && (as_f64(mean / rate) - 1.0).abs() < 0.5;
    (exact.filter(|rate| is_tidy(rate) && is_exact).into_iter())
        .chain(declared.filter(is_tidy))
        .chain(exact.filter(is_tidy))
        .chain(common)
        .chain(exact)
        .filter(near)
        .find(fits)
        .or(exact)
        // Trying a thousand more is worth it only if the times lie along a line at all.
        .or_else(|| (spread(mean) <= 2.0 * tolerance).then(|| simple.filter(near).find(fits))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_milliseconds(
        starts: &[i64],
        last_duration: Option<i64>,
        declared: &[Fraction],
    ) -> Timing {
        let tick = Ratio::new(1, 1000);
        Timing::measure(&Timestamps {
            starts,
            last_duration,
            tick,
            rounding: 0.001,
            declared_rates: declared,
        })
    }

    #[test]
    fn every_common_rate_is_found_again_after_rounding_whatever_the_header_says() {
        for rate in common_rates().chain([Ratio::new(25, 2), Ratio::from(27)]) {
            let starts: Vec<_> = (0..2000)
                .map(|k| 10_000 + (rate.recip() * 1000 * k).round().to_integer() as i64)
                .collect();
            for declared in [&[][..], &[rate], &[Ratio::from(1000), Ratio::from(7)]] {
                let expected = Timing::Constant { frames: 2000, rate };
                assert_eq!(in_milliseconds(&starts, None, declared), expected, "{declared:?}");
            }
        }
    }

    #[test]
    fn the_header_settles_what_a_short_clip_cannot() {
        let ntsc = Ratio::new(30000, 1001);
        let rate_of = |declared| in_milliseconds(&[0, 33, 67], Some(33), declared);
        assert_eq!(rate_of(&[]), Timing::Constant { frames: 3, rate: Ratio::from(30) });
        let spelt_roughly = [Ratio::new(2997, 100)];
        assert_eq!(rate_of(&spelt_roughly), Timing::Constant { frames: 3, rate: ntsc });
    }

    #[test]
    fn a_held_last_frame_or_a_missing_one_is_variable() {
        let variable =
            |edges: &[i64]| Timing::Variable { edges: edges.to_vec(), tick: Ratio::new(1, 1000) };
        assert_eq!(in_milliseconds(&[0, 20, 40], Some(380), &[]), variable(&[0, 20, 40, 420]));
        assert_eq!(
            in_milliseconds(&[0, 40, 120, 160], None, &[]),
            variable(&[0, 40, 120, 160, 200])
        );
    }

    #[test]
    fn equal_timestamps_are_no_timing() {
        assert_eq!(
            in_milliseconds(&[0; 9], None, &[Ratio::from(1000)]),
            Timing::Untimed { frames: 9 }
        );
    }
}
