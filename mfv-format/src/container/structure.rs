//! One pass over the box tree that finds the boxes a reader needs.

use std::ops::Range;

use super::{BoxHeader, Boxes};
use crate::{
    Error, ErrorKind, METADATA_UUID, ReadAt, Result,
    checksums::CHECKSUMS_UUID,
    limits::{MAX_FRAMES, MAX_MOOV_BYTES},
};

const CONTAINERS: [&[u8; 4]; 8] =
    [b"moov", b"trak", b"edts", b"mdia", b"minf", b"dinf", b"stbl", b"udta"];

/// The boxes that may stand only once, each with its parent.
const SINGLE_BOXES: [(&[u8; 4], &str); 21] = [
    (b"ftyp", ""),
    (b"moov", ""),
    (b"mvhd", "moov"),
    (b"trak", "moov"),
    (b"tkhd", "moov/trak"),
    (b"elst", "moov/trak/edts"),
    (b"mdia", "moov/trak"),
    (b"mdhd", "moov/trak/mdia"),
    (b"hdlr", "moov/trak/mdia"),
    (b"minf", "moov/trak/mdia"),
    (b"dref", "moov/trak/mdia/minf/dinf"),
    (b"stbl", "moov/trak/mdia/minf"),
    (b"stsd", SAMPLE_TABLE),
    (b"stts", SAMPLE_TABLE),
    (b"ctts", SAMPLE_TABLE),
    (b"stss", SAMPLE_TABLE),
    (b"stsc", SAMPLE_TABLE),
    (b"stsz", SAMPLE_TABLE),
    (b"stz2", SAMPLE_TABLE),
    (b"stco", SAMPLE_TABLE),
    (b"co64", SAMPLE_TABLE),
];
const SAMPLE_TABLE: &str = "moov/trak/mdia/minf/stbl";

/// Where things are in a file whose boxes all fit their parents.
#[derive(Default)]
pub(crate) struct Structure {
    single_boxes: Vec<BoxHeader>,
    metadata_boxes: Vec<BoxHeader>,
    checksum_boxes: Vec<BoxHeader>,
    /// The payload of each `mdat` that has one, in file order.
    pub(super) media: Vec<Range<u64>>,
    /// Why this is no single plain track. A file with no metadata has a plainer fault to report.
    pub(super) track_fault: Option<(BoxHeader, &'static str, &'static str)>,
    file_size: u64,
}

impl Structure {
    pub(crate) fn read(source: &dyn ReadAt) -> Result<Self> {
        let mut structure = Self { file_size: source.size()?, ..Self::default() };
        let outcome = structure.visit(source, Boxes::top_level(source)?);
        let is_mp4 = structure.find(b"ftyp").or(structure.find(b"moov")).is_some();
        match outcome {
            Err(error) if is_mp4 || error.kind() == ErrorKind::Io => Err(error),
            Err(error) if starts_like_mp4(source) => Err(error),
            Ok(()) if is_mp4 => Ok(structure),
            _ => {
                let found = if structure.file_size == 0 { "an empty file" } else { "other data" };
                Err(Error::new(ErrorKind::NotMp4, "file", "MP4 boxes", found).at(0))
            }
        }
    }

    fn visit(&mut self, source: &dyn ReadAt, boxes: Boxes) -> Result<()> {
        for header in boxes {
            let header = header?;
            self.record(&header)?;
            if CONTAINERS.contains(&&header.kind()) {
                self.visit(source, header.children(source, 0))?;
            }
        }
        Ok(())
    }

    fn record(&mut self, header: &BoxHeader) -> Result<()> {
        let (kind, size) = (header.kind(), header.payload_size());
        let is_top_level = header.path().kinds().len() == 1;
        match &kind {
            b"moov" if size > MAX_MOOV_BYTES => {
                let expected = format!("at most {MAX_MOOV_BYTES} bytes");
                return Err(header.error(ErrorKind::LimitExceeded, expected, size));
            }
            b"mdat" if is_top_level && size > 0 => {
                if self.media.len() == MAX_FRAMES as usize {
                    let expected = format!("at most {MAX_FRAMES} mdat boxes");
                    return Err(header.error(ErrorKind::LimitExceeded, expected, "more"));
                }
                self.media.push(header.payload());
            }
            b"uuid" if is_top_level && header.extended_type() == Some(METADATA_UUID) => {
                self.metadata_boxes.truncate(1);
                self.metadata_boxes.push(*header);
            }
            b"uuid" if is_top_level && header.extended_type() == Some(CHECKSUMS_UUID) => {
                self.checksum_boxes.truncate(1);
                self.checksum_boxes.push(*header);
            }
            b"moof" | b"mvex" => {
                self.track_fault.get_or_insert((*header, "no fragments", "a fragmented file"));
            }
            _ => {}
        }
        if !is_single(header) {
            return Ok(());
        }
        if self.find(&kind).is_none() {
            self.single_boxes.push(*header);
        } else if &kind == b"trak" {
            self.track_fault.get_or_insert((*header, "one track", "a second track"));
        } else if self.track_fault.is_none() {
            return Err(header.error(ErrorKind::MalformedBox, "one such box", "a second"));
        }
        Ok(())
    }

    pub(crate) fn metadata_box(&self) -> Result<&BoxHeader> {
        match &self.metadata_boxes[..] {
            [only] => Ok(only),
            [first, second] => Err(second.error(
                ErrorKind::DuplicateMetadata,
                "one MFV box",
                format!("another at byte {}", first.offset()),
            )),
            _ => {
                let error =
                    Error::new(ErrorKind::MissingMetadata, "uuid", "one MFV box", "a plain MP4");
                Err(error.at(self.file_size))
            }
        }
    }

    pub(crate) fn checksum_box(&self) -> Result<Option<&BoxHeader>> {
        match self.checksum_boxes.get(1) {
            Some(second) => {
                Err(second.error(ErrorKind::MalformedBox, "one checksum box", "a second"))
            }
            None => Ok(self.checksum_boxes.first()),
        }
    }

    /// The boxes that the headers' checksum covers, in its order.
    pub(crate) fn header_boxes(&self) -> Result<[&BoxHeader; 3]> {
        Ok([self.require(b"ftyp")?, self.metadata_box()?, self.require(b"moov")?])
    }

    pub(super) fn find(&self, kind: &[u8; 4]) -> Option<&BoxHeader> {
        self.single_boxes.iter().find(|header| header.kind() == *kind)
    }

    pub(super) fn require(&self, kind: &[u8; 4]) -> Result<&BoxHeader> {
        self.find(kind).ok_or_else(|| {
            let parent = parent_of(kind).unwrap_or_default();
            let path = format!("{parent}/{}", kind.escape_ascii());
            let nearest =
                parent.rsplit('/').find_map(|name| self.find(name.as_bytes().try_into().ok()?));
            Error::new(ErrorKind::MissingBox, path.trim_start_matches('/'), "this box", "none")
                .at(nearest.map_or(self.file_size, BoxHeader::offset))
        })
    }

    /// Which entry of `media` holds all of `bytes`.
    pub(super) fn media_holding(&self, bytes: Range<u64>) -> Option<usize> {
        let index =
            self.media.partition_point(|media| media.start <= bytes.start).checked_sub(1)?;
        (bytes.end <= self.media[index].end).then_some(index)
    }
}

fn parent_of(kind: &[u8; 4]) -> Option<&'static str> {
    SINGLE_BOXES.iter().find(|(known, _)| *known == kind).map(|(_, parent)| *parent)
}

fn is_single(header: &BoxHeader) -> bool {
    let ancestors = header.path().kinds().iter().rev().skip(1).map(|kind| &kind[..]);
    parent_of(&header.kind())
        .is_some_and(|parent| parent.rsplit_terminator('/').map(str::as_bytes).eq(ancestors))
}

/// Tells an MP4 whose first box is broken from a file of another kind.
fn starts_like_mp4(source: &dyn ReadAt) -> bool {
    let mut kind = [0; 4];
    source.read_exact_at(&mut kind, 4).is_ok()
        && [b"ftyp", b"moov", b"mdat", b"uuid", b"free"].contains(&&kind)
}
