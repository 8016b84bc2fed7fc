//! Latin-1 in one size, as a picture.

use std::sync::LazyLock;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::layout::Point;
use crate::media::Plane;

const HEIGHT: RasterHeight = RasterHeight::Size16;
const CELL: [usize; 2] = [get_raster_width(FontWeight::Regular, HEIGHT), HEIGHT.val()];
/// Letters across the atlas, and down it.
const GRID: usize = 16;

/// How much of each texel is ink.
pub fn atlas() -> &'static Plane<u8> {
    static ATLAS: LazyLock<Plane<u8>> = LazyLock::new(|| {
        let mut atlas = Plane::filled(GRID * CELL[0], GRID * CELL[1], 0);
        for code in 0..=u8::MAX {
            let Some(letter) = get_raster(code.into(), FontWeight::Regular, HEIGHT) else {
                continue;
            };
            let (column, row) = (usize::from(code) % GRID, usize::from(code) / GRID);
            for (y, line) in letter.rows().enumerate() {
                atlas.row_mut(row * CELL[1] + y)[column * CELL[0]..][..line.len()]
                    .copy_from_slice(line);
            }
        }
        atlas
    });
    &ATLAS
}

pub fn letter_size(scale: f32) -> Point {
    CELL.map(|side| side as f32 * scale)
}

pub fn text_width(text: &str, scale: f32) -> f32 {
    text.chars().count() as f32 * letter_size(scale)[0]
}

/// Where a point of a letter's cell is in the atlas. A letter that it lacks is a question mark.
pub fn uv(letter: char, [across, down]: Point) -> Point {
    let code = usize::from(u8::try_from(letter).unwrap_or(b'?'));
    [(code % GRID) as f32 + across, (code / GRID) as f32 + down].map(|at| at / GRID as f32)
}
