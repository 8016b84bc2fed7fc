//! Where an error would be seen. Contrast nearby hides it; smooth and dark parts show it.
//!
//! The contrast is that of the clip as it is shown, over black and over white. x264 sees only the
//! stored picture, in which a shape's outline is missing from straight colour.

use std::array::from_fn;

use mfv_format::{AlphaMode, Layout, Size};
use multiversion::multiversion;

use super::grid::{Grid, Reducer};
use crate::media::{Plane, between};

/// The side of a cell in pixels. Finer detail does not hide the blotches that coarse coding leaves.
const CELL: u32 = 4;
/// How the cells around one count towards its contrast, along each axis.
const WINDOW: [f32; 7] = [0.0625, 0.125, 0.1875, 0.25, 0.1875, 0.125, 0.0625];
/// The variance of luma that halves what is seen of an error.
const HALVING_VARIANCE: f32 = 0.06 * 0.06;
/// What the strongest contrast leaves to be seen.
const LEAST: f32 = 0.03;

/// For each cell of the content, how much of a squared error is seen. 1 is for flat mid-grey.
pub(super) struct Sensitivity {
    pub(super) color: Plane<f32>,
    pub(super) mask: Plane<f32>,
}

pub(super) fn cell_grid(layout: &Layout) -> Grid {
    let shown = layout.content_rect().size();
    Grid::stretching(Size::new(shown.width.div_ceil(CELL), shown.height.div_ceil(CELL)), shown)
        .boxed()
}

/// Averages a frame's rows, pushed from the top, into cells.
pub(super) struct Cells<'a> {
    is_straight: bool,
    over_black: Reducer<'a>,
    alpha: Reducer<'a>,
    alpha_squared: Reducer<'a>,
    scratch: Vec<f32>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(grid: &'a Grid, layout: &Layout) -> Self {
        let [over_black, alpha, alpha_squared] = from_fn(|_| grid.reducer());
        let is_straight = match layout.alpha_mode() {
            AlphaMode::Straight => true,
            AlphaMode::Premultiplied | AlphaMode::Opaque => false,
        };
        let scratch = vec![0.0; layout.content_rect().width as usize];
        Self { is_straight, over_black, alpha, alpha_squared, scratch }
    }

    /// `luma` has the stored meaning.
    pub(super) fn push(&mut self, luma: &[f32], alpha: &[f32]) {
        self.alpha.push(alpha);
        if self.is_straight {
            multiply(luma, alpha, &mut self.scratch);
            self.over_black.push(&self.scratch);
            multiply(alpha, alpha, &mut self.scratch);
            self.alpha_squared.push(&self.scratch);
        } else {
            self.over_black.push(luma);
        }
    }

    pub(super) fn finish(self) -> Sensitivity {
        let (over_black, alpha) = (self.over_black.finish(), self.alpha.finish());
        let over_white = combine(&over_black, &alpha, |luma, alpha| luma + 1.0 - alpha);
        let (on_black, on_white) = (seen_in(&over_black), seen_in(&over_white));
        let on_either = combine(&on_black, &on_white, f32::midpoint);
        if !self.is_straight {
            // Over black, a premultiplied picture does not depend on its mask.
            return Sensitivity { color: on_either, mask: on_white };
        }
        // An error in alpha shows as far as the colour differs from the background.
        let share_on_black = combine(&over_black, &alpha, |luma, alpha| {
            let luma = between((luma + 0.005) / (alpha + 0.01), 0.2, 0.8);
            luma.powi(2) / (luma.powi(2) + (1.0 - luma).powi(2))
        });
        let mut mask = on_white;
        for ((seen, on_black), share) in
            mask.values.iter_mut().zip(&on_black.values).zip(&share_on_black.values)
        {
            *seen += (on_black - *seen) * share;
        }
        let color = combine(&on_either, &self.alpha_squared.finish(), |seen, shown| seen * shown);
        Sensitivity { color, mask }
    }
}

fn seen_in(luma: &Plane<f32>) -> Plane<f32> {
    let squares = combine(luma, luma, |luma, _| luma * luma);
    let variance = combine(&blur(&squares), &blur(luma), |square, mean| square - mean * mean);
    combine(&variance, luma, |variance, luma| {
        let unhidden = HALVING_VARIANCE / (HALVING_VARIANCE + between(variance, 0.0, 1.0));
        LEAST + (1.0 - LEAST) * unhidden * between(1.5 - luma, 0.5, 1.5)
    })
}

fn combine(first: &Plane<f32>, second: &Plane<f32>, each: impl Fn(f32, f32) -> f32) -> Plane<f32> {
    let values = first.values.iter().zip(&second.values).map(|(a, b)| each(*a, *b)).collect();
    Plane { values, ..*first }
}

/// The mean in [`WINDOW`], with the plane's edges repeated.
#[multiversion(targets("x86_64+avx2"))]
fn blur(plane: &Plane<f32>) -> Plane<f32> {
    const REACH: usize = WINDOW.len() / 2;
    let Plane { width, height, .. } = *plane;
    let (mut blurred, mut row) = (Plane::filled(width, height, 0.0), vec![0.0; width + 2 * REACH]);
    for y in 0..height {
        row.fill(0.0);
        for (step, weight) in WINDOW.into_iter().enumerate() {
            let near = plane.row((y + step).saturating_sub(REACH).min(height - 1));
            row[REACH..].iter_mut().zip(near).for_each(|(sum, value)| *sum += weight * value);
        }
        let (first, last) = (row[REACH], row[REACH + width - 1]);
        row[..REACH].fill(first);
        row[REACH + width..].fill(last);
        for (step, weight) in WINDOW.into_iter().enumerate() {
            let sums = blurred.row_mut(y).iter_mut();
            sums.zip(&row[step..]).for_each(|(sum, value)| *sum += weight * value);
        }
    }
    blurred
}

#[multiversion(targets("x86_64+avx2"))]
fn multiply(first: &[f32], second: &[f32], products: &mut [f32]) {
    for ((product, first), second) in products.iter_mut().zip(first).zip(second) {
        *product = first * second;
    }
}

#[cfg(test)]
mod tests {
    use mfv_format::Rect;

    use super::*;

    /// In the middle of upright stripes, 8 pixels wide, of two pairs of luma and alpha.
    fn of_stripes(mode: AlphaMode, stripes: [[f32; 2]; 2]) -> [f32; 2] {
        let size = Size::new(64, 64);
        let layout = Layout::new(Size::new(64, 128), size, size.into()).unwrap();
        let layout = layout.with_mask(Rect::new(0, 64, 64, 64), mode).unwrap();
        let grid = cell_grid(&layout);
        let mut cells = Cells::new(&grid, &layout);
        let [luma, alpha]: [[f32; 64]; 2] = from_fn(|at| from_fn(|x| stripes[x / 8 % 2][at]));
        (0..64).for_each(|_| cells.push(&luma, &alpha));
        let Sensitivity { color, mask } = cells.finish();
        [color.row(8)[8], mask.row(8)[8]]
    }

    #[test]
    fn flat_grey_shows_an_error_in_full_and_dark_shows_more() {
        let [color, mask] = of_stripes(AlphaMode::Straight, [[0.5, 1.0]; 2]);
        assert!((color - 1.0).abs() < 0.01 && (mask - 1.0).abs() < 0.01, "{color} {mask}");
        assert!(of_stripes(AlphaMode::Straight, [[0.1, 1.0]; 2])[0] > 1.3);
    }

    #[test]
    fn contrast_hides_an_error_even_if_only_the_mask_has_it() {
        for stripes in [[[0.2, 1.0], [0.8, 1.0]], [[0.5, 1.0], [0.5, 0.0]]] {
            let [color, mask] = of_stripes(AlphaMode::Straight, stripes);
            assert!(color < 0.1 && mask < 0.1, "{stripes:?}: {color} {mask}");
        }
    }

    #[test]
    fn colour_under_clear_pixels_shows_only_if_it_is_premultiplied() {
        assert_eq!(of_stripes(AlphaMode::Straight, [[0.0, 0.0]; 2])[0], 0.0);
        assert!(of_stripes(AlphaMode::Premultiplied, [[0.0, 0.0]; 2])[0] > 0.9);
    }
}
