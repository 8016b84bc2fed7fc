//! Packing with the source's values untouched, in one pass from its pixels to the canvas.

use super::{
    LumaWriter, Packer,
    canvas::{Coding, put_plane},
};
use crate::{media::Canvas, pipeline::normalize::Frame};

pub(super) fn pack(packer: &Packer, frame: &Frame) -> Canvas {
    let mut canvas = Canvas::new(packer.layout.encoded_size(), Coding::LUMA.zero as u8);
    let (mut luma, mut mask) =
        (LumaWriter::new(&packer.luma), packer.mask.as_ref().map(LumaWriter::new));
    let mut chroma = [packer.chroma.reducer(), packer.chroma.reducer()];
    packer.for_each_row(frame, |[y, cb, cr, alpha]| {
        luma.push(y, &mut canvas);
        chroma[0].push(cb);
        chroma[1].push(cr);
        mask.iter_mut().for_each(|mask| mask.push(alpha, &mut canvas));
    });
    for writer in [Some(luma), mask].into_iter().flatten() {
        writer.finish(&mut canvas, |_, averages| averages);
    }
    for (reducer, plane) in chroma.into_iter().zip(&mut canvas.planes[1..]) {
        put_plane(&reducer.finish(), Coding::CHROMA, (0, 0), plane);
    }
    canvas
}
