//! The sampling plan, against values worked out from the format's page.

use mfv_format::{
    AlphaMode, Axis, Color, FrameIndex, Layout, Metadata, Rect, Region, SamplingPlan, Size,
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::builder::EXAMPLE;

/// Where each shown pixel lies among the samples of the whole plane.
fn places(axis: Axis) -> Vec<f32> {
    let first = axis.samples().start as f32;
    axis.taps().map(|tap| first + tap.index as f32 + tap.weight).collect()
}

#[test]
fn a_half_size_mask_is_stretched_and_kept_to_its_own_samples() {
    let layout = Layout::new(Size::new(8, 8), Size::new(6, 4), Rect::new(0, 0, 6, 4)).unwrap();
    let layout = layout.with_mask(Rect::new(4, 6, 3, 2), AlphaMode::Straight).unwrap();
    let mask = SamplingPlan::new(&layout, Color::BT709_LIMITED).mask().unwrap();
    assert_eq!(places(mask.across), [4.0, 4.25, 4.75, 5.25, 5.75, 6.0]);
    assert_eq!(places(mask.down), [6.0, 6.25, 6.75, 7.0]);
}

#[test]
fn chroma_is_sited_left_and_between_rows_and_kept_to_the_rectangles_own_samples() {
    let layout = Layout::new(Size::new(16, 16), Size::new(4, 4), Rect::new(2, 4, 4, 4)).unwrap();
    let plan = SamplingPlan::new(&layout, Color::BT709_LIMITED);
    assert_eq!(places(plan.luma().across), [2.0, 3.0, 4.0, 5.0]);
    assert_eq!(places(plan.chroma().across), [1.0, 1.5, 2.0, 2.0]);
    assert_eq!(places(plan.chroma().down), [2.0, 2.25, 2.75, 3.0]);
    assert_eq!(plan.mask(), None);
}

#[test]
fn an_assets_plan_has_its_rectangles() {
    let plan = Metadata::from_json(EXAMPLE.as_bytes()).unwrap().plan(FrameIndex(5));
    assert_eq!(plan.content_rect(), Rect::new(2, 3, 96, 70));
    assert_eq!(plan.luma().map(), [1.0, 1.0, -2.5, -3.5]);
    assert_eq!(plan.chroma().bounds(), [0.0, 0.0, 47.0, 34.0]);
    assert_eq!(plan.mask().unwrap().bounds(), [0.0, 80.0, 47.0, 114.0]);
}

#[test]
fn the_example_on_the_formats_page_is_valid_and_reads_where_the_page_says() {
    let page = include_str!("../../../docs/format.md");
    let json = page.split("```json").nth(1).unwrap().split("```").next().unwrap();
    let plan = Metadata::from_json(json.as_bytes()).unwrap().plan(FrameIndex(0));
    let content = plan.content_rect();
    let (column, row) = (9 - content.x as usize, 20 - content.y as usize);
    let [luma, chroma, mask] = [plan.luma(), plan.chroma(), plan.mask().unwrap()]
        .map(|region| format!("({}, {})", places(region.across)[column], places(region.down)[row]));
    let sentence = format!("reads luma at {luma}, chroma at {chroma}, and the mask at {mask}.");
    assert!(page.replace('\n', " ").contains(&sentence), "{sentence}");
}

fn rects() -> impl Strategy<Value = Rect> {
    (0..50_u32, 0..50_u32, 1..200_u32, 1..200_u32)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_shaders_map_and_the_taps_read_the_same_places(content in rects(), stored in rects()) {
        let size = Size::new(256, 256);
        let layout = Layout::new(size, size, stored).unwrap().with_content_rect(content).unwrap();
        let plan = SamplingPlan::new(&layout, Color::BT709_LIMITED);
        for region in [plan.luma(), plan.chroma()] {
            let (Region { across, down }, map, bounds) = (region, region.map(), region.bounds());
            for (at, axis, start) in [(0, across, content.x), (1, down, content.y)] {
                for (pixel, place) in (start..).zip(places(axis)) {
                    let mapped = (pixel as f32 + 0.5) * map[at] + map[at + 2];
                    prop_assert!((mapped.clamp(bounds[at], bounds[at + 2]) - place).abs() < 0.005);
                }
                let last = axis.samples().len() as u32 - 1;
                prop_assert!(axis.taps().all(|tap| tap.index < last || tap.weight == 0.0));
            }
        }
    }
}
