//! The NAL units of each sample, checked by their headers.

use super::{
    parameter_sets::SeekCheck,
    sps::Sps,
    units::{IDR_SLICE, SLICE, SPS, Units},
};
use crate::{Error, ErrorKind, FrameIndex, ReadAt, Result, SampleIndex, Stream};

pub(crate) fn check_samples(
    source: &dyn ReadAt,
    stream: &Stream,
    index: &SampleIndex,
) -> Result<()> {
    let mut seeking = SeekCheck::new(stream);
    for (position, sample) in index.in_decode_order().iter().enumerate() {
        let location = format_args!("sample {position}");
        let is_key = index.is_key_frame(sample.frame);
        if is_key {
            seeking.start_gop();
        }
        let mut units = Units::of(source, stream, position, sample);
        let mut pictures = 0;
        while let Some(unit) = units.next()? {
            let at = unit.offset - stream.nal_length_size() as u64;
            let refuse = |kind, expected: &str, found: &str| {
                Err(Error::new(kind, location, expected, found).at(at))
            };
            match unit.kind() {
                SLICE if is_key => {
                    return refuse(ErrorKind::OpenGop, "an IDR picture", "another kind");
                }
                // A picture's first slice has `first_mb_in_slice` 0, which is coded as a single 1 bit.
                SLICE | IDR_SLICE => {
                    pictures += unit.head.get(1).map_or(0, |it| u32::from(it >> 7))
                }
                SPS => {
                    let sps = Sps::parse(&unit.read(source)?, &location);
                    if sps.map_err(|error| error.at(at))? != stream.sps {
                        return refuse(ErrorKind::UnsupportedStream, "the SPS in avcC", "another");
                    }
                }
                0x80.. => {
                    return refuse(ErrorKind::MalformedSample, "a NAL header", "its forbidden bit");
                }
                _ => {}
            }
            seeking.check(source, position, &unit)?;
        }
        if pictures != 1 {
            let error = Error::new(ErrorKind::MalformedSample, location, "one picture", pictures);
            return Err(error.at(sample.offset));
        }
    }
    Ok(())
}

/// What a writer must know of the samples to make the headers true.
pub(crate) struct Survey {
    /// The listed key frames but for those after the first that are no IDR. FFmpeg lists any
    /// I-frame of a stream with one reference frame.
    pub(crate) key_frames: Vec<FrameIndex>,
    /// Where the samples repeat an SPS.
    pub(crate) sps_offsets: Vec<u64>,
}

impl Survey {
    /// Fails if a seek would miss a parameter set, which readers do not look for in a file with
    /// checksums.
    pub(crate) fn of(source: &dyn ReadAt, stream: &Stream, index: &SampleIndex) -> Result<Self> {
        let mut survey = Self { key_frames: Vec::new(), sps_offsets: Vec::new() };
        let mut seeking = SeekCheck::new(stream);
        for (position, sample) in index.in_decode_order().iter().enumerate() {
            let units = || Units::of(source, stream, position, sample);
            if index.is_key_frame(sample.frame) && (position == 0 || !has_plain_slice(units())?) {
                survey.key_frames.push(sample.frame);
                seeking.start_gop();
            }
            let mut units = units();
            while let Some(unit) = units.next_whole()? {
                if unit.kind() == SPS && unit.head.len() > 3 {
                    survey.sps_offsets.push(unit.offset);
                }
                seeking.check(source, position, &unit)?;
            }
        }
        Ok(survey)
    }
}

fn has_plain_slice(mut units: Units) -> Result<bool> {
    while let Some(unit) = units.next_whole()? {
        if unit.kind() == SLICE {
            return Ok(true);
        }
    }
    Ok(false)
}
