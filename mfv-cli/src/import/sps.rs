//! Mending H.264's sequence parameter sets without touching a coded picture.

use h264_reader::{
    nal::{
        NalHeader, WritableNal,
        sps::{ColourDescription, SeqParameterSet, VideoFormat, VideoSignalType},
    },
    rbsp::{BitReader, decode_nal},
};
use mfv_format::{Color, ColorMatrix, ColorRange, Level, NalUnits};

const SPS: u8 = 7;
/// Code points of ITU-T H.273.
const BT709: u8 = 1;
const UNSPECIFIED: u8 = 2;
const BT601: u8 = 6;

/// The payload of an `avcC` box (ISO/IEC 14496-15, 5.3.3).
pub(super) struct Configuration<'a>(&'a [u8]);

impl<'a> Configuration<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Option<Self> {
        (bytes.len() > 11 && bytes[0] == 1).then_some(Self(bytes))
    }

    /// As the first SPS has it.
    pub(super) fn level_idc(&self) -> u8 {
        self.0[11]
    }

    pub(super) fn nal_length_size(&self) -> usize {
        usize::from(self.0[4] & 3) + 1
    }

    /// The same with `color` in each SPS, or `None` if one could not be written back faithfully.
    pub(super) fn tagged(&self, color: Color) -> Option<Vec<u8>> {
        let (head, rest) = self.0.split_at(6);
        let mut sets = NalUnits::length_prefixed(rest, 2);
        let mut tagged = head.to_vec();
        for _ in 0..head[5] & 0x1f {
            let set = sets.next().filter(|set| set.is_whole)?;
            let nal = tagged_sps(set.bytes, color)?;
            tagged.extend(u16::try_from(nal.len()).ok()?.to_be_bytes());
            tagged.extend(nal);
        }
        Some([&tagged, sets.rest()].concat())
    }
}

fn tagged_sps(nal: &[u8], color: Color) -> Option<Vec<u8>> {
    // The parser refuses an SPS whose level is false.
    let (header, level_idc) = (NalHeader::new(*nal.first()?).ok()?, *nal.get(3)?);
    let unlimited = [&nal[..3], &[Level::MAX.idc()], &nal[4..]].concat();
    let mut sps =
        SeqParameterSet::from_bits(BitReader::new(&*decode_nal(&unlimited).ok()?)).ok()?;
    sps.level_idc = level_idc;
    if sps.to_vec_with_header(header) != nal {
        return None;
    }
    let signal = &mut sps.vui_parameters.get_or_insert_default().video_signal_type;
    let old = signal.as_ref().and_then(|signal| signal.colour_description.as_ref());
    let or_709 = |code: Option<u8>| code.filter(|&code| code != UNSPECIFIED).unwrap_or(BT709);
    let matrix = old.map(|old| old.matrix_coefficients);
    let description = ColourDescription {
        colour_primaries: or_709(old.map(|old| old.colour_primaries)),
        transfer_characteristics: or_709(old.map(|old| old.transfer_characteristics)),
        matrix_coefficients: match color.matrix {
            // It has two codes.
            ColorMatrix::Bt601 => matrix.filter(|&code| code == 5).unwrap_or(BT601),
            _ => BT709,
        },
    };
    *signal = Some(VideoSignalType {
        video_format: signal
            .as_ref()
            .map_or(VideoFormat::Unspecified, |old| old.video_format.clone()),
        video_full_range_flag: color.range == ColorRange::Full,
        colour_description: Some(description),
    });
    Some(sps.to_vec_with_header(header))
}

pub(super) fn is_sps(unit: &[u8]) -> bool {
    unit[0] & 0x1f == SPS
}
