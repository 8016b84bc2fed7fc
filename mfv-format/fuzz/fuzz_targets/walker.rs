//! Any bytes as a file: no panic, and whatever opens can be rewritten into the same asset.

#![no_main]

use mfv_format::{Asset, ErrorKind, inject};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let asset = match Asset::open(&bytes) {
        Ok(asset) => asset,
        Err(error) => {
            assert_ne!(error.kind(), ErrorKind::Io, "read past the end: {error}");
            return assert!(error.offset().is_some(), "no offset: {error}");
        }
    };
    let samples_are_valid = asset.check_samples(&bytes).is_ok();
    let mut rewritten = Vec::new();
    if let Err(error) = inject(&bytes, asset.metadata(), &mut rewritten) {
        return assert!(!samples_are_valid, "{error}");
    }
    let again = Asset::open(&rewritten).unwrap();
    assert_eq!(again.metadata(), asset.metadata());
    assert!(again.check_samples(&rewritten).is_ok() || !samples_are_valid);
    assert_eq!(again.sound().is_some(), asset.metadata().sound().is_some());
    if let Some((old, new)) = asset.sound().zip(again.sound()) {
        assert_eq!((old.config(), old.packets().len()), (new.config(), new.packets().len()));
        for (index, old) in old.packets().iter().enumerate() {
            again.check_packet_bytes(index, &bytes[old.offset as usize..][..old.size as usize]).unwrap();
        }
    }
    // A level that is raised is raised in the samples too.
    if again.stream().level() != asset.stream().level() {
        return;
    }
    for (old, new) in asset.samples().in_decode_order().iter().zip(again.samples().in_decode_order()) {
        let (old_bytes, new_bytes) = (&bytes[old.offset as usize..], &rewritten[new.offset as usize..]);
        assert_eq!(old_bytes[..old.size as usize], new_bytes[..new.size as usize]);
    }
});
