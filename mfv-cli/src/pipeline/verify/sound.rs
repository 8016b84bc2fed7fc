//! An asset's sound, through the runtime's decoder and FFmpeg's.

use std::{collections::VecDeque, fmt, fs::File};

use anyhow::{Context, Result, ensure};
use mfv_format::{Asset, Sound};
use mfv_runtime::SoundReader;

use crate::{
    ffmpeg::{AudioDecoder, Demuxer},
    pipeline::sound::samples_in,
    report::Progress,
};

/// Decoders round differently, by far less than this.
const MOST_ERROR: f32 = 0.001;

/// Marks an error of the sound alone.
#[derive(Debug)]
pub struct SoundFault;

impl fmt::Display for SoundFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("its sound")
    }
}

/// How the two decoders' samples compare.
#[derive(Default)]
pub(super) struct Agreement {
    /// The first sample that they give differently.
    first_difference: Option<u64>,
    /// The sums of the squares of the runtime's samples, and of FFmpeg's.
    energies: [f64; 2],
}

impl Agreement {
    /// Other encoders may leave bands of noise for each decoder to make up, so a copy is held only
    /// to its loudness.
    pub(super) fn check(&self, is_copy: bool) -> Result<()> {
        let Some(sample) = self.first_difference else { return Ok(()) };
        let [ours, theirs] = self.energies;
        ensure!(
            is_copy && ours < 2.0 * theirs && theirs < 2.0 * ours,
            "the runtime plays sample {sample} differently from FFmpeg"
        );
        Ok(())
    }
}

/// Decodes all of it with both, and checks where it starts and how long it is.
pub(super) fn decode(file: &File, asset: &Asset, progress: &dyn Progress) -> Result<Agreement> {
    let mut agreement = Agreement::default();
    let (Some(sound), Some(mut reader)) =
        (asset.metadata().sound(), SoundReader::new(asset, file)?)
    else {
        return Ok(agreement);
    };
    let mut theirs = FfmpegSamples::open(file, sound)?;
    let channels = u64::from(sound.channels());
    let mut values = 0;
    while let Some(run) = reader.read()? {
        for &ours in run {
            let theirs = theirs.next()?;
            if (ours - theirs).abs() > MOST_ERROR {
                agreement.first_difference.get_or_insert(values / channels);
            }
            agreement.energies[0] += f64::from(ours).powi(2);
            agreement.energies[1] += f64::from(theirs).powi(2);
            values += 1;
        }
        progress.advance(0)?;
    }
    ensure!(values == sound.samples() * channels, "it has {} samples", values / channels);
    Ok(agreement)
}

/// FFmpeg goes by the edit list, as ordinary players do.
struct FfmpegSamples {
    decoder: AudioDecoder,
    sound: Sound,
    ahead: VecDeque<f32>,
    has_started: bool,
    has_ended: bool,
}

impl FfmpegSamples {
    fn open(file: &File, sound: Sound) -> Result<Self> {
        let demuxer = Demuxer::from_file(file.try_clone()?, "mp4")?;
        let stream = demuxer.audio_streams().first().copied().context("FFmpeg finds none")?;
        let decoder = AudioDecoder::open(demuxer, stream)?;
        Ok(Self { decoder, sound, ahead: VecDeque::new(), has_started: false, has_ended: false })
    }

    /// Silence after the last packet.
    fn next(&mut self) -> Result<f32> {
        while self.ahead.is_empty() && !self.has_ended {
            let Some(chunk) = self.decoder.next_chunk().context("FFmpeg cannot decode it")? else {
                self.has_ended = true;
                break;
            };
            let rate = self.sound.sample_rate();
            ensure!(
                (chunk.sample_rate, chunk.channels.into()) == (rate, self.sound.channels()),
                "FFmpeg decodes {} channels at {} Hz",
                chunk.channels,
                chunk.sample_rate
            );
            if !self.has_started {
                let first = chunk.start.map_or(0, |time| samples_in(time, rate));
                ensure!(first == 0, "FFmpeg starts it at sample {first}");
                self.has_started = true;
            }
            self.ahead = chunk.samples.into();
        }
        Ok(self.ahead.pop_front().unwrap_or(0.0))
    }
}

#[cfg(test)]
mod tests {
    use mfv_format::{Boxes, ReadAt};

    use super::*;
    use crate::report::Unwatched;

    #[test]
    fn sound_that_ordinary_players_would_start_elsewhere_fails_the_check() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/sound/tone.mfv");
        let file = File::open(path).unwrap();
        let asset = Asset::open(&file).unwrap();
        decode(&file, &asset, &Unwatched).unwrap().check(false).unwrap();

        // The second edit list is the sound's. Its start becomes one sample later.
        let mut bytes = std::fs::read(path).unwrap();
        let moov = Boxes::top_level(&file).unwrap().nth(2).unwrap().unwrap();
        let headers = &bytes[..moov.payload().end as usize];
        let elst = memchr::memmem::rfind(headers, b"elst").unwrap();
        bytes[elst + 19] += 1;
        let mut shifted = tempfile::tempfile().unwrap();
        std::io::Write::write_all(&mut shifted, &bytes).unwrap();
        assert_eq!(shifted.size().unwrap(), file.size().unwrap());
        let error = decode(&shifted, &asset, &Unwatched).unwrap().check(false).unwrap_err();
        assert!(error.to_string().contains("sample 0 differently"), "{error}");
    }
}
