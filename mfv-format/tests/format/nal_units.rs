//! Splitting samples into NAL units.

use mfv_format::NalUnits;

fn all(units: NalUnits<'_>) -> Vec<(usize, &[u8], bool)> {
    units.map(|unit| (unit.offset, unit.bytes, unit.is_whole)).collect()
}

#[test]
fn lengths_of_each_size_split_a_sample() {
    let expected = |first, second| [(first, &[7, 8][..], true), (second, &[9][..], true)];
    assert_eq!(all(NalUnits::length_prefixed(&[2, 7, 8, 1, 9], 1)), expected(1, 4));
    assert_eq!(all(NalUnits::length_prefixed(&[0, 2, 7, 8, 0, 1, 9], 2)), expected(2, 6));
    let wide = [0, 0, 0, 2, 7, 8, 0, 0, 0, 1, 9];
    assert_eq!(all(NalUnits::length_prefixed(&wide, 4)), expected(4, 10));
}

#[test]
fn an_empty_unit_a_cut_unit_and_a_cut_length_are_not_whole() {
    let first = (2, &[7][..], true);
    for (sample, second) in [
        (&[0, 1, 7, 0, 0][..], (5, &[][..], false)),
        (&[0, 1, 7, 0xff, 0xff, 8], (5, &[8], false)),
        (&[0, 1, 7, 1], (4, &[], false)),
    ] {
        assert_eq!(all(NalUnits::length_prefixed(sample, 2)), [first, second]);
    }
    let after_an_empty_one = NalUnits::length_prefixed(&[1, 7, 0, 1, 8], 1);
    assert_eq!(Vec::from_iter(after_an_empty_one.whole()), [[7]]);
}

#[test]
fn start_codes_of_three_and_four_bytes_split_a_stream() {
    let stream = [0, 0, 0, 1, 7, 0, 0, 1, 8, 8, 0, 0, 0, 1, 9];
    let expected = [(4, &[7][..], true), (8, &[8, 8, 0], true), (14, &[9], true)];
    assert_eq!(all(NalUnits::annex_b(&stream)), expected);
    assert_eq!(all(NalUnits::annex_b(&[1, 2, 3, 0, 0])), []);
}
