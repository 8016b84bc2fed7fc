//! Frame names with a placeholder for the number.

use std::{ffi::OsStr, path::Path};

use super::{folded, number};

/// `fx_%04d.png`, `fx_%d.png` or `fx_####.png`.
pub(super) struct Pattern {
    pub(super) prefix: Vec<u8>,
    digits: usize,
    suffix: Vec<u8>,
}

impl Pattern {
    /// A file that exists is itself, whatever its name holds.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let (name, _) = folded(path.file_name().filter(|_| !path.exists())?.as_encoded_bytes());
        let placeholder = |at: usize| {
            let run = |from: usize, is: fn(&u8) -> bool| {
                name[from..].iter().take_while(|byte| is(byte)).count()
            };
            if name[at] == b'#' && (at == 0 || name[at - 1] != b'#') {
                let hashes = run(at, |byte| *byte == b'#');
                return Some((at, at + hashes, hashes));
            }
            let end = at + 1 + run(at + 1, u8::is_ascii_digit);
            let digits = number(&name[at + 1..end]).unwrap_or(1).try_into().ok()?;
            (name[at] == b'%' && name.get(end) == Some(&b'd')).then_some((at, end + 1, digits))
        };
        let (start, end, digits) = (0..name.len()).rev().find_map(placeholder)?;
        Some(Self { prefix: name[..start].to_vec(), digits, suffix: name[end..].to_vec() })
    }

    pub(super) fn number_in(&self, name: &OsStr) -> Option<i128> {
        let (name, _) = folded(name.as_encoded_bytes());
        let between = |prefix: &[u8], suffix: &[u8]| {
            let digits = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
            let signed =
                digits.strip_prefix(b"-").map_or(number(digits), |rest| Some(-number(rest)?));
            signed.filter(|_| digits.len() >= self.digits)
        };
        // A percent sign may be written as it is, or doubled as FFmpeg asks.
        let single = |text: &[u8]| String::from_utf8_lossy(text).replace("%%", "%").into_bytes();
        between(&self.prefix, &self.suffix)
            .or_else(|| between(&single(&self.prefix), &single(&self.suffix)))
    }
}
