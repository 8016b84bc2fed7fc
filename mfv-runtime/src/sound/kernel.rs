//! The resampler's low-pass filter: a sinc in a Kaiser window, tabulated for each phase.

use std::{f64::consts::PI, sync::LazyLock};

use multiversion::multiversion;

/// The filter's length, in samples of the lower of the two rates.
const TAPS: usize = 40;
/// With these, three quarters of the band pass unchanged, and all above the band is 80 dB down.
const CUTOFF: f64 = 0.875;
const KAISER_BETA: f64 = 7.86;
/// Rows of the table for one sample of the lower rate. Phases between them are interpolated.
const PHASES: f64 = 64.0;
/// Points of the shape for one sample.
const FINENESS: usize = 256;
/// 48 kHz at the highest speed, going to 8 kHz.
const WIDEST: f64 = 13.6;
const LANES: usize = 8;
const TABLE_LENGTH: usize = 3700;
/// How many samples are filtered before their lanes are added up.
const BATCH: usize = 32;

type Lanes = [f32; LANES];

/// The most samples that the filter reads on either side of a position.
pub(super) const LONGEST_REACH: usize = 272;

/// The filter from its middle outwards.
static SHAPE: LazyLock<[f32; TAPS / 2 * FINENESS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|point| {
        let distance = point as f64 / FINENESS as f64;
        let angle = PI * CUTOFF * distance;
        let sinc = if point == 0 { 1.0 } else { angle.sin() / angle };
        let window = bessel(KAISER_BETA * (1.0 - (distance / (TAPS / 2) as f64).powi(2)).sqrt());
        (CUTOFF * sinc * window / bessel(KAISER_BETA)) as f32
    })
});

/// The modified Bessel function of order 0.
fn bessel(x: f64) -> f64 {
    let mut term = 1.0;
    let mut sum = 1.0;
    for k in 1..24 {
        term *= (x / f64::from(2 * k)).powi(2);
        sum += term;
    }
    sum
}

pub(super) struct Kernel {
    shape: &'static [f32],
    /// How many times wider than [`TAPS`] it is. 0 until it is first fitted.
    width: f64,
    taps: usize,
    phases: usize,
    /// A row of `taps` weights for each phase, and one more. A wider filter needs fewer phases, so
    /// every width fits.
    table: Box<[f32]>,
}

impl Default for Kernel {
    fn default() -> Self {
        let table = vec![0.0; TABLE_LENGTH].into();
        Self { shape: &*SHAPE, width: 0.0, taps: 0, phases: 0, table }
    }
}

impl Kernel {
    /// Makes the filter fit for taking `step` samples for each that it gives.
    pub(super) fn fit(&mut self, step: f64) {
        let step = step.clamp(1.0, WIDEST);
        // The slack spares a speed that wavers from making the table again and again.
        if (0.94 * self.width..=1.02 * self.width).contains(&step) {
            return;
        }
        self.width = step;
        self.taps = ((TAPS as f64 * step).ceil() as usize).next_multiple_of(LANES);
        self.phases = (PHASES / step).ceil() as usize;
        let scale = 1.0 / step as f32;
        let middle = self.reach() as f32 - 1.0;
        let rows = self.table.chunks_exact_mut(self.taps).take(self.phases + 1);
        for (phase, row) in rows.enumerate() {
            let middle = middle + phase as f32 / self.phases as f32;
            for (tap, weight) in (0u16..).zip(row) {
                let point = (f32::from(tap) - middle).abs() * scale * FINENESS as f32;
                let before = point as u32;
                *weight = match self.shape.get(before as usize..before as usize + 2) {
                    Some(&[a, b]) => scale * (a + (b - a) * (point - before as f32)),
                    _ => 0.0,
                };
            }
        }
    }

    /// How many samples it reads after a position. It reads one fewer before it.
    pub(super) fn reach(&self) -> usize {
        self.taps / 2
    }

    /// Fills `out` with the values of `input` from `position` on, `step` apart. Both have 32 bits
    /// of fraction.
    pub(super) fn apply(&self, input: [&[f32]; 2], position: u64, step: u64, out: [&mut [f32]; 2]) {
        let [left, right] = out;
        let mut sums = [[[0.0; LANES]; 2]; BATCH];
        let mut position = position;
        for (left, right) in left.chunks_mut(BATCH).zip(right.chunks_mut(BATCH)) {
            convolve(self, input, position, step, &mut sums[..left.len()]);
            add_up(&sums, [left, right]);
            position += BATCH as u64 * step;
        }
    }
}

/// The sums of `out` are left in lanes. Adding those up here would stop the compiler from
/// vectorising the loop.
#[multiversion(targets("x86_64+avx2"))]
fn convolve(kernel: &Kernel, input: [&[f32]; 2], position: u64, step: u64, out: &mut [[Lanes; 2]]) {
    let groups = kernel.taps / LANES;
    let table = kernel.table.as_chunks::<LANES>().0;
    let mut position = position;
    for out in out {
        let first = (position >> 32) as usize + 1 - kernel.reach();
        let phase = u64::from(position as u32) * kernel.phases as u64;
        let between = (phase as u32 >> 8) as f32 / (1 << 24) as f32;
        let (row, next_row) = table[(phase >> 32) as usize * groups..].split_at(groups);
        let next_row = &next_row[..groups];
        let left = &input[0][first..].as_chunks::<LANES>().0[..groups];
        let right = &input[1][first..].as_chunks::<LANES>().0[..groups];
        let mut left_sums = [0.0; LANES];
        let mut right_sums = [0.0; LANES];
        for group in 0..groups {
            for lane in 0..LANES {
                let weight = row[group][lane];
                let weight = weight + (next_row[group][lane] - weight) * between;
                left_sums[lane] += weight * left[group][lane];
                right_sums[lane] += weight * right[group][lane];
            }
        }
        *out = [left_sums, right_sums];
        position += step;
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_up(sums: &[[Lanes; 2]], out: [&mut [f32]; 2]) {
    let total =
        |it: &Lanes| ((it[0] + it[1]) + (it[2] + it[3])) + ((it[4] + it[5]) + (it[6] + it[7]));
    let [left, right] = out;
    for ((sums, left), right) in sums.iter().zip(left).zip(right) {
        *left = total(&sums[0]);
        *right = total(&sums[1]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_fits_the_table_and_passes_a_constant_unchanged() {
        let ones = [1.0; 2 * LONGEST_REACH + 2];
        for step in (0..=630).map(|index| 1.0 + f64::from(index) * 0.02) {
            let mut kernel = Kernel::default();
            kernel.fit(step);
            assert!(kernel.reach() <= LONGEST_REACH);
            let [mut left, mut right] = [[0.0; 2]; 2];
            let position = (LONGEST_REACH as u64) << 32;
            kernel.apply([&ones, &ones], position, u32::MAX.into(), [&mut left, &mut right]);
            assert!(left.iter().all(|sum| (sum - 1.0).abs() < 2e-4), "{step}: {left:?}");
        }
    }
}
