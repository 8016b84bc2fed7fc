//! Taking the SEI units out of an H.264 or HEVC packet.

use mfv_format::NalUnits;

/// `None` if it has none. `configuration` is the stream's `avcC` or `hvcC`, or else Annex B.
pub(super) fn without_sei(packet: &[u8], configuration: &[u8], is_hevc: bool) -> Option<Vec<u8>> {
    let units = match configuration {
        [1, ..] => {
            let length_size = usize::from(configuration.get(if is_hevc { 21 } else { 4 })? & 3) + 1;
            NalUnits::length_prefixed(packet, length_size)
        }
        _ => NalUnits::annex_b(packet),
    };
    let mut kept = Vec::new();
    let mut start = 0;
    for unit in units {
        let header = *unit.bytes.first().filter(|_| unit.is_whole)?;
        let is_sei = if is_hevc { matches!(header >> 1, 39 | 40) } else { header & 0x1f == 6 };
        let end = unit.range().end;
        if !is_sei {
            // With the length or start code before it.
            kept.extend(&packet[start..end]);
        }
        start = end;
    }
    (kept.len() < packet.len() && !kept.is_empty()).then_some(kept)
}
