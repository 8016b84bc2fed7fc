//! Files with several tracks: each is read into a table of its own.

use mfv_format::{Asset, Boxes, Error, ErrorKind};

use crate::builder::{Mp4, boxed};

/// The whole `trak` box of a file.
fn track_of(mp4: &Mp4) -> Vec<u8> {
    let bytes = mp4.bytes();
    let mut top_level = Boxes::top_level(&bytes).unwrap().map(Result::unwrap);
    let moov = top_level.find(|header| &header.kind() == b"moov").unwrap();
    let trak = moov.children(&bytes, 0).last().unwrap().unwrap();
    bytes[trak.offset() as usize..trak.payload().end as usize].to_vec()
}

fn refusal_with_added(tracks: Vec<u8>) -> Error {
    Asset::open(&Mp4::with(|mp4| mp4.added.push(("trak", tracks))).bytes()).unwrap_err()
}

#[test]
fn the_boxes_of_two_whole_tracks_are_not_taken_for_repeats() {
    let error = refusal_with_added(track_of(&Mp4::default()));
    assert_eq!((error.kind(), error.location()), (ErrorKind::UnsupportedTrack, "moov/trak"));
}

#[test]
fn a_repeat_within_the_second_track_is_found() {
    let repeating = Mp4::with(|mp4| mp4.added.push(("stts", boxed("stts", &[]))));
    let error = refusal_with_added(track_of(&repeating));
    assert_eq!(error.kind(), ErrorKind::MalformedBox);
    assert_eq!(error.location(), "moov/trak/mdia/minf/stbl/stts");
}

#[test]
fn a_flood_of_tracks_is_refused_at_the_second() {
    let track = track_of(&Mp4::default());
    let (flood, pair) = (refusal_with_added(track.repeat(1000)), refusal_with_added(track));
    assert_eq!(flood.to_string(), pair.to_string());
}

#[test]
fn a_movie_with_no_track_says_so() {
    let error = Asset::open(&Mp4::with(|mp4| mp4.replaced.push(("trak", None))).bytes());
    let error = error.unwrap_err();
    assert_eq!((error.kind(), error.location()), (ErrorKind::MissingBox, "moov/trak"));
}
