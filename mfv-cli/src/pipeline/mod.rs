//! The whole pipeline: source, normalize, analyze, pack, encode, verify, publish.

pub mod analyze;
pub mod compare;
pub mod encode;
pub mod normalize;
pub mod pack;
pub mod publish;
pub mod score;
pub mod search;
pub mod source;
pub mod verify;

use std::{
    io::{self, Seek},
    path::Path,
};

use anyhow::{Context, Result, bail};
use mfv_format::Asset;

use crate::{
    files::cannot_write,
    pipeline::{
        analyze::{Analysis, check_canvas},
        normalize::{Clip, Look},
        publish::{Staged, write_sound},
        search::encode_clip,
        source::{NeedsCloserLook, Scrutiny, Source},
        verify::verify,
    },
    report::{Notices, Progress, name_of},
    settings::{
        convert::{Rate, Settings},
        target::missed_targets,
    },
};

pub struct Job<'a> {
    pub source: &'a Path,
    pub output: &'a Path,
    pub sound: Option<&'a Path>,
}

pub struct Converted {
    pub asset: Asset,
    pub bytes: u64,
}

/// Opens a source and runs `work` on it; once more, from a full decode, if its container misled.
pub fn with_source<T>(
    path: &Path,
    settings: &Settings,
    notices: &mut Notices,
    work: impl Fn(Source, &mut Notices) -> Result<T>,
) -> Result<T> {
    let mut attempt = |scrutiny| {
        *notices = Notices::default();
        work(Source::open(path, &settings.clip.source, scrutiny, notices)?, notices)
    };
    match attempt(Scrutiny::Packets) {
        Err(error) if error.is::<NeedsCloserLook>() => attempt(Scrutiny::Frames),
        outcome => outcome,
    }
}

/// A verified asset, and any sound, that have yet to take the place of the old ones.
pub struct Prepared {
    pub asset: Asset,
    pub output: Staged,
    pub sound: Option<Staged>,
}

impl Prepared {
    pub fn publish(self) -> Result<Converted> {
        let bytes = self.output.file().metadata()?.len();
        self.sound.map_or(Ok(()), Staged::publish)?;
        self.output.publish()?;
        Ok(Converted { asset: self.asset, bytes })
    }
}

pub fn convert(
    job: &Job,
    settings: &Settings,
    progress: &dyn Progress,
    notices: &mut Notices,
) -> Result<Prepared> {
    with_source(job.source, settings, notices, |source, notices| {
        convert_source(source, job, settings, progress, notices)
    })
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

/// For a source that is already open.
pub fn convert_source(
    source: Source,
    job: &Job,
    settings: &Settings,
    progress: &dyn Progress,
    notices: &mut Notices,
) -> Result<Prepared> {
    let clip = checked_clip(source, settings, progress, notices)?;
    let output = Staged::new(job.output, clip.source.files())?;
    let sound = job.sound.map(|path| Staged::new(path, clip.source.files())).transpose()?;
    match (&sound, &clip.source.facts.streams) {
        (Some(sound), _) => write_sound(&clip, sound.file(), progress)?,
        (None, Some(streams)) if streams.audio.is_some() => {
            notices.note("the sound is left out; --audio saves it")
        }
        _ => {}
    }

    let analysis = Analysis::of(&clip, settings, false, progress, notices)?;
    let mut encoded = encode_clip(&analysis, settings, progress, notices)?.file;
    encoded
        .rewind()
        .and_then(|()| io::copy(&mut encoded, &mut output.file()))
        .map_err(|error| cannot_write(job.output.display(), error))?;

    let asset = verify(output.file(), progress).context("the result failed its own check")?;
    check_target(&asset, settings, notices)?;
    Ok(Prepared { asset, output, sound })
}

fn check_target(asset: &Asset, settings: &Settings, notices: &mut Notices) -> Result<()> {
    let Some(target) = settings.target else {
        let (canvas, rate) = (asset.stream().size(), asset.metadata().timeline().rate());
        let warning = missed_targets(canvas, rate, |limits| limits.shortfall(asset).is_none());
        notices.warnings.extend(warning);
        return Ok(());
    };
    let Some(shortfall) = target.limits().shortfall(asset) else { return Ok(()) };
    let advice = match settings.rate {
        Rate::Crf(_) => "Raise --crf",
        Rate::BitsPerSecond(_) => "Lower --bitrate",
        Rate::Quality(_) => "Lower --quality",
        Rate::MaxBytes(_) => "Lower --max-bytes",
    };
    bail!("the bit rate is too high for the {} target: {shortfall}. {advice}", name_of(target))
}
