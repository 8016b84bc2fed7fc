//! Blending and disposal, which GIF, APNG and WebP define alike.

use image::{GenericImageView, Rgba, imageops};
use mfv_format::Size;

use crate::media::{Picture, Rgba16Image};

/// What happens to a patch's area after it has been shown.
#[derive(Clone, Copy)]
pub(super) enum Disposal {
    Keep,
    /// Browsers clear to transparent, whatever background colour the file names.
    Clear,
    Restore,
}

pub(super) struct Patch {
    pub(super) x: u32,
    pub(super) y: u32,
    pub(super) pixels: Rgba16Image,
    /// Whether it goes over the canvas rather than replacing it.
    pub(super) blends: bool,
    pub(super) disposal: Disposal,
}

pub(super) struct Screen {
    pixels: Rgba16Image,
    /// What to put where before the next patch.
    pending: Option<(Rgba16Image, u32, u32)>,
}

impl Screen {
    pub(super) fn new(size: Size) -> Self {
        Self { pixels: Rgba16Image::new(size.width, size.height), pending: None }
    }

    pub(super) fn draw(&mut self, patch: &Patch) {
        if let Some((pixels, x, y)) = self.pending.take() {
            imageops::replace(&mut self.pixels, &pixels, x.into(), y.into());
        }
        let Patch { x, y, ref pixels, .. } = *patch;
        let area = imageops::crop_imm(&self.pixels, x, y, pixels.width(), pixels.height());
        let (width, height) = area.dimensions();
        self.pending = match patch.disposal {
            Disposal::Keep => None,
            Disposal::Clear => Some((Rgba16Image::new(width, height), x, y)),
            Disposal::Restore => Some((area.to_image(), x, y)),
        };
        for (column, row) in (0..height).flat_map(|row| (0..width).map(move |column| (column, row)))
        {
            let (above, below) = (pixels[(column, row)], &mut self.pixels[(x + column, y + row)]);
            *below = if patch.blends { over(above, *below) } else { above };
        }
    }

    pub(super) fn picture(&self) -> Picture {
        Picture::Rgba16(self.pixels.clone())
    }
}

/// In whole numbers, so that anything over a solid pixel stays exactly solid.
fn over(above: Rgba<u16>, below: Rgba<u16>) -> Rgba<u16> {
    const FULL: u64 = u16::MAX as u64;
    match above[3] {
        0 => return below,
        u16::MAX => return above,
        _ => {}
    }
    let upper = u64::from(above[3]) * FULL;
    let lower = u64::from(below[3]) * (FULL - u64::from(above[3]));
    let total = upper + lower;
    let mix = |channel: usize| {
        (u64::from(above[channel]) * upper + u64::from(below[channel]) * lower + total / 2) / total
    };
    Rgba([mix(0), mix(1), mix(2), (total + FULL / 2) / FULL].map(|value| value as u16))
}
