//! From a packed YCbCr picture to display-size RGBA, a row at a time.
//!
//! The loops are plain `f32` arithmetic that the compiler vectorises, built once for each
//! instruction set. Only output for linear light fuses multiplies and adds; the rest is the same
//! bytes on every CPU.

mod resample;
mod shade;
mod srgb;
#[cfg(test)]
mod tests;

use mfv_format::{Color, Layout};

use crate::{
    Blending,
    decode::{Chroma, Planes},
};
use resample::{Channel, Coding, Resampler, Rows};
use shade::Shader;

/// Rows are shaded in blocks of this many pixels, so that no loop has a scalar tail.
const BLOCK: usize = 64;

pub(super) struct Unpacker {
    layout: Layout,
    luma: Resampler,
    cb: Resampler,
    cr: Resampler,
    mask: Option<Resampler>,
    /// What an opaque clip has for a row of mask.
    solid: Vec<f32>,
    shader: Shader,
}

impl Unpacker {
    pub(super) fn new(layout: &Layout, color: Color, blending: Blending) -> Self {
        let (rgb, size) = (layout.rgb_rect(), layout.content_rect().size());
        let luma = Coding { zero: color.range.black(), scale: color.to_alpha()[0] / 255.0 };
        let chroma = Coding { zero: 128, scale: 1.0 / 255.0 };
        Self {
            layout: *layout,
            luma: Resampler::of_luma(rgb, size, luma),
            cb: Resampler::of_chroma(rgb, size, chroma),
            cr: Resampler::of_chroma(rgb, size, chroma),
            mask: layout.alpha_rect().map(|rect| Resampler::of_luma(rect, size, luma)),
            solid: vec![1.0; (size.width as usize).next_multiple_of(BLOCK)],
            shader: Shader::new(color, layout.alpha_mode(), blending),
        }
    }

    /// Writes the content rectangle of `rgba`, and leaves the rest, which should be clear.
    pub(super) fn unpack(&mut self, planes: Planes, rgba: &mut [u8]) {
        let luma = Channel::Planar(planes.luma);
        let (cb, cr) = match planes.chroma {
            Chroma::I420 { cb, cr } => (Channel::Planar(cb), Channel::Planar(cr)),
            Chroma::Nv12(both) => (Channel::Interleaved(both, 0), Channel::Interleaved(both, 1)),
        };
        for resampler in
            [&mut self.luma, &mut self.cb, &mut self.cr].into_iter().chain(&mut self.mask)
        {
            resampler.forget_rows();
        }
        let content = self.layout.content_rect();
        let lines =
            rgba.as_chunks_mut().0.chunks_exact_mut(self.layout.display_size().width as usize);
        for (y, line) in lines.skip(content.y as usize).take(content.height as usize).enumerate() {
            let mask = match &mut self.mask {
                Some(mask) => mask.rows(luma, y),
                None => Rows::single(&self.solid),
            };
            let rows = [self.luma.rows(luma, y), self.cb.rows(cb, y), self.cr.rows(cr, y), mask];
            self.shader.shade(rows, &mut line[content.x as usize..][..content.width as usize]);
        }
    }
}
