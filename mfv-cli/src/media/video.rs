//! Rows of RGBA from a decoded video frame of any depth, range, matrix and subsampling.

use mfv_format::{Rect, Size};
use multiversion::multiversion;

use super::{
    color::{ColorTags, Range, YuvCoding},
    fraction::Fraction,
    row::{Row, unit},
};

/// One channel: sample `x` of row `y` starts at byte `y * stride + x * step`.
#[derive(Clone, Copy)]
pub struct Component<'a> {
    pub bytes: &'a [u8],
    pub stride: usize,
    pub step: usize,
    /// Past 8, a sample is a little-endian 16-bit word, shifted left by `shift`.
    pub depth: u32,
    pub shift: u32,
}

/// A frame that is still in its decoder's memory.
pub trait VideoFrame: Send + Sync {
    fn size(&self) -> Size;

    /// Grey; grey and alpha; three colour channels; or those and alpha.
    fn components(&self) -> Vec<Component<'_>>;

    /// How many times chroma is halved across and down.
    fn chroma_shifts(&self) -> (u8, u8);

    /// Whether a chroma sample lies midway between its luma samples, across and down, if known.
    fn chroma_is_centred(&self) -> Option<(bool, bool)>;

    fn is_grey(&self) -> bool;

    fn has_alpha(&self) -> bool;

    fn color_tags(&self) -> ColorTags;

    fn pixel_aspect(&self) -> Option<Fraction>;

    /// For an interlaced frame, the parity of the rows that were captured first.
    fn first_field(&self) -> Option<u32>;
}

pub struct VideoPicture {
    pub frame: Box<dyn VideoFrame>,
    /// Alpha from a track of its own, as the luma of a frame of the same size.
    pub alpha: Option<Box<dyn VideoFrame>>,
    /// `None` for RGB.
    pub coding: Option<YuvCoding>,
    /// The part of the frame that is the picture.
    pub window: Rect,
}

impl VideoPicture {
    pub fn size(&self) -> Size {
        self.window.size()
    }

    pub fn first_field(&self) -> Option<u32> {
        self.frame.first_field().map(|parity| (parity + self.window.y) % 2)
    }

    pub(super) fn read_row(&self, y: u32, row: &mut Row) {
        row.resize(self.frame.size().width as usize);
        self.read_whole_row(y + self.window.y, row);
        for channel in &mut row.channels {
            channel.drain(..self.window.x as usize);
            channel.truncate(self.window.width as usize);
        }
    }

    fn read_whole_row(&self, y: u32, row: &mut Row) {
        let components = self.frame.components();
        let Row { channels: [first, second, third, alpha], scratch } = row;
        let y = y as usize;
        if let Some(coding) = self.coding {
            load(&components[0], y, luma_scale(&components[0], coding.range), first);
            if self.frame.is_grey() {
                second.fill(0.0);
                third.fill(0.0);
            } else {
                self.load_chroma(&components[1], coding, y, scratch, second);
                self.load_chroma(&components[2], coding, y, scratch, third);
            }
            to_rgb(coding.matrix.luma_weights(), first, second, third);
        } else {
            for (component, channel) in components.iter().zip([first, second, third]) {
                load(component, y, luma_scale(component, Range::Full), channel);
            }
        }
        match (&self.alpha, components.last().filter(|_| self.frame.has_alpha())) {
            (Some(track), _) => {
                let is_limited = track.color_tags().is_full_range == Some(false);
                let range = if is_limited { Range::Limited } else { Range::Full };
                let luma = &track.components()[0];
                load(luma, y, luma_scale(luma, range), alpha);
                alpha.iter_mut().for_each(|value| *value = unit(*value));
            }
            (None, Some(own)) => load(own, y, luma_scale(own, Range::Full), alpha),
            (None, None) => alpha.fill(1.0),
        }
    }

    /// Interpolates bilinearly, and within one field if the frame is interlaced.
    fn load_chroma(
        &self,
        component: &Component,
        coding: YuvCoding,
        y: usize,
        scratch: &mut Vec<f32>,
        out: &mut [f32],
    ) {
        let scale = chroma_scale(component, coding.range);
        let (shift_x, shift_y) = self.frame.chroma_shifts();
        if (shift_x, shift_y) == (0, 0) {
            return load(component, y, scale, out);
        }
        let (centred_x, centred_y) =
            self.frame.chroma_is_centred().unwrap_or((coding.centres_chroma, true));
        let width = out.len().div_ceil(1 << shift_x);
        let height = (self.frame.size().height as usize).div_ceil(1 << shift_y);
        let fields = if self.first_field().is_some() && height > 1 { 2 } else { 1 };
        let field_rows = (height - y % fields).div_ceil(fields);
        let (above, share) = position(y / fields, shift_y, centred_y, field_rows);
        let row_of = |index: usize| index.min(field_rows - 1) * fields + y % fields;

        scratch.resize(width, 0.0);
        load(component, row_of(above), scale, scratch);
        if share > 0.0 {
            load(component, row_of(above + 1), scale, &mut out[..width]);
            for (value, below) in scratch.iter_mut().zip(&*out) {
                *value += (below - *value) * share;
            }
        }
        widen(scratch, shift_x, centred_x, out);
    }
}

/// The chroma sample at or before luma sample `index`, and the next one's share.
#[inline(always)]
fn position(index: usize, shift: u8, is_centred: bool, count: usize) -> (usize, f32) {
    let factor = f32::from(1_u8 << shift);
    let offset = if is_centred { (factor - 1.0) / 2.0 } else { 0.0 };
    let at = ((index as f32 - offset) / factor).clamp(0.0, (count - 1) as f32);
    (at as usize, at - (at as usize) as f32)
}

#[multiversion(targets("x86_64+avx2"))]
fn widen(chroma: &[f32], shift: u8, is_centred: bool, out: &mut [f32]) {
    let mut inner = 0..0;
    if shift == 1 && chroma.len() > 1 {
        let shares = if is_centred { [0.25, 0.75] } else { [0.5, 1.0] };
        let pairs = out[1..].as_chunks_mut::<2>().0;
        inner = 1..1 + 2 * pairs.len().min(chroma.len() - 1);
        for ((pair, left), right) in pairs.iter_mut().zip(chroma).zip(&chroma[1..]) {
            *pair = [left + (right - left) * shares[0], left + (right - left) * shares[1]];
        }
    }
    for x in (0..inner.start).chain(inner.end..out.len()) {
        let (left, share) = position(x, shift, is_centred, chroma.len());
        let right = chroma[(left + 1).min(chroma.len() - 1)];
        out[x] = chroma[left] + (right - chroma[left]) * share;
    }
}

/// `(zero, span)` in codes.
fn luma_scale(component: &Component, range: Range) -> (f32, f32) {
    let step = (1 << (component.depth - 8)) as f32;
    match range {
        Range::Limited => (16.0 * step, 219.0 * step),
        Range::Full => (0.0, 256.0 * step - 1.0),
    }
}

fn chroma_scale(component: &Component, range: Range) -> (f32, f32) {
    let step = (1 << (component.depth - 8)) as f32;
    (128.0 * step, if range == Range::Limited { 224.0 * step } else { 256.0 * step - 1.0 })
}

#[multiversion(targets("x86_64+avx2"))]
fn load(component: &Component, y: usize, scale: (f32, f32), out: &mut [f32]) {
    let bytes = &component.bytes[y * component.stride..];
    let (zero, gain) = (scale.0, 1.0 / scale.1);
    let value = |code: u16| (f32::from(code) - zero) * gain;
    let word = |bytes: [u8; 2]| value(u16::from_le_bytes(bytes) >> component.shift);
    match (component.depth, component.step) {
        (8, 1) => out.iter_mut().zip(bytes).for_each(|(out, &code)| *out = value(code.into())),
        (8, step) => {
            out.iter_mut()
                .zip(bytes.iter().step_by(step))
                .for_each(|(out, &code)| *out = value(code.into()));
        }
        (_, 2) => {
            out.iter_mut().zip(bytes.as_chunks().0).for_each(|(out, &code)| *out = word(code))
        }
        (_, step) => {
            out.iter_mut()
                .zip(bytes.chunks(step))
                .for_each(|(out, code)| *out = word([code[0], code[1]]));
        }
    }
}

/// Turns rows of Y, Cb and Cr into R, G and B.
#[multiversion(targets("x86_64+avx2"))]
fn to_rgb(weights: [f32; 3], first: &mut [f32], second: &mut [f32], third: &mut [f32]) {
    let [kr, kg, kb] = weights;
    let (red_gain, blue_gain) = (2.0 * (1.0 - kr), 2.0 * (1.0 - kb));
    let (green_from_cr, green_from_cb) = (red_gain * kr / kg, blue_gain * kb / kg);
    for ((first, second), third) in first.iter_mut().zip(second).zip(third) {
        let (luma, cb, cr) = (*first, *second, *third);
        *first = unit(luma + red_gain * cr);
        *second = unit(luma - green_from_cr * cr - green_from_cb * cb);
        *third = unit(luma + blue_gain * cb);
    }
}
