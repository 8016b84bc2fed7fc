//! Version 2: the sound track, read and written.

use std::fs;

use mfv_format::{
    Asset, Boxes, ErrorKind, FrameIndex, Metadata, Packet, SoundSource, inject, inject_with_sound,
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    builder::{EXAMPLE, Mp4},
    checksums::crc32c,
    refusals::full_check,
    sound_builder::{SOUND_KEY, SoundMp4},
};

fn frozen() -> Vec<u8> {
    fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/v2/beacon.mfv")).unwrap()
}

fn packets_of(bytes: &[u8]) -> Vec<&[u8]> {
    let asset = Asset::open(&bytes).unwrap();
    let packets = asset.sound().unwrap().packets().iter();
    packets.map(|packet| &bytes[packet.offset as usize..][..packet.size as usize]).collect()
}

fn samples_of(bytes: &[u8]) -> Vec<&[u8]> {
    let asset = Asset::open(&bytes).unwrap();
    let samples = asset.samples().in_decode_order().iter();
    samples.map(|sample| &bytes[sample.offset as usize..][..sample.size as usize]).collect()
}

#[test]
fn the_version_2_fixture_opens_whole_with_its_exact_contents() {
    let bytes = frozen();
    assert_eq!((bytes.len(), u32::from_be_bytes(crc32c(&bytes))), (35_784, 0xe13d_878c));
    full_check(&bytes).unwrap();
    let asset = Asset::open(&bytes).unwrap();
    let metadata = asset.metadata();
    let sound = metadata.sound().unwrap();
    assert_eq!((metadata.version(), metadata.timeline().frame_count()), (2, 60));
    assert_eq!((sound.sample_rate(), sound.channels()), (48_000, 2));
    assert_eq!((sound.priming(), sound.samples()), (1024, 96_000));
    assert_eq!(asset.sound().unwrap().config(), [0x11, 0x90, 0x56, 0xe5, 0x00]);
    let packets = packets_of(&bytes);
    assert_eq!((packets.len(), u32::from_be_bytes(crc32c(&packets.concat()))), (95, 0xe678_2702));
    // The example on the format's page.
    assert_eq!(metadata.first_sample_of(FrameIndex(12)), Some(19_200));
}

#[test]
fn only_sound_makes_an_asset_version_2() {
    let silent = Metadata::from_json(EXAMPLE.as_bytes()).unwrap();
    let metadata = silent.clone().with_sound(44_100, 1, 2112).unwrap();
    let json: serde_json::Value = serde_json::from_str(&metadata.to_json()).unwrap();
    assert_eq!(json["version"], 2);
    assert_eq!(
        json["sound"],
        serde_json::json!({"sample_rate": 44100, "channels": 1, "priming": 2112, "samples": 8829})
    );
    assert_eq!(Metadata::from_json(metadata.to_json().as_bytes()).unwrap(), metadata);
    let starts = [0, 1, 6, 99].map(|frame| metadata.first_sample_of(FrameIndex(frame)).unwrap());
    assert_eq!(starts, [0, 1471, 8829, 8829]);

    let needless = EXAMPLE.replace("\"version\": 1", "\"version\": 2");
    assert_eq!(Metadata::from_json(needless.as_bytes()).unwrap().to_json(), silent.to_json());
}

#[test]
fn in_version_1_a_sound_key_is_somebodys_own_and_is_never_overwritten() {
    let mp4 = Mp4::with(|mp4| mp4.edit_json("\"version\"", &format!("{SOUND_KEY}, \"version\"")));
    let asset = Asset::open(&mp4.bytes()).unwrap();
    assert!(asset.sound().is_none() && asset.metadata().sound().is_none());
    let error = asset.metadata().clone().with_sound(48_000, 2, 1024).unwrap_err();
    assert_eq!((error.kind(), error.location()), (ErrorKind::InvalidField, "sound"));
}

#[test]
fn a_length_midway_between_two_samples_may_be_either() {
    let read = |samples: u32| {
        let sound = SOUND_KEY.replace("48000", "44100").replace("9610", &samples.to_string());
        let json = (EXAMPLE.replace("\"version\": 1", &format!("\"version\": 2, {sound}")))
            .replace("[30000, 1001]", "[240, 1]");
        Metadata::from_json(json.as_bytes()).is_ok()
    };
    assert_eq!([1101, 1102, 1103, 1104].map(read), [false, true, true, false]);
}

#[test]
fn the_checksums_of_the_packets_follow_those_of_the_frames() {
    for bytes in [frozen(), SoundMp4::with(|_| {}).injected()] {
        let sums = Boxes::top_level(&bytes).unwrap().nth(3).unwrap().unwrap();
        let all = samples_of(&bytes).into_iter().chain(packets_of(&bytes));
        let table = Vec::from_iter(all.flat_map(crc32c));
        let headers = crc32c(&[&bytes[..sums.offset() as usize], &table].concat());
        let stored = &bytes[sums.payload().start as usize..sums.payload().end as usize];
        assert_eq!(stored, [&headers[..], &table].concat());
    }
}

#[test]
fn every_flipped_bit_is_refused_but_a_damaged_packet_leaves_the_picture_whole() {
    let mut bytes = SoundMp4::with(|_| {}).injected();
    let packets = Asset::open(&bytes).unwrap().sound().unwrap().packets().to_vec();
    for (at, bit) in (0..bytes.len()).flat_map(|at| (0..8).map(move |bit| (at, 1 << bit))) {
        bytes[at] ^= bit;
        let error = full_check(&bytes).unwrap_err();
        let range = |it: &Packet| it.offset as usize..it.offset as usize + it.size as usize;
        if let Some(index) = packets.iter().position(|packet| range(packet).contains(&at)) {
            assert_eq!(error.location(), format!("packet {index}"));
            let asset = Asset::open(&bytes).unwrap();
            asset.check_video_samples(&bytes).unwrap();
            let error = asset.check_packet_bytes(index, &bytes[range(&packets[index])]);
            assert_eq!(error.unwrap_err().kind(), ErrorKind::ChecksumMismatch);
            assert!(inject(&bytes, asset.metadata(), &mut Vec::new()).is_err());
        }
        bytes[at] ^= bit;
    }
}

#[test]
fn a_wrong_edit_list_opens_and_injection_mends_it() {
    full_check(&SoundMp4::with(|mp4| mp4.replaced.push(("edts", None))).injected()).unwrap();
}

#[test]
fn injection_drops_no_sound_and_takes_none_that_disagrees() {
    let silent = Metadata::from_json(EXAMPLE.as_bytes()).unwrap();
    let mut out = Vec::new();
    let error = inject(&SoundMp4::with(|_| {}).bytes(), &silent, &mut out).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnsupportedTrack);

    let stereo = silent.clone().with_sound(48_000, 2, 0).unwrap();
    let mp4 = Mp4::default().bytes();
    let bytes = vec![1; 9000];
    let one = [Packet::new(0, 9)];
    for (config, packets, metadata, kind) in [
        ([0x11, 0x90], &one[..], &silent, ErrorKind::InvalidField),
        ([0x11, 0x88], &one, &stereo, ErrorKind::SoundMismatch),
        ([0x11, 0x90], &[], &stereo, ErrorKind::MissingSound),
        ([0x11, 0x90], &[Packet::new(0, 9000)], &stereo, ErrorKind::LimitExceeded),
        ([0x11, 0x90], &[Packet::new(8999, 2)], &stereo, ErrorKind::Io),
    ] {
        let source = SoundSource { config: &config, bytes: &bytes, packets };
        assert_eq!(inject_with_sound(&mp4, &source, metadata, &mut out).unwrap_err().kind(), kind);
    }
    assert!(out.is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn injection_keeps_both_tracks_and_each_frame_follows_its_sound_closely(
        frames in 1..120_u32,
        (packets, packet_size, priming) in (1..220_u32, 1..20_u32, 0..3000_u32),
        is_first: bool,
    ) {
        let mp4 = SoundMp4::with(|mp4| {
            mp4.video.set_length(frames);
            mp4.video.edit_json("1024", &priming.to_string());
            mp4.video.edit_json("9610", &(f64::from(frames) * 1601.6).round().to_string());
            (mp4.packets, mp4.packet_size, mp4.is_first) = (packets, packet_size, is_first);
        });
        let bytes = mp4.injected();
        full_check(&bytes).unwrap();
        prop_assert_eq!(packets_of(&bytes), Vec::from_iter((0..packets).map(|it| mp4.packet(it))));
        prop_assert_eq!(samples_of(&bytes), Vec::from_iter((0..frames as usize).map(|it| mp4.video.sample(it))));

        let asset = Asset::open(&bytes).unwrap();
        for sample in asset.samples().in_decode_order() {
            let before = asset.sound().unwrap().packets().partition_point(|it| it.offset < sample.offset);
            let start = asset.metadata().first_sample_of(sample.frame).unwrap();
            let lead = (before as i64 * 1024 - i64::from(priming)) - start as i64;
            prop_assert!(lead < 14_400 && (lead > 0 || before == packets as usize), "{}", lead);
        }
        let mut again = Vec::new();
        inject(&bytes, asset.metadata(), &mut again).unwrap();
        prop_assert_eq!(again, bytes);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// With no checksums in the way, damage reaches every rule.
    #[test]
    fn a_mutated_sound_track_is_refused_with_its_place_or_survives_injection(
        changes in prop::collection::vec((0..520_usize, prop_oneof![0..4_u8, any::<u8>()]), 1..4),
    ) {
        let mut bytes = SoundMp4::with(|_| {}).bytes();
        let track = bytes.windows(4).rposition(|it| it == b"trak").unwrap() - 4;
        for (at, byte) in changes {
            bytes[track + at] = byte;
        }
        match Asset::open(&bytes) {
            Err(error) => prop_assert!(error.kind() != ErrorKind::Io && error.offset().is_some(), "{}", error),
            Ok(asset) => {
                let mut again = Vec::new();
                inject(&bytes, asset.metadata(), &mut again).unwrap();
                prop_assert_eq!(packets_of(&again), packets_of(&bytes));
                prop_assert!(full_check(&again).is_ok() || asset.check_video_samples(&bytes).is_err());
            }
        }
    }
}
