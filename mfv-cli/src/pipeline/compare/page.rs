//! The report as one HTML file that needs nothing beside it.

use std::{
    fs::File,
    io::{BufWriter, Cursor, Write},
};

use anyhow::{Context, Result};
use base64::{Engine, engine::general_purpose::STANDARD, write::EncoderWriter};
use image::{ImageFormat, Rgb, RgbImage, RgbaImage};
use mfv_format::{AlphaMode, Asset, FrameIndex, Metadata, Region};
use serde_json::{Value, json};

use super::Comparison;
use crate::{files::failure::cannot_write, pipeline::publish::Kind};

const PAGE: &str = include_str!("../../../page/page.html");
const SCRIPT: &str = include_str!("../../../page/page.js");

/// `scores` is what `compare --json` prints.
pub fn write_page(
    comparison: &Comparison,
    scores: &Value,
    (mut file, asset): (&File, &Asset),
    out: &File,
) -> Result<()> {
    let (metadata, samples) = (asset.metadata(), asset.samples());
    let layout = metadata.layout();
    let mut frame_bytes = vec![0; comparison.frame_psnr.len()];
    samples
        .in_decode_order()
        .iter()
        .for_each(|sample| frame_bytes[sample.frame.0 as usize] = sample.size);
    let stills = comparison
        .worst_frames
        .iter()
        .map(|(frame, pixels)| Ok(json!({"frame": frame.0, "png": as_png(pixels)?})));
    let report = json!({
        "scores": scores,
        "rate": metadata.timeline().rate().as_f64(),
        "display": <[u32; 2]>::from(layout.display_size()),
        "canvas": <[u32; 2]>::from(layout.encoded_size()),
        "plans": plans(metadata),
        "keyFrames": Vec::from_iter(samples.key_frames().iter().map(|frame| frame.0)),
        "frameBytes": frame_bytes,
        "stills": stills.collect::<Result<Vec<_>>>()?,
    });
    // With no `<` left in it, no file name can close the element that holds the report.
    let report = report.to_string().replace('<', "\\u003c");
    let (top, bottom) =
        PAGE.split_once("<!-- data -->").context("the page has no place for its data")?;
    let mut write = || {
        let mut out = BufWriter::new(out);
        write!(
            out,
            "{top}<script id=\"report\" type=\"application/json\">{report}</script>\n<script id=\"asset\" type=\"text/plain\">"
        )?;
        let mut encoder = EncoderWriter::new(&mut out, &STANDARD);
        std::io::Seek::rewind(&mut file)?;
        std::io::copy(&mut file, &mut encoder)?;
        write!(
            encoder.finish()?,
            "</script>\n<script type=\"module\">\n{SCRIPT}</script>{bottom}"
        )?;
        drop(encoder);
        out.flush()
    };
    write()
        .and_then(|()| Kind::Page.seal_file(out))
        .map_err(|error| cannot_write("the page", error))
}

/// Each sampling plan with the frame that it starts at. The browser has already joined chroma to luma.
fn plans(metadata: &Metadata) -> Vec<Value> {
    let region = |region: Region| json!({"map": region.map(), "bounds": region.bounds()});
    let mut plans = Vec::new();
    let mut last = None;
    for frame in 0..metadata.timeline().frame_count() {
        let plan = metadata.plan(FrameIndex(frame));
        if last.replace(plan) == Some(plan) {
            continue;
        }
        let is_straight = match plan.alpha_mode() {
            AlphaMode::Straight => true,
            AlphaMode::Premultiplied | AlphaMode::Opaque => false,
        };
        plans.push(json!({
            "firstFrame": frame,
            "content": <[u32; 4]>::from(plan.content_rect()),
            "color": region(plan.luma()),
            "mask": plan.mask().map(region),
            "isStraight": is_straight,
        }));
    }
    plans
}

/// Colour above alpha, both opaque: browsers would lose light that a pixel has beyond its alpha.
fn as_png(pixels: &RgbaImage) -> Result<String> {
    let (width, height) = pixels.dimensions();
    let stacked = RgbImage::from_fn(width, 2 * height, |x, y| {
        let [red, green, blue, alpha] = pixels[(x, y % height)].0;
        Rgb(if y < height { [red, green, blue] } else { [alpha; 3] })
    });
    let mut png = Cursor::new(Vec::new());
    stacked.write_to(&mut png, ImageFormat::Png)?;
    Ok(STANDARD.encode(png.into_inner()))
}
