use std::{fs::File, io::BufReader, path::Path};

use anyhow::{Context, Result};
use image::Rgba;
use mfv_format::Size;
use num_rational::Ratio;
use png::{BitDepth, BlendOp, DisposeOp, FrameControl, Reader};

use super::{
    Patches,
    canvas::{Disposal, Patch},
};
use crate::{
    media::{Fraction, Rgba16Image},
    pipeline::source::png::read_headers,
};

pub(super) fn bit_depth(path: &Path) -> Result<u32> {
    Ok(read_headers(path)?.output_color_type().1 as u32)
}

pub(super) struct Apng {
    reader: Reader<BufReader<File>>,
    frames_left: u32,
    /// The first frame's control, when the default image is part of the animation.
    first: Option<FrameControl>,
    buffer: Vec<u8>,
}

impl Apng {
    /// `None` for a plain PNG.
    pub(super) fn open(path: &Path) -> Result<Option<Self>> {
        let reader = read_headers(path)?;
        let (animation, first) = (reader.info().animation_control, reader.info().frame_control);
        Ok(animation.map(|it| Self {
            reader,
            frames_left: it.num_frames,
            first,
            buffer: Vec::new(),
        }))
    }

    fn advance(&mut self) -> Result<Option<FrameControl>> {
        let Some(left) = self.frames_left.checked_sub(1) else { return Ok(None) };
        self.frames_left = left;
        Ok(Some(self.first.take().map_or_else(|| self.reader.next_frame_info().copied(), Ok)?))
    }
}

impl Patches for Apng {
    fn size(&self) -> Size {
        Size::new(self.reader.info().width, self.reader.info().height)
    }

    fn skip(&mut self) -> Result<Option<Fraction>> {
        Ok(self.advance()?.map(|control| {
            let denominator = if control.delay_den == 0 { 100 } else { control.delay_den };
            Ratio::new(control.delay_num.into(), denominator.into())
        }))
    }

    fn decode(&mut self) -> Result<Option<Patch>> {
        let Some(control) = self.advance()? else { return Ok(None) };
        self.buffer.resize(self.reader.output_buffer_size().context("it is too large")?, 0);
        let output = self.reader.next_frame(&mut self.buffer)?;
        // The decoder lays an interlaced patch out with the rows of the whole canvas.
        let info = self.reader.info();
        let stride = if info.interlaced {
            self.buffer.len() / info.height as usize
        } else {
            output.line_size
        };
        let (channels, bytes) =
            (output.color_type.samples(), 1 + usize::from(output.bit_depth == BitDepth::Sixteen));
        let pixels = Rgba16Image::from_fn(output.width, output.height, |x, y| {
            let pixel = &self.buffer[y as usize * stride + x as usize * channels * bytes..];
            let sample = |index: usize| {
                u16::from_be_bytes([pixel[index * bytes], pixel[(index + 1) * bytes - 1]])
            };
            let [red, green, blue] = if channels < 3 { [0; 3] } else { [0, 1, 2] }.map(sample);
            Rgba([
                red,
                green,
                blue,
                if channels % 2 == 0 { sample(channels - 1) } else { u16::MAX },
            ])
        });
        let disposal = match control.dispose_op {
            DisposeOp::None => Disposal::Keep,
            DisposeOp::Background => Disposal::Clear,
            DisposeOp::Previous => Disposal::Restore,
        };
        let blends = control.blend_op == BlendOp::Over;
        Ok(Some(Patch { x: control.x_offset, y: control.y_offset, pixels, blends, disposal }))
    }
}
