//! The very samples that an asset should have: cut, mixed down and resampled.

use std::{
    fs::File,
    io::{BufWriter, Write},
    ops::Range,
};

use anyhow::Result;
use mfv_format::{ReadAt, Sound, Timeline};

use super::{clock::samples_in, samples::Samples};
use crate::{
    files::failure::cannot_write_temporary, media::Fraction, pipeline::normalize::Clip,
    report::Progress,
};

/// Floats may go past full scale, but the encoder fails on far more, and on what is no number.
const LOUDEST: f32 = 8.0;

/// The part of a track that goes with an asset.
pub(super) struct Cut {
    pub(super) sound: Sound,
    pub(super) timeline: Timeline,
    /// In seconds from the source's first frame.
    pub(super) start: Fraction,
    /// The samples before `--end`. A change of rate can make the video a little longer than that.
    pub(super) heard: u64,
}

impl Cut {
    pub(super) fn new(sound: Sound, clip: &Clip) -> Self {
        let start = clip.schedule.start;
        let mut heard = sound.samples();
        if let Some(end) = clip.schedule.end {
            heard = heard.min(samples_in(end - start, sound.sample_rate()) as u64);
        }
        Self { sound, timeline: clip.timeline(), start, heard }
    }

    pub(super) fn range_at(&self, sample_rate: u32) -> Range<i128> {
        let first = samples_in(self.start, sample_rate);
        let seconds = Fraction::new(self.heard.into(), self.sound.sample_rate().into());
        first..first + samples_in(seconds, sample_rate)
    }
}

/// Interleaved floats in a temporary file, so that memory does not grow with the clip.
pub(super) struct Mixed {
    pub(super) sound: Sound,
    pub(super) is_silent: bool,
    file: File,
}

impl Mixed {
    /// The samples in `range`, with silence past the end.
    pub(super) fn read(&self, range: Range<u64>) -> Result<Vec<f32>> {
        let channels = self.sound.channels() as usize;
        let mut values = vec![0.0; (range.end - range.start) as usize * channels];
        let stored = range.end.min(self.sound.samples()).saturating_sub(range.start);
        let bytes = bytemuck::cast_slice_mut(&mut values[..stored as usize * channels]);
        self.file.read_exact_at(bytes, range.start * (channels * size_of::<f32>()) as u64)?;
        Ok(values)
    }
}

pub(super) fn mix(samples: &mut Samples, cut: &Cut, progress: &dyn Progress) -> Result<Mixed> {
    let sound = cut.sound;
    let channels = sound.channels() as usize;
    let file = tempfile::tempfile().map_err(cannot_write_temporary)?;
    let mut out = BufWriter::new(&file);
    let mut is_silent = true;

    // On a whole second, both rates have a sample. The resampler needs a little on either side.
    let first_second = cut.start.floor().to_integer() - 1;
    let margin = i128::from(samples.sample_rate) / 100;
    let input = first_second * i128::from(samples.sample_rate)
        ..cut.range_at(samples.sample_rate).end
            + if samples.sample_rate == sound.sample_rate() { 0 } else { margin };
    let wanted = cut.range_at(sound.sample_rate());
    let mut place = first_second * i128::from(sound.sample_rate());
    let mut keep = |stereo: Vec<[f32; 2]>| {
        for instant in stereo {
            if wanted.contains(&place) {
                // A lone channel is on both sides.
                let instant = &instant[..channels];
                is_silent &= instant.iter().all(|&value| value == 0.0);
                out.write_all(bytemuck::cast_slice(instant)).map_err(cannot_write_temporary)?;
            }
            place += 1;
        }
        anyhow::Ok(())
    };
    let mut resampler = samples.resampler(sound.sample_rate())?;
    samples.read(input, progress, &mut |values| {
        let values = Vec::from_iter(values.iter().copied().map(tamed));
        keep(resampler.convert(&values)?)
    })?;
    keep(resampler.finish()?)?;
    out.flush().map_err(cannot_write_temporary)?;
    drop(out);
    let bytes = sound.samples() * (channels * size_of::<f32>()) as u64;
    file.set_len(bytes).map_err(cannot_write_temporary)?;
    Ok(Mixed { sound, is_silent, file })
}

fn tamed(value: f32) -> f32 {
    if value.is_finite() { value.clamp(-LOUDEST, LOUDEST) } else { 0.0 }
}
