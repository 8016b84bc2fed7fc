//! AAC-LC that an asset can hold as it is.

use std::collections::VecDeque;

use anyhow::Result;
use mfv_format::{Sound, SoundFormat, limits::MAX_PACKET_BYTES};

use super::{
    clock::{Clock, FIRST_RUNS},
    input::Input,
    mix::Cut,
    samples::{Samples, Unreadable},
    track::{Track, TrackWriter},
};
use crate::ffmpeg::{Demuxer, Packet};

const PACKET: i128 = Sound::PACKET_SAMPLES as i128;
/// Encoders have a priming of up to this many packets. Earlier ones are left out.
const PRIMING_PACKETS: i128 = 4;
/// How far a track may be above `--sound-bitrate`, since no encoder meets a rate exactly.
const BIT_RATE_LEEWAY: f64 = 1.1;

pub(super) enum Copied {
    Done(Track),
    /// What stands in the way.
    Impossible(String),
}

/// `samples` are those of `input`.
pub(super) fn copy(
    input: &Input,
    samples: &Samples,
    cut: &Cut,
    bit_rate: Option<u64>,
) -> Result<Copied> {
    let impossible = |obstacle: &str| Ok(Copied::Impossible(obstacle.to_owned()));
    let mut demuxer = Demuxer::open(&input.path)?;
    demuxer.select(&[input.stream]);
    let header = demuxer.audio_track(input.stream)?;
    let format = cut.sound.format();
    if header.codec != "aac" {
        return impossible(&format!("it is {}, not AAC", header.codec.to_uppercase()));
    }
    // HE-AAC may show only in what the decoder makes of the packets.
    let decoded = SoundFormat::new(samples.sample_rate, samples.channels.into());
    if SoundFormat::from_config(&header.extradata).ok() != Some(format)
        || decoded.is_err()
        || !header.is_low_complexity
    {
        return impossible("it is not mono or stereo AAC-LC at 44.1 or 48 kHz, framed for MP4");
    }
    if cut.heard < cut.sound.samples() {
        return impossible("it must end before the video does");
    }

    let mut read = || demuxer.read().map_err(|cause| Unreadable(format!("is damaged ({cause})")));
    let mut ahead = VecDeque::new();
    while ahead.len() < FIRST_RUNS
        && let Some(packet) = read()?
    {
        ahead.push_back(packet);
    }
    let stamp_of = |packet: &Packet| Some(header.tick? * i128::from(packet.shown_at()?));
    let runs = Vec::from_iter(ahead.iter().map(|packet| (stamp_of(packet), PACKET as usize)));
    let mut clock = Clock::new(samples.origin, &header, format.sample_rate(), &runs);
    let range = cut.range_at(format.sample_rate());

    let mut writer = None;
    let mut expected = None;
    let mut hidden = 0;
    while let Some(packet) = ahead.pop_front().map_or_else(&mut read, |first| Ok(Some(first)))? {
        let place = clock.place(stamp_of(&packet), PACKET as usize);
        if place >= range.end {
            break;
        }
        if place < range.start - PRIMING_PACKETS * PACKET {
            continue;
        }
        if expected.replace(place + PACKET).is_some_and(|expected| expected != place) {
            return impossible("it has gaps or overlaps");
        }
        // An asset hides nothing after its start. A codec's priming or padding is nearly silent.
        hidden += i128::from(packet.is_hidden() && place + PACKET > range.start);
        if hidden > 2 {
            return impossible("its edit list hides a part of it");
        }
        if !(1..=MAX_PACKET_BYTES as usize).contains(&packet.data().len()) {
            return impossible("it has a packet that is empty or too large");
        }
        let writer = match &mut writer {
            Some(writer) => writer,
            None => writer.insert(start(cut, &header.extradata, place - range.start)?),
        };
        writer.push(packet.data())?;
    }
    let Some(writer) = writer.filter(|_| expected > Some(range.start)) else {
        return impossible("none of it lies within the clip");
    };
    let track = Track { is_copy: true, ..writer.finish()? };
    if bit_rate.is_some_and(|most| track.bit_rate() > most as f64 * BIT_RATE_LEEWAY) {
        return impossible("its options ask for a lower bit rate");
    }
    Ok(Copied::Done(track))
}

/// For a first packet that starts `place` samples into the clip. Silence leads up to a late one.
fn start(cut: &Cut, config: &[u8], place: i128) -> Result<TrackWriter> {
    let silent_packets = (place.max(0) + PACKET - 1) / PACKET;
    let priming = silent_packets * PACKET - place;
    let sound = Sound::new(cut.sound.format(), priming as u32, cut.timeline)?;
    let mut writer = TrackWriter::new(sound, config.to_vec())?;
    for _ in 0..silent_packets {
        writer.push(silent_packet(sound.channels()))?;
    }
    Ok(writer)
}

/// One element and the end mark (14496-3, 4.4.2). Each channel has a gain of 100, a long window
/// with no bands, and no tools: 22 bits, of which all but the gain's are 0.
fn silent_packet(channels: u32) -> &'static [u8] {
    match channels {
        1 => &[0x00, 0xc8, 0x00, 0x07],
        _ => &[0x20, 0x64, 0x00, 0x01, 0x90, 0x00, 0x0e],
    }
}
