//! Alpha that FFmpeg's usual decoders drop without a word.

use anyhow::{Result, bail};
use mfv_format::NalUnits;

use super::{heif::Heif, scan::TrackPackets};
use crate::ffmpeg::Decoder;

const ALPHA_CHANNEL_INFO: u8 = 165;
const STEREO_DISPLAY_INFO: u8 = 176;

fn has_webm_alpha(packets: &TrackPackets) -> bool {
    packets.has_alpha_blocks
        && (packets.track.flags_alpha || matches!(packets.track.codec, "vp8" | "vp9"))
}

/// The decoder that keeps this stream's alpha, when the usual one would not.
pub(super) fn decoder_for(packets: &TrackPackets) -> Option<&'static str> {
    let name = match packets.track.codec {
        "vp8" => "libvpx",
        "vp9" => "libvpx-vp9",
        _ => return None,
    };
    (has_webm_alpha(packets) && Decoder::exists(name)).then_some(name)
}

/// For a stream whose decoded frames have no alpha: refuses it if the file has some.
pub(super) fn check_none_is_lost(packets: &TrackPackets, heif: &Heif) -> Result<()> {
    let codec = packets.track.codec;
    let place = if heif.has_alpha {
        "in an auxiliary image"
    } else if has_webm_alpha(packets) {
        "beside each frame"
    } else if codec == "hevc" && has_hevc_alpha(packets) {
        "in an auxiliary layer"
    } else if codec == "dnxhd" && packets.first_bytes.get(7).is_some_and(|flags| flags & 1 != 0) {
        "in a fourth channel"
    } else {
        return Ok(());
    };
    bail!(
        "this {codec} file has alpha {place}, which this FFmpeg cannot decode. Export ProRes 4444 or \
         PNG files, or drop the alpha with --source-alpha none"
    )
}

/// HEVC says so in `alpha_channel_use_idc` (H.265, F.14.3.8), and Apple's encoder does by default.
pub(super) fn is_premultiplied(packets: &TrackPackets) -> bool {
    packets.track.codec == "hevc"
        && hevc_units(packets).any(|unit| {
            sei_message(unit, ALPHA_CHANNEL_INFO)
                .and_then(<[u8]>::first)
                .is_some_and(|first| first >> 4 == 1)
        })
}

/// A second layer is alpha, unless it is the other eye of a stereo pair.
fn has_hevc_alpha(packets: &TrackPackets) -> bool {
    let has = |kind| hevc_units(packets).any(|unit| sei_message(unit, kind).is_some());
    let is_layered = hevc_units(packets).any(|unit| unit[0] & 1 != 0 || unit[1] >> 3 != 0);
    has(ALPHA_CHANNEL_INFO) || is_layered && !has(STEREO_DISPLAY_INFO)
}

/// The payload of the first message of a prefix SEI unit, if it is of this kind.
fn sei_message(unit: &[u8], kind: u8) -> Option<&[u8]> {
    const PREFIX_SEI: u8 = 39;
    (unit[0] >> 1 == PREFIX_SEI && unit.get(2) == Some(&kind)).then(|| unit.get(4..))?
}

/// The NAL units of the stream's configuration and first packet, each with its two header bytes.
fn hevc_units(packets: &TrackPackets) -> impl Iterator<Item = &[u8]> {
    let (configuration, packet) = (&packets.track.extradata[..], &packets.first_bytes[..]);
    let mut units = Vec::new();
    match configuration.split_at_checked(23).filter(|_| configuration[0] == 1) {
        // An `hvcC` record (ISO/IEC 14496-15, 8.3.3): arrays of units, and a length size.
        Some((header, mut arrays)) => {
            while let Some((&[_, high, low], rest)) = arrays.split_first_chunk() {
                let mut array = NalUnits::length_prefixed(rest, 2);
                units.extend(array.by_ref().take(u16::from_be_bytes([high, low]).into()));
                arrays = array.rest();
            }
            units.extend(NalUnits::length_prefixed(packet, usize::from(header[21] & 3) + 1));
        }
        None => units.extend(NalUnits::annex_b(packet)),
    }
    // Only the packet's start is at hand, so the last unit may be cut short.
    units.into_iter().map(|unit| unit.bytes).filter(|unit| unit.len() >= 2)
}
