//! The NAL units of a sample, as decoders want them.

#[cfg(any(system_decoder, vulkan_video, all(test, mobile_fakes)))]
use h264_reader::nal::{Nal, RefNal, sps::SeqParameterSet};
use mfv_format::{NalUnits, ParameterSets, Stream};

const START_CODE: [u8; 4] = [0, 0, 0, 1];

/// Whether a NAL unit is a slice of a picture (H.264, table 7-1).
pub(crate) fn is_slice(unit: &[u8]) -> bool {
    matches!(unit[0] & 0x1f, 1 | 5)
}

/// Whether a NAL unit is an SPS or a PPS.
pub(crate) fn is_parameter_set(unit: &[u8]) -> bool {
    matches!(unit[0] & 0x1f, 7 | 8)
}

/// Whether a NAL unit is supplemental information, which no pixel depends on.
pub(crate) fn is_sei(unit: &[u8]) -> bool {
    unit[0] & 0x1f == 6
}

/// Whether other pictures may be predicted from this one: `nal_ref_idc` is not 0 (7.4.1).
pub(crate) fn is_reference(sample: &[u8], prefix: usize) -> Result<bool, &'static str> {
    let mut reference = None;
    for unit in NalUnits::length_prefixed(sample, prefix) {
        if !unit.is_whole {
            return Err("a NAL unit does not fit in its sample");
        }
        if is_slice(unit.bytes) {
            *reference.get_or_insert(false) |= unit.bytes[0] & 0x60 != 0;
        }
    }
    reference.ok_or("the sample holds no picture")
}

#[cfg(any(system_decoder, vulkan_video, all(test, mobile_fakes)))]
fn first_sps(stream: &Stream) -> Option<SeqParameterSet> {
    let set = stream.sequence_parameter_sets().next()?;
    SeqParameterSet::from_bits(RefNal::new(set, &[], true).rbsp_bits()).ok()
}

/// The columns and rows that are cropped at the left and the top.
#[cfg(any(system_decoder, vulkan_video, all(test, mobile_fakes)))]
pub(crate) fn crop_origin(stream: &Stream) -> [u32; 2] {
    let crop = first_sps(stream).and_then(|sps| sps.frame_cropping);
    crop.map_or([0; 2], |crop| [crop.left_offset * 2, crop.top_offset * 2])
}

/// What a decoder takes the range to be (E.2.1). Only the metadata says what the levels mean.
#[cfg(any(video_toolbox, all(test, fake_apple)))]
pub(crate) fn is_full_range(stream: &Stream) -> bool {
    let signal = first_sps(stream).and_then(|sps| sps.vui_parameters?.video_signal_type);
    signal.is_some_and(|signal| signal.video_full_range_flag)
}

/// Rewrites a sample with start codes, after any parameter sets. SEI is left out, as a decoder may
/// take a bad one for damage.
pub(crate) fn to_annex_b(
    sample: &[u8],
    stream: &Stream,
    sets: Option<&ParameterSets>,
    out: &mut Vec<u8>,
) {
    let units = NalUnits::length_prefixed(sample, stream.nal_length_size()).whole();
    let units = units.filter(|unit| !is_sei(unit));
    out.clear();
    for unit in sets.into_iter().flat_map(ParameterSets::units).chain(units) {
        out.extend_from_slice(&START_CODE);
        out.extend_from_slice(unit);
    }
}
