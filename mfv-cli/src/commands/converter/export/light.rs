//! Whether a premultiplied picture has light beyond its alpha, which straight alpha cannot hold.
//!
//! Coding noise and a mask of lower resolution put colour above alpha too, but only pixel by pixel
//! and along edges. So the mean colour of a cell is held against the highest mean alpha around it.

use mfv_format::{Metadata, Size};
use serde_json::Value;

use crate::pipeline::encode::RECORD_KEY;

/// A cell's side in pixels, and the levels by which colour must pass alpha there: small and bright
/// for sparks, large and faint for glows.
const SCALES: [(u32, f64); 2] = [(4, 36.0), (16, 10.0)];
/// Those levels are above the noise up to this CRF. Past it, noise doubles every twelve steps.
const FINE_CRF: f64 = 23.0;
/// For an asset that does not record its own.
const ASSUMED_CRF: f64 = 28.0;

/// `pixels` are premultiplied RGBA at display size.
pub(super) fn has_additive_light(metadata: &Metadata, pixels: &[u8]) -> bool {
    let layout = metadata.layout();
    let Some(mask) = layout.alpha_rect() else { return false };
    let crf = metadata.extension::<Value>(RECORD_KEY).and_then(|record| record["crf"].as_f64());
    let noise = ((crf.unwrap_or(ASSUMED_CRF) - FINE_CRF).max(0.0) / 12.0).exp2();
    // A cell must be wider than the blur of the coarser of colour and mask.
    let stored_width = mask.width.min(layout.rgb_rect().width);
    let blur = (f64::from(layout.content_rect().width) / f64::from(stored_width)).round() as u32;
    SCALES.iter().any(|&(side, levels)| {
        greatest_excess(pixels, layout.display_size(), side.max(2 * blur)) > levels * noise
    })
}

fn greatest_excess(pixels: &[u8], size: Size, side: u32) -> f64 {
    let [width, height, side] = [size.width, size.height, side].map(|value| value as usize);
    let columns = width.div_ceil(side);
    let rows = height.div_ceil(side);
    let mut sums = vec![[0_u64; 4]; columns * rows];
    for (y, row) in pixels.as_chunks::<4>().0.chunks(width).enumerate() {
        for (sum, run) in sums[y / side * columns..].iter_mut().zip(row.chunks(side)) {
            for pixel in run {
                for channel in 0..4 {
                    sum[channel] += u64::from(pixel[channel]);
                }
            }
        }
    }
    let mut greatest = 0;
    for y in 0..rows {
        for x in 0..columns {
            let mut alpha = 0;
            for near_y in y.saturating_sub(1)..rows.min(y + 2) {
                for near_x in x.saturating_sub(1)..columns.min(x + 2) {
                    alpha = alpha.max(sums[near_y * columns + near_x][3]);
                }
            }
            let [red, green, blue, _] = sums[y * columns + x];
            greatest = greatest.max(red.max(green).max(blue).saturating_sub(alpha));
        }
    }
    greatest as f64 / (side.min(width) * side.min(height)) as f64
}
