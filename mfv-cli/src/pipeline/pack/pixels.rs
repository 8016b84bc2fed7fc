//! Arithmetic on rows of pixels.

use mfv_format::AlphaMode;
use multiversion::multiversion;

use super::COLOR;
use crate::{
    media::{Alpha, unit},
    pipeline::normalize::Channels,
};

/// From what a source's colour means to what an asset stores.
pub(super) fn to_stored(channels: &mut Channels, from: Alpha, to: AlphaMode) {
    match to {
        AlphaMode::Straight if from == Alpha::Premultiplied => unpremultiply(channels),
        AlphaMode::Premultiplied if from == Alpha::Straight => premultiply(channels),
        AlphaMode::Straight | AlphaMode::Premultiplied | AlphaMode::Opaque => {}
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn premultiply(channels: &mut Channels) {
    let [color @ .., alpha] = channels;
    for channel in color {
        for (value, alpha) in channel.iter_mut().zip(alpha.iter()) {
            *value *= alpha;
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn unpremultiply(channels: &mut Channels) {
    let [color @ .., alpha] = channels;
    for channel in color {
        for (value, alpha) in channel.iter_mut().zip(alpha.iter()) {
            *value = if *alpha > 0.0 { unit(*value / alpha) } else { 0.0 };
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
