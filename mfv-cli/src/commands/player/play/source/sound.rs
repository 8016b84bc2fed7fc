//! A source's sound track, laid on the clip's timeline.

use std::{
    ops::{ControlFlow, Range},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result};
use mfv_viewer::{Stereo, Track};

use crate::{
    ffmpeg::{AudioDecoder, Demuxer, Resampler},
    media::as_f64,
    pipeline::normalize::Clip,
};

/// Timestamps this near to where the last chunk ended are rounded, not a gap.
const LEEWAY_SECONDS: f64 = 0.02;
/// Decoding starts this early, for codecs that need a run-up and containers that seek roughly.
const DECODER_RUN_UP_SECONDS: f64 = 2.0;
/// Resampling starts this early, which is a whole number of samples at every usual rate.
const RESAMPLER_RUN_UP_SECONDS: f64 = 0.2;
static SILENCE: [Stereo; 4096] = [[0.0; 2]; 4096];

type Sink<'a> = &'a mut dyn FnMut(&[Stereo]) -> ControlFlow<()>;

pub struct SourceTrack {
    path: PathBuf,
    stream: usize,
    /// When the clip starts and ends, in seconds on the container's clock.
    clip: Range<f64>,
}

impl SourceTrack {
    pub fn of(clip: &Clip) -> Option<Self> {
        let streams = clip.source.facts.streams.as_ref()?;
        let start = as_f64(streams.start + clip.schedule.start);
        Some(Self {
            path: clip.source.path.clone(),
            stream: streams.audio?,
            clip: start..start + clip.timeline().duration().as_secs_f64(),
        })
    }

    /// `start` is on the container's clock.
    fn decode(&self, start: f64, rate: u32, sink: Sink) -> Result<()> {
        let mut demuxer = Demuxer::open(&self.path)?;
        let early = start - DECODER_RUN_UP_SECONDS;
        let has_sought = early > self.clip.start && demuxer.seek(self.stream, early);
        let mut decoder = AudioDecoder::open(demuxer, self.stream)?;

        let sample_at = |time: f64| ((time - start) * f64::from(rate)).round() as i64;
        let mut output = Output { sink, position: 0, wanted: 0..sample_at(self.clip.end) };
        // It lasts for as long as each chunk follows on from the one before.
        let mut resampler: Option<Resampler> = None;
        let mut last_end = if has_sought { early } else { self.clip.start };
        while !output.wanted.is_empty()
            && let Some(chunk) = decoder.next_chunk().context("its sound is damaged")?
        {
            let stamp = chunk.start.map_or(last_end, as_f64);
            let follows_on = (stamp - last_end).abs() <= LEEWAY_SECONDS;
            if let Some(ended) = resampler.take_if(|it| !follows_on || !it.takes(&chunk)) {
                output.write(&ended.finish()?);
            }
            let channels = usize::from(chunk.channels.max(1));
            let step = 1.0 / f64::from(chunk.sample_rate.max(1));
            let first = if resampler.is_some() { last_end } else { stamp };
            last_end = first + (chunk.samples.len() / channels) as f64 * step;
            if let Some(resampler) = &mut resampler {
                output.write(&resampler.convert(&chunk.samples)?);
                continue;
            }
            let skipped = ((start - RESAMPLER_RUN_UP_SECONDS - first) / step).round() as usize;
            if let Some(samples) = chunk.samples.get(skipped.saturating_mul(channels)..) {
                let resampler = resampler.insert(Resampler::new(&decoder, &chunk, rate)?);
                output.position = sample_at(first + skipped as f64 * step);
                output.write(&resampler.convert(samples)?);
            }
        }
        if let Some(resampler) = resampler {
            output.write(&resampler.finish()?);
        }
        Ok(())
    }
}

impl Track for SourceTrack {
    fn read(&self, start: Duration, rate: u32, sink: Sink) -> Result<()> {
        self.decode(self.clip.start + start.as_secs_f64(), rate, sink)
            .with_context(|| self.path.display().to_string())
    }
}

/// Gives a sink each sample once and in order, whatever gaps and overlaps the track has.
struct Output<'a> {
    sink: Sink<'a>,
    /// The number of the next sample to be written.
    position: i64,
    /// The numbers of those that the sink has yet to get.
    wanted: Range<i64>,
}

impl Output<'_> {
    fn write(&mut self, samples: &[Stereo]) {
        while !self.wanted.is_empty() && self.wanted.start < self.position {
            let gap = (self.position - self.wanted.start).min(SILENCE.len() as i64);
            self.give(&SILENCE[..gap as usize]);
        }
        let overlap = self.wanted.start.abs_diff(self.position) as usize;
        if !self.wanted.is_empty() && overlap < samples.len() {
            self.give(&samples[overlap..]);
        }
        self.position = self.position.saturating_add(samples.len() as i64);
    }

    fn give(&mut self, samples: &[Stereo]) {
        let count = (self.wanted.end - self.wanted.start).min(samples.len() as i64);
        self.wanted.start += count;
        if (self.sink)(&samples[..count as usize]).is_break() {
            self.wanted.end = self.wanted.start;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{f64::consts::TAU, process::Command};

    use super::*;

    const RATE: u32 = 44_100;
    /// [`tone`] in FFmpeg's words.
    const TONE: &str = "0.5*sin(2*PI*(100+20*t)*t)";

    /// A rising tone, so that no two moments are alike.
    fn tone(seconds: f64) -> f32 {
        (0.5 * (TAU * (100.0 + 20.0 * seconds) * seconds).sin()) as f32
    }

    /// Has `ffmpeg` make a file of `sound`. Returns what is heard of `clip` from `start` seconds in.
    fn heard(sound: &str, output: &str, clip: Range<f64>, start: f64) -> Vec<Stereo> {
        let folder = tempfile::tempdir().unwrap();
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.current_dir(&folder).args(["-v", "error", "-f", "lavfi", "-i"]);
        ffmpeg.arg(format!("aevalsrc={sound}")).args(output.split(' '));
        assert!(ffmpeg.status().unwrap().success());
        let path = folder.path().join(output.rsplit(' ').next().unwrap());

        let mut heard = Vec::new();
        let mut sink = |samples: &[Stereo]| {
            heard.extend_from_slice(samples);
            ControlFlow::Continue(())
        };
        let track = SourceTrack { path, stream: 0, clip };
        track.read(Duration::from_secs_f64(start), RATE, &mut sink).unwrap();
        heard
    }

    /// Checks both sides over `seconds`, counted from the first sample.
    #[track_caller]
    fn assert_is(heard: &[Stereo], seconds: Range<f64>, expected: impl Fn(f64) -> f32) {
        let [first, end] = [seconds.start, seconds.end].map(|it| (it * f64::from(RATE)) as usize);
        for (sample, &[left, right]) in (first..).zip(&heard[first..end]) {
            let time = sample as f64 / f64::from(RATE);
            assert!((left - expected(time)).abs() < 0.002 && left == right, "{left} at {time} s");
        }
    }

    #[test]
    fn it_starts_on_the_very_sample_after_a_jump_and_ends_with_the_clip() {
        for rate in [8000, 44_100, 48_000] {
            for start in [0.0, 0.12, 4.0] {
                let sound = format!("{TONE}:s={rate}:d=6");
                let heard = heard(&sound, "-c:a pcm_f32le a.wav", 0.5..5.5, start);
                assert_eq!(heard.len() as f64, ((5.0 - start) * f64::from(RATE)).round());
                assert_is(&heard, 0.0..5.0 - start, |time| tone(0.5 + start + time));
            }
        }
    }

    #[test]
    fn a_late_start_and_a_gap_are_silence() {
        let sound = format!("{TONE}:s=8000:d=2:n=800");
        let output = "-af aselect=between(t\\,0.45\\,0.95)+gt(t\\,1.45) -c:a pcm_f32le a.mkv";
        let heard = heard(&sound, output, 0.0..3.0, 0.0);
        assert_eq!(heard.len(), 2 * RATE as usize);
        assert_is(&heard, 0.0..0.5, |_| 0.0);
        assert_is(&heard, 1.0..1.5, |_| 0.0);
        // The filter rounds off the edges.
        assert_is(&heard, 0.505..0.995, tone);
        assert_is(&heard, 1.505..1.995, tone);
    }

    #[test]
    fn a_tone_too_high_for_the_device_is_not_folded_down() {
        let heard = heard("sin(2*PI*30000*t):s=96000:d=1", "-c:a pcm_f32le a.wav", 0.25..0.75, 0.0);
        assert_is(&heard, 0.0..0.5, |_| 0.0);
    }

    #[test]
    fn every_speaker_is_mixed_to_its_own_side_and_nothing_clips() {
        let level = |sound: &str| {
            heard(&format!("{sound}:s=48000:d=0.2"), "-c:a pcm_f32le a.wav", 0.0..0.2, 0.0)[4000]
        };
        let [left, right] = level("0|0|1:c=3.0");
        assert!(left > 0.3 && left == right, "the centre is {left} and {right}");
        let [left, right] = level("0|0|0|1:c=quad");
        assert!(left == 0.0 && right > 0.3, "the back right is {left} and {right}");
        let [left, right] = level("1|1|1|1|1|1:c=5.1");
        assert!((left - 1.0).abs() < 0.001 && left == right, "all six are {left} and {right}");
    }

    #[test]
    fn channels_that_ffmpeg_has_no_mix_for_are_still_heard() {
        for sound in ["1|0:c=FL+LFE", "1|0|0|0|0|0|0|0|0|0|0"] {
            let sound = format!("{sound}:s=48000:d=0.2");
            let [left, right] = heard(&sound, "-c:a pcm_f32le a.wav", 0.0..0.2, 0.0)[4000];
            assert!(left > 0.2 && right == 0.0, "{sound} gives {left} and {right}");
        }
    }
}
