//! The shader's `MfvParameters`, worked out once on the CPU for every API.

use mfv_format::{AlphaMode, Color, Layout, Rect};

use super::pixel_format::PixelFormat;
use crate::Blending;

type Row = [f32; 4];

const ROWS: usize = 16;
const RED: Row = [1.0, 0.0, 0.0, 0.0];
const GREEN: Row = [0.0, 1.0, 0.0, 0.0];
const BLUE: Row = [0.0, 0.0, 1.0, 0.0];
const ALPHA: Row = [0.0, 0.0, 0.0, 1.0];

/// The bytes of a uniform buffer.
#[derive(Clone, Copy)]
pub(crate) struct Parameters(pub(super) [u8; Self::SIZE]);

impl Parameters {
    pub(super) const SIZE: usize = ROWS * size_of::<Row>();

    pub(super) fn new(
        layout: &Layout,
        color: Color,
        blending: Blending,
        format: PixelFormat,
    ) -> Self {
        let (content, rgb) = (layout.content_rect(), layout.rgb_rect());
        let is_rgba = matches!(format, PixelFormat::Rgba | PixelFormat::PremultipliedRgba);
        let full = |rect| region(content, rect, [0.0; 2], 1);
        // Chroma is sited on the left luma sample, and between two rows.
        let chroma = if is_rgba { full(rgb) } else { region(content, rgb, [0.0, 0.5], 2) };
        let mask = layout.alpha_rect().filter(|_| !is_rgba);
        let channels = match format {
            PixelFormat::I420 => [RED; 4],
            PixelFormat::Nv12 => [RED, RED, GREEN, RED],
            // A low and a high byte. Filtering is linear, so they can be joined after it.
            PixelFormat::P010 => {
                let first = [1.0 / 256.0, 1.0, 0.0, 0.0];
                [first, first, [0.0, 0.0, 1.0 / 256.0, 1.0], first]
            }
            PixelFormat::Rgba | PixelFormat::PremultipliedRgba => [RED, GREEN, BLUE, ALPHA],
        };
        let (matrix, alpha) = match mask {
            _ if is_rgba => ([RED, GREEN, BLUE], [0.0, 1.0]),
            Some(_) => {
                (color.to_rgb(), [f32::from(color.range.black()) / 255.0, color.to_alpha()[0]])
            }
            None => (color.to_rgb(), [0.0; 2]),
        };
        let flags = [
            if is_rgba {
                format == PixelFormat::Rgba
            } else {
                layout.alpha_mode() != AlphaMode::Premultiplied
            },
            blending == Blending::Linear,
            blending == Blending::Straight,
            format != PixelFormat::I420,
        ];
        let edges = [content.x, content.y, content.x + content.width, content.y + content.height];
        let rows = [
            &[edges.map(|edge| edge as f32)][..],
            &full(rgb),
            &chroma,
            &full(mask.unwrap_or(rgb)),
            &channels,
            &matrix,
            &[[alpha[0], alpha[1], 0.0, 0.0], flags.map(f32::from)],
        ];
        let mut bytes = [0; Self::SIZE];
        for (out, value) in bytes.as_chunks_mut().0.iter_mut().zip(rows.concat().as_flattened()) {
            *out = value.to_ne_bytes();
        }
        Self(bytes)
    }
}

/// An `MfvRegion`. The plane's sample 0 lies at `site` in luma samples, and the next `spacing` on.
fn region(content: Rect, stored: Rect, site: [f64; 2], spacing: u32) -> [Row; 2] {
    let axis = |shown: u32, count: u32, origin: u32, length: u32, site: f64| {
        let scale = f64::from(length) / f64::from(count);
        let offset = f64::from(origin) - 0.5 - site - f64::from(shown) * scale;
        let [scale, offset] = [scale, offset].map(|value| (value / f64::from(spacing)) as f32);
        [scale, offset, (origin / spacing) as f32, ((origin + length - 1) / spacing) as f32]
    };
    let x = axis(content.x, content.width, stored.x, stored.width, site[0]);
    let y = axis(content.y, content.height, stored.y, stored.height, site[1]);
    [[x[0], y[0], x[1], y[1]], [x[2], y[2], x[3], y[3]]]
}
