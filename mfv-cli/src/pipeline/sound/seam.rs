//! Whether a sound was made to loop.

use std::ops::Range;

use anyhow::Result;

use super::{
    input::Input,
    samples::{Samples, tamed},
};
use crate::report::Progress;

/// How much louder one end may be than the other, and the seam rougher than either.
const LIKENESS: f32 = 2.0;

/// The two ends of a sound that loops, interleaved, at the source's rate, and equally long.
pub(super) struct Ends {
    pub(super) start: Vec<f32>,
    pub(super) end: Vec<f32>,
}

impl Ends {
    /// Gives `length` samples of each end, or `None` if the samples in `range` are no loop.
    pub(super) fn of_loop(
        input: &Input,
        range: Range<i128>,
        length: usize,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        let Some(mut samples) = Samples::open(input)? else { return Ok(None) };
        let channels = usize::from(samples.channels);
        let wanted = length * channels;
        let (mut start, mut end) = (Vec::new(), Vec::new());
        samples.read(range, progress, &mut |values| {
            start.extend(values.iter().take(wanted - start.len()).copied().map(tamed));
            end.extend(values.iter().copied().map(tamed));
            end.drain(..end.len().saturating_sub(wanted));
            Ok(())
        })?;
        if start.len() < 2 * channels || !is_seamless(&end, &start, channels) {
            return Ok(None);
        }
        // A very short loop goes round more than once.
        let laps = wanted.div_ceil(start.len());
        let (mut start, mut end) = (start.repeat(laps), end.repeat(laps));
        start.truncate(wanted);
        end.drain(..end.len() - wanted);
        Ok(Some(Self { start, end }))
    }
}

/// Whether `end` runs on into `start` as smoothly as each runs on in itself. Both are interleaved.
pub(super) fn is_seamless(end: &[f32], start: &[f32], channels: usize) -> bool {
    let peak = |values: &[f32]| values.iter().fold(0.0, |peak, value| value.abs().max(peak));
    // The largest change of slope in any channel.
    let roughness = |values: &[f32]| {
        let bend = |run: &[f32]| (run[0] - 2.0 * run[channels] + run[2 * channels]).abs();
        values.windows(2 * channels + 1).map(bend).fold(0.0, f32::max)
    };
    let seam = [&end[end.len() - 2 * channels..], &start[..2 * channels]].concat();
    // The codec would smear a loud start over a quiet end, which is heard if the clip plays once.
    peak(end).max(peak(start)) <= LIKENESS * peak(end).min(peak(start))
        && roughness(&seam) <= LIKENESS * roughness(end).max(roughness(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_ends_that_meet_and_are_alike_are_a_loop() {
        let wave = |from: i32, gain: f32| {
            let value = |index: i32| gain * (index as f32 * 0.05 + 1.0).sin();
            Vec::from_iter((from..from + 500).flat_map(|index| [0.0, value(index)]))
        };
        assert!(is_seamless(&wave(-500, 0.5), &wave(0, 0.5), 2));
        assert!(!is_seamless(&wave(-510, 0.5), &wave(0, 0.5), 2));
        let mut late = wave(0, 0.5);
        late[..100].fill(0.0);
        assert!(!is_seamless(&wave(-500, 0.0), &late, 2));
    }
}
