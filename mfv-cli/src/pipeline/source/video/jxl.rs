//! Whether a JPEG XL file is an animation (ISO/IEC 18181-1, D.2 and D.3). FFmpeg's decoder for
//! stills would give its first frame alone.

const SIGNATURE: [u8; 2] = [0xff, 0x0a];

/// Least significant bit first.
struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    fn take(&mut self, count: usize) -> usize {
        let bit =
            |at: usize| self.bytes.get(at / 8).map_or(0, |byte| usize::from(byte >> (at % 8) & 1));
        let value = (0..count).map(|index| bit(self.at + index) << index).sum();
        self.at += count;
        value
    }

    /// A number whose first two bits pick one of these lengths.
    fn skip_number(&mut self, lengths: [usize; 4]) {
        let choice = self.take(2);
        self.at += lengths[choice];
    }

    /// A height, and a ratio or else a width, in eighths if the first bit says so.
    fn skip_size(&mut self, skip_side: fn(&mut Self, bool)) {
        let is_in_eighths = self.take(1) == 1;
        skip_side(self, is_in_eighths);
        if self.take(3) == 0 {
            skip_side(self, is_in_eighths);
        }
    }

    fn skip_side(&mut self, is_in_eighths: bool) {
        if is_in_eighths { self.at += 5 } else { self.skip_number([9, 13, 18, 30]) }
    }

    fn skip_preview_side(&mut self, is_in_eighths: bool) {
        self.skip_number(if is_in_eighths { [0, 0, 5, 9] } else { [6, 8, 10, 12] });
    }
}

pub(super) fn is_animation(file: &[u8]) -> bool {
    let boxed =
        |kind: &[u8], fields: usize| memchr::memmem::find(file, kind).map(|at| at + 4 + fields);
    let starts = [Some(0), boxed(b"jxlc", 0), boxed(b"jxlp", 4)];
    let stream =
        starts.into_iter().flatten().find_map(|at| file.get(at..)?.strip_prefix(&SIGNATURE));
    let Some(bytes) = stream else { return false };
    let mut bits = Bits { bytes, at: 0 };
    bits.skip_size(Bits::skip_side);
    let has_extra_fields = bits.take(1) == 0 && bits.take(1) == 1;
    if !has_extra_fields {
        return false;
    }
    // The orientation, an intrinsic size and a preview come first.
    bits.take(3);
    for skip_side in [Bits::skip_side, Bits::skip_preview_side] {
        if bits.take(1) == 1 {
            bits.skip_size(skip_side);
        }
    }
    bits.take(1) == 1
}
