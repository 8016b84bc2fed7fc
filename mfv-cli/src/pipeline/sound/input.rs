//! Which track of which file, and where on its clock the source's first frame is.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    ffmpeg::Demuxer, files::is_lfs_pointer, media::Fraction, pipeline::normalize::Clip,
    settings::suggestion,
};

pub struct Input {
    pub(super) path: PathBuf,
    pub(super) stream: usize,
    /// In seconds on the container's clock. With `None`, it is at the first sample.
    pub(super) origin: Option<Fraction>,
}

impl Input {
    pub fn of_source(clip: &Clip) -> Option<Self> {
        let streams = clip.source.facts.streams.as_ref()?;
        let path = clip.source.path.clone();
        Some(Self { path, stream: streams.audio?, origin: Some(streams.start) })
    }

    /// The sound of a video keeps its place against that video's first frame.
    pub(super) fn of_file(path: &Path) -> Result<Self> {
        if !path.exists() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let hint = suggestion(&name, &["keep", "none"]);
            bail!("there is no such file. Give keep, none or a file's name{hint}");
        }
        ensure!(path.is_file(), "it is a folder, pipe or device. Name a file");
        let file = File::open(path).context("cannot open the file")?;
        ensure!(!is_lfs_pointer(&file), "it is a Git LFS pointer. Run `git lfs pull`");
        let Ok(demuxer) = Demuxer::open(path) else {
            bail!("it is damaged, or no sound of a known kind. Export it as WAV");
        };
        let stream = demuxer.audio_streams().first().copied();
        let stream = stream.context("there is no sound in this file. Name another")?;
        Ok(Self { path: path.to_owned(), stream, origin: demuxer.start_of_video() })
    }
}
