//! What a few frames say about a file that says nothing itself.

use anyhow::Result;
use mfv_format::{Rect, Size};

use super::arrangement::{Arrangement, Halves};
use crate::{
    media::{Alpha, Matrix, Picture, Range, Row},
    pipeline::normalize::{Clip, Frame},
    report::Progress,
};

const FRAMES: u32 = 8;
/// Each frame is looked at on a grid of at most this many points a side.
const GRID: u32 = 192;

/// A mask's channels differ by less than this on average, coding noise included.
const GREY: f32 = 0.012;
/// How well the edges of two grey halves must agree to be one picture and its mask.
const ALIKE: f32 = 0.4;
/// Colour may pass alpha by this much through coding noise and a coarse mask.
const NOISE: f32 = 0.12;

/// Channels that differ by more than this are colour, not coding noise.
const TINT: f32 = 0.15;
/// No more than this share of what a mask shows has colour.
const TINTED_SHARE: f32 = 0.03;
/// Colour bleeds this many pixels into a mask beside it.
const BLEED: u32 = 4;

pub(super) struct Evidence {
    size: Size,
    frames: Vec<Frame>,
}

type Points = Vec<[f32; 3]>;

fn spread(length: u32, points: u32) -> impl Iterator<Item = u32> + Clone {
    (0..points).map(move |index| (2 * index + 1) * length / (2 * points))
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) =
        values.fold((0.0, 0_u32), |(sum, count), value| (sum + f64::from(value), count + 1));
    (sum / f64::from(count.max(1))) as f32
}

fn brightest([red, green, blue]: &[f32; 3]) -> f32 {
    red.max(*green).max(*blue)
}

fn tint(point: &[f32; 3]) -> f32 {
    brightest(point) - point[0].min(point[1]).min(point[2])
}

fn colourfulness(points: &Points) -> f32 {
    mean(points.iter().map(tint))
}

/// Pearson's coefficient of how strongly each changes from point to point. NaN if one is flat.
fn edge_agreement(first: &Points, second: &Points) -> f32 {
    let [first, second] = [first, second].map(|points| {
        let edges = points.windows(2).map(|pair| (brightest(&pair[0]) - brightest(&pair[1])).abs());
        let usual = mean(edges.clone());
        Vec::from_iter(edges.map(|edge| edge - usual))
    });
    let product = |a: &[f32], b: &[f32]| mean(a.iter().zip(b).map(|(a, b)| a * b));
    product(&first, &second) / (product(&first, &first) * product(&second, &second)).sqrt()
}

impl Evidence {
    /// Clips of one length give the same frames.
    pub(super) fn of(clip: &Clip, progress: &dyn Progress) -> Result<Self> {
        let count = clip.timeline().frame_count();
        let mut wanted = spread(count, FRAMES.min(count)).peekable();
        let (mut frames, mut end) = (Vec::new(), 0);
        progress.start("analyzing", count);
        for frame in clip.frames()? {
            let frame = frame?;
            end += frame.repeats;
            progress.advance(frame.repeats)?;
            // From here on, `repeats` is how many of the wanted frames it stands for.
            let repeats =
                std::iter::from_fn(|| wanted.next_if(|&index| index < end)).count() as u32;
            frames.extend((repeats > 0).then_some(Frame { repeats, ..frame }));
        }
        Ok(Self { size: clip.display_size(), frames })
    }

    /// The same places of a picture of size `shown`, wherever and at whatever scale `area` holds it.
    fn points(&self, area: Rect, shown: Size) -> Points {
        let (mut points, mut row) = (Vec::new(), Row::default());
        let columns = spread(area.width, shown.width.min(GRID)).map(|x| x as usize);
        for frame in self.frames.iter().flat_map(|frame| (0..frame.repeats).map(move |_| frame)) {
            for y in spread(area.height, shown.height.min(GRID)) {
                let [red, green, blue, _] = frame.read(area, y, &mut row);
                points.extend(columns.clone().map(|x| [red[x], green[x], blue[x]]));
            }
        }
        points
    }

    /// The half that is grey while the other has colour. If both are grey and show the same
    /// shapes, the brighter, since premultiplied colour stays under its mask. Both ways of
    /// halving may fit; the likelier comes first.
    pub(super) fn halves(&self) -> Vec<Halves> {
        let judge = |(first, second): (Halves, Halves)| {
            let Arrangement { display, colour, mask, .. } = first.arrangement(self.size).ok()?;
            let (a, b) = (self.points(mask?, display), self.points(colour, display));
            let (tint_a, tint_b) = (colourfulness(&a), colourfulness(&b));
            let [light_a, light_b] = [&a, &b].map(|points| mean(points.iter().map(brightest)));
            let agreement = edge_agreement(&a, &b).max(0.0);
            let (grey, tinted) = (tint_a.min(tint_b), tint_a.max(tint_b));
            let (is_first, score) = match (grey < GREY, tinted > 3.0 * grey + 0.002) {
                (false, _) => return None,
                (_, true) => (tint_a < tint_b, agreement + 0.2),
                _ if agreement > ALIKE => (light_a > light_b, agreement),
                _ => return None,
            };
            // An empty half is grey too, but a mask shows something.
            let shows =
                if is_first { &a } else { &b }.iter().any(|point| brightest(point) > 2.0 * NOISE);
            shows.then_some((if is_first { first } else { second }, score))
        };
        let axes = [(Halves::Left, Halves::Right), (Halves::Top, Halves::Bottom)];
        let mut fitting = Vec::from_iter(axes.into_iter().filter_map(judge));
        fitting.sort_by(|a, b| b.1.total_cmp(&a.1));
        fitting.into_iter().map(|(halves, _)| halves).collect()
    }

    /// Whether `area` shows colour, which no mask does.
    pub(super) fn has_colour_in(&self, area: Rect) -> bool {
        let inset = |length: u32| BLEED.min(length / 4);
        let (across, down) = (inset(area.width), inset(area.height));
        let inner = Rect::new(
            area.x + across,
            area.y + down,
            area.width - 2 * across,
            area.height - 2 * down,
        );
        let points = self.points(inner, inner.size());
        let lit = points.iter().filter(|point| brightest(point) > TINT);
        mean(lit.map(|point| f32::from(tint(point) > TINT))) > TINTED_SHARE
    }

    /// Premultiplied colour is black where the mask is clear, and elsewhere seldom passes it.
    /// `separate` is of a mask that is a video of its own.
    pub(super) fn alpha(
        &self,
        separate: Option<&Self>,
        arrangement: &Arrangement,
    ) -> (Alpha, String) {
        let (holder, shown) = (separate.unwrap_or(self), arrangement.display);
        let mask = holder.points(arrangement.mask.unwrap_or(holder.size.into()), shown);
        let colour = self.points(arrangement.colour, shown);
        let share_brighter = |alphas: std::ops::Range<f32>| {
            let pairs = colour.iter().zip(&mask).filter(|(_, mask)| alphas.contains(&mask[1]));
            100.0 * mean(pairs.map(|(colour, mask)| f32::from(brightest(colour) > mask[1] + NOISE)))
        };
        let (clear, translucent) = (share_brighter(0.0..0.05), share_brighter(0.05..0.75));
        let alpha =
            if clear > 20.0 || translucent > 30.0 { Alpha::Straight } else { Alpha::Premultiplied };
        (
            alpha,
            format!(
                "it passes the mask in {clear:.0}% of clear pixels and {translucent:.0}% of translucent ones"
            ),
        )
    }

    /// The wrong matrix takes saturated colours out of the RGB cube. `None` if it makes no odds.
    pub(super) fn matrix(&self, area: Rect) -> Option<Matrix> {
        let mut samples = Vec::new();
        for frame in &self.frames {
            let Picture::Video(video) = &frame.picture else { return None };
            let (planes, (shift_x, shift_y)) =
                (video.frame.components(), video.frame.chroma_shifts());
            let is_plain =
                planes.len() >= 3 && planes[0].depth == 8 && video.coding?.range == Range::Limited;
            if !is_plain || !area.fits_in(video.size()) {
                return None;
            }
            for y in spread(area.height, area.height.min(GRID)).map(|y| (area.y + y) as usize) {
                for x in spread(area.width, area.width.min(GRID)).map(|x| (area.x + x) as usize) {
                    let code = |index: usize, x: usize, y: usize| {
                        f32::from(
                            planes[index].bytes[y * planes[index].stride + x * planes[index].step],
                        )
                    };
                    let chroma = |index| (code(index, x >> shift_x, y >> shift_y) - 128.0) / 224.0;
                    samples.push([(code(0, x, y) - 16.0) / 219.0, chroma(1), chroma(2)]);
                }
            }
        }
        let [by_601, by_709] = [Matrix::Bt601, Matrix::Bt709].map(|matrix| {
            let [kr, kg, kb] = matrix.luma_weights();
            mean(samples.iter().map(|&[luma, cb, cr]| {
                let (red, blue) = (luma + 2.0 * (1.0 - kr) * cr, luma + 2.0 * (1.0 - kb) * cb);
                let green = (luma - kr * red - kb * blue) / kg;
                // Rounding alone reaches a little outside.
                [red, green, blue].map(|value| ((value - 0.5).abs() - 0.51).max(0.0)).iter().sum()
            }))
        });
        let is_clear = by_601.max(by_709) > 2.0 * by_601.min(by_709) + 2e-5;
        is_clear.then_some(if by_601 < by_709 { Matrix::Bt601 } else { Matrix::Bt709 })
    }
}
