//! The format's transfer curves as polynomials, which vectorise where `powf` and tables do not.
//! They are minimax fits, weighted by the error in encoded levels.
//!
//! Light is scaled here so that near black it equals its encoded value. Each curve is then that
//! line plus a correction that starts from nothing, and needs no choice between two results.

/// The light of white.
pub(super) const WHITE: f32 = 12.92;
const TOE_END: f32 = 0.04045;
/// Above the toe, an encoded value plus this is proportional to a power of the light.
const OFFSET: f32 = 0.055;

/// Approximates [`mfv_format::srgb_to_linear`], times [`WHITE`].
#[inline(always)]
pub(super) fn to_light<const FUSED: bool>(value: f32) -> f32 {
    let curve = [-1.560_477_1, 6.647_256, 8.004_806, -0.007_137_382_4];
    let past = at_least(value - TOE_END, 0.0);
    mul_add::<FUSED>(polynomial::<FUSED, 4>(curve, past), past, value)
}

/// The inverse of [`to_light`].
#[inline(always)]
pub(super) fn from_light<const FUSED: bool>(light: f32) -> f32 {
    let curve = [-0.001_806_425_4, 0.016_169_604, -1.060_881_1, -0.067_478_93];
    let past = at_least(light.sqrt() - 0.22, 0.0);
    mul_add::<FUSED>(polynomial::<FUSED, 4>(curve, past), past, light)
}

/// Multiplies the light of encoded values. Above the toe that is a line, since powers multiply.
#[derive(Clone, Copy)]
pub(super) struct Dimmer {
    factor: f32,
    slope: f32,
    offset: f32,
}

impl Dimmer {
    #[inline(always)]
    pub(super) fn new<const FUSED: bool>(factor: f32) -> Self {
        let power = [-0.293_452_7, 0.798_912_5, -0.895_657_2, 1.372_435_1, 0.017_055_43];
        let slope = polynomial::<FUSED, 5>(power, factor.sqrt());
        Self { factor, slope, offset: mul_add::<FUSED>(slope, OFFSET, -OFFSET) }
    }

    #[inline(always)]
    pub(super) fn dim<const FUSED: bool>(self, value: f32) -> f32 {
        let toe = to_light::<FUSED>(value) * self.factor;
        if toe <= TOE_END { toe } else { mul_add::<FUSED>(value, self.slope, self.offset) }
    }
}

#[inline(always)]
fn polynomial<const FUSED: bool, const TERMS: usize>(terms: [f32; TERMS], x: f32) -> f32 {
    let mut sum = terms[0];
    for &term in &terms[1..] {
        sum = mul_add::<FUSED>(sum, x, term);
    }
    sum
}

/// A comparison, unlike `max`, compiles to one instruction.
#[inline(always)]
pub(super) fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

/// `f32::mul_add` is a slow library call where the CPU cannot fuse.
#[inline(always)]
pub(super) fn mul_add<const FUSED: bool>(a: f32, b: f32, addend: f32) -> f32 {
    if FUSED { a.mul_add(b, addend) } else { a * b + addend }
}

#[cfg(test)]
mod tests {
    use mfv_format::{linear_to_srgb, srgb_to_linear};

    use super::*;

    #[test]
    fn both_are_within_a_fifth_of_a_level() {
        for value in (0..=10_000).map(|at| at as f32 / 10_000.0) {
            let light = srgb_to_linear(value);
            let decoded = [to_light::<true>(value), to_light::<false>(value)]
                .map(|it| linear_to_srgb(it / WHITE));
            let encoded = [from_light::<true>(light * WHITE), from_light::<false>(light * WHITE)];
            for found in [decoded, encoded].concat() {
                assert!((found - value).abs() * 255.0 < 0.2, "{found} for {value}");
            }
        }
    }
}
