//! One frame as a PNG file, drawn as the window would draw it. It needs no display.

use std::{
    io::Write,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Result;
use image::{ImageEncoder, RgbImage, codecs::png::PngEncoder};

use super::{
    Report, Viewer,
    presenter::{self, Presenter},
};
use crate::{
    files::cannot_write,
    pipeline::publish::{Guard, Kind, Staged},
};

const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub fn screenshot(viewer: &mut Viewer, path: &Path, guard: &Guard) -> Result<Report> {
    let output = Staged::new(path, &viewer.inputs())?;
    let (mut presenter, _) = presenter::start(&viewer.options, viewer.terminal, || Ok(None))?;
    let image = draw(viewer, &mut *presenter);
    let (report, image) = (viewer.finish(&mut *presenter), image?);

    let (mut bytes, (width, height)) = (Vec::new(), image.dimensions());
    PngEncoder::new(&mut bytes).write_image(
        &image,
        width,
        height,
        image::ColorType::Rgb8.into(),
    )?;
    let written = output.file().write_all(&Kind::Screenshot.sealed(bytes));
    written.map_err(|error| cannot_write(path.display(), error))?;
    guard.check(path, Kind::Screenshot)?;
    output.publish()?;
    Ok(report)
}

fn draw(viewer: &mut Viewer, presenter: &mut dyn Presenter) -> Result<RgbImage> {
    viewer.transport.is_playing = false;
    while !viewer.is_at_rest() {
        viewer.tick(presenter)?;
        std::thread::sleep(POLL_INTERVAL);
    }
    let began = Instant::now();
    presenter.capture(&viewer.bare_scene()).inspect(|_| viewer.present.record(began.elapsed()))
}
