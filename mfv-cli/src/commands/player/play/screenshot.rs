//! `--screenshot`: one frame as a PNG file.

use std::{io::Write, path::Path};

use anyhow::Result;
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use mfv_viewer::{Report, RgbImage, Viewer};

use crate::{
    files::failure::cannot_write,
    pipeline::publish::{Guard, Kind, Staged},
};

pub fn write(viewer: &mut Viewer, path: &Path, guard: &Guard) -> Result<Report> {
    let output = Staged::new(path, &viewer.inputs())?;
    let (RgbImage { size, pixels }, report) = mfv_viewer::screenshot(viewer)?;
    let mut png = Vec::new();
    PngEncoder::new(&mut png).write_image(
        &pixels,
        size.width,
        size.height,
        ExtendedColorType::Rgb8,
    )?;
    let written = output.file().write_all(&Kind::Screenshot.sealed(png));
    written.map_err(|error| cannot_write(path.display(), error))?;
    guard.check(path, Kind::Screenshot)?;
    output.publish()?;
    Ok(report)
}
