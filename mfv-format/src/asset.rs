use crate::{
    FrameIndex, Level, Metadata, ReadAt, Result, SampleIndex, Stream,
    checksums::Checksums,
    container::Structure,
    h264,
    metadata::{self, Payload},
    track::Track,
};

/// An MFV file whose metadata, headers and tables agree. It does not hold the file.
#[derive(Clone, Debug)]
pub struct Asset {
    metadata: Metadata,
    metadata_json: String,
    stream: Stream,
    samples: SampleIndex,
    required_level: Level,
    checksums: Option<Checksums>,
}

impl Asset {
    /// Light validation: reads and checks everything but the samples.
    pub fn open(source: &dyn ReadAt) -> Result<Self> {
        let file = Structure::read(source)?;
        let header = file.metadata_box()?;
        let start = header.payload().start;
        metadata::check_payload_size(header.payload_size(), start)?;
        let mut payload = vec![0; header.payload_size() as usize];
        source.read_exact_at(&mut payload, start)?;
        let Payload { metadata, offsets, announces_checksums } = metadata::read(&payload, start)?;
        let Track { stream, samples } =
            Track::read(source, &file, &metadata).map_err(|error| offsets.locate(error))?;
        let required_level = stream.check_level(metadata.timeline(), &samples)?;
        // Last, so that a broken rule is named for what it is.
        let checksums = Checksums::read(source, &file, samples.in_decode_order().len())?;
        if announces_checksums && checksums.is_none() {
            return Err(Checksums::missing(header));
        }
        let metadata_json = String::from_utf8_lossy(&payload).into_owned();
        Ok(Self { metadata, metadata_json, stream, samples, required_level, checksums })
    }

    /// Full validation, given the source that was opened: every sample matches its checksum and
    /// holds one well-framed picture, and decoding can start at every key frame. Nothing is decoded.
    pub fn check_samples(&self, source: &dyn ReadAt) -> Result<()> {
        if let Some(checksums) = &self.checksums {
            checksums.check_all(source, self.samples.in_decode_order())?;
        }
        h264::check_samples(source, &self.stream, &self.samples)
    }

    /// Checks the bytes that were read for the sample of `frame` against its checksum, if it has one.
    pub fn check_sample_bytes(&self, frame: FrameIndex, bytes: &[u8]) -> Result<()> {
        let (Some(checksums), Some(position)) =
            (&self.checksums, self.samples.decode_position(frame))
        else {
            return Ok(());
        };
        checksums.check_bytes(position, &self.samples.in_decode_order()[position], bytes)
    }

    /// Whether the file has checksums. If so, its headers have matched theirs.
    pub fn has_checksums(&self) -> bool {
        self.checksums.is_some()
    }

    /// The layout, timing and colour.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The payload of the metadata box, as written.
    pub fn metadata_json(&self) -> &str {
        &self.metadata_json
    }

    /// The H.264 stream's parameters.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// Where each frame's bytes are.
    pub fn samples(&self) -> &SampleIndex {
        &self.samples
    }

    /// The lowest level that covers the stream. The declared one may be higher.
    pub fn required_level(&self) -> Level {
        self.required_level
    }

    /// The pixel memory of playing this asset with `surfaces` decoded frames in flight.
    pub fn memory(&self, surfaces: u32) -> MemoryEstimate {
        let picture = self.stream.coded_size().area() * 3 / 2;
        let kept = self.stream.buffered_frames().max(self.samples.reorder_depth());
        MemoryEstimate {
            decoder: picture * (u64::from(kept) + 1),
            surfaces: picture * u64::from(surfaces),
            output: self.metadata.layout().display_size().area() * 4,
        }
    }
}

/// Bytes of pixels by layer. A driver's alignment and working memory come on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryEstimate {
    /// The frames that the decoder keeps, and the one that it is writing.
    pub decoder: u64,
    /// Decoded frames on their way to the output.
    pub surfaces: u64,
    /// The display-size RGBA8 texture.
    pub output: u64,
}

impl MemoryEstimate {
    /// All layers together.
    pub fn total(&self) -> u64 {
        self.decoder + self.surfaces + self.output
    }
}
