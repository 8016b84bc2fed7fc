//! Draws one frame of an asset as `mfv play` would, with no FFmpeg, window or fonts.
//!
//! `cargo run -p mfv-viewer --example screenshot -- vulkan fixtures/v1/star.mfv 3 star.png`

use std::{fs::File, path::Path};

use anyhow::{Context, Result, bail};
use mfv_viewer::{Backend, Feed, Host, Options, RgbImage, Viewer};

const BACKENDS: [Backend; 6] =
    [Backend::Vulkan, Backend::Gl, Backend::D3d11, Backend::D3d12, Backend::Metal, Backend::Cpu];

struct AssetsOnly;

impl Host for AssetsOnly {
    fn open(&self, _: &Path) -> Result<Box<dyn Feed>> {
        bail!("it is not an MFV asset")
    }

    fn warn(&self, message: &str) {
        eprintln!("warning: {message}");
    }

    fn error(&self, message: &str) {
        eprintln!("error: {message}");
    }
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let [backend, clip, frame, output] = &arguments[..] else {
        bail!("usage: screenshot BACKEND CLIP.mfv FRAME OUT.png");
    };
    let backend = BACKENDS.into_iter().find(|it| *backend == *it.to_string());
    let frame = frame.to_str().and_then(|frame| frame.parse().ok());
    let mut options = Options::default();
    options.backend = Some(backend.context("BACKEND is vulkan, gl, d3d11, d3d12, metal or cpu")?);
    options.frame = Some(frame.context("FRAME is a number, from 0")?);
    options.is_muted = true;

    let mut viewer = Viewer::open(&[clip.into()], options, &AssetsOnly)?;
    let (image, report) = mfv_viewer::screenshot(&mut viewer)?;
    save(&image, output.as_ref()).with_context(|| format!("cannot write {}", output.display()))?;
    println!("{}", report.lines().join("\n"));
    println!("driver: {}", report.adapter.driver);
    Ok(())
}

fn save(image: &RgbImage, path: &Path) -> Result<()> {
    let mut encoder =
        png::Encoder::new(File::create_new(path)?, image.size.width, image.size.height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&image.pixels)?;
    Ok(writer.finish()?)
}
