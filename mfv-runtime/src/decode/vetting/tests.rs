use std::{fs, path::Path};

use mfv_format::{Asset, ParameterSets};

use super::*;

fn fixture(name: &str) -> (Asset, Vec<u8>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures");
    let bytes = fs::read(folder.join(name).with_extension("mfv")).unwrap();
    (Asset::open(&bytes).unwrap(), bytes)
}

/// The first sample that is refused, decoding from the key frame `start`.
fn first_refusal(name: &str, start: usize, skips_spare: bool) -> Option<(usize, &'static str)> {
    let (asset, bytes) = fixture(name);
    let (mut vetter, mut annex_b) = (Vetter::default(), Vec::new());
    let mut sets = Some(ParameterSets::of(asset.stream()));
    for (position, sample) in asset.samples().in_decode_order().iter().enumerate().skip(start) {
        let sample = &bytes[sample.offset as usize..][..sample.size as usize];
        if skips_spare && !bitstream::is_reference(sample, 4).unwrap() {
            continue;
        }
        bitstream::to_annex_b(sample, asset.stream(), sets.take().as_ref(), &mut annex_b);
        if let Err(fault) = vetter.vet(&annex_b) {
            return Some((position, fault));
        }
    }
    None
}

#[test]
fn x264s_repeated_references_are_refused_from_any_key_frame() {
    for (name, start) in [("v1/glow", 0), ("v1/glow", 10), ("streams/fade-repeats", 0)] {
        let refusal = first_refusal(name, start, false);
        assert_eq!(refusal.map(|(_, fault)| fault), Some(LOSES_A_REFERENCE), "{name} from {start}");
    }
}

#[test]
fn streams_that_it_decodes_rightly_pass_even_with_spare_frames_skipped() {
    let streams = ["fade", "pyramid", "cropped", "slices"].map(|name| format!("streams/{name}"));
    for name in streams.into_iter().chain(["numbered/25-b".into(), "numbered/25-p".into()]) {
        for skips_spare in [false, true] {
            assert_eq!(first_refusal(&name, 0, skips_spare), None, "{name}");
        }
    }
}

#[test]
fn a_crop_needs_a_driver_that_rounds_up() {
    let passes = |name, rounds_up| vet_crop(fixture(name).0.stream(), rounds_up).is_ok();
    assert!(passes("streams/fade", false));
    assert!(passes("streams/cropped", true) && !passes("streams/cropped", false));
    assert!(!passes("numbered/opaque", true), "it is cropped at the left");
}

/// A NAL unit being written.
#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn fixed(mut self, value: u32, width: u32) -> Self {
        self.0.extend((0..width).rev().map(|bit| value >> bit & 1 == 1));
        self
    }

    fn numbers(self, values: &[u32]) -> Self {
        values.iter().fold(self, |bits, value| bits.fixed(value + 1, 2 * (value + 1).ilog2() + 1))
    }

    fn unit(self, header: u8) -> Vec<u8> {
        let bits = self.fixed(1, 1).0;
        let byte =
            |bits: &[bool]| (0..8).zip(bits).map(|(at, &bit)| u8::from(bit) << (7 - at)).sum();
        [0, 0, 0, 1, header].into_iter().chain(bits.chunks(8).map(byte)).collect()
    }
}

/// Main profile, 64x64, three references, four bits each for `frame_num` and the order, two PPS.
fn parameter_sets() -> Vec<u8> {
    let sps = Bits::default().fixed(77, 8).fixed(0, 8).fixed(30, 8).numbers(&[0, 0, 0, 0, 3]);
    let sps = sps.fixed(1, 1).numbers(&[3, 3]).fixed(0b1100, 4).unit(0x67);
    let pps = |id| {
        let start = Bits::default().numbers(&[id, 0]).fixed(0, 2).numbers(&[0, 0, 0]);
        start.fixed(0, 3).numbers(&[0, 0, 0]).fixed(0, 3).unit(0x68)
    };
    [sps, pps(0), pps(1)].concat()
}

#[derive(Clone, Copy, Default)]
struct Header {
    first_macroblock: u32,
    pps: u32,
    number: u32,
    order: u32,
    is_spare: bool,
    /// None for an IDR, one for a P-slice and two for a B-slice.
    lengths: &'static [u32],
    /// Pairs of `modification_of_pic_nums_idc` and its value, for the first list.
    changes: &'static [u32],
    /// Memory management operations with their values.
    operations: &'static [u32],
}

impl Header {
    fn p(number: u32) -> Self {
        Self { number: number % 16, order: 2 * number % 16, lengths: &[1], ..Self::default() }
    }

    fn unit(self) -> Vec<u8> {
        let is_idr = self.lengths.is_empty();
        let kind = [2, 0, 1][self.lengths.len()];
        let start = Bits::default().numbers(&[self.first_macroblock, kind, self.pps]);
        let mut bits = start.fixed(self.number, 4).numbers(if is_idr { &[0] } else { &[] });
        bits = bits.fixed(self.order, 4);
        let list = |bits: Bits, items: &[u32], end| match items {
            [] => bits.fixed(0, 1),
            _ => bits.fixed(1, 1).numbers(items).numbers(&[end]),
        };
        if is_idr {
            return bits.fixed(0, 2).numbers(&[0, 0]).unit(0x65);
        }
        // A B-slice's direct mode, then the flag that says that the lengths follow.
        bits = bits.fixed(1, self.lengths.len() as u32);
        bits = bits.numbers(&Vec::from_iter(self.lengths.iter().map(|length| length - 1)));
        bits = list(bits, self.changes, 3).fixed(0, self.lengths.len() as u32 - 1);
        if !self.is_spare {
            bits = list(bits, self.operations, 0);
        }
        bits.numbers(&[0, 0]).unit(if self.is_spare { 0x01 } else { 0x41 })
    }
}

/// The verdict on the last of these pictures, which follow an IDR and `count` plain P-frames.
fn verdict_after(count: u32, pictures: &[&[Header]]) -> Verdict {
    let mut vetter = Vetter::default();
    vetter.vet(&[parameter_sets(), Header::default().unit()].concat()).unwrap();
    (1..=count).for_each(|number| vetter.vet(&Header::p(number).unit()).unwrap());
    let mut verdict = Ok(());
    for slices in pictures {
        verdict.unwrap();
        verdict = vetter.vet(&Vec::from_iter(slices.iter().flat_map(|slice| slice.unit())));
    }
    verdict
}

#[test]
fn a_list_is_refused_only_if_it_loses_a_picture() {
    // After 16, `frame_num` has wrapped among the references.
    for count in [4, 16] {
        let with = |lengths, changes| {
            verdict_after(count, &[&[Header { lengths, changes, ..Header::p(count + 1) }]])
        };
        assert_eq!(with(&[2], &[0, 2, 1, 1]), Ok(()), "the oldest, then the latest");
        assert_eq!(with(&[4], &[0, 0, 0, 15, 0, 0, 0, 0]), Ok(()), "the latest twice");
        assert_eq!(with(&[5], &[0, 0, 0, 15, 0, 15, 0, 0, 0, 0]), Err(LOSES_A_REFERENCE));
    }
}

#[test]
fn every_slice_needs_its_pictures_among_those_of_the_last() {
    let [first, second] =
        [0, 8].map(|first_macroblock| Header { first_macroblock, ..Header::p(4) });
    let longer = |slice| Header { lengths: &[3], ..slice };
    assert_eq!(verdict_after(3, &[&[first, longer(second)]]), Ok(()));
    assert_eq!(verdict_after(3, &[&[longer(first), second]]), Err(LOSES_A_REFERENCE));
    assert!(verdict_after(3, &[&[second, first]]).unwrap_err().contains("in order"));
    let other_set = Header { pps: 1, ..second };
    assert!(verdict_after(3, &[&[first, other_set]]).unwrap_err().contains("parameter sets"));
}

#[test]
fn a_b_frame_with_nothing_after_it_needs_the_swap_that_the_library_lacks() {
    let b_frame = |order| Header { order, lengths: &[1, 1], is_spare: true, ..Header::p(4) };
    assert_eq!(verdict_after(3, &[&[b_frame(5)]]), Ok(()));
    assert_eq!(verdict_after(3, &[&[b_frame(8)]]), Err(LOSES_A_REFERENCE));
}

#[test]
fn marking_and_counting_that_it_gets_wrong_are_refused() {
    let marking = |operations| Header { operations, ..Header::p(4) };
    assert_eq!(verdict_after(3, &[&[marking(&[1, 0])], &[Header::p(5)]]), Ok(()));
    let names_the_dropped = Header { changes: &[0, 1], ..Header::p(5) };
    assert_eq!(
        verdict_after(3, &[&[marking(&[1, 0])], &[names_the_dropped]]),
        Err(LOSES_A_REFERENCE)
    );
    assert_eq!(verdict_after(3, &[&[marking(&[4, 1, 3, 0, 0])]]), Err(LONG_TERM));
    assert!(verdict_after(3, &[&[marking(&[5])]]).unwrap_err().contains("cleared"));
    assert!(verdict_after(3, &[&[Header::p(5)]]).unwrap_err().contains("gaps"));

    // 13 is 7 after the last reference picture, but 10 after the spare one.
    let spare = Header { order: 3, lengths: &[1, 1], is_spare: true, ..Header::p(4) };
    let later = Header { order: 13, ..Header::p(4) };
    assert_eq!(verdict_after(3, &[&[later]]), Ok(()));
    assert!(verdict_after(3, &[&[spare], &[later]]).unwrap_err().contains("order"));
}
