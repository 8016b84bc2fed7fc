//! Pictures as their decoders left them, read a row at a time in one common form.

mod curve;
mod plane;
mod video;

use image::{DynamicImage, ImageBuffer, Rgba, Rgba32FImage, RgbaImage, metadata::Orientation};
use mfv_format::Size;
use multiversion::multiversion;
use rayon::prelude::*;

pub use curve::Curve;
pub use plane::Plane;
pub use video::VideoPicture;

use crate::source::Fraction;

pub type Rgba16Image = ImageBuffer<Rgba<u16>, Vec<u16>>;

/// Alpha below this is 0 in 8 bits.
pub const CLEAR: f32 = 0.5 / 255.0;
/// Alpha from this up is solid. It admits 255 shifted into 10 bits, and not 254.
pub const SOLID: f32 = 0.997;

/// The size of a picture once it is turned the right way up.
pub fn upright_size(stored: Size, orientation: Orientation) -> Size {
    use Orientation::*;
    match orientation {
        Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => {
            Size::new(stored.height, stored.width)
        }
        _ => stored,
    }
}

/// One row of red, green, blue and alpha, each from 0 to 1.
#[derive(Default)]
pub struct Row {
    pub channels: [Vec<f32>; 4],
    scratch: Vec<f32>,
}

impl Row {
    pub fn resize(&mut self, width: usize) {
        self.channels.iter_mut().for_each(|channel| channel.resize(width, 0.0));
    }
}

pub enum Picture {
    Rgba8(RgbaImage),
    Rgba16(Rgba16Image),
    /// Linear light, which may go past 1.
    Float(Rgba32FImage),
    Video(VideoPicture),
}

impl From<DynamicImage> for Picture {
    fn from(image: DynamicImage) -> Self {
        match image.color().bytes_per_pixel() / image.color().channel_count() {
            1 => Self::Rgba8(image.into_rgba8()),
            2 => Self::Rgba16(image.into_rgba16()),
            _ => Self::Float(image.into_rgba32f()),
        }
    }
}

impl Picture {
    pub fn size(&self) -> Size {
        let (width, height) = match self {
            Self::Rgba8(image) => image.dimensions(),
            Self::Rgba16(image) => image.dimensions(),
            Self::Float(image) => image.dimensions(),
            Self::Video(video) => return video.size(),
        };
        Size::new(width, height)
    }

    /// For an interlaced picture, the parity of the rows that were captured first.
    pub fn first_field(&self) -> Option<u32> {
        match self {
            Self::Video(video) => video.first_field(),
            _ => None,
        }
    }

    /// The shape of its pixels, if the picture itself says.
    pub fn pixel_aspect(&self) -> Option<Fraction> {
        match self {
            Self::Video(video) => video.frame.pixel_aspect(),
            _ => None,
        }
    }

    pub fn read_row(&self, y: u32, row: &mut Row) {
        let width = self.size().width as usize;
        let span = y as usize * width * 4..(y as usize + 1) * width * 4;
        row.resize(width);
        match self {
            Self::Rgba8(image) => split_bytes(&image.as_raw()[span], row),
            Self::Rgba16(image) => split(&image.as_raw()[span], 1.0 / 65535.0, row),
            Self::Float(image) => split(&image.as_raw()[span], 1.0, row),
            Self::Video(video) => video.read_row(y, row),
        }
    }

    pub fn into_rgba16(self) -> Rgba16Image {
        match self {
            Self::Rgba16(image) => image,
            _ => self.map_rows(|_| {}),
        }
    }

    /// A copy with `change` made to each row.
    pub fn map_rows(&self, change: impl Fn(&mut Row) + Sync) -> Rgba16Image {
        let size = self.size();
        let mut image = Rgba16Image::new(size.width, size.height);
        let rows = image.par_chunks_mut(size.width as usize * 4).enumerate().with_min_len(32);
        rows.for_each_init(Row::default, |row, (y, pixels)| {
            self.read_row(y as u32, row);
            change(row);
            join_words(&row.channels.each_mut().map(|channel| &mut channel[..]), pixels);
        });
        image
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn split_bytes(pixels: &[u8], row: &mut Row) {
    for (index, channel) in row.channels.iter_mut().enumerate() {
        for (value, pixel) in channel.iter_mut().zip(pixels.as_chunks().0) {
            let byte = u32::from_le_bytes(*pixel) >> (8 * index) & 0xff;
            *value = byte.cast_signed() as f32 * (1.0 / 255.0);
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn split<T: Copy + Into<f32>>(pixels: &[T], scale: f32, row: &mut Row) {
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
