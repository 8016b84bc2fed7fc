//! Seeded properties of time, layout and injection.

use std::time::Duration;

use mfv_format::{
    AlphaMode, Asset, Boxes, FrameIndex, FrameRate, Layout, Metadata, Rect, Size, Timeline, inject,
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::builder::Mp4;

fn rates() -> impl Strategy<Value = FrameRate> {
    let term = || prop_oneof![1..=240_u32, 1..=60_000_u32, 1..=u32::MAX];
    (term(), term())
        .prop_filter_map("past 240", |(frames, seconds)| FrameRate::new(frames, seconds).ok())
}

fn rects() -> impl Strategy<Value = Rect> {
    (0..12_u32, 0..12_u32, 0..8_u32, 0..8_u32)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

fn pixels(rect: Rect) -> Vec<(u32, u32)> {
    (rect.x..rect.x + rect.width)
        .flat_map(|x| (rect.y..rect.y + rect.height).map(move |y| (x, y)))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_frame_starts_exactly_at_its_time(rate in rates(), frame in 1..1_000_000_u32) {
        let timeline = Timeline::new(rate, 1_000_000).unwrap();
        let start = rate.time_of(FrameIndex(frame));
        prop_assert_eq!(timeline.frame_at(start), FrameIndex(frame));
        prop_assert_eq!(timeline.frame_at(start - Duration::from_nanos(1)), FrameIndex(frame - 1));
    }

    #[test]
    fn ticks_come_back_as_the_same_frame_or_overflow_openly(rate in rates(), frame: u32, clock in prop_oneof![Just(10_000_000), 240..=u64::MAX]) {
        match rate.ticks_of(FrameIndex(frame), clock) {
            Some(ticks) => {
                let per_frame = u128::from(clock) * u128::from(rate.denominator());
                prop_assert_eq!(u128::from(ticks) * u128::from(rate.numerator()) / per_frame, u128::from(frame));
            }
            None => prop_assert!(f64::from(frame) / rate.as_f64() * clock as f64 > 1.8e19),
        }
    }

    #[test]
    fn time_past_the_end_clamps_and_counts_on_without_drift(rate in rates(), count in 1..1000_u32, frame: u32) {
        let (timeline, time) = (Timeline::new(rate, count).unwrap(), rate.time_of(FrameIndex(frame)));
        prop_assert_eq!(rate.frames_in(time), u128::from(frame));
        prop_assert_eq!(timeline.frame_at(time), FrameIndex(frame.min(count - 1)));
        prop_assert_eq!(timeline.frame_at(Duration::MAX), timeline.last_frame());
    }

    #[test]
    fn a_layout_is_valid_exactly_when_its_pixels_are(color in rects(), mask in rects()) {
        let size = Size::new(14, 13);
        let is_inside = |rect| !pixels(rect).is_empty() && pixels(rect).iter().all(|&(x, y)| x < 14 && y < 13);
        let is_apart = !pixels(color).iter().any(|pixel| pixels(mask).contains(pixel));
        let layout = Layout::new(size, size, color).and_then(|layout| layout.with_mask(mask, AlphaMode::Straight));
        prop_assert_eq!(layout.is_ok(), is_inside(color) && is_inside(mask) && is_apart);
    }

    #[test]
    fn injection_keeps_every_sample_whatever_the_file_looked_like(
        order in (any::<[bool; 3]>()).prop_flat_map(|wide| {
            let pick = |index: usize, name: &'static str| &name[usize::from(!wide[index])..];
            Just(vec!["ftyp", "free", "vapc", pick(0, "wuuid"), pick(1, "wmoov"), pick(2, "wmdat")]).prop_shuffle()
        }),
        (count, samples_per_chunk, sample_size) in (1..40_u32, 1..9_usize, 10..50_u32),
        has_wide_offsets: bool,
        note: String,
    ) {
        let mut mp4 = Mp4 { order, samples_per_chunk, sample_size, has_wide_offsets, ..Mp4::default() };
        mp4.set_length(count);
        let before = mp4.bytes();
        let metadata = Asset::open(&before).unwrap().metadata().clone().with_extension("note", &note).unwrap();
        prop_assert_eq!(&Metadata::from_json(metadata.to_json().as_bytes()).unwrap(), &metadata);

        let mut after = Vec::new();
        inject(&before, &metadata, &mut after).unwrap();
        let kinds: Vec<_> = Boxes::top_level(&after).unwrap().map(|header| header.unwrap().kind()).collect();
        prop_assert_eq!(kinds, [*b"ftyp", *b"uuid", *b"moov", *b"uuid", *b"mdat", *b"vapc"]);
        let asset = Asset::open(&after).unwrap();
        asset.check_samples(&after).unwrap();
        prop_assert_eq!(asset.metadata().extension("note"), Some(note));
        prop_assert_eq!(asset.samples().in_decode_order().len(), count as usize);
        for (position, sample) in asset.samples().in_decode_order().iter().enumerate() {
            prop_assert_eq!(&after[sample.offset as usize..][..sample.size as usize], mp4.sample(position));
        }
    }
}
