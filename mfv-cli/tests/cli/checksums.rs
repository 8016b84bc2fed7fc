//! Damage that H.264 itself would not notice.

use mfv_format::Asset;

use crate::studio::{FIXTURES, Studio};

#[test]
fn each_of_a_thousand_flipped_bits_in_the_samples_fails_plain_validation() {
    let studio = Studio::new();
    studio.numbered(12);
    studio.convert("n");
    let original = studio.read("out.mfv");
    let start = Asset::open(&original).unwrap().samples().in_decode_order()[0].offset as usize;
    let bits = (original.len() - start) * 8;
    for flip in 0..1000 {
        let (mut bytes, bit) = (original.clone(), flip * (bits - 1) / 999);
        bytes[start + bit / 8] ^= 1 << (bit % 8);
        studio.write(format!("flipped/{flip}.mfv"), bytes);
    }
    let ran = studio.mfv("validate flipped out.mfv").fails(1, "1001 files checked, 1000 failed");
    assert_eq!(ran.out.matches("[checksum-mismatch]").count(), 1000);
    studio.mfv("export flipped/999.mfv -o shown").fails(1, "does not match its checksum");
}

#[test]
fn inspect_says_whether_an_asset_has_them() {
    let studio = Studio::new();
    for (name, has_them, words) in
        [("frozen/checksums", true, "CRC-32C"), ("v1/star", false, "none")]
    {
        let path = format!("{FIXTURES}/{name}.mfv");
        assert_eq!(
            studio.mfv_with(["inspect", &path, "--json"]).ok().json()["checksums"],
            has_them
        );
        let table = studio.mfv_with(["inspect", &path]).ok().out;
        assert!(
            table.lines().any(|line| line.split_whitespace().eq(["checksums", words])),
            "{table}"
        );
    }
}
