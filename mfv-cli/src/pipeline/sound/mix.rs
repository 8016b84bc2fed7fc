//! The very samples that an asset should have: cut, mixed down and resampled.

use std::{
    fs::File,
    io::{BufWriter, Write},
    ops::Range,
};

use anyhow::Result;
use mfv_format::{ReadAt, Sound, Timeline};

use super::{
    clock::samples_in,
    input::Input,
    samples::{Samples, tamed},
    seam::Ends,
};
use crate::{
    files::failure::cannot_write_temporary, media::Fraction, pipeline::normalize::Clip,
    report::Progress,
};

/// In seconds. It covers [`FADE`] and the reach of the resampler's filter at the lowest rate.
const MARGIN: Fraction = Fraction::new_raw(1, 20);
const FADE: Fraction = Fraction::new_raw(1, 100);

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
    /// It was found to loop at the source's rate.
    pub(super) is_resampled_loop: bool,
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

/// `samples` are those of `input`.
pub(super) fn mix(
    input: &Input,
    samples: &mut Samples,
    cut: &Cut,
    progress: &dyn Progress,
) -> Result<Mixed> {
    let sound = cut.sound;
    let channels = sound.channels() as usize;
    let file = tempfile::tempfile().map_err(cannot_write_temporary)?;
    let mut out = BufWriter::new(&file);
    let mut is_silent = true;

    // The resampler needs a little on either side. For a loop that is its other end, or both ends
    // would ring.
    let own = cut.range_at(samples.sample_rate);
    let is_resampled = samples.sample_rate != sound.sample_rate();
    let margin = if is_resampled { samples_in(MARGIN, samples.sample_rate) } else { 0 };
    let ends = match is_resampled && cut.heard == sound.samples() {
        true => Ends::of_loop(input, own.clone(), margin as usize, progress)?,
        false => None,
    };

    // On a whole second, both rates have a sample.
    let first_second = cut.start.floor().to_integer() - 1;
    let first = first_second * i128::from(samples.sample_rate);
    let wanted = cut.range_at(sound.sample_rate());
    let mut join = ends.is_some().then(|| Join::new(wanted.clone(), sound.sample_rate()));
    let mut place = first_second * i128::from(sound.sample_rate());
    let mut keep = |stereo: Vec<[f32; 2]>| {
        for instant in stereo {
            let instant = join.as_mut().map_or(instant, |join| join.pass(place, instant));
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
    let mut feed = |values: &[f32]| {
        let values = Vec::from_iter(values.iter().copied().map(tamed));
        keep(resampler.convert(&values)?)
    };
    match &ends {
        Some(ends) => {
            samples.give_silence(
                &mut (first..own.start - margin),
                i128::MAX,
                progress,
                &mut feed,
            )?;
            feed(&ends.end)?;
            samples.read(own, progress, &mut feed)?;
            feed(&ends.start)?;
        }
        None => samples.read(first..own.end + margin, progress, &mut feed)?,
    }
    keep(resampler.finish()?)?;
    out.flush().map_err(cannot_write_temporary)?;
    drop(out);
    let bytes = sound.samples() * (channels * size_of::<f32>()) as u64;
    file.set_len(bytes).map_err(cannot_write_temporary)?;
    Ok(Mixed { sound, is_silent, is_resampled_loop: ends.is_some(), file })
}

/// A loop's lengths at two rates may differ by part of a sample, which would be a step at the seam.
/// So its last samples fade into those that the resampler gave just before its first.
struct Join {
    clip: Range<i128>,
    length: i128,
    lead_in: Vec<[f32; 2]>,
}

impl Join {
    fn new(clip: Range<i128>, sample_rate: u32) -> Self {
        let length = samples_in(FADE, sample_rate).min(clip.end - clip.start);
        Self { clip, length, lead_in: Vec::new() }
    }

    /// Takes every sample in order.
    fn pass(&mut self, place: i128, instant: [f32; 2]) -> [f32; 2] {
        if (self.clip.start - self.length..self.clip.start).contains(&place) {
            self.lead_in.push(instant);
        }
        let fade = self.clip.end - self.length..self.clip.end;
        if !fade.contains(&place) {
            return instant;
        }
        let index = (place - fade.start) as usize;
        let share = (index + 1) as f32 / self.length as f32;
        [0, 1].map(|side| instant[side] + share * (self.lead_in[index][side] - instant[side]))
    }
}
