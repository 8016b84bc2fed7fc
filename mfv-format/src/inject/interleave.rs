//! Sound and video in turns, so that any beginning of the file holds a beginning of the clip.

use std::{io::Write, ops::Range};

use super::{
    boxes::{box_header, chunk_offsets, copy, new_size, table},
    headers::{self, SoundSource},
    media::Media,
    moov::{Changes, Place},
};
use crate::{
    FrameIndex, Metadata, ReadAt, Result, Sample, Sound,
    container::Structure,
    track::{Tracks, VideoTrack},
};

const TURNS_A_SECOND: u32 = 4;

pub(super) struct Interleaved<'a> {
    pub(super) mp4: &'a dyn ReadAt,
    pub(super) file: &'a Structure,
    pub(super) tracks: &'a Tracks<'a>,
    pub(super) video: &'a VideoTrack,
    pub(super) metadata: &'a Metadata,
    pub(super) sound: Sound,
    pub(super) source: &'a SoundSource<'a>,
}

/// The packets of a stretch of time, and then its samples. Either may be none.
struct Turn {
    packets: Range<usize>,
    samples: Range<usize>,
}

impl Interleaved<'_> {
    fn samples(&self) -> &[Sample] {
        self.video.samples.in_decode_order()
    }

    fn turns(&self) -> Vec<Turn> {
        let rate = self.metadata.timeline().rate();
        let all_packets = self.source.packets.len();
        let mut turns = Vec::new();
        let mut packets = 0..0;
        let mut samples = 0..0;
        let mut end_of_turn = 0;
        while packets.end < all_packets || samples.end < self.samples().len() {
            end_of_turn += u64::from(self.sound.sample_rate() / TURNS_A_SECOND);
            let decoded = end_of_turn + u64::from(self.sound.priming());
            let needed = decoded.div_ceil(Sound::PACKET_SAMPLES.into()) as usize;
            packets = packets.end..needed.min(all_packets);
            samples.start = samples.end;
            while samples.end < self.samples().len()
                && self.sound.first_sample_of(FrameIndex(samples.end as u32), rate) < end_of_turn
            {
                samples.end += 1;
            }
            turns.push(Turn { packets: packets.clone(), samples: samples.clone() });
        }
        turns
    }

    fn payload_size(&self) -> u64 {
        let sound: u64 = self.source.packets.iter().map(|packet| u64::from(packet.size)).sum();
        sound + self.video.samples.total_bytes()
    }
}

impl Media for Interleaved<'_> {
    fn size(&self) -> u64 {
        new_size(self.payload_size())
    }

    fn describe(&self, start: u64, wide: bool, changes: &mut Changes) -> Result<()> {
        let mut offset = start + self.size() - self.payload_size();
        let mut sound = Chunks::default();
        let mut video = Chunks::default();
        for Turn { packets, samples } in self.turns() {
            sound.add(&mut offset, self.source.packets[packets].iter().map(|it| it.size));
            video.add(&mut offset, self.samples()[samples].iter().map(|it| it.size));
        }
        let old = self.tracks.video;
        changes.put(table(*b"stsc", &video.runs), Place::Instead, old.require(b"stsc")?);
        let offsets = chunk_offsets(&video.offsets, wide);
        changes.put(offsets, Place::Instead, old.one_of(b"stco", b"co64")?);

        // The movie's clock counts samples, so that an edit can end on one.
        let sample_rate = self.sound.sample_rate();
        let timeline = self.metadata.timeline();
        let end = timeline.rate().ticks_of(FrameIndex(timeline.frame_count()), sample_rate.into());
        // The limit on packets keeps it below 2^31.
        let duration = end.unwrap_or_default() as u32;
        let mvhd = headers::movie_header(sample_rate, duration);
        changes.put(mvhd, Place::Instead, self.file.movie.require(b"mvhd")?);
        let tkhd = headers::video_header(duration, self.metadata.layout().encoded_size());
        changes.put(tkhd, Place::Instead, old.require(b"tkhd")?);
        if let Some(elst) = old.find(b"elst") {
            changes.put(headers::edit_list(duration, self.video.start), Place::Instead, elst);
        }

        if let Some(old_sound) = self.tracks.sound {
            changes.remove(old_sound.require(b"trak")?);
        }
        let chunks = [table(*b"stsc", &sound.runs), chunk_offsets(&sound.offsets, wide)].concat();
        let trak = headers::sound_track(self.sound, self.source, chunks);
        changes.put(trak, Place::After, old.require(b"trak")?);
        Ok(())
    }

    fn write(&self, out: &mut dyn Write) -> Result<()> {
        out.write_all(&box_header(*b"mdat", self.payload_size()))?;
        for Turn { packets, samples } in self.turns() {
            for packet in &self.source.packets[packets] {
                copy(self.source.bytes, packet.range(), out)?;
            }
            for sample in &self.samples()[samples] {
                copy(self.mp4, sample.range(), out)?;
            }
        }
        Ok(())
    }
}

/// The entries of one track's `stco` and `stsc`.
#[derive(Default)]
struct Chunks {
    offsets: Vec<u64>,
    /// The first chunk, from 1; the samples in each; and the sample description.
    runs: Vec<[u32; 3]>,
}

impl Chunks {
    /// Adds a chunk at `offset`, and moves that past it.
    fn add(&mut self, offset: &mut u64, sizes: impl ExactSizeIterator<Item = u32>) {
        let count = sizes.len() as u32;
        if count == 0 {
            return;
        }
        self.offsets.push(*offset);
        if self.runs.last().is_none_or(|&[_, in_each, _]| in_each != count) {
            self.runs.push([self.offsets.len() as u32, count, 1]);
        }
        *offset += sizes.map(u64::from).sum::<u64>();
    }
}
