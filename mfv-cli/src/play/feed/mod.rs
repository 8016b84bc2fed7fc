//! Where one file's pictures come from: the runtime for an asset, the converter for a source.

mod asset;
mod source;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::Result;
use mfv_format::{Asset, Boxes, METADATA_UUID, Size, Timeline};
use mfv_runtime::Runtime;

pub use source::Still;

use super::{
    Options, View, presenter::Presenter, report::FileReport, scene::Slot, sound::Track,
    transport::Cue,
};
use crate::{files::has_extension, report::Terminal};

/// Where a feed puts its pictures. It is the same with every call.
pub struct Stage<'a> {
    pub presenter: &'a mut dyn Presenter,
    pub runtime: &'a Runtime,
    pub slot: Slot,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    /// Changes with the slot's picture. `None` while it has none.
    pub picture: Option<u64>,
    /// Whether that is the very frame that was cued.
    pub is_exact: bool,
}

pub trait Feed {
    fn timeline(&self) -> Timeline;

    fn size(&self, view: View) -> Size;

    /// Asks for the cued frame, and puts what is ready in the slot. It does not wait for decoding.
    fn show(&mut self, cue: Cue, view: View, stage: Stage) -> Result<Progress>;

    /// All but the file's name.
    fn report(&self) -> FileReport;

    /// What it reads besides the path that it was given.
    fn files(&self) -> &[PathBuf] {
        &[]
    }

    fn asset(&self) -> Option<&Asset> {
        None
    }

    fn sound(&self) -> Option<Track> {
        None
    }
}

pub fn open(path: &Path, options: &Options, terminal: &Terminal) -> Result<Box<dyn Feed>> {
    // Opening a pipe would wait for ever.
    let file = path.is_file().then(|| File::open(path).ok()).flatten();
    let is_named_so = has_extension(path, "mfv");
    Ok(match file.filter(|file| is_named_so || has_metadata(file)) {
        Some(file) => Box::new(asset::AssetFeed::open(file, options.decoder)?),
        None => Box::new(source::SourceFeed::open(path, options, terminal)?),
    })
}

fn has_metadata(file: &File) -> bool {
    let mut headers = Boxes::top_level(file).into_iter().flatten().map_while(Result::ok).take(64);
    headers.any(|header| header.extended_type() == Some(METADATA_UUID))
}
