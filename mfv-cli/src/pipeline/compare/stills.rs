//! The measures that need a whole frame at once.

use anyhow::{Result, anyhow};
use fast_ssim2::{PixelDescriptor, PixelSlice, Ssimulacra2Config, compute_ssimulacra2_with_config};
use image::{Rgb, RgbImage, RgbaImage, imageops::grayscale};
use mfv_format::Size;

use super::ssim::ssim;
use crate::{
    media::{Plane, join_bytes},
    pipeline::normalize::Channels,
};

/// Nearer than this to something visible, a clear pixel is part of an edge.
const EDGE_PIXELS: usize = 8;
/// Scoring in strips of this many rows keeps memory small at any size.
const STRIP_ROWS: usize = 256;

/// One premultiplied frame, pushed a row at a time.
pub(super) struct Still {
    pub(super) pixels: RgbaImage,
    /// Whether anything is above 0, before rounding.
    is_visible: Plane<bool>,
    rows: usize,
}

impl Still {
    pub(super) fn new(size: Size) -> Self {
        let is_visible = Plane::filled(size.width as usize, size.height as usize, false);
        Self { pixels: RgbaImage::new(size.width, size.height), is_visible, rows: 0 }
    }

    pub(super) fn push(&mut self, row: &Channels) {
        let stride = self.is_visible.width * 4;
        join_bytes(row, &mut (*self.pixels)[self.rows * stride..][..stride]);
        for channel in row {
            let pixels = self.is_visible.row_mut(self.rows).iter_mut().zip(channel.iter());
            pixels.for_each(|(is_visible, value)| *is_visible |= *value > 0.0);
        }
        self.rows += 1;
    }

    /// How many pixels are clear and away from any edge, and how many of those `shown` has clear.
    pub(super) fn clear_pixels_kept_by(&self, shown: &Self) -> (u64, u64) {
        let Plane { width, height, .. } = self.is_visible;
        let (mut clear, mut kept) = (0, 0);
        let (mut in_column, mut is_near) =
            (vec![false; width + 2 * EDGE_PIXELS], vec![false; width]);
        let spread = |to: &mut [bool], from: &[bool]| {
            to.iter_mut().zip(from).for_each(|(to, from)| *to |= from)
        };
        for y in 0..height {
            in_column.fill(false);
            for row in y.saturating_sub(EDGE_PIXELS)..height.min(y + EDGE_PIXELS + 1) {
                spread(&mut in_column[EDGE_PIXELS..], self.is_visible.row(row));
            }
            is_near.fill(false);
            (0..=2 * EDGE_PIXELS).for_each(|shift| spread(&mut is_near, &in_column[shift..]));
            for (is_near, is_visible) in is_near.iter().zip(shown.is_visible.row(y)) {
                clear += u64::from(!is_near);
                kept += u64::from(!is_near & !is_visible);
            }
        }
        (clear, kept)
    }

    /// SSIM of luma and SSIMULACRA 2, each the mean over black and over white.
    pub(super) fn likeness_of(&self, shown: &Self) -> Result<[f64; 2]> {
        let over = |is_white| likeness(&self.flatten(is_white), &shown.flatten(is_white));
        let (black, white) = rayon::join(|| over(false), || over(true));
        let (black, white) = (black?, white?);
        Ok([0, 1].map(|score| black[score].midpoint(white[score])))
    }

    fn flatten(&self, is_over_white: bool) -> RgbImage {
        RgbImage::from_fn(self.pixels.width(), self.pixels.height(), |x, y| {
            let [red, green, blue, alpha] = self.pixels[(x, y)].0;
            let over =
                |value: u8| value.saturating_add(if is_over_white { 255 - alpha } else { 0 });
            Rgb([over(red), over(green), over(blue)])
        })
    }
}

fn likeness(wanted: &RgbImage, shown: &RgbImage) -> Result<[f64; 2]> {
    let (width, height) = wanted.dimensions();
    let view = |bytes| {
        PixelSlice::new(bytes, width, height, width as usize * 3, PixelDescriptor::RGB8_SRGB)
            .map_err(|error| anyhow!("{error}"))
    };
    let config = if height as usize > STRIP_ROWS {
        Ssimulacra2Config::strips(STRIP_ROWS)
    } else {
        Default::default()
    };
    Ok([
        ssim(grayscale(wanted), grayscale(shown)),
        compute_ssimulacra2_with_config(&view(wanted.as_raw())?, &view(shown.as_raw())?, &config)?,
    ])
}
