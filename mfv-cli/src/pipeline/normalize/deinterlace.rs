//! Motion-adaptive deinterlacing of all four channels: still areas keep both fields, and moving
//! ones are rebuilt from the field that was captured first.

use anyhow::Result;
use multiversion::multiversion;
use rayon::prelude::*;

use crate::{
    media::{Picture, Rgba16Image},
    pipeline::source::Pictures,
};

pub(super) struct Deinterlacer<'a> {
    pictures: Pictures<'a>,
    previous: Option<Rgba16Image>,
    ahead: Option<Result<Pulled>>,
}

enum Pulled {
    Progressive(Picture),
    Interlaced { image: Rgba16Image, first_field: usize },
}

impl<'a> Deinterlacer<'a> {
    pub(super) fn new(pictures: Pictures<'a>) -> Self {
        Self { pictures, previous: None, ahead: None }
    }

    fn pull(&mut self) -> Option<Result<Pulled>> {
        Some(self.pictures.next()?.map(|picture| match picture.first_field() {
            Some(field) if picture.size().height > 1 => {
                Pulled::Interlaced { image: picture.into_rgba16(), first_field: field as usize }
            }
            _ => Pulled::Progressive(picture),
        }))
    }
}

impl Iterator for Deinterlacer<'_> {
    type Item = Result<Picture>;

    fn next(&mut self) -> Option<Self::Item> {
        let previous = self.previous.take();
        let (image, first_field) = match self.ahead.take().or_else(|| self.pull())? {
            Ok(Pulled::Interlaced { image, first_field }) => (image, first_field),
            Ok(Pulled::Progressive(picture)) => return Some(Ok(picture)),
            Err(error) => return Some(Err(error)),
        };
        self.ahead = self.pull();
        let next = match &self.ahead {
            Some(Ok(Pulled::Interlaced { image, .. })) => Some(image),
            _ => None,
        };
        let [previous, next] = [previous.as_ref(), next]
            .map(|other| other.filter(|other| other.dimensions() == image.dimensions()));
        let neighbours = previous.or(next).zip(next.or(previous));
        let whole = rebuild(&image, neighbours, first_field);
        self.previous = Some(image);
        Some(Ok(Picture::Rgba16(whole)))
    }
}

fn rebuild(
    image: &Rgba16Image,
    neighbours: Option<(&Rgba16Image, &Rgba16Image)>,
    kept: usize,
) -> Rgba16Image {
    let (stride, height) = (image.width() as usize * 4, image.height() as usize);
    let mut whole = image.clone();
    whole.par_chunks_mut(stride).enumerate().filter(|(y, _)| y % 2 != kept).for_each(|(y, out)| {
        let (above, below) =
            (y.checked_sub(1).unwrap_or(1), if y + 1 < height { y + 1 } else { y - 1 });
        let rows =
            |image| [above, y, below].map(|y| &Rgba16Image::as_raw(image)[y * stride..][..stride]);
        let (previous, next) = neighbours.unwrap_or((image, image));
        // With no neighbour to compare with, everything counts as moving.
        let least_motion = if neighbours.is_some() { 0 } else { i32::from(u16::MAX) };
        rebuild_row([previous, image, next].map(rows), least_motion, out);
    });
    whole
}

/// Takes the rows above, at and below the missing one, in the previous, this and the next frame.
#[multiversion(targets("x86_64+avx2"))]
fn rebuild_row(frames: [[&[u16]; 3]; 3], least_motion: i32, out: &mut [u16]) {
    let frames = frames.map(|rows| rows.map(|row| &row[..out.len()]));
    for (x, out) in out.iter_mut().enumerate() {
        let [previous, [above, own, below], next] =
            frames.map(|rows| rows.map(|row| i32::from(row[x])));
        let change = |other: [i32; 3]| ((other[0] - above).abs() + (other[2] - below).abs()) / 2;
        let motion =
            (previous[1] - own).abs().max(change(previous)).max(change(next)).max(least_motion);
        // The missing rows were captured just before and just after the kept field.
        let from_time = (previous[1] + own + 1) / 2;
        *out = ((above + below + 1) / 2).max(from_time - motion).min(from_time + motion) as u16;
    }
}
