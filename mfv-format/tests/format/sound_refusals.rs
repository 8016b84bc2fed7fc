//! Every way that the format refuses sound.

use mfv_format::ErrorKind::{self, *};

use crate::{
    builder::{boxed, table, words},
    refusals::{Refusal, full_check},
    sound_builder::{SOUND_KEY, SoundMp4},
};

fn built(name: &'static str, kind: ErrorKind, change: impl FnOnce(&mut SoundMp4)) -> Refusal {
    Refusal { name, kind, bytes: SoundMp4::with(change).bytes() }
}

fn in_json() -> Vec<Refusal> {
    let edit = |name, kind, from, to: &str| built(name, kind, |mp4| mp4.video.edit_json(from, to));
    vec![
        edit("sound in version 1", UnsupportedTrack, "\"version\": 2", "\"version\": 1"),
        edit("a track that is not announced", UnsupportedTrack, "\"sound\"", "\"noise\""),
        edit("sound that is no object", InvalidField, SOUND_KEY, "\"sound\": \"boom.wav\""),
        edit("no priming", InvalidField, "priming", "delay"),
        edit("negative priming", InvalidField, "1024", "-1024"),
        edit("priming past the limit", LimitExceeded, "1024", "16385"),
        edit("32 kHz", UnsupportedSound, "48000", "32000"),
        edit("six channels", UnsupportedSound, "\"channels\": 2", "\"channels\": 6"),
        edit("mono for a stereo track", SoundMismatch, "\"channels\": 2", "\"channels\": 1"),
        edit("one sample short", SoundLengthMismatch, "9610", "9609"),
        edit("2^64 - 1 samples", SoundLengthMismatch, "9610", "18446744073709551615"),
        edit("twelve hours", LimitExceeded, "[30000, 1001]", "[1, 7200]"),
    ]
}

fn in_track() -> Vec<Refusal> {
    let config = |name, kind, bytes: &[u8]| built(name, kind, |mp4| mp4.config = bytes.into());
    let replaced =
        |name, kind, table, payload| built(name, kind, |mp4| mp4.replace(table, payload));
    let without = |name, kind, table| built(name, kind, |mp4| mp4.replaced.push((table, None)));
    vec![
        without("no sound track", MissingSound, "trak"),
        built("no packets", MissingSound, |mp4| mp4.packets = 0),
        built("third track", UnsupportedTrack, |mp4| {
            mp4.video.added.push(("trak", boxed("trak", &[])))
        }),
        replaced("subtitles", UnsupportedTrack, "hdlr", [&[0; 8][..], b"text"].concat()),
        replaced("sound in another file", UnsupportedTrack, "url ", words(&[0])),
        replaced("Opus", UnsupportedSound, "stsd", [words(&[0, 1]), boxed("Opus", &[])].concat()),
        replaced("QuickTime's entry", UnsupportedSound, "mp4a", words(&[0, 1, 1 << 16])),
        without("no esds", MissingBox, "esds"),
        replaced("descriptor past its box", BoxOverrun, "esds", vec![0, 0, 0, 0, 3, 99, 0]),
        replaced("another descriptor", MalformedBox, "esds", vec![0, 0, 0, 0, 9, 0]),
        config("HE-AAC", UnsupportedSound, &[0x2b, 0x11, 0x88, 0x00]),
        config("HE-AAC in an extension", UnsupportedSound, &[0x11, 0x90, 0x56, 0xe5, 0x80]),
        config("packets of 960", UnsupportedSound, &[0x11, 0x94]),
        config("a track of 5.1", UnsupportedSound, &[0x11, 0xb0]),
        config("half a configuration", UnsupportedSound, &[0x11]),
        config("a track at 44.1 kHz", SoundMismatch, &[0x12, 0x10]),
        replaced("another clock", UnevenSoundTimes, "mdhd", words(&[0, 0, 0, 90_000, 0, 0])),
        replaced("a gap", UnevenSoundTimes, "stts", table(&[[4, 1024], [1, 2048], [6, 1024]])),
        replaced("too few times", InconsistentTables, "stts", table(&[[10, 1024]])),
        replaced("too many packets", LimitExceeded, "stsz", words(&[0, 7, 2_000_001])),
        replaced("a huge packet", LimitExceeded, "stsz", words(&[0, 8193, 11])),
        replaced("an empty packet", MalformedSample, "stsz", words(&[0, 0, 2, 7, 0])),
        replaced("a packet past the file", SampleOverrun, "stsz", words(&[0, 8, 11])),
        without("priming left in", SoundEditMismatch, "edts"),
        replaced("another priming", SoundEditMismatch, "elst", table(&[[6006, 2112, 0x1_0000]])),
        replaced("late sound", SoundEditMismatch, "elst", table(&[[9, u32::MAX, 0x1_0000]])),
    ]
}

pub fn all() -> Vec<Refusal> {
    [in_json(), in_track()].into_iter().flatten().collect()
}

#[test]
fn each_broken_rule_of_sound_has_its_own_error() {
    full_check(&SoundMp4::with(|_| {}).bytes()).unwrap();
    let mut report = String::new();
    for Refusal { name, kind, bytes } in all() {
        let error = full_check(&bytes).expect_err(name);
        assert_eq!(error.kind(), kind, "{name}: {error}");
        assert!(error.offset().is_some_and(|offset| offset <= bytes.len() as u64), "{name}");
        report += &format!("{name}\n  [{}] {error}\n", kind.code());
    }
    insta::assert_snapshot!(report);
}
