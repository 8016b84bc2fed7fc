//! A source's sound as 16-bit WAV that starts and ends with the asset.

use std::{
    fs::File,
    io::{self, BufWriter, Seek, SeekFrom, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use hound::{SampleFormat, WavSpec, WavWriter};
use num_rational::Ratio;

use super::{Kind, Staged};
use crate::{
    ffmpeg::{AudioDecoder, Demuxer},
    files::failure::cannot_write,
    media::{Fraction, as_fraction},
    pipeline::normalize::Clip,
    report::Progress,
};

/// Timestamps this near to where the last chunk ended are rounded, not a gap.
const LEEWAY_MILLISECONDS: i128 = 20;

pub fn stage_sound(clip: &Clip, path: &Path, progress: &dyn Progress) -> Result<Staged> {
    let sound = Staged::new(path, clip.source.files())?;
    write_sound(clip, sound.file(), progress)?;
    Ok(sound)
}

/// Silence stands wherever the picture has no sound.
fn write_sound(clip: &Clip, file: &File, progress: &dyn Progress) -> Result<()> {
    let no_sound = "there is no sound to save. Leave out --audio";
    let streams = clip.source.facts.streams.as_ref().context(no_sound)?;
    let mut decoder =
        AudioDecoder::open(Demuxer::open(&clip.source.path)?, streams.audio.context(no_sound)?)?;
    let mut next_chunk = || {
        decoder.next_chunk().context("the sound is damaged. Export it again, or leave out --audio")
    };
    let mut next = next_chunk()?;
    let (sample_rate, channels) =
        next.as_ref().map(|first| (first.sample_rate, first.channels)).context(no_sound)?;
    let samples_in = |time: Fraction| (time * i128::from(sample_rate)).round().to_integer();
    let (timeline, start) = (clip.timeline(), streams.start + clip.schedule.start);
    let length =
        samples_in(as_fraction(timeline.rate()).recip() * i128::from(timeline.frame_count()));
    ensure!(
        length * 2 * i128::from(channels) < (u32::MAX - 200).into(),
        "the sound is too long for a WAV file. Use --end"
    );

    let spec =
        WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format: SampleFormat::Int };
    let mut wav = WavWriter::new(BufWriter::new(file), spec).map_err(failure)?;
    let (mut written, silence) = (0, vec![0.0; channels.into()]);
    // Writes one instant at its place, after silence up to there; ignores it if that is past.
    let mut put = |place: i128, instant: &[f32]| {
        while written <= place && written < length {
            for sample in if written == place { instant } else { &silence } {
                wav.write_sample((sample * 32768.0).round() as i16).map_err(failure)?;
            }
            written += 1;
        }
        anyhow::Ok(())
    };
    let mut follows_on: Option<i128> = None;
    while let Some(chunk) = next {
        ensure!(
            (chunk.sample_rate, chunk.channels) == (sample_rate, channels),
            "the sound changes format midway. Export it again"
        );
        let stamped = chunk.start.map(|time| samples_in(time - start));
        let leeway = samples_in(Ratio::new(LEEWAY_MILLISECONDS, 1000));
        let first = (follows_on
            .filter(|end| stamped.is_none_or(|stamped| (stamped - end).abs() <= leeway)))
        .or(stamped)
        .unwrap_or(-samples_in(clip.schedule.start));
        let instants = chunk.samples.chunks_exact(channels.into());
        let end = *follows_on.insert(first + instants.len() as i128);
        (first..).zip(instants).try_for_each(|(place, instant)| put(place, instant))?;
        progress.advance(0)?;
        next = if end < length { next_chunk()? } else { None };
    }
    put(length, &silence)?;
    wav.finalize().map_err(failure)?;
    seal(file).map_err(|error| cannot_write("the sound", error))
}

/// The seal is one more chunk, so the size at the start of the file must count it.
fn seal(mut file: &File) -> io::Result<()> {
    let size = file.metadata()?.len() + Kind::Sound.seal_bytes() - 8;
    file.seek(SeekFrom::Start(4))?;
    file.write_all(&(size as u32).to_le_bytes())?;
    Kind::Sound.seal_file(file)
}

fn failure(error: hound::Error) -> anyhow::Error {
    match error {
        hound::Error::IoError(error) => cannot_write("the sound", error),
        error => anyhow::anyhow!("the sound cannot be saved as WAV: {error}"),
    }
}
