//! A row of pixels in the form that every stage works in, and the ways into and out of it.

use multiversion::multiversion;

/// Alpha below this is 0 in 8 bits.
pub const CLEAR: f32 = 0.5 / 255.0;
/// Alpha from this up is solid. It admits 255 shifted into 10 bits, and not 254.
pub const SOLID: f32 = 0.997;

/// One row of red, green, blue and alpha, each from 0 to 1.
#[derive(Default)]
pub struct Row {
    pub channels: [Vec<f32>; 4],
    pub(super) scratch: Vec<f32>,
}

impl Row {
    pub fn resize(&mut self, width: usize) {
        self.channels.iter_mut().for_each(|channel| channel.resize(width, 0.0));
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn split_bytes(pixels: &[u8], row: &mut Row) {
    for (index, channel) in row.channels.iter_mut().enumerate() {
        for (value, pixel) in channel.iter_mut().zip(pixels.as_chunks().0) {
            let byte = u32::from_le_bytes(*pixel) >> (8 * index) & 0xff;
            *value = byte.cast_signed() as f32 * (1.0 / 255.0);
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn split<T: Copy + Into<f32>>(pixels: &[T], scale: f32, row: &mut Row) {
    let [red, green, blue, alpha] = &mut row.channels;
    let pixels = pixels.as_chunks::<4>().0;
    for ((((red, green), blue), alpha), pixel) in
        red.iter_mut().zip(green).zip(blue).zip(alpha).zip(pixels)
    {
        let value = |index: usize| pixel[index].into() * scale;
        (*red, *green, *blue, *alpha) = (value(0), value(1), value(2), value(3));
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn join_bytes(row: &[&mut [f32]; 4], pixels: &mut [u8]) {
    let [red, green, blue, alpha] = row.each_ref().map(|channel| &**channel);
    let pixels = pixels.as_chunks_mut::<4>().0;
    for ((((red, green), blue), alpha), pixel) in
        red.iter().zip(green).zip(blue).zip(alpha).zip(pixels)
    {
        let byte = |value: &f32| nearest(unit(*value) * 255.0) & 0xff;
        *pixel =
            (byte(red) | byte(green) << 8 | byte(blue) << 16 | byte(alpha) << 24).to_le_bytes();
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn join_words(row: &[&mut [f32]; 4], pixels: &mut [u16]) {
    let [red, green, blue, alpha] = row.each_ref().map(|channel| &**channel);
    let pixels = pixels.as_chunks_mut::<4>().0;
    for ((((red, green), blue), alpha), pixel) in
        red.iter().zip(green).zip(blue).zip(alpha).zip(pixels)
    {
        let word = |value: &f32| nearest(unit(*value) * 65535.0) as u16;
        *pixel = [word(red), word(green), word(blue), word(alpha)];
    }
}

/// Clamps to 0..1, and takes NaN to 0.
#[inline(always)]
pub fn unit(value: f32) -> f32 {
    between(value, 0.0, 1.0)
}

/// A clamp that compiles to two vector instructions.
#[inline(always)]
pub fn between(value: f32, low: f32, high: f32) -> f32 {
    let value = if value > low { value } else { low };
    if value < high { value } else { high }
}

/// Rounds a value from 0 to 2^22 into the low bits of the result. Unlike a cast, this vectorises.
#[inline(always)]
pub fn nearest(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits()
}
