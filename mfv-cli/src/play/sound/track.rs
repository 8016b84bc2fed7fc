//! From a source's sound track to an endless run of samples at the device's rate.

use std::{f32::consts::FRAC_1_SQRT_2, path::PathBuf, time::Duration};

use anyhow::{Context, Result};

use super::playout::{SharedPlayout, Stereo};
use crate::{
    ffmpeg::{AudioDecoder, Demuxer},
    media::as_f64,
    pipeline::normalize::Clip,
};

/// Timestamps this near to where the last chunk ended are rounded, not a gap.
const LEEWAY_SECONDS: f64 = 0.02;
/// Decoding starts this early, for codecs that need a run-up and containers that seek roughly.
const RUN_UP_SECONDS: f64 = 2.0;
const BLOCK: usize = 4096;

#[derive(Clone)]
pub struct Track {
    path: PathBuf,
    stream: usize,
    /// When the clip starts, in seconds on the container's clock.
    origin: f64,
    /// How long it lasts.
    seconds: f64,
}

/// A stretch of playing, on the transport's clock.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: Duration,
    pub end: Duration,
    /// Whether the start of the clip follows the end. If not, silence does.
    pub loops: bool,
}

/// Takes samples for as long as it returns `true`.
type Sink<'a> = &'a mut dyn FnMut(Stereo) -> bool;

impl Track {
    pub fn of(clip: &Clip) -> Option<Self> {
        let streams = clip.source.facts.streams.as_ref()?;
        Some(Self {
            path: clip.source.path.clone(),
            stream: streams.audio?,
            origin: as_f64(streams.start + clip.schedule.start),
            seconds: clip.timeline().duration().as_secs_f64(),
        })
    }

    /// Starts a thread that feeds `playout` until that is restarted.
    pub(super) fn feed(&self, run: Run, playout: &SharedPlayout) -> Result<()> {
        let (track, playout) = (self.clone(), playout.clone());
        let number = playout.lock().restart();
        let rate = playout.lock().rate;
        std::thread::Builder::new().name("mfv-sound".into()).spawn(move || {
            let mut block = Vec::with_capacity(BLOCK);
            let outcome = track.play(run, rate.into(), &mut |sample| {
                block.push(sample);
                block.len() < BLOCK || playout.push(number, block.drain(..).as_slice())
            });
            if let Err(error) = outcome {
                playout.lock().fault = Some(format!("{}: {error:#}", track.path.display()));
            }
        })?;
        Ok(())
    }

    fn play(&self, run: Run, rate: f64, sink: Sink) -> Result<()> {
        let (mut start, end) = (run.start.as_secs_f64(), run.end.as_secs_f64());
        // Laps are counted in samples from the run's start, so that rounding never adds up.
        let (mut lap_end, mut given) = (0.0, 0_u64);
        loop {
            lap_end += (end - start) * rate;
            let last_heard = lap_end - (end - self.seconds).max(0.0) * rate;
            let mut goes_on = true;
            self.decode(start, rate, &mut |sample| {
                given as f64 + 0.5 < last_heard && {
                    (given, goes_on) = (given + 1, sink(sample));
                    goes_on
                }
            })?;
            while goes_on && (!run.loops || given as f64 + 0.5 < lap_end) {
                (given, goes_on) = (given + 1, sink([0.0; 2]));
            }
            if !goes_on {
                return Ok(());
            }
            start = 0.0;
        }
    }

    /// From `start` to the track's end, with silence in its gaps.
    fn decode(&self, start: f64, rate: f64, sink: Sink) -> Result<()> {
        let mut demuxer = Demuxer::open(&self.path)?;
        let start = self.origin + start;
        let early = start - RUN_UP_SECONDS;
        let has_sought = early > self.origin && demuxer.seek(self.stream, early);
        let mut decoder = AudioDecoder::open(demuxer, self.stream)?;
        let (mut resampler, mut follows_on) = (Resampler::default(), None::<f64>);
        while let Some(chunk) = decoder.next_chunk().context("its sound is damaged")? {
            let stamped = chunk.start.map(as_f64);
            let is_near = |end: &f64| stamped.is_none_or(|it| (it - end).abs() <= LEEWAY_SECONDS);
            let unstamped = if has_sought { early } else { self.origin };
            let first = follows_on.filter(is_near).or(stamped).unwrap_or(unstamped);
            let instants = chunk.samples.chunks_exact(chunk.channels.max(1).into());
            let step = 1.0 / f64::from(chunk.sample_rate.max(1));
            follows_on = Some(first + instants.len() as f64 * step);
            for (index, instant) in instants.enumerate() {
                let time = (first + index as f64 * step - start) * rate;
                if !resampler.push(stereo(instant), time, step * rate, sink) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

/// Surround sound is in the order of WAV files, which FFmpeg keeps.
fn stereo(channels: &[f32]) -> Stereo {
    match *channels {
        [left, right, centre, _, rear_left, rear_right, ..] => {
            [(left, rear_left), (right, rear_right)]
                .map(|(front, rear)| (front + FRAC_1_SQRT_2 * (centre + rear)) / 2.0)
        }
        [left, right, ..] => [left, right],
        _ => [channels[0]; 2],
    }
}

/// Catmull-Rom interpolation, which is enough for a preview.
#[derive(Default)]
struct Resampler {
    recent: [Stereo; 4],
    given: u64,
}

impl Resampler {
    /// `time` is the sample's and `step` the time to the one before, both in output samples.
    fn push(&mut self, sample: Stereo, time: f64, step: f64, sink: Sink) -> bool {
        self.recent = [self.recent[1], self.recent[2], self.recent[3], sample];
        loop {
            let share = ((self.given as f64 - time) / step + 2.0) as f32;
            if share >= 1.0 {
                return true;
            }
            let value = |side: usize| {
                let [a, b, c, d] = self.recent.map(|sample| sample[side]);
                let cubic = (3.0 * (b - c) + d - a) * share + 2.0 * a - 5.0 * b + 4.0 * c - d;
                b + (cubic * share + c - a) * share / 2.0
            };
            self.given += 1;
            if !sink(if share < -0.01 { [0.0; 2] } else { [0, 1].map(value) }) {
                return false;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    /// A rising tone, so that no two moments are alike.
    fn tone(seconds: f64) -> f32 {
        (0.5 * (TAU * (100.0 + 20.0 * seconds) * seconds).sin()) as f32
    }

    #[test]
    fn a_run_starts_on_time_is_padded_to_the_end_and_loops() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tone.wav");
        let sample_format = hound::SampleFormat::Float;
        let spec =
            hound::WavSpec { channels: 1, sample_rate: 8000, bits_per_sample: 32, sample_format };
        let mut wav = hound::WavWriter::create(&path, spec).unwrap();
        (0..48_000).for_each(|at| wav.write_sample(tone(f64::from(at) / 8000.0)).unwrap());
        wav.finalize().unwrap();

        // The clip is the file from 0.5 s to 5.5 s, and another lasts a second longer.
        let track = Track { path, stream: 0, origin: 0.5, seconds: 5.0 };
        let [start, end] = [4, 6].map(Duration::from_secs);
        for loops in [true, false] {
            let mut heard = Vec::new();
            let mut sink = |sample| {
                heard.push(sample);
                heard.len() < 3 * 44_100
            };
            track.play(Run { start, end, loops }, 44_100.0, &mut sink).unwrap();
            for (index, [left, right]) in heard.into_iter().enumerate() {
                let time = index as f64 / 44_100.0;
                let expected = match index / 44_100 {
                    0 => tone(4.5 + time),
                    2 if loops => tone(time - 1.5),
                    _ => 0.0,
                };
                assert!((left - expected).abs() < 0.002 && left == right, "at {time} s");
            }
        }
    }
}
