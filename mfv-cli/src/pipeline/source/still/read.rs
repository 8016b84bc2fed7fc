//! Which library reads an image file.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::ImageFormat;

use super::{
    bmp, dds, exr,
    header::{Header, Page, damaged, ffmpeg_header, ffmpeg_picture, image_header, image_picture},
    jpeg, psd, tga, tiff,
};
use crate::{
    files::is_lfs_pointer,
    media::Picture,
    pipeline::source::{
        Opened, SourceColor,
        animation::{self, Animation},
        format::{Format, image_format, open},
        png,
        profile::Space,
    },
    report::Notices,
    settings::convert::SourceOptions,
};

/// The frames of a file that may hold several. Empty for a kind that cannot.
pub(super) fn pages(path: &Path) -> Result<Vec<Page>> {
    if image_format(path)? == Some(ImageFormat::Tiff) { tiff::pages(path) } else { Ok(Vec::new()) }
}

pub(super) fn header(
    path: &Path,
    page: Option<Page>,
    options: &SourceOptions,
    notices: &mut Notices,
) -> Result<Header> {
    let file = open(path)?.into_inner();
    ensure!(file.metadata()?.len() > 0, damaged("the file is empty"));
    ensure!(!is_lfs_pointer(&file), "this is a Git LFS pointer, not the frame. Run `git lfs pull`");
    ensure!(
        !animation::is_animated(path)? && (page.is_some() || pages(path)?.len() < 2),
        "this is an animation, not one frame. Convert the file by itself"
    );
    let mut header = match Format::of(path)? {
        None => ffmpeg_header(path, options, notices)?,
        Some(Format::Psd) => psd::header(path)?,
        Some(Format::Image(format)) => match format {
            ImageFormat::Bmp => bmp::header(path)?,
            ImageFormat::Dds => dds::header(path)?,
            ImageFormat::Gif => Header::of_opened(open_gif(path, options, notices)?),
            ImageFormat::Jpeg => jpeg::header(path, options, notices)?,
            ImageFormat::OpenExr => exr::header(path)?,
            ImageFormat::Png => {
                let (tags, space) = png::colors(path)?;
                let color = SourceColor::resolve(tags, None, options, notices);
                Header { color, space, ..image_header(open(path)?, format)? }
            }
            ImageFormat::Tga => tga::header(path)?,
            ImageFormat::Tiff => tiff::header(path, page)?,
            _ => image_header(open(path)?, format)?,
        },
    };
    if let Some(tags) = header.space.as_ref().and_then(Space::hdr_tags) {
        header.color = SourceColor::resolve(tags, header.color.coding, options, notices);
        header.space = None;
    }
    header.color.transfer = options.source_transfer.unwrap_or(header.color.transfer);
    header.color.primaries = options.source_primaries.unwrap_or(header.color.primaries);
    Ok(header)
}

pub(super) fn decode(path: &Path, page: Option<Page>, options: &SourceOptions) -> Result<Picture> {
    let format = match Format::of(path)? {
        None => return ffmpeg_picture(path, options),
        Some(Format::Psd) => return psd::decode(path),
        Some(Format::Image(format)) => format,
    };
    match format {
        ImageFormat::Bmp => bmp::decode(path),
        ImageFormat::Dds => dds::decode(path),
        ImageFormat::Gif => {
            let gif = open_gif(path, options, &mut Notices::default())?.reader;
            gif.pictures(0..1)?.next().unwrap_or_else(|| Err(damaged("it has no picture")))
        }
        ImageFormat::Jpeg => jpeg::decode(path, options),
        ImageFormat::OpenExr => exr::decode(path),
        ImageFormat::Tiff => tiff::decode(path, page),
        _ => image_picture(open(path)?, format),
    }
}

fn open_gif(
    path: &Path,
    options: &SourceOptions,
    notices: &mut Notices,
) -> Result<Opened<Animation>> {
    Animation::open(path, options, notices)?.context("the file changed")
}
