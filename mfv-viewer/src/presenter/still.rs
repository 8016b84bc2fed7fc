//! A frame that a feed has decoded itself.

use anyhow::{Result, ensure};
use mfv_format::{Color, Size};
use mfv_runtime::gpu::PixelFormat;

/// One frame in memory, for [`Stage::upload`](crate::Stage::upload).
pub struct Still {
    pub(super) size: Size,
    pub(super) color: Color,
    pub(super) format: PixelFormat,
    pub(super) planes: Vec<(Vec<u8>, usize)>,
}

impl Still {
    /// Premultiplied red, green, blue and alpha, with no padding. Every back end takes this.
    pub fn of_rgba(size: Size, pixels: Vec<u8>) -> Self {
        let planes = vec![(pixels, 4 * size.width as usize)];
        Self { size, color: Color::BT709_LIMITED, format: PixelFormat::PremultipliedRgba, planes }
    }

    /// Each plane's bytes and stride, for a stage that [takes planes](crate::Stage::takes_planes).
    pub fn of_planes(
        size: Size,
        format: PixelFormat,
        color: Color,
        planes: Vec<(Vec<u8>, usize)>,
    ) -> Self {
        Self { size, color, format, planes }
    }

    /// `i420`, `nv12`, `p010` or `rgba`, for [`FileReport::upload_format`](crate::FileReport).
    pub fn format_name(&self) -> &'static str {
        match self.format {
            PixelFormat::I420 => "i420",
            PixelFormat::Nv12 => "nv12",
            PixelFormat::P010 => "p010",
            _ => "rgba",
        }
    }

    /// The pixels, for a presenter that takes nothing else.
    pub(super) fn rgba(&self) -> Result<&[u8]> {
        let Self { size, format, planes, .. } = self;
        ensure!(
            *format == PixelFormat::PremultipliedRgba,
            "this back end does not take {format:?}"
        );
        let pixels = planes.first().map_or(&[][..], |(bytes, _)| bytes);
        let is_whole = !pixels.is_empty() && pixels.len() as u64 == 4 * size.area();
        ensure!(is_whole, "{} bytes are not {size} of RGBA", pixels.len());
        Ok(pixels)
    }
}
