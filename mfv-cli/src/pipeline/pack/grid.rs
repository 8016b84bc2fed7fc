//! Moving whole planes between shown pixels and stored samples, a row at a time.

use mfv_format::{Region, Size, Tap};
use multiversion::multiversion;

use super::axis::{Axis, Gather};
use crate::media::Plane;

/// One rectangle of one plane of the packed picture.
pub struct Grid {
    pub across: Axis,
    pub down: Axis,
    gather: Gather,
    row_totals: Vec<f32>,
}

impl Grid {
    pub fn new(region: Region) -> Self {
        Self::of(Axis::new(region.across), Axis::new(region.down))
    }

    /// A whole plane of size `stored`, stretched over `shown`.
    pub fn stretching(stored: Size, shown: Size) -> Self {
        Self::new(Region::of_luma(shown.into(), stored.into()))
    }

    fn of(across: Axis, down: Axis) -> Self {
        Self { gather: Gather::new(&across), row_totals: down.totals(), across, down }
    }

    /// See [`Axis::boxed`].
    pub fn boxed(self) -> Self {
        Self::of(self.across.boxed(), self.down.boxed())
    }

    pub fn is_identity(&self) -> bool {
        self.across.is_identity() && self.down.is_identity()
    }

    pub fn reducer(&self) -> Reducer<'_> {
        let row = vec![0.0; self.across.taps.len()];
        let plane = Plane::filled(self.across.stored, self.down.stored, 0.0);
        Reducer { grid: self, plane, sums: [row.clone(), row], rows_in: 0, rows_out: 0 }
    }

    /// `load` fills a stored row, given its number within the grid.
    pub fn expander<F: FnMut(usize, &mut [f32])>(&self, load: F) -> Expander<'_, F> {
        let row = vec![0.0; self.across.taps.len()];
        let stored = vec![0.0; self.across.stored];
        Expander { grid: self, load, stored, rows: [(usize::MAX, row.clone()), (usize::MAX, row)] }
    }

    /// Turns averages into the samples whose interpolation is nearest to what was averaged, by
    /// a few rounds of adding back the error. `limit` takes a sample and its average.
    pub fn sharpen(
        &self,
        averages: &Plane<f32>,
        limit: impl Fn(f32, f32) -> f32 + Copy,
    ) -> Plane<f32> {
        let (across, [above, below]) = (self.across.blur(), self.down.blur());
        let (mut samples, mut blurred) = (averages.clone(), averages.clone());
        let last = averages.height - 1;
        const ROUNDS: usize = 4;
        for _ in 0..ROUNDS {
            (0..=last).for_each(|y| blur_row(samples.row(y), &across, blurred.row_mut(y)));
            for y in 0..=last {
                let rows = [y.saturating_sub(1), y, last.min(y + 1)].map(|y| blurred.row(y));
                add_error(averages.row(y), rows, [above[y], below[y]], limit, samples.row_mut(y));
            }
        }
        samples
    }
}

/// Averages shown rows, pushed from the top, into stored samples.
pub struct Reducer<'a> {
    grid: &'a Grid,
    plane: Plane<f32>,
    /// Of the stored row that is next to be finished, and of the one after.
    sums: [Vec<f32>; 2],
    rows_in: usize,
    rows_out: usize,
}

impl Reducer<'_> {
    pub fn push(&mut self, row: &[f32]) {
        let Tap { index, weight: share } = self.grid.down.taps[self.rows_in];
        let low = index as usize;
        self.rows_in += 1;
        self.finish_rows_before(low);
        for (index, (sums, weight)) in self.sums.iter_mut().zip([1.0 - share, share]).enumerate() {
            if weight > 0.0 {
                add_scaled(row, weight / self.grid.row_totals[low + index], sums);
            }
        }
    }

    pub fn finish(mut self) -> Plane<f32> {
        self.finish_rows_before(self.plane.height);
        self.plane
    }

    fn finish_rows_before(&mut self, end: usize) {
        while self.rows_out < end {
            self.grid.gather.apply(&self.sums[0], self.plane.row_mut(self.rows_out));
            self.sums.swap(0, 1);
            self.sums[1].fill(0.0);
            self.rows_out += 1;
        }
    }
}

/// Interpolates stored samples into shown rows, as a reader does.
pub struct Expander<'a, F> {
    grid: &'a Grid,
    load: F,
    stored: Vec<f32>,
    /// The last even and odd stored rows, at the shown width, each with its number.
    rows: [(usize, Vec<f32>); 2],
}

impl<F: FnMut(usize, &mut [f32])> Expander<'_, F> {
    pub fn row(&mut self, y: usize, out: &mut [f32]) {
        let Tap { index, weight: share } = self.grid.down.taps[y];
        let low = index as usize;
        let high = low + usize::from(share > 0.0);
        for wanted in [low, high] {
            let (number, row) = &mut self.rows[wanted % 2];
            if *number != wanted {
                (self.load)(wanted, &mut self.stored);
                self.grid.across.expand(&self.stored, row);
                *number = wanted;
            }
        }
        blend(&self.rows[low % 2].1, &self.rows[high % 2].1, share, out);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_scaled(row: &[f32], weight: f32, sums: &mut [f32]) {
    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * weight);
}

#[multiversion(targets("x86_64+avx2"))]
fn blend(low: &[f32], high: &[f32], share: f32, out: &mut [f32]) {
    for ((out, low), high) in out.iter_mut().zip(low).zip(high) {
        *out = low + (high - low) * share;
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn blur_row(row: &[f32], shares: &[Vec<f32>; 2], out: &mut [f32]) {
    let [before, after] = shares;
    out[0] = row[0];
    for (((out, own), left), share) in out[1..].iter_mut().zip(&row[1..]).zip(row).zip(&before[1..])
    {
        *out = own + (left - own) * share;
    }
    for (((out, own), right), share) in out.iter_mut().zip(row).zip(&row[1..]).zip(after) {
        *out += (right - own) * share;
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_error<F: Fn(f32, f32) -> f32>(
    averages: &[f32],
    blurred: [&[f32]; 3],
    shares: [f32; 2],
    limit: F,
    samples: &mut [f32],
) {
    /// Blurring only weakens detail, so more than the whole error can be added without diverging.
    const GAIN: f32 = 1.4;
    let [above, own, below] = blurred;
    for ((((sample, average), above), own), below) in
        samples.iter_mut().zip(averages).zip(above).zip(own).zip(below)
    {
        let seen = own + (above - own) * shares[0] + (below - own) * shares[1];
        *sample = limit(*sample + (average - seen) * GAIN, *average);
    }
}
