//! How shown pixels and stored samples line up along one direction, exactly as a reader has it.

use multiversion::multiversion;

/// What is stored, which decides where its samples sit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Siting {
    Luma,
    /// Level with the left one of two luma samples.
    ChromaAcross,
    /// Midway between two luma rows.
    ChromaDown,
}

/// A shown pixel takes `1 - share` of stored sample `low`, and `share` of the next.
#[derive(Clone, Copy)]
pub struct Blend {
    pub low: usize,
    pub share: f32,
}

pub struct Axis {
    /// One for each shown pixel. `low` counts from [`Self::first`].
    pub blends: Vec<Blend>,
    /// The first stored sample's place in its plane, and how many there are.
    pub first: usize,
    pub stored: usize,
    /// Stored samples from one shown pixel to the next.
    step: f32,
}

impl Axis {
    /// `shown` pixels stored in the luma samples from `start`, `length` of them.
    pub fn new(shown: u32, (start, length): (u32, u32), siting: Siting) -> Self {
        let (divisor, shift) = match siting {
            Siting::Luma => (1, 0.0),
            Siting::ChromaAcross => (2, 0.0),
            Siting::ChromaDown => (2, 0.5),
        };
        let (first, last) = (start / divisor, (start + length - 1) / divisor);
        let step = f64::from(length) / f64::from(shown);
        let blend = |pixel: u32| {
            let luma = f64::from(start) + (f64::from(pixel) + 0.5) * step - 0.5;
            let at = ((luma - shift) / f64::from(divisor)).clamp(first.into(), last.into())
                - f64::from(first);
            Blend { low: at as usize, share: at.fract() as f32 }
        };
        let (first, stored) = (first as usize, (last - first + 1) as usize);
        Self {
            blends: (0..shown).map(blend).collect(),
            first,
            stored,
            step: step as f32 / divisor as f32,
        }
    }

    /// The same sites, but each sample averages just the area that it covers.
    pub fn boxed(mut self) -> Self {
        for Blend { share, .. } in &mut self.blends {
            *share = ((*share - 0.5) / self.step + 0.5).clamp(0.0, 1.0);
        }
        self
    }

    pub fn is_identity(&self) -> bool {
        self.step == 1.0 && self.stored == self.blends.len()
    }

    /// Each shown pixel's weight in each stored sample: `(pixel, sample, weight)`.
    fn weights(&self) -> impl Iterator<Item = (usize, usize, f32)> {
        (self.blends.iter().enumerate())
            .flat_map(|(pixel, blend)| {
                [(pixel, blend.low, 1.0 - blend.share), (pixel, blend.low + 1, blend.share)]
            })
            .filter(|&(_, _, weight)| weight > 0.0)
    }

    /// The weight that each stored sample gathers in all.
    pub fn totals(&self) -> Vec<f32> {
        let mut totals = vec![0.0; self.stored];
        self.weights().for_each(|(_, sample, weight)| totals[sample] += weight);
        totals
    }

    /// What showing samples and gathering them again does: each gets these shares of the one
    /// before it and the one after it.
    pub fn blur(&self) -> [Vec<f32>; 2] {
        let totals = self.totals();
        let [mut before, mut after] = [vec![0.0; self.stored], vec![0.0; self.stored]];
        for Blend { low, share } in self.blends.iter().copied().filter(|blend| blend.share > 0.0) {
            after[low] += share * (1.0 - share) / totals[low];
            before[low + 1] += share * (1.0 - share) / totals[low + 1];
        }
        [before, after]
    }

    /// Shows one row of stored samples.
    pub fn expand(&self, stored: &[f32], shown: &mut [f32]) {
        if self.is_identity() {
            return shown.copy_from_slice(stored);
        }
        for (out, &Blend { low, share }) in shown.iter_mut().zip(&self.blends) {
            *out = stored[low] + (stored[(low + 1).min(stored.len() - 1)] - stored[low]) * share;
        }
    }
}

/// An axis turned around: for each stored sample, the shown pixels that it averages.
pub struct Gather {
    starts: Vec<usize>,
    /// `taps` for each sample.
    weights: Vec<f32>,
    taps: usize,
    /// Samples that all halve the row with the same four weights.
    halving: std::ops::Range<usize>,
}

impl Gather {
    pub fn new(axis: &Axis) -> Self {
        let (shown, totals) = (axis.blends.len(), axis.totals());
        let (mut starts, mut taps) = (vec![shown; axis.stored], shown.min(4));
        for (pixel, sample, _) in axis.weights() {
            starts[sample] = starts[sample].min(pixel);
            taps = taps.max(pixel + 1 - starts[sample]);
        }
        starts.iter_mut().for_each(|start| *start = (*start).min(shown - taps));
        let mut weights = vec![0.0; taps * axis.stored];
        for (pixel, sample, weight) in axis.weights() {
            weights[sample * taps + pixel - starts[sample]] = weight / totals[sample];
        }
        let is_like_second = |sample: &usize| {
            taps == 4
                && starts[*sample] + 2 == starts[1] + 2 * sample
                && weights[sample * 4..][..4] == weights[4..8]
        };
        let halving = 1..1 + (1..axis.stored).take_while(is_like_second).count();
        Self { starts, weights, taps, halving }
    }

    pub fn apply(&self, shown: &[f32], stored: &mut [f32]) {
        if !self.halving.is_empty() {
            halve(&shown[self.starts[1]..], &self.weights[4..8], &mut stored[self.halving.clone()]);
        }
        for sample in (0..1).chain(self.halving.end..stored.len()) {
            let weights = &self.weights[sample * self.taps..][..self.taps];
            stored[sample] = weights
                .iter()
                .zip(&shown[self.starts[sample]..])
                .map(|(weight, value)| weight * value)
                .sum();
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn halve(shown: &[f32], weights: &[f32], stored: &mut [f32]) {
    let (pairs, weights) =
        (shown.as_chunks::<2>().0, [weights[0], weights[1], weights[2], weights[3]]);
    for ((out, left), right) in stored.iter_mut().zip(pairs).zip(&pairs[1..]) {
        *out = (left[0] * weights[0] + left[1] * weights[1])
            + (right[0] * weights[2] + right[1] * weights[3]);
    }
}
