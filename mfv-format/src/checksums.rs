//! The checksum box. H.264 has no checksum of its own, and most damage decodes to a wrong picture.

use std::{io, ops::Range};

use crate::{
    BoxHeader, Error, ErrorKind, ReadAt, Result, Sample,
    container::{Fields, Structure},
};

/// The metadata key that says that a file has the box. Any plainer name may be somebody's own key
/// in a file that has none.
pub(crate) const CHECKSUMS_KEY: &str = "checksums-7bc1adff-418d-4879-8d2b-2ad95de1cc2b";

const READ_BYTES: u64 = 256 << 10;

/// The CRC-32C of each sample, in decode order.
#[derive(Clone, Debug)]
pub(crate) struct Checksums(Vec<u32>);

impl Checksums {
    pub(crate) fn of(source: &dyn ReadAt, samples: &[Sample]) -> Result<Self> {
        let sums = samples.iter().map(|sample| sum_of(0, source, sample.range()));
        Ok(Self(sums.collect::<io::Result<_>>()?))
    }

    /// Reads the box, if there is one, and checks the headers against it.
    pub(crate) fn read(
        source: &dyn ReadAt,
        file: &Structure,
        sample_count: usize,
    ) -> Result<Option<Self>> {
        let Some(header) = file.checksum_box()? else { return Ok(None) };
        let size = Self::payload_size(sample_count);
        if header.payload_size() != size {
            let expected = format!("{size} bytes of checksums");
            return Err(header.error(ErrorKind::MalformedBox, expected, header.payload_size()));
        }
        let mut found = 0;
        for covered in file.header_boxes()? {
            found = sum_of(found, source, covered.offset()..covered.payload().end)?;
        }
        found = sum_of(found, source, header.payload().start + 4..header.payload().end)?;

        let mut fields = Fields::of(source, header);
        let stored = fields.u32()?;
        if found != stored {
            return Err(mismatch("headers", stored, found).at(header.offset()));
        }
        Ok(Some(Self((0..sample_count).map(|_| fields.u32()).collect::<Result<_>>()?)))
    }

    /// For a file whose metadata announces a box that is not there.
    pub(crate) fn missing(metadata_box: &BoxHeader) -> Error {
        let expected = "the checksum box that the metadata announces";
        metadata_box.error(ErrorKind::MissingChecksums, expected, "none")
    }

    pub(crate) fn payload_size(sample_count: usize) -> u64 {
        4 + 4 * sample_count as u64
    }

    /// `headers` are the whole `ftyp`, metadata and `moov` boxes.
    pub(crate) fn payload(&self, headers: [&[u8]; 3]) -> Vec<u8> {
        let table = Vec::from_iter(self.0.iter().flat_map(|sum| sum.to_be_bytes()));
        let sum = headers.into_iter().chain([&table[..]]).fold(0, crc32c::crc32c_append);
        [&sum.to_be_bytes()[..], &table].concat()
    }

    pub(crate) fn check_bytes(&self, position: usize, sample: &Sample, bytes: &[u8]) -> Result<()> {
        self.compare(position, sample, crc32c::crc32c(bytes))
    }

    pub(crate) fn check_all(&self, source: &dyn ReadAt, samples: &[Sample]) -> Result<()> {
        for (position, sample) in samples.iter().enumerate() {
            self.compare(position, sample, sum_of(0, source, sample.range())?)?;
        }
        Ok(())
    }

    fn compare(&self, position: usize, sample: &Sample, found: u32) -> Result<()> {
        let stored = self.0[position];
        if found == stored {
            return Ok(());
        }
        Err(mismatch(&format!("sample {position}"), stored, found).at(sample.offset))
    }
}

fn mismatch(location: &str, stored: u32, found: u32) -> Error {
    let expected = format!("the checksum {stored:08x}");
    Error::new(ErrorKind::ChecksumMismatch, location, expected, format!("{found:08x}"))
}

/// Goes on from `sum`. It reads in parts, since a file may claim a range of any length.
fn sum_of(mut sum: u32, source: &dyn ReadAt, range: Range<u64>) -> io::Result<u32> {
    let mut buffer = vec![0; READ_BYTES.min(range.end - range.start) as usize];
    for start in range.clone().step_by(READ_BYTES as usize) {
        let part = &mut buffer[..READ_BYTES.min(range.end - start) as usize];
        source.read_exact_at(part, start)?;
        sum = crc32c::crc32c_append(sum, part);
    }
    Ok(sum)
}
