//! Reading a video for the player, which jumps about and may use the graphics card.

use super::{TrackReader, Video};
use crate::{
    ffmpeg::playback::Accelerator,
    media::{Alpha, as_f64},
    pipeline::source::{Reader, Scrutiny, Source},
};

/// How many frames before its goal each try at a seek aims. Some containers land late.
const RUN_UPS: [usize; 2] = [0, 300];
/// About what a seek costs in frames: half of a long GOP, and starting a decoder.
const SEEK_COST: usize = 120;

impl Source {
    /// Lets a video start from a key frame, where that is known to give the same pictures.
    pub fn allow_seeking(&mut self) {
        if let Reader::Video(video) = &mut self.reader {
            let is_exact = video.alpha.is_none()
                && video.color.decoder.is_none()
                && video.color.scrutiny == Scrutiny::Packets
                && video.expected_times.is_some();
            video.seek = is_exact.then_some(Video::reader_at);
        }
    }

    /// Up to how many frames are quicker decoded than jumped over.
    pub fn cheaper_to_decode(&self) -> usize {
        match &self.reader {
            Reader::Images(_) => 4,
            Reader::Video(video) if video.seek.is_some() => SEEK_COST,
            _ => usize::MAX,
        }
    }

    /// Takes the first hardware API that decodes the first frame, or says why there is none.
    pub fn use_hardware(&mut self) -> Result<&'static str, String> {
        let Reader::Video(video) = &mut self.reader else {
            return Err("it does not read images".into());
        };
        if self.facts.alpha != Alpha::Opaque {
            return Err("it would lose the alpha".into());
        }
        let mut reason = "FFmpeg found no device".to_owned();
        for (name, accelerator) in Accelerator::all().filter_map(|(name, it)| Some((name, it?))) {
            video.color.open_decoder =
                Some(Box::new(move |demuxer, stream| accelerator.decoder(demuxer, stream)));
            let decodes = |mut reader: TrackReader| {
                matches!(reader.next(), Ok(Some(_))) && reader.decoder.used_hardware
            };
            if video.color.reader(false).is_ok_and(decodes) {
                return Ok(name);
            }
            reason = format!("{name} does not decode this {}", video.header.codec);
        }
        video.color.open_decoder = None;
        Err(reason)
    }
}

impl Video {
    /// A reader whose next frame is exactly `frame`, if a seek gets there.
    fn reader_at(&self, frame: usize) -> Option<TrackReader> {
        let times = self.expected_times.as_ref()?;
        let goal = *times.get(frame)?;
        RUN_UPS.into_iter().filter(|&run_up| run_up < frame).find_map(|run_up| {
            let mut reader = self.color.reader(true).ok()?;
            let seconds = as_f64(self.header.tick * i128::from(times[frame - run_up]));
            reader.demuxer.seek(self.color.stream, seconds).then_some(())?;
            let (TrackReader { demuxer, decoder, .. }, mut has_key_frame) = (&mut reader, false);
            let mut from_key_frame = || loop {
                let packet = demuxer.read()?;
                has_key_frame |= packet.as_ref().is_none_or(|packet| packet.is_key());
                if has_key_frame {
                    return Ok(packet);
                }
            };
            let mut frames = std::iter::from_fn(|| decoder.next_frame(&mut from_key_frame).ok()?);
            let found = frames.find(|frame| frame.timestamp().is_none_or(|time| time >= goal))?;
            (found.timestamp() == Some(goal)).then(|| TrackReader {
                packets_to_skip: 0,
                ahead: Some(found),
                ..reader
            })
        })
    }
}
