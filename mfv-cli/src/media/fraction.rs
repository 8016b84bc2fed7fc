//! Exact times and rates.

use mfv_format::FrameRate;
use num_rational::Ratio;

/// An exact time in seconds, rate or ratio.
pub type Fraction = Ratio<i128>;

pub fn as_fraction(rate: FrameRate) -> Fraction {
    Ratio::new(rate.numerator().into(), rate.denominator().into())
}

pub fn as_f64(value: Fraction) -> f64 {
    *value.numer() as f64 / *value.denom() as f64
}
