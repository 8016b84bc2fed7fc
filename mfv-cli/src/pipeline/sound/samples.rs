//! A track as it is, decoded and laid on the source's timeline.

use std::{collections::VecDeque, fmt, ops::Range};

use anyhow::{Result, ensure};

use super::{
    clock::{Clock, FIRST_RUNS},
    input::Input,
};
use crate::{
    ffmpeg::{AudioChunk, AudioDecoder, Demuxer, Resampler},
    media::Fraction,
    report::Progress,
};

const SILENT_RUN: i128 = 4096;
/// No device or codec has a rate outside these, and a resampler's work grows with the ratio.
const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;
/// Floats may go past full scale, but the encoder fails on far more, and on what is no number.
const LOUDEST: f32 = 8.0;

/// Takes interleaved samples.
pub type Sink<'a> = &'a mut dyn FnMut(&[f32]) -> Result<()>;

/// What is wrong with the sound, in words that follow its name.
#[derive(Debug)]
pub struct Unreadable(pub(super) String);

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unreadable {}

pub struct Samples {
    pub sample_rate: u32,
    pub channels: u16,
    /// How many tracks of sound the file has.
    pub(super) tracks: usize,
    /// When the source's first frame is shown, on the container's clock.
    pub(super) origin: Fraction,
    decoder: AudioDecoder,
    /// Decoded, and yet to be read.
    ahead: VecDeque<AudioChunk>,
    clock: Clock,
}

impl Samples {
    /// `None` for a track with nothing in it.
    pub fn open(input: &Input) -> Result<Option<Self>> {
        let demuxer = Demuxer::open(&input.path)?;
        let tracks = demuxer.audio_streams().len();
        let track = demuxer.audio_track(input.stream)?;
        let mut decoder = AudioDecoder::open(demuxer, input.stream).map_err(|_| {
            Unreadable(format!("has a codec that this FFmpeg cannot decode ({})", track.codec))
        })?;
        let mut ahead = VecDeque::new();
        while ahead.len() < FIRST_RUNS
            && let Some(chunk) = next_chunk(&mut decoder)?
        {
            let is_late = (chunk.start.zip(input.origin)).is_none_or(|(own, origin)| own > origin);
            ahead.push_back(chunk);
            if is_late {
                break;
            }
        }
        let Some(&AudioChunk { start, sample_rate, channels, .. }) = ahead.front() else {
            return Ok(None);
        };
        ensure!(
            SAMPLE_RATES.contains(&sample_rate) && channels > 0,
            Unreadable(format!("claims {channels} channels at {sample_rate} Hz"))
        );
        let origin = input.origin.or(start).unwrap_or_default();
        let runs = Vec::from_iter(ahead.iter().map(|chunk| (chunk.start, length_of(chunk))));
        let clock = Clock::new(origin, &track, sample_rate, &runs);
        Ok(Some(Self { sample_rate, channels, tracks, origin, decoder, ahead, clock }))
    }

    /// From these samples to stereo at `sample_rate`. It must be asked for before any are read.
    pub(super) fn resampler(&self, sample_rate: u32) -> Result<Resampler> {
        Resampler::new(&self.decoder, &self.ahead[0], sample_rate)
    }

    /// Gives each sample of `range` once, with silence wherever the track has none. Sample 0 goes
    /// with the source's first frame. A track is read only once.
    pub fn read(
        &mut self,
        mut range: Range<i128>,
        progress: &dyn Progress,
        sink: Sink,
    ) -> Result<()> {
        let channels = usize::from(self.channels);
        while !range.is_empty() {
            progress.advance(0)?;
            let next = match self.ahead.pop_front() {
                Some(chunk) => Some(chunk),
                None => next_chunk(&mut self.decoder)?,
            };
            let Some(chunk) = next else { break };
            ensure!(
                (chunk.sample_rate, chunk.channels) == (self.sample_rate, self.channels),
                Unreadable("changes format midway".into())
            );
            let first = self.clock.place(chunk.start, length_of(&chunk));
            self.give_silence(&mut range, first, progress, sink)?;
            let end = range.end.min(first + length_of(&chunk) as i128);
            if range.start < end {
                let [from, to] = [range.start, end].map(|place| (place - first) as usize);
                sink(&chunk.samples[from * channels..to * channels])?;
                range.start = end;
            }
        }
        self.give_silence(&mut range, i128::MAX, progress, sink)
    }

    pub(super) fn give_silence(
        &self,
        range: &mut Range<i128>,
        until: i128,
        progress: &dyn Progress,
        sink: Sink,
    ) -> Result<()> {
        while range.start < until.min(range.end) {
            let count = SILENT_RUN.min(until.min(range.end) - range.start);
            sink(&vec![0.0; count as usize * usize::from(self.channels)])?;
            range.start += count;
            progress.advance(0)?;
        }
        Ok(())
    }
}

pub(super) fn tamed(value: f32) -> f32 {
    if value.is_finite() { value.clamp(-LOUDEST, LOUDEST) } else { 0.0 }
}

fn next_chunk(decoder: &mut AudioDecoder) -> Result<Option<AudioChunk>> {
    Ok(decoder.next_chunk().map_err(|cause| Unreadable(format!("is damaged ({cause})")))?)
}

fn length_of(chunk: &AudioChunk) -> usize {
    chunk.samples.len() / usize::from(chunk.channels.max(1))
}
