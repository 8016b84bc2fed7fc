//! The JSON that VAP's tool writes beside a video, for a video that has lost its box.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use super::foreign::Foreign;
use crate::ffmpeg::Demuxer;

/// The files beside a video that may hold its layout.
pub fn sidecars_of(video: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let candidates = [video.with_extension("json"), video.with_file_name("vapc.json")];
    candidates.into_iter().filter(|path| path.is_file())
}

/// The name and content of the first that describes a video of this shape and length.
pub(super) fn find(video: &Path) -> Option<(String, Foreign)> {
    sidecars_of(video).find_map(|path| {
        let foreign = Foreign::from_json_file(&File::open(&path).ok()?).ok()?;
        let tracks = Demuxer::open(video).ok()?.video_tracks();
        let is_match =
            tracks.iter().any(|track| foreign.describes(track.size, track.declared_frames));
        is_match.then_some((path.file_name()?.display().to_string(), foreign))
    })
}
