//! The boxes that are written anew for a clip with sound (14496-12, clause 8).

use super::boxes::{boxed, table, words};
use crate::{
    Packet, ReadAt, Size, Sound,
    track::{IDENTITY_MATRIX, esds},
};

const VIDEO_ID: u32 = 1;
const SOUND_ID: u32 = 2;
/// 1 in 16.16 fixed point.
const NORMAL_SPEED: u32 = 1 << 16;
/// 1 in 8.8 fixed point, and two reserved bytes.
const FULL_VOLUME: u32 = 1 << 24;

/// Packets of AAC-LC for [`inject_with_sound`](crate::inject_with_sound).
#[derive(Clone, Copy)]
pub struct SoundSource<'a> {
    /// The AudioSpecificConfig.
    pub config: &'a [u8],
    /// What the packets' offsets count in.
    pub bytes: &'a dyn ReadAt,
    /// In order, from the first of the priming.
    pub packets: &'a [Packet],
}

pub(super) fn movie_header(timescale: u32, duration: u32) -> Vec<u8> {
    let head = words([0, 0, 0, timescale, duration, NORMAL_SPEED, FULL_VOLUME, 0, 0]);
    let next_id = words([0, 0, 0, 0, 0, 0, SOUND_ID + 1]);
    boxed(*b"mvhd", &[head, words(IDENTITY_MATRIX), next_id].concat())
}

pub(super) fn video_header(duration: u32, size: Size) -> Vec<u8> {
    track_header(VIDEO_ID, duration, 0, size)
}

fn track_header(id: u32, duration: u32, volume: u32, size: Size) -> Vec<u8> {
    const ENABLED_IN_MOVIE: u32 = 3;
    let head = words([ENABLED_IN_MOVIE, 0, 0, id, 0, duration, 0, 0, 0, volume]);
    let size = words([size.width << 16, size.height << 16]);
    boxed(*b"tkhd", &[head, words(IDENTITY_MATRIX), size].concat())
}

/// `duration` is on the movie's clock, and `start` on the track's.
pub(super) fn edit_list(duration: u32, start: i64) -> Vec<u8> {
    if let Ok(start) = i32::try_from(start) {
        return table(*b"elst", &[[duration, start.cast_unsigned(), NORMAL_SPEED]]);
    }
    let version_1 = words([1 << 24, 1, 0, duration]);
    boxed(*b"elst", &[&version_1[..], &start.to_be_bytes(), &NORMAL_SPEED.to_be_bytes()].concat())
}

/// `chunks` are its `stsc` and `stco` boxes.
pub(super) fn sound_track(sound: Sound, source: &SoundSource, chunks: Vec<u8>) -> Vec<u8> {
    const UNDETERMINED_LANGUAGE: u32 = 0x55c4 << 16;
    const IN_THIS_FILE: u32 = 1;
    let count = source.packets.len() as u32;
    let before_last = (count - 1) * Sound::PACKET_SAMPLES;
    // Some players end where the last packet says, and others where the edit does.
    let last = match count == sound.packets_to_the_end() {
        true => sound.priming() + sound.samples() as u32 - before_last,
        false => Sound::PACKET_SAMPLES,
    };
    let stored = before_last + last;
    let heard = stored.saturating_sub(sound.priming()).min(sound.samples() as u32);
    let mut durations = vec![[count - 1, Sound::PACKET_SAMPLES], [1, last]];
    durations.retain(|&[packets, _]| packets > 0);

    let sizes = source.packets.iter().map(|packet| packet.size);
    let tables = [
        boxed(*b"stsd", &[words([0, 1]), description(sound, source)].concat()),
        table(*b"stts", &durations),
        boxed(*b"stsz", &words([0, 0, count].into_iter().chain(sizes))),
        chunks,
        roll_group(count),
    ];
    let reference = boxed(*b"url ", &words([IN_THIS_FILE]));
    let information = [
        boxed(*b"smhd", &[0; 8]),
        boxed(*b"dinf", &boxed(*b"dref", &[words([0, 1]), reference].concat())),
        boxed(*b"stbl", &tables.concat()),
    ];
    let media = [
        boxed(*b"mdhd", &words([0, 0, 0, sound.sample_rate(), stored, UNDETERMINED_LANGUAGE])),
        boxed(*b"hdlr", &[&[0; 8][..], b"soun", &[0; 13]].concat()),
        boxed(*b"minf", &information.concat()),
    ];
    let track = [
        track_header(SOUND_ID, heard, FULL_VOLUME, Size::new(0, 0)),
        boxed(*b"edts", &edit_list(heard, sound.priming().into())),
        boxed(*b"mdia", &media.concat()),
    ];
    boxed(*b"trak", &track.concat())
}

/// Says that each packet needs the one before it. Without it, Apple's players ignore the edit list
/// and assume a priming of their own.
fn roll_group(packets: u32) -> Vec<u8> {
    let roll = u32::from_be_bytes(*b"roll");
    let description = [&words([1 << 24, roll, 2, 1])[..], &(-1_i16).to_be_bytes()].concat();
    [boxed(*b"sgpd", &description), boxed(*b"sbgp", &words([0, roll, 1, packets, 1]))].concat()
}

fn description(sound: Sound, source: &SoundSource) -> Vec<u8> {
    const AUDIO_STREAM: u8 = 0x15;
    const SYNC_LAYER_TAG: u8 = 6;
    const AS_IN_MP4: u8 = 2;
    let bytes = |packets: &[Packet]| packets.iter().map(|it| u64::from(it.size)).sum::<u64>();
    let bit_rate = |bytes: u64, packets: usize| {
        let samples = packets as u64 * u64::from(Sound::PACKET_SAMPLES);
        (bytes * 8 * u64::from(sound.sample_rate()) / samples) as u32
    };
    let in_a_second = sound.sample_rate().div_ceil(Sound::PACKET_SAMPLES) as usize;
    let window = in_a_second.min(source.packets.len());
    let peak = bit_rate(source.packets.windows(window).map(bytes).max().unwrap_or(0), window);
    let average = bit_rate(bytes(source.packets), source.packets.len());
    let largest = source.packets.iter().map(|packet| packet.size).max().unwrap_or(0);

    let decoder = [
        &[esds::MPEG_4_AUDIO, AUDIO_STREAM][..],
        &largest.to_be_bytes()[1..],
        &words([peak.max(average), average]),
        &descriptor(esds::CONFIG_TAG, source.config),
    ];
    let stream = [
        vec![0; 3],
        descriptor(esds::DECODER_TAG, &decoder.concat()),
        descriptor(SYNC_LAYER_TAG, &[AS_IN_MP4]),
    ];
    let esds = [words([0]), descriptor(esds::STREAM_TAG, &stream.concat())].concat();
    // The data reference, the channels with 16 bits a sample, and the rate in 16.16 fixed point.
    let fields = words([0, 1, 0, 0, sound.channels() << 16 | 16, 0, sound.sample_rate() << 16]);
    boxed(*b"mp4a", &[fields, boxed(*b"esds", &esds)].concat())
}

/// A configuration has at most 64 bytes, so every length fits in seven bits.
fn descriptor(tag: u8, payload: &[u8]) -> Vec<u8> {
    [&[tag, payload.len() as u8], payload].concat()
}
