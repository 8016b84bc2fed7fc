//! Arithmetic on rows of pixels.

use mfv_format::AlphaMode;
use multiversion::multiversion;

use super::COLOR;
use crate::{media::unit, pipeline::normalize::Channels};

#[multiversion(targets("x86_64+avx2"))]
pub fn change_meaning(channels: &mut Channels, from: AlphaMode, to: AlphaMode) {
    let [color @ .., alpha] = channels;
    for channel in color {
        let pixels = channel.iter_mut().zip(alpha.iter());
        match (from, to) {
            (AlphaMode::Straight, AlphaMode::Premultiplied) => {
                pixels.for_each(|(value, alpha)| *value *= alpha)
            }
            (AlphaMode::Premultiplied, AlphaMode::Straight) => {
                pixels.for_each(|(value, alpha)| {
                    *value = if *alpha > 0.0 { unit(*value / alpha) } else { 0.0 }
                });
            }
            _ => {}
        }
    }
}

/// Luma runs from 0 to 1, and chroma from -0.5 to 0.5.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn to_ycbcr(channels: &mut Channels) {
    let [kr, kg, kb] = COLOR.matrix.luma_weights();
    let [first, second, third, _] = channels;
    for ((first, second), third) in first.iter_mut().zip(second.iter_mut()).zip(third.iter_mut()) {
        let (red, green, blue) = (*first, *second, *third);
        *first = kr * red + kg * green + kb * blue;
        *second = (blue - *first) * (0.5 / (1.0 - kb));
        *third = (red - *first) * (0.5 / (1.0 - kr));
    }
}
