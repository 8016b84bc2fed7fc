//! What a QuickTime or MP4 track says that FFmpeg does not pass on (ISO/IEC 14496-12).

use std::{fs::File, path::Path};

use anyhow::{Result, ensure};
use mfv_format::{BoxHeader, Boxes, ReadAt, Rect, Size};

/// The fields of a visual sample entry, before its boxes.
const SAMPLE_ENTRY_BYTES: u64 = 78;
/// No box that is read here has reason to be larger.
const MAX_PAYLOAD: u64 = 4 << 20;

/// The start of a box's payload; empty if it cannot be read.
pub(super) fn payload_of(file: &File, header: &BoxHeader) -> Vec<u8> {
    let payload = header.payload();
    let mut bytes = vec![0; (payload.end - payload.start).min(MAX_PAYLOAD) as usize];
    file.read_exact_at(&mut bytes, payload.start).map_or(Vec::new(), |()| bytes)
}

/// Damage is left for the demuxer to report.
fn all_of<'a>(boxes: Boxes<'a>, kind: &'a [u8; 4]) -> impl Iterator<Item = BoxHeader> + 'a {
    boxes.map_while(Result::ok).filter(move |header| &header.kind() == kind)
}

fn descend(file: &File, from: BoxHeader, path: &[&[u8; 4]]) -> Option<BoxHeader> {
    path.iter().try_fold(from, |parent, kind| all_of(parent.children(file, 0), kind).next())
}

/// Refuses an edit that changes the speed, and gives the payload of the track's `clap`.
pub(super) fn read_track(path: &Path, stream: usize) -> Result<Option<Vec<u8>>> {
    let file = &File::open(path)?;
    let moov = all_of(Boxes::top_level(file)?, b"moov").next();
    let Some(track) = moov.and_then(|moov| all_of(moov.children(file, 0), b"trak").nth(stream))
    else {
        return Ok(None);
    };
    if let Some(edits) = descend(file, track, &[b"edts", b"elst"]) {
        check_edits(&payload_of(file, &edits))?;
    }
    let entries = descend(file, track, &[b"mdia", b"minf", b"stbl", b"stsd"]);
    let entry = entries.and_then(|entries| entries.children(file, 8).next()?.ok());
    let aperture =
        entry.and_then(|entry| all_of(entry.children(file, SAMPLE_ENTRY_BYTES), b"clap").next());
    Ok(aperture.map(|aperture| payload_of(file, &aperture)))
}

/// FFmpeg plays every edit at normal speed.
fn check_edits(list: &[u8]) -> Result<()> {
    const NORMAL: i32 = 1 << 16;
    let time_bytes = if list.first() == Some(&1) { 8 } else { 4 };
    let edits = list.get(8..).unwrap_or_default().chunks_exact(2 * time_bytes + 4);
    // An edit that starts at -1 is a pause before the picture.
    let shown =
        edits.filter(|edit| edit[time_bytes..2 * time_bytes].iter().any(|&byte| byte != 0xff));
    let rates =
        Vec::from_iter(shown.filter_map(|edit| Some(i32::from_be_bytes(*edit.last_chunk()?))));
    for &rate in &rates {
        // Some writers leave a lone edit's rate at 0, or put its 1 in the wrong half.
        ensure!(
            rate == NORMAL || rate == 1 || rates == [0],
            "an edit in the file plays the video at {} times its speed, which cannot be followed. \
             Export it again with the speed applied",
            f64::from(rate) / f64::from(NORMAL)
        );
    }
    Ok(())
}

/// The part of a picture that a `clap` keeps: a size, and its offset from the centre.
pub(super) fn clean_aperture(clap: &[u8], size: Size) -> Option<Rect> {
    let (fields, _) = clap.get(..32)?.as_chunks::<4>();
    let [width, height, across, down] = [0, 2, 4, 6].map(|at| {
        f64::from(i32::from_be_bytes(fields[at])) / f64::from(u32::from_be_bytes(fields[at + 1]))
    });
    let span = |length: f64, offset: f64, whole: u32| {
        let (length, whole) = (length.round(), f64::from(whole));
        let start = ((whole - length) / 2.0 + offset).floor();
        (length >= 1.0 && start >= 0.0 && start + length <= whole)
            .then_some((start as u32, length as u32))
    };
    let ((x, width), (y, height)) =
        span(width, across, size.width).zip(span(height, down, size.height))?;
    Some(Rect::new(x, y, width, height))
}
