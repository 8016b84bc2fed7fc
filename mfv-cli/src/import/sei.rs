//! Blanking SEI units that are broken. No pixel depends on one, but a decoder may stop at it.

use std::{
    fs::File,
    io::{Seek, SeekFrom, Write},
    ops::Range,
};

use anyhow::{Context, Result};
use h264_reader::rbsp::decode_nal;
use mfv_format::Boxes;

use crate::files::failure::cannot_write_temporary;

const SEI: u8 = 6;
/// Values of `payloadType` (H.264, D.1.1).
const FILLER: u8 = 3;
const USER_DATA: usize = 5;
/// User data starts with a UUID.
const UUID_BYTES: usize = 16;
const STOP_BIT: u8 = 0x80;

pub(super) fn is_broken(unit: &[u8]) -> bool {
    unit[0] & 0x1f == SEI && !decode_nal(unit).is_ok_and(|payload| is_whole(&payload))
}

/// Whether each message is as long as it says (7.3.2.3).
fn is_whole(payload: &[u8]) -> bool {
    let padding = payload.iter().rev().take_while(|&&byte| byte == 0).count();
    let Some(mut rest) = payload[..payload.len() - padding].strip_suffix(&[STOP_BIT]) else {
        return payload.is_empty();
    };
    while !rest.is_empty() {
        let (Some(kind), Some(size)) = (take_number(&mut rest), take_number(&mut rest)) else {
            return false;
        };
        let least = match kind {
            USER_DATA => UUID_BYTES,
            _ => usize::from(kind != usize::from(FILLER)),
        };
        if size < least || rest.split_off(..size).is_none() {
            return false;
        }
    }
    true
}

/// The sum of the bytes up to the first that is not 255.
fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    let last = bytes.iter().position(|&byte| byte != 0xff)?;
    Some(bytes.split_off(..=last)?.iter().map(|&byte| usize::from(byte)).sum())
}

/// Overwrites each unit with filler. `units` count from the start of the one `mdat`'s payload.
pub(super) fn blank(mut mp4: &File, units: &[Range<u64>]) -> Result<()> {
    let mut boxes = Boxes::top_level(mp4)?.map_while(Result::ok);
    let media = boxes.find(|header| &header.kind() == b"mdat").context("the copy has no media")?;
    for unit in units {
        mp4.seek(SeekFrom::Start(media.payload().start + unit.start))?;
        let filler = filler((unit.end - unit.start) as usize);
        mp4.write_all(&filler).map_err(cannot_write_temporary)?;
    }
    Ok(())
}

/// An SEI unit of `size` bytes that says nothing.
fn filler(size: usize) -> Vec<u8> {
    let mut unit = vec![SEI];
    while size >= unit.len() + 3 {
        // The last message takes what is left, which is never too little for one.
        let room = size - unit.len() - 3;
        let length = if room < 0xff { room } else { 0x80 };
        unit.extend([FILLER, length as u8]);
        unit.resize(unit.len() + length, 0xff);
    }
    unit.push(STOP_BIT);
    unit.resize(size, 0);
    unit
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filler_of_any_size_is_whole() {
        for size in 1..1000 {
            let unit = filler(size);
            assert!(unit.len() == size && !is_broken(&unit), "{unit:?}");
        }
    }

    #[test]
    fn a_message_that_is_cut_short_is_broken() {
        let whole = [&[SEI, 5, 17][..], &[9; 17], &[STOP_BIT]].concat();
        assert!(!is_broken(&whole));
        assert!((2..whole.len()).all(|size| is_broken(&whole[..size])));
        assert!(is_broken(&[SEI, 5, 2, 9, 9, STOP_BIT]));
    }
}
