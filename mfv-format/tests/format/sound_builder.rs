//! A sound track for the builder's files. It too shares no code with the crate.

use mfv_format::{Asset, inject};

use crate::builder::{Mp4, boxed, table, track_header, words};

/// Six frames at 30000/1001 last 9609.6 samples.
pub const SOUND_KEY: &str =
    r#""sound": {"sample_rate": 48000, "channels": 2, "priming": 1024, "samples": 9610}"#;

#[derive(Clone, Debug)]
pub struct SoundMp4 {
    pub video: Mp4,
    pub config: Vec<u8>,
    pub packets: u32,
    pub packet_size: u32,
    pub is_first: bool,
    /// Payloads to use in the sound's track instead of the true ones. `None` leaves the box out.
    pub replaced: Vec<(&'static str, Option<Vec<u8>>)>,
}

impl SoundMp4 {
    pub fn with(change: impl FnOnce(&mut Self)) -> Self {
        let mut video = Mp4::default();
        video.edit_json("\"version\": 1", &format!("\"version\": 2, {SOUND_KEY}"));
        let mut mp4 = Self {
            video,
            config: vec![0x11, 0x90],
            packets: 11,
            packet_size: 7,
            is_first: false,
            replaced: Vec::new(),
        };
        change(&mut mp4);
        mp4
    }

    pub fn replace(&mut self, kind: &'static str, payload: Vec<u8>) {
        self.replaced.push((kind, Some(payload)));
    }

    pub fn packet(&self, index: u32) -> Vec<u8> {
        Vec::from_iter((0..self.packet_size).map(|at| (index * 3 + at) as u8))
    }

    /// All of the sound is in an `mdat` of its own, at the end.
    pub fn bytes(&self) -> Vec<u8> {
        let rest = |offset| {
            let mut video = self.video.clone();
            video
                .added
                .insert(0, (if self.is_first { "mvhd" } else { "trak" }, self.track(offset)));
            video.bytes()
        };
        let packets = Vec::from_iter((0..self.packets).flat_map(|index| self.packet(index)));
        [rest(rest(0).len() as u32 + 8), boxed("mdat", &packets)].concat()
    }

    pub fn injected(&self) -> Vec<u8> {
        let bytes = self.bytes();
        let mut out = Vec::new();
        inject(&bytes, Asset::open(&bytes).unwrap().metadata(), &mut out).unwrap();
        out
    }

    fn named(&self, kind: &str, payload: Vec<u8>) -> Vec<u8> {
        let replacement = self.replaced.iter().find(|(name, _)| *name == kind);
        let payload = replacement.map_or(Some(payload), |(_, payload)| payload.clone());
        payload.map_or(Vec::new(), |payload| boxed(kind, &payload))
    }

    fn track(&self, offset: u32) -> Vec<u8> {
        let parent = |kind, children: &[Vec<u8>]| self.named(kind, children.concat());
        // With the longest form of a length, as FFmpeg writes it.
        let descriptor = |tag: u8, payload: &[u8]| {
            [&[tag, 0x80, 0x80, 0x80, payload.len() as u8], payload].concat()
        };
        let decoder = [&[0x40, 0x15][..], &[0; 11], &descriptor(5, &self.config)].concat();
        let stream = [&[0, 2, 0][..], &descriptor(4, &decoder), &descriptor(6, &[2])].concat();
        let esds = self.named("esds", [words(&[0]), descriptor(3, &stream)].concat());
        let entry = parent("mp4a", &[words(&[0, 1, 0, 0, 0x2_0010, 0, 48_000 << 16]), esds]);
        let tables = [
            parent("stsd", &[words(&[0, 1]), entry]),
            self.named("stts", table(&[[self.packets, 1024]])),
            self.named("stsc", table(&[[1, self.packets, 1]])),
            self.named("stsz", words(&[0, self.packet_size, self.packets])),
            self.named("stco", table(&[[offset]])),
        ];
        let references = parent("dref", &[words(&[0, 1]), self.named("url ", words(&[1]))]);
        let media = [
            self.named("mdhd", words(&[0, 0, 0, 48_000, self.packets * 1024, 0])),
            self.named("hdlr", [&[0; 8][..], b"soun", &[0; 13]].concat()),
            parent("minf", &[parent("dinf", &[references]), parent("stbl", &tables)]),
        ];
        let track = [
            self.named("tkhd", track_header([0; 9], 0, 0)),
            parent("edts", &[self.named("elst", table(&[[6006, 1024, 0x1_0000]]))]),
            parent("mdia", &media),
        ];
        parent("trak", &track)
    }
}
