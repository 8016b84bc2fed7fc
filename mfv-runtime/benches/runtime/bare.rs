//! The peer: each decoder library called directly, on one thread, its pictures thrown away.

use std::{fs::File, hint::black_box, path::Path};

use ffmpeg_next::{Packet, codec, frame::Video};
use mfv_format::{Asset, FrameIndex, ReadAt};
use mfv_runtime::DecoderChoice;

pub struct Bare {
    pub asset: Asset,
    file: File,
    library: Library,
    sample: Vec<u8>,
}

enum Library {
    Portable(Box<rust_h264::decoder::Decoder>),
    Libavcodec(codec::decoder::Opened),
}

impl Bare {
    pub fn open(path: &Path, decoder: DecoderChoice) -> Self {
        let file = File::open(path).unwrap();
        let library = match decoder {
            DecoderChoice::Portable => Library::Portable(Box::default()),
            _ => {
                let h264 = codec::decoder::find_by_name("h264").unwrap();
                Library::Libavcodec(
                    codec::Context::new_with_codec(h264).decoder().open_as(h264).unwrap(),
                )
            }
        };
        Self { asset: Asset::open(&file).unwrap(), file, library, sample: Vec::new() }
    }

    /// Decodes from the key frame `first` up to and including `last`. The clip has no B-frames.
    pub fn decode(&mut self, first: FrameIndex, last: FrameIndex) {
        let stream = self.asset.stream();
        let sets = stream.sequence_parameter_sets().chain(stream.picture_parameter_sets());
        self.sample = sets.flat_map(|set| [&[0, 0, 0, 1], set].concat()).collect();
        for sample in &self.asset.samples().in_decode_order()[first.0 as usize..=last.0 as usize] {
            let mut at = self.sample.len();
            self.sample.resize(at + sample.size as usize, 0);
            self.file.read_exact_at(&mut self.sample[at..], sample.offset).unwrap();
            while let Some(length) = self.sample[at..].first_chunk_mut() {
                at += 4 + u32::from_be_bytes(std::mem::replace(length, [0, 0, 0, 1])) as usize;
            }
            match &mut self.library {
                Library::Portable(decoder) => {
                    for unit in rust_h264::nal::parse_annex_b(&self.sample) {
                        decoder.decode_nal(&unit).unwrap();
                    }
                    black_box(decoder.flush().unwrap());
                }
                Library::Libavcodec(decoder) => {
                    decoder.send_packet(&Packet::copy(&self.sample)).unwrap();
                    decoder.receive_frame(&mut Video::empty()).unwrap();
                }
            }
            self.sample.clear();
        }
    }

    pub fn decode_all(&mut self) {
        self.decode(FrameIndex(0), self.asset.metadata().timeline().last_frame());
    }
}
