//! A clip's way from artwork to asset. Each stage is a folder, and imports only earlier ones:
//!
//! | Stage | Gives |
//! |---|---|
//! | `source` | what a file really is, and its pictures in order |
//! | `normalize` | upright SDR frames of one size at a constant rate |
//! | `analyze` | the layouts that are worth storing |
//! | `pack` | colour and mask in one 4:2:0 picture |
//! | `encode` | an asset in a temporary file |
//! | `verify` | proof that its readers will accept it |
//! | `publish` | the asset in its place, whole or not at all |
//!
//! Beside the stages, `sound` makes the packets that `encode` joins to the video. Above them,
//! `score` measures an asset against its source. `search` uses that to choose a layout and a CRF,
//! and `compare` to report to people.

pub mod analyze;
pub mod compare;
pub mod encode;
pub mod normalize;
pub mod pack;
pub mod publish;
pub mod score;
pub mod search;
pub mod sound;
pub mod source;
pub mod verify;

use std::{
    io::{self, Seek},
    path::Path,
};

use anyhow::{Context, Result};

use self::{
    analyze::{Analysis, check_canvas},
    encode::{Contents, encode, record_of},
    normalize::{Clip, Look, Reading},
    pack::Packer,
    publish::{Prepared, Staged, stage_wav},
    search::{Choice, check_room_for_video, search},
    sound::{Plan, Purpose, Track},
    source::{Scrutiny, Source},
    verify::{check_target, verify},
};
use crate::{
    files::failure::cannot_write,
    report::{Notices, Progress},
    settings::convert::{Rate, Settings},
};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub source: &'a Path,
    pub output: &'a Path,
    /// Where `--audio` saves the source's sound.
    pub wav: Option<&'a Path>,
}

/// Runs every stage. The caller looks once more at what is in the way, and then calls
/// [`Prepared::publish`].
pub fn convert(
    job: &Job,
    settings: &Settings,
    progress: &dyn Progress,
    notices: &mut Notices,
) -> Result<Prepared> {
    // Source.
    with_source(job.source, settings, notices, |source, notices| {
        convert_source(source, job, settings, Purpose::Convert, progress, notices)
    })
}

/// The stages after the first, for a source that is open.
pub fn convert_source(
    source: Source,
    job: &Job,
    settings: &Settings,
    purpose: Purpose,
    progress: &dyn Progress,
    notices: &mut Notices,
) -> Result<Prepared> {
    // Normalize.
    let clip = checked_clip(source, settings, progress, notices)?;
    let timeline = clip.timeline();
    let markers = clip.schedule.place(&settings.markers)?;

    // A place that cannot be written, or sound that cannot be read, fails before the long work.
    let output = Staged::new(job.output, clip.source.files())?;
    let wav = job.wav.map(|path| stage_wav(&clip, path, progress)).transpose()?;
    let sound = Plan::new(&clip, settings, purpose, notices)?;
    let sound = sound.map(|plan| plan.make(progress, notices)).transpose()?;
    if sound.is_none() && wav.is_none() && settings.sound.is_none() && clip.source.facts.has_sound()
    {
        notices.note("the sound is left out; --sound keep stores it");
    }
    let sound_bytes = sound.as_ref().map_or(0, Track::bytes);
    check_room_for_video(settings, sound_bytes)?;

    // Analyze.
    let analysis = Analysis::of(&clip, settings, false, progress, notices)?;

    // Pack and encode: once at a given rate, or as often as the search for a goal asks.
    let pack_and_encode = |choice: &Choice, rate: Rate| {
        let packer = Packer::new(choice.layout, settings.packing);
        let record = record_of(rate, &choice.reasons, Reading::of(&clip.source, &settings.clip));
        let settings = Settings { rate, ..settings.clone() };
        progress.start("encoding", timeline.frame_count());
        let contents = Contents { timeline, markers: &markers, sound: sound.as_ref() };
        encode(|| analysis.reel.frames(), &packer, &contents, &settings, &record, progress)
    };
    let mut encoded =
        search(&analysis, settings, sound_bytes, &pack_and_encode, progress, notices)?.file;

    // Verify the very file that will be published.
    encoded
        .rewind()
        .and_then(|()| io::copy(&mut encoded, &mut output.file()))
        .map_err(|error| cannot_write(job.output.display(), error))?;
    let asset = verify(output.file(), sound.as_ref(), progress)
        .context("the result failed its own check")?;
    check_target(&asset, settings, notices)?;

    // Publish: only the renaming is left.
    Ok(Prepared { asset, output, wav })
}

/// Opens a source and runs `work` on it; once more, from a full decode, if its container misled.
pub fn with_source<T>(
    path: &Path,
    settings: &Settings,
    notices: &mut Notices,
    work: impl Fn(Source, &mut Notices) -> Result<T>,
) -> Result<T> {
    let source = Source::open(path, &settings.clip.source, Scrutiny::Packets, notices)?;
    let doubt = source.doubt();
    let outcome = work(source, notices);
    if outcome.is_ok() || !doubt.is_raised() {
        return outcome;
    }
    *notices = Notices::default();
    let source = Source::open(path, &settings.clip.source, Scrutiny::Frames, notices)?;
    work(source, notices)
}

/// What can be refused without decoding is refused first. Then the pixels are asked about alpha.
pub fn checked_clip(
    source: Source,
    settings: &Settings,
    progress: &dyn Progress,
    notices: &mut Notices,
) -> Result<Clip> {
    let mut clip = Clip::new(source, &settings.clip, notices)?;
    clip.schedule.place(&settings.markers)?;
    check_canvas(&clip, settings, progress)?;
    clip.settle_alpha(Look::Whole, progress, notices)?;
    Ok(clip)
}
