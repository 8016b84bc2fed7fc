//! Draws a scene's triangles on the CPU, by the rules that a GPU follows.

use std::{collections::HashMap, ops::Range};

use mfv_format::Size;
use rayon::prelude::*;

use crate::scene::{CHECKER_GREYS, Color, LabelId, Paint, Point, Scene, Slot, Vertex};

/// The rows that one thread draws at a time.
const BAND: usize = 64;
/// Every other byte of a pixel, so that two channels are multiplied at once.
const LANES: u32 = 0x00ff_00ff;

/// Premultiplied `0xAARRGGBB`.
type Pixel = u32;

fn pixel([red, green, blue, alpha]: Color) -> Pixel {
    u32::from_be_bytes([alpha, red, green, blue])
}

/// Each channel times `share` / 255, rounded.
fn scaled(pixel: Pixel, share: u32) -> Pixel {
    let half = |lanes: u32| {
        let product = (lanes & LANES) * share + 0x0080_0080;
        (product + (product >> 8 & LANES)) >> 8 & LANES
    };
    half(pixel) | half(pixel >> 8) << 8
}

/// From `from` at a `share` of 0 to `to` at 256.
fn mixed(from: Pixel, to: Pixel, share: u32) -> Pixel {
    let half = |from: u32, to: u32| {
        ((from & LANES) * (256 - share) + (to & LANES) * share + 0x0080_0080) >> 8 & LANES
    };
    half(from, to) | half(from >> 8, to >> 8) << 8
}

/// Additive light may pass white, so the sum saturates.
fn over(top: Pixel, beneath: Pixel) -> Pixel {
    let [top, beneath] = [top, scaled(beneath, 255 - (top >> 24))].map(u32::to_ne_bytes);
    u32::from_ne_bytes([0, 1, 2, 3].map(|at| top[at].saturating_add(beneath[at])))
}

#[derive(Default)]
pub(super) struct Textures {
    pub pictures: HashMap<Slot, Texture>,
    pub labels: HashMap<LabelId, Texture>,
}

#[derive(Default)]
pub(super) struct Texture {
    size: [usize; 2],
    pixels: Vec<Pixel>,
}

impl Texture {
    pub fn set(&mut self, size: Size, rgba: &[u8]) {
        self.size = [size.width as usize, size.height as usize];
        self.pixels.clear();
        self.pixels.extend(rgba.as_chunks().0.iter().copied().map(pixel));
    }

    fn filtered(&self, uv: Point) -> Pixel {
        let [(left, right, across), (top, bottom, down)] = [0, 1].map(|axis| {
            let last = self.size[axis] - 1;
            let at = ((uv[axis] * self.size[axis] as f32 - 0.5) * 256.0 + 0.5) as u32;
            let first = (at as usize >> 8).min(last);
            (first, (first + 1).min(last), at & 255)
        });
        let row = |y: usize| {
            let row = &self.pixels[y * self.size[0]..];
            mixed(row[left], row[right], across)
        };
        mixed(row(top), row(bottom), down)
    }
}

fn nearest(uv: Point, size: [usize; 2]) -> usize {
    let [x, y] = [0, 1].map(|at| ((uv[at] * size[at] as f32) as u32 as usize).min(size[at] - 1));
    y * size[0] + x
}

/// `target` has the scene's size, and gets `0x00RRGGBB`.
pub(super) fn draw(scene: &Scene, textures: &Textures, target: &mut [u32]) {
    let width = scene.size.width as usize;
    let Scene { vertices, batches, .. } = scene;
    target.par_chunks_mut(width * BAND).enumerate().for_each(|(index, pixels)| {
        let mut band = Band { pixels, width, top: index * BAND };
        for (paint, range) in batches {
            for triangle in vertices[range.clone()].as_chunks().0 {
                band.paint(triangle, *paint, textures);
            }
        }
    });
}

struct Band<'a> {
    pixels: &'a mut [u32],
    width: usize,
    top: usize,
}

impl Band<'_> {
    fn paint(&mut self, triangle: &[Vertex; 3], paint: Paint, textures: &Textures) {
        let color = pixel(triangle[0].color);
        let grey = |level: u8| pixel([level, level, level, 255]);
        match paint {
            Paint::Solid => self.fill(triangle, |_| color),
            Paint::Label(id) => {
                let Some(label) = textures.labels.get(&id) else { return };
                self.fill(triangle, |uv| label.pixels[nearest(uv, label.size)]);
            }
            Paint::Checker => self
                .fill(triangle, |[x, y]| grey(CHECKER_GREYS[(x as u32 + y as u32) as usize % 2])),
            Paint::Picture { slot, shows_alpha, is_sharp } => {
                let Some(picture) = textures.pictures.get(&slot) else { return };
                self.fill(triangle, |uv| {
                    let texel = match is_sharp {
                        true => picture.pixels[nearest(uv, picture.size)],
                        false => picture.filtered(uv),
                    };
                    if shows_alpha { grey((texel >> 24) as u8) } else { texel }
                });
            }
        }
    }

    /// Covers the pixels whose centres are inside, so neighbours neither overlap nor leave a gap.
    fn fill(&mut self, triangle: &[Vertex; 3], shade: impl Fn(Point) -> Pixel) {
        let mut corners = triangle.map(|vertex| vertex.position);
        corners.sort_by(|one, other| one[1].total_cmp(&other[1]));
        let [top, middle, bottom] = corners;
        let rows = centres(top[1], bottom[1], self.top..self.top + self.pixels.len() / self.width);

        let [first, second, third] = *triangle;
        let from_first = |to: Point, from: Point| [to[0] - from[0], to[1] - from[1]];
        let [a, b] = [second, third].map(|vertex| from_first(vertex.position, first.position));
        let [a_uv, b_uv] = [second, third].map(|vertex| from_first(vertex.uv, first.uv));
        let area = a[0] * b[1] - a[1] * b[0];
        let across = [0, 1].map(|at| (a_uv[at] * b[1] - b_uv[at] * a[1]) / area);
        let down = [0, 1].map(|at| (b_uv[at] * a[0] - a_uv[at] * b[0]) / area);

        for row in rows {
            let y = row as f32 + 0.5;
            let x_on = |from: Point, to: Point| {
                from[0] + (to[0] - from[0]) * (y - from[1]) / (to[1] - from[1])
            };
            let short = if y < middle[1] { x_on(top, middle) } else { x_on(middle, bottom) };
            let long = x_on(top, bottom);
            let columns = centres(short.min(long), short.max(long), 0..self.width);
            let [x, y] = from_first([columns.start as f32 + 0.5, y], first.position);
            let start = [0, 1].map(|at| first.uv[at] + across[at] * x + down[at] * y);
            let line = &mut self.pixels[(row - self.top) * self.width..][columns];
            for (step, target) in (0_i32..).zip(line) {
                let top = shade([0, 1].map(|at| start[at] + across[at] * step as f32));
                *target = if top >> 24 == 255 { top } else { over(top, *target) } & 0x00ff_ffff;
            }
        }
    }
}

/// Those of `within` whose centres lie from `start` up to `end`.
fn centres(start: f32, end: f32, within: Range<usize>) -> Range<usize> {
    let first_from = |edge: f32| ((edge - 0.5).ceil() as usize).clamp(within.start, within.end);
    first_from(start)..first_from(end)
}
