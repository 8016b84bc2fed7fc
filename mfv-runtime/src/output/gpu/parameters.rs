//! The shader's `MfvParameters`: a frame's sampling plan, as every API uploads it.

use mfv_format::{AlphaMode, Region, SamplingPlan};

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

    pub(super) fn new(plan: &SamplingPlan, blending: Blending, format: PixelFormat) -> Self {
        let (content, color) = (plan.content_rect(), plan.color());
        // Such a picture has colour and alpha in one texel, so only the plan's luma applies.
        let is_rgba = matches!(format, PixelFormat::Rgba | PixelFormat::PremultipliedRgba);
        let chroma = if is_rgba { plan.luma() } else { plan.chroma() };
        let mask = plan.mask().filter(|_| !is_rgba);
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
        let is_stored_straight = match plan.alpha_mode() {
            _ if is_rgba => format == PixelFormat::Rgba,
            AlphaMode::Straight | AlphaMode::Opaque => true,
            AlphaMode::Premultiplied => false,
        };
        let flags = [
            is_stored_straight,
            blending == Blending::Linear,
            blending == Blending::Straight,
            format != PixelFormat::I420,
        ];
        let edges = [content.x, content.y, content.x + content.width, content.y + content.height];
        let rows = [
            &[edges.map(|edge| edge as f32)][..],
            &rows_of(plan.luma()),
            &rows_of(chroma),
            &rows_of(mask.unwrap_or(plan.luma())),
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

/// An `MfvRegion`.
fn rows_of(region: Region) -> [Row; 2] {
    [region.map(), region.bounds()]
}
