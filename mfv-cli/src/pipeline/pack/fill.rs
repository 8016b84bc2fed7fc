//! Continuing visible colour smoothly under clear pixels, by push and pull through a pyramid.

use mfv_format::Size;
use multiversion::multiversion;

use super::grid::Grid;
use crate::media::Plane;

/// How far a sample of this weight keeps its own colour: 0 when clear, exactly 1 when solid.
/// At a weight of `doubt`, half of it is replaced.
#[inline(always)]
pub(super) fn trust(weight: f32, doubt: f32) -> f32 {
    weight * (1.0 + doubt) / (weight + doubt)
}

/// Takes planes that are multiplied by `weights`, and leaves colour everywhere. Where nothing at
/// all is visible, that is black.
pub(super) fn fill(weights: &Plane<f32>, planes: &mut [Plane<f32>; 3], doubt: f32) {
    if weights.values.len() == 1 {
        planes.iter_mut().for_each(|plane| mix(&weights.values, &[0.0], doubt, &mut plane.values));
        return;
    }
    let half = Size::new(weights.width.div_ceil(2) as u32, weights.height.div_ceil(2) as u32);
    let grid = Grid::stretching(half, weights.size());
    let reduce = |plane: &Plane<f32>| {
        let mut reducer = grid.reducer();
        plane.rows().for_each(|row| reducer.push(row));
        reducer.finish()
    };
    let mut coarse = planes.each_ref().map(reduce);
    // A coarse sample stands for four times the pixels, so it needs a quarter of the weight.
    fill(&reduce(weights), &mut coarse, doubt / 4.0);
    let mut around = vec![0.0; weights.width];
    for (plane, coarse) in planes.iter_mut().zip(&coarse) {
        let mut expander = grid.expander(|y, row| row.copy_from_slice(coarse.row(y)));
        for y in 0..weights.height {
            expander.row(y, &mut around);
            mix(weights.row(y), &around, doubt, plane.row_mut(y));
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn mix(weights: &[f32], around: &[f32], doubt: f32, weighted: &mut [f32]) {
    for ((value, weight), around) in weighted.iter_mut().zip(weights).zip(around) {
        // `trust` over the weight, which stays finite when the weight is 0.
        let gain = (1.0 + doubt) / (weight + doubt);
        *value = around + (*value - around * weight) * gain;
    }
}
