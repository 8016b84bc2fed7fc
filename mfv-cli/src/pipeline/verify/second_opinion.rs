//! The `mp4` crate's view of a file that ours has accepted. It is not safe on damaged files.

use std::{
    fs::File,
    io::{BufReader, Seek},
};

use anyhow::{Context, Result, ensure};
use mfv_format::{Asset, ReadAt, Size, Sound, SoundTrack};
use mp4::{Mp4Reader, Mp4Track, TrackType};

/// Its search for one sample is linear in the tables, so only this many are compared.
const SAMPLES_COMPARED: usize = 64;

type Reader<'a> = Mp4Reader<BufReader<&'a File>>;

pub(super) fn check(mut file: &File, asset: &Asset) -> Result<()> {
    file.rewind()?;
    let mut reader = Mp4Reader::read_header(BufReader::new(file), file.metadata()?.len())?;
    let tracks = reader.tracks().len();
    ensure!(tracks == 1 + usize::from(asset.sound().is_some()), "it sees {tracks} tracks");
    if let Some((sound, track)) = asset.metadata().sound().zip(asset.sound()) {
        check_sound(&mut reader, file, sound, track)?;
    }
    let (id, track) = track_of(&reader, TrackType::Video)?;
    let (metadata, samples) = (asset.metadata(), asset.samples().in_decode_order());
    let size = Size::new(track.width().into(), track.height().into());
    ensure!(size == metadata.layout().encoded_size(), "it sees a size of {size}");
    ensure!(
        track.sample_count() as usize == samples.len(),
        "it sees {} samples",
        track.sample_count()
    );
    ensure!(track.timescale() == metadata.time_base().denominator(), "it sees another clock");
    let sps = track.sequence_parameter_set()?;
    ensure!(asset.stream().sequence_parameter_sets().next() == Some(sps), "it sees another SPS");

    let step = metadata.time_base().ticks_per_frame(metadata.timeline().rate()).unwrap_or(0);
    let mut start = None;
    for position in spread(samples.len()) {
        let ours = &samples[position];
        let theirs = reader.read_sample(id, position as u32 + 1)?.context("it misses a sample")?;
        let mut bytes = vec![0; ours.size as usize];
        file.read_exact_at(&mut bytes, ours.offset)?;
        let time = theirs.start_time.wrapping_add_signed(theirs.rendering_offset.into());
        ensure!(
            theirs.bytes == bytes
                && theirs.is_sync == asset.samples().is_key_frame(ours.frame)
                && time.wrapping_sub(*start.get_or_insert(time)) == u64::from(ours.frame.0) * step,
            "it reads sample {position} differently"
        );
    }
    Ok(())
}

fn check_sound(reader: &mut Reader, file: &File, sound: Sound, ours: &SoundTrack) -> Result<()> {
    let (id, track) = track_of(reader, TrackType::Audio)?;
    let count = track.sample_count() as usize;
    ensure!(count == ours.packets().len(), "it sees {count} packets of sound");
    ensure!(
        (track.sample_freq_index()?.freq(), track.channel_config()? as u32)
            == (sound.sample_rate(), sound.channels()),
        "it sees another format of sound"
    );
    for index in spread(count) {
        let packet = ours.packets()[index];
        let theirs = reader.read_sample(id, index as u32 + 1)?.context("it misses a packet")?;
        let mut bytes = vec![0; packet.size as usize];
        file.read_exact_at(&mut bytes, packet.offset)?;
        let time = index as u64 * u64::from(Sound::PACKET_SAMPLES);
        ensure!(
            theirs.bytes == bytes && theirs.start_time == time,
            "it reads packet {index} differently"
        );
    }
    Ok(())
}

fn track_of<'a>(reader: &'a Reader, kind: TrackType) -> Result<(u32, &'a Mp4Track)> {
    let mut tracks = reader.tracks().iter();
    let found = tracks.find(|(_, track)| track.track_type().is_ok_and(|own| own == kind));
    found.map(|(&id, track)| (id, track)).with_context(|| format!("it sees no {kind} track"))
}

fn spread(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(SAMPLES_COMPARED)).chain([count - 1])
}
