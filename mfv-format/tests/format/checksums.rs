//! The checksum box, and what else `inject` makes sure of in the samples.

use std::fs;

use mfv_format::{Asset, Boxes, ErrorKind, FrameIndex, Metadata, inject};

use crate::{
    builder::{EXAMPLE, Mp4},
    refusals::full_check,
};

fn frozen(name: &str) -> Vec<u8> {
    fs::read(format!("{}/../fixtures/frozen/{name}.mfv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn injected(mp4: &[u8], metadata: &Metadata) -> mfv_format::Result<Vec<u8>> {
    let mut out = Vec::new();
    inject(&mp4, metadata, &mut out).map(|()| out)
}

/// From the definition, a bit at a time.
pub fn crc32c(bytes: &[u8]) -> [u8; 4] {
    let shift = |sum: u32, _| (sum >> 1) ^ ((sum & 1) * 0x82f6_3b78);
    (!bytes.iter().fold(!0, |sum, &byte| (0..8).fold(sum ^ u32::from(byte), shift))).to_be_bytes()
}

#[test]
fn the_box_is_laid_out_as_the_manual_says() {
    assert_eq!(crc32c(b"123456789"), 0xe306_9283_u32.to_be_bytes());
    let fresh =
        injected(&Mp4::default().bytes(), &Metadata::from_json(EXAMPLE.as_bytes()).unwrap());
    for bytes in [frozen("checksums"), fresh.unwrap()] {
        let asset = Asset::open(&bytes).unwrap();
        assert!(asset.has_checksums());
        assert!(
            asset
                .metadata_json()
                .contains(r#""checksums-7bc1adff-418d-4879-8d2b-2ad95de1cc2b":true"#)
        );
        let sums = Boxes::top_level(&bytes).unwrap().nth(3).unwrap().unwrap();
        assert_eq!(
            sums.extended_type(),
            Some(0x7bc1adff_418d_4879_8d2b_2ad95de1cc2b_u128.to_be_bytes())
        );

        let samples = asset.samples().in_decode_order().iter();
        let samples = samples.map(|it| &bytes[it.offset as usize..][..it.size as usize]);
        let table = Vec::from_iter(samples.flat_map(crc32c));
        let headers = crc32c(&[&bytes[..sums.offset() as usize], &table].concat());
        let stored = &bytes[sums.payload().start as usize..sums.payload().end as usize];
        assert_eq!(stored, [&headers[..], &table].concat());
    }
}

#[test]
fn every_flipped_bit_in_a_file_is_refused() {
    let mut bytes = frozen("checksums");
    full_check(&bytes).unwrap();
    let media = Asset::open(&bytes).unwrap().samples().in_decode_order()[0].offset as usize;
    for (at, bit) in (0..bytes.len()).flat_map(|at| (0..8).map(move |bit| (at, 1 << bit))) {
        bytes[at] ^= bit;
        if at < media {
            assert!(Asset::open(&bytes).is_err(), "byte {at}, bit {bit}");
        } else {
            assert_eq!(full_check(&bytes).unwrap_err().kind(), ErrorKind::ChecksumMismatch);
        }
        bytes[at] ^= bit;
    }
}

#[test]
fn a_box_that_is_announced_must_be_there() {
    let mut bytes = frozen("checksums");
    let start = Boxes::top_level(&bytes).unwrap().nth(3).unwrap().unwrap().offset() as usize;
    bytes[start + 4..][..4].copy_from_slice(b"free");
    assert_eq!(Asset::open(&bytes).unwrap_err().kind().code(), "missing-checksums");
}

#[test]
fn a_key_of_somebodys_own_called_checksums_announces_nothing() {
    let bytes =
        Mp4::with(|mp4| mp4.edit_json("\"version\"", "\"checksums\": true, \"version\"")).bytes();
    let asset = Asset::open(&bytes).unwrap();
    assert!(!asset.has_checksums());
    let again = Asset::open(&injected(&bytes, asset.metadata()).unwrap()).unwrap();
    assert!(again.has_checksums() && again.metadata() == asset.metadata());
    assert_eq!(again.metadata().extension("checksums"), Some(true));
}

#[test]
fn injecting_again_changes_nothing_and_does_not_hide_damage() {
    let mut bytes = frozen("checksums");
    let metadata = Asset::open(&bytes).unwrap().metadata().clone();
    assert_eq!(injected(&bytes, &metadata).unwrap(), bytes);
    *bytes.last_mut().unwrap() ^= 1;
    assert_eq!(injected(&bytes, &metadata).unwrap_err().kind(), ErrorKind::ChecksumMismatch);
}

#[test]
fn a_pps_that_a_seek_would_miss_opens_but_fails_validation_and_injection() {
    let bytes = frozen("changing-pps");
    let asset = Asset::open(&bytes).unwrap();
    let error = asset.check_samples(&bytes).unwrap_err();
    assert_eq!((error.kind().code(), error.location()), ("changing-parameters", "sample 12"));
    assert_eq!(injected(&bytes, asset.metadata()).unwrap_err().kind(), error.kind());
}

#[test]
fn injection_unlists_a_sync_sample_that_is_no_idr() {
    let mut bytes = Mp4::default().bytes();
    let asset = Asset::open(&bytes).unwrap();
    assert_eq!(asset.samples().key_frames(), [0, 3].map(FrameIndex));
    bytes[asset.samples().in_decode_order()[3].offset as usize + 4] = 0x41;
    let bytes = injected(&bytes, asset.metadata()).unwrap();
    full_check(&bytes).unwrap();
    assert_eq!(Asset::open(&bytes).unwrap().samples().key_frames(), [FrameIndex(0)]);
}
