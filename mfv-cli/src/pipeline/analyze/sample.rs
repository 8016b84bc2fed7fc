//! The few frames that a trial encodes.

use std::ops::Range;

use anyhow::Result;

use super::Reel;
use crate::{
    pipeline::normalize::{Frame, Frames},
    settings::convert::Effort,
};

/// Equally long runs of neighbouring pictures, rising and apart.
pub struct Sample {
    pub runs: Vec<Range<usize>>,
}

impl Sample {
    /// Runs that are spread evenly over the clip.
    pub(super) fn of(pictures: usize, effort: Effort) -> Self {
        let (runs, length) = match effort <= Effort::Medium {
            true => ((pictures / 100).clamp(2, 4), 4),
            false => ((pictures / 40).clamp(3, 6), 10),
        };
        let (runs, length) = if pictures < runs * length { (1, pictures) } else { (runs, length) };
        let start = |run: usize| (2 * run + 1) * pictures / (2 * runs) - length / 2;
        Self { runs: (0..runs).map(|run| start(run)..start(run) + length).collect() }
    }

    /// If the runs show much less than the clip does, spreads them over what it shows instead.
    /// `shown` has the visible pixels of each picture.
    pub(super) fn showing(self, shown: &[u64]) -> Self {
        let (count, length) = (self.runs.len(), self.runs[0].len());
        let total: u64 = shown.iter().sum();
        let sampled: u64 = self.runs.iter().flat_map(|run| &shown[run.clone()]).sum();
        if 2 * sampled / (count * length) as u64 > total / shown.len() as u64 || total == 0 {
            return self;
        }
        let mut runs: Vec<Range<usize>> = Vec::new();
        let (mut picture, mut so_far) = (0, shown[0]);
        for run in 0..count as u64 {
            while so_far <= total * (2 * run + 1) / (2 * count as u64) {
                picture += 1;
                so_far += shown[picture];
            }
            let free = runs.last().map_or(0, |last| last.end);
            let start = picture.saturating_sub(length / 2).max(free).min(shown.len() - length);
            if start >= free && picture >= free {
                runs.push(start..start + length);
            }
        }
        Self { runs }
    }

    pub(super) fn contains(&self, index: usize) -> bool {
        self.runs.iter().any(|run| run.contains(&index))
    }

    pub fn frames<'a>(&self, reel: &'a Reel) -> Result<Frames<'a>> {
        Ok(Box::new(reel.runs(self.runs.clone())?.map(|frame| Ok(Frame { repeats: 1, ..frame? }))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flash_is_sampled_wherever_it_is() {
        for pictures in [1, 7, 8, 30, 450] {
            for flash in 0..pictures {
                let shown = Vec::from_iter((0..pictures).map(|at| u64::from(at == flash)));
                let sample = Sample::of(pictures, Effort::Medium).showing(&shown);
                assert!(sample.contains(flash), "{flash} of {pictures}: {:?}", sample.runs);
                assert!(sample.runs.iter().all(|run| run.end <= pictures));
                assert!(sample.runs.windows(2).all(|pair| pair[0].end <= pair[1].start));
            }
        }
    }

    #[test]
    fn a_clip_that_is_always_full_is_sampled_evenly() {
        assert_eq!(Sample::of(40, Effort::Medium).showing(&[500; 40]).runs, [8..12, 28..32]);
    }
}
