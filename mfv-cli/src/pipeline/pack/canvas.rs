//! Writing values and edges into a canvas.

use mfv_format::{Color, Rect, Size};
use multiversion::multiversion;

use crate::media::{Canvas, MACROBLOCK, Plane, between, nearest};

pub const COLOR: Color = Color::BT709_LIMITED;

/// How values become 8-bit codes.
#[derive(Clone, Copy)]
pub struct Coding {
    pub zero: f32,
    pub span: f32,
}

impl Coding {
    pub const LUMA: Self =
        Self { zero: COLOR.range.black() as f32, span: COLOR.range.luma_span() as f32 };
    pub const CHROMA: Self = Self { zero: 128.0, span: COLOR.range.chroma_span() as f32 };
}

impl Canvas {
    pub(super) fn new(size: Size, luma: u8) -> Self {
        let (width, height) = (size.width as usize, size.height as usize);
        let chroma = Plane::filled(width / 2, height / 2, Coding::CHROMA.zero as u8);
        Self {
            planes: [Plane::filled(width, height, luma), chroma.clone(), chroma],
            qp_offsets: None,
        }
    }

    /// Repeats the first column or row of `rect` in luma through the macroblock before it.
    pub(super) fn extend_back(&mut self, rect: Rect, (right, bottom): (u32, u32)) {
        let (luma, guard) = (&mut self.planes[0], MACROBLOCK as usize);
        let (x, y, width) = (rect.x as usize, rect.y as usize, luma.width);
        for row in y..luma.height.min(bottom as usize) {
            let row = luma.row_mut(row);
            let edge = row[x];
            row[x.saturating_sub(guard)..x].fill(edge);
        }
        for row in y.saturating_sub(guard)..y {
            luma.values
                .copy_within(y * width + x..y * width + width.min(right as usize), row * width + x);
        }
    }

    /// Repeats the last column and row of `rect` in one plane until they reach `right` and `bottom`.
    pub(super) fn extend_edges(&mut self, plane: usize, rect: Rect, (right, bottom): (u32, u32)) {
        let plane = &mut self.planes[plane];
        let [x, y, width, height] = <[u32; 4]>::from(rect).map(|value| value as usize);
        let (right, bottom) = (plane.width.min(right as usize), plane.height.min(bottom as usize));
        for row in y..y + height {
            let row = plane.row_mut(row);
            let edge = row[x + width - 1];
            row[x + width..right].fill(edge);
        }
        let last = (y + height - 1) * plane.width;
        for row in y + height..bottom {
            plane.values.copy_within(last + x..last + right, row * plane.width + x);
        }
    }
}

pub(super) fn put_plane(
    values: &Plane<f32>,
    coding: Coding,
    (x, y): (u32, u32),
    codes: &mut Plane<u8>,
) {
    for (index, row) in values.rows().enumerate() {
        put_row(row, coding, &mut codes.row_mut(y as usize + index)[x as usize..]);
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn put_row(values: &[f32], coding: Coding, codes: &mut [u8]) {
    for (code, value) in codes.iter_mut().zip(values) {
        *code = nearest(between(coding.zero + value * coding.span, 0.0, 255.0)) as u8;
    }
}
