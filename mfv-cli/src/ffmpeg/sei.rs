//! Taking the SEI units out of an H.264 or HEVC packet.

const START_CODE: [u8; 3] = [0, 0, 1];

/// `None` if it has none. `configuration` is the stream's `avcC` or `hvcC`, or else Annex B.
pub(super) fn without_sei(packet: &[u8], configuration: &[u8], is_hevc: bool) -> Option<Vec<u8>> {
    let length_bytes = match configuration {
        [1, ..] => Some(usize::from(configuration.get(if is_hevc { 21 } else { 4 })? & 3) + 1),
        _ => None,
    };
    let (mut kept, mut rest) = (Vec::new(), packet);
    while !rest.is_empty() {
        let (header_at, end) = match length_bytes {
            Some(bytes) => {
                let length =
                    rest.get(..bytes)?.iter().fold(0, |size, &byte| size << 8 | usize::from(byte));
                (bytes, bytes + length)
            }
            None => {
                let header_at = memchr::memmem::find(rest, &START_CODE)? + START_CODE.len();
                let next = memchr::memmem::find(&rest[header_at..], &START_CODE);
                (header_at, next.map_or(rest.len(), |next| header_at + next))
            }
        };
        let unit = rest.split_off(..end)?;
        let header = *unit.get(header_at)?;
        let is_sei = if is_hevc { matches!(header >> 1, 39 | 40) } else { header & 0x1f == 6 };
        if !is_sei {
            kept.extend(unit);
        }
    }
    (kept.len() < packet.len() && !kept.is_empty()).then_some(kept)
}
