//! Decoding sound to interleaved samples.

use anyhow::{Context, Result, anyhow, bail};
use ffmpeg_next::{codec, decoder, format::Sample, frame, media};

use super::{Demuxer, demux::extradata_of, frame::fraction, is_drained};
use crate::media::Fraction;

/// FFmpeg's number for the profile. Its name changed between versions.
const AAC_LC: i32 = 1;

/// What a container says of one stream of sound.
pub struct AudioTrack {
    pub codec: &'static str,
    /// False for AAC that is known to be of another profile.
    pub is_low_complexity: bool,
    pub tick: Option<Fraction>,
    /// The samples that the container says come before the sound's start. 0 if it does not say.
    pub padding: i32,
    pub extradata: Vec<u8>,
}

impl Demuxer {
    pub fn audio_streams(&self) -> Vec<usize> {
        let streams = self.input.streams();
        let streams = streams.filter(|stream| stream.parameters().medium() == media::Type::Audio);
        streams.map(|stream| stream.index()).collect()
    }

    pub fn audio_track(&self, index: usize) -> Result<AudioTrack> {
        let stream = self.input.stream(index).context("the stream is gone")?;
        // SAFETY: the stream and its parameters are valid while the input is.
        let parameters = unsafe { &*(*stream.as_ptr()).codecpar };
        Ok(AudioTrack {
            codec: stream.parameters().id().name(),
            is_low_complexity: parameters.profile <= AAC_LC,
            tick: fraction(stream.time_base()),
            padding: parameters.initial_padding,
            extradata: extradata_of(&stream),
        })
    }

    /// When the first video that is no cover art starts, in seconds on the container's clock.
    pub fn start_of_video(&self) -> Option<Fraction> {
        let track = self.video_tracks().into_iter().find(|track| !track.is_picture)?;
        let start = self.input.stream(track.index)?.start_time();
        (start != ffmpeg_next::ffi::AV_NOPTS_VALUE).then(|| track.tick * i128::from(start))
    }
}

pub struct AudioChunk {
    /// In seconds on the container's clock, if known.
    pub start: Option<Fraction>,
    pub sample_rate: u32,
    pub channels: u16,
    /// From -1 to 1.
    pub samples: Vec<f32>,
}

pub struct AudioDecoder {
    demuxer: Demuxer,
    pub(super) decoder: decoder::Audio,
    tick: Option<Fraction>,
    input_ended: bool,
}

impl AudioDecoder {
    pub fn open(mut demuxer: Demuxer, index: usize) -> Result<Self> {
        demuxer.select(&[index]);
        let stream = demuxer.input.stream(index).context("the stream is gone")?;
        let mut decoder = codec::Context::from_parameters(stream.parameters())?.decoder();
        decoder.set_packet_time_base(stream.time_base());
        let decoder = decoder.audio().context("this FFmpeg cannot decode the sound")?;
        let tick = fraction(stream.time_base());
        Ok(Self { demuxer, decoder, tick, input_ended: false })
    }

    pub fn next_chunk(&mut self) -> Result<Option<AudioChunk>> {
        let mut frame = frame::Audio::empty();
        loop {
            match self.decoder.receive_frame(&mut frame) {
                Ok(()) => break,
                Err(error) if !is_drained(error) => bail!(error),
                Err(_) if self.input_ended => return Ok(None),
                Err(_) => match self.demuxer.read().map_err(|cause| anyhow!(cause))? {
                    Some(packet) if packet.data().is_empty() => {}
                    Some(packet) => self.decoder.send_packet(&packet.0)?,
                    None => {
                        self.input_ended = true;
                        self.decoder.send_eof()?;
                    }
                },
            }
        }
        let start = frame.timestamp().zip(self.tick).map(|(ticks, tick)| tick * i128::from(ticks));
        let (sample_rate, channels) = (frame.rate(), frame.channels());
        Ok(Some(AudioChunk { start, sample_rate, channels, samples: interleave(&frame)? }))
    }
}

fn interleave(frame: &frame::Audio) -> Result<Vec<f32>> {
    fn read<const N: usize>(frame: &frame::Audio, value: fn([u8; N]) -> f32) -> Vec<f32> {
        let channels = usize::from(frame.channels());
        let sample = |index: usize| {
            let (plane, at) =
                if frame.is_planar() { (index % channels, index / channels) } else { (0, index) };
            // SAFETY: a decoded frame has `samples` values of this size for each channel.
            value(unsafe {
                *(*(*frame.as_ptr()).extended_data.add(plane)).cast::<[u8; N]>().add(at)
            })
        };
        (0..frame.samples() * channels).map(sample).collect()
    }
    Ok(match frame.format() {
        Sample::U8(_) => read(frame, |[byte]| (f32::from(byte) - 128.0) / 128.0),
        Sample::I16(_) => read(frame, |bytes| f32::from(i16::from_ne_bytes(bytes)) / 32768.0),
        Sample::I32(_) => read(frame, |bytes| i32::from_ne_bytes(bytes) as f32 / 2_f32.powi(31)),
        Sample::I64(_) => read(frame, |bytes| i64::from_ne_bytes(bytes) as f32 / 2_f32.powi(63)),
        Sample::F32(_) => read(frame, f32::from_ne_bytes),
        Sample::F64(_) => read(frame, |bytes| f64::from_ne_bytes(bytes) as f32),
        Sample::None => bail!("the sound has no sample format"),
    })
}
