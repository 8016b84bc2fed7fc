//! What a reader makes of good files.

use std::{fs::File, io, time::Duration};

use mfv_format::{
    AlphaMode, Asset, Color, ColorMatrix, ColorRange, FrameIndex, FrameRate, Level, Metadata,
    ReadAt, Rect, Size, Window, inject,
};

use crate::builder::{EXAMPLE, Mp4, words};

fn fixture(name: &str) -> (File, Asset) {
    let file =
        File::open(format!("{}/../fixtures/v1/{name}.mfv", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let asset = Asset::open(&file).unwrap();
    (file, asset)
}

#[test]
fn the_version_1_fixtures_open_whole() {
    let (file, glow) = fixture("glow");
    glow.check_samples(&file).unwrap();
    let (metadata, layout) = (glow.metadata(), glow.metadata().layout());
    assert_eq!(
        (layout.display_size(), layout.alpha_mode()),
        (Size::new(224, 224), AlphaMode::Straight)
    );
    assert_eq!(layout.alpha_rect(), Some(Rect::new(0, 240, 112, 112)));
    assert_eq!(metadata.timeline().rate(), FrameRate::new(30000, 1001).unwrap());
    assert_eq!(metadata.marker("loop"), Some(FrameIndex(10)));
    assert_eq!(glow.samples().key_frames(), [0, 10].map(FrameIndex));

    let (file, star) = fixture("star");
    star.check_samples(&file).unwrap();
    assert_eq!(star.metadata().layout().alpha_mode(), AlphaMode::Premultiplied);
    assert_eq!(star.metadata().timeline().frame_count(), 12);
    assert!(star.samples().reorder_depth() > 0);
}

#[test]
fn the_index_maps_frames_to_samples_through_b_frames_and_the_edit() {
    let mp4 = Mp4::default();
    let bytes = mp4.bytes();
    let asset = Asset::open(&bytes).unwrap();
    let samples = asset.samples();
    for (frame, position, key) in [(0, 0, 0), (1, 2, 0), (2, 1, 0), (3, 3, 3), (4, 5, 3), (5, 4, 3)]
    {
        assert_eq!(samples.decode_position(FrameIndex(frame)), Some(position));
        assert_eq!(samples.key_frame_at_or_before(FrameIndex(frame)), FrameIndex(key));
        let sample = samples.in_decode_order()[position];
        assert_eq!(bytes[sample.offset as usize..][..sample.size as usize], mp4.sample(position));
    }
    assert_eq!(samples.decode_position(FrameIndex(6)), None);
    assert_eq!((samples.reorder_depth(), samples.longest_gop()), (1, 3));
    assert_eq!((asset.stream().level().idc(), asset.required_level().idc()), (13, 11));
    let picture = 96 * 160 * 3 / 2;
    assert_eq!(asset.memory(3).total(), 3 * picture + 3 * picture + 101 * 75 * 4);
}

#[test]
fn unknown_keys_are_kept_and_optional_ones_have_defaults() {
    let metadata = Metadata::from_json(EXAMPLE.as_bytes()).unwrap();
    assert_eq!(metadata.extension("studio"), Some(serde_json::json!({"take": [7, "b"]})));
    assert!(metadata.clone().with_extension("version", &2).is_err());

    let bare = EXAMPLE.replace("content_rect", "a").replace("markers", "b");
    let metadata = Metadata::from_json(bare.as_bytes()).unwrap();
    assert_eq!(metadata.layout().content_rect(), Rect::new(0, 0, 101, 75));
    assert!(metadata.markers().is_empty());
}

#[test]
fn a_version_1_file_keeps_its_version_and_its_own_sound_and_slots_keys() {
    let own = EXAMPLE.replace(r#""studio""#, r#""sound": "boom.wav", "slots": 3, "studio""#);
    let metadata = Metadata::from_json(own.as_bytes()).unwrap();
    assert_eq!(metadata.version(), 1);
    let written: serde_json::Value = serde_json::from_str(&metadata.to_json()).unwrap();
    assert_eq!(written, serde_json::from_str::<serde_json::Value>(&own).unwrap());
}

#[test]
fn an_asset_opens_inside_a_larger_file_and_not_beyond_its_window() {
    let bytes = Mp4::default().bytes();
    let pak = [&[1; 100][..], &bytes, &[2; 100]].concat();
    let window = Window::new(&pak, 100, bytes.len() as u64).unwrap();
    Asset::open(&window).unwrap().check_samples(&window).unwrap();
    assert!(window.read_exact_at(&mut [0; 2], bytes.len() as u64 - 1).is_err());
    assert!(Window::new(&pak, 201, bytes.len() as u64).is_err());
    assert!(Window::new(&pak, u64::MAX, 2).is_err());
}

#[test]
fn at_30000_over_1001_frame_300_is_at_10_01_seconds() {
    let rate = FrameRate::new(30000, 1001).unwrap();
    assert_eq!(rate.time_of(FrameIndex(300)), Duration::from_millis(10_010));
    assert_eq!(rate.ticks_of(FrameIndex(300), 10_000_000), Some(100_100_000));
    assert_eq!(rate.ticks_of(FrameIndex(300), u64::MAX), None);
}

#[test]
fn levels_cover_the_formats_that_they_are_known_for() {
    let lowest = |width, height, fps| {
        let covers =
            |level: &Level| level.covers(Size::new(width, height), FrameRate::new(fps, 1).unwrap());
        (10..=62).filter_map(Level::from_idc).find(covers).map(|level| level.to_string())
    };
    for (width, height, fps, level) in [
        (1280, 720, 30, "3.1"),
        (1280, 720, 60, "3.2"),
        (1920, 1080, 30, "4.0"),
        (1920, 1080, 60, "4.2"),
        (1920, 1622, 30, "5.0"),
        (3840, 2160, 30, "5.1"),
        (3840, 2160, 60, "5.2"),
    ] {
        assert_eq!(lowest(width, height, fps).as_deref(), Some(level));
    }
    assert_eq!(lowest(8192, 8192, 1), None);
}

#[test]
fn colour_bars_decode_to_their_colours() {
    for (matrix, range, codes, rgb) in [
        (ColorMatrix::Bt709, ColorRange::Limited, [63.0, 102.0, 240.0], [1.0, 0.0, 0.0]),
        (ColorMatrix::Bt709, ColorRange::Limited, [235.0, 128.0, 128.0], [1.0, 1.0, 1.0]),
        (ColorMatrix::Bt601, ColorRange::Limited, [145.0, 54.0, 34.0], [0.0, 1.0, 0.0]),
        (ColorMatrix::Bt601, ColorRange::Full, [29.0, 255.0, 107.0], [0.0, 0.0, 1.0]),
    ] {
        for (row, expected) in (Color { matrix, range }).to_rgb().iter().zip(rgb) {
            let value = row[3] + (0..3).map(|index| row[index] * codes[index] / 255.0).sum::<f32>();
            assert!((value - expected).abs() < 0.006, "{codes:?} gives {value}, not {expected}");
        }
    }
}

#[test]
fn injection_raises_a_false_level_and_never_lowers_a_true_one() {
    let level_after = |change: fn(&mut Mp4)| {
        let mut out = Vec::new();
        inject(
            &Mp4::with(change).bytes(),
            &Metadata::from_json(EXAMPLE.as_bytes()).unwrap(),
            &mut out,
        )
        .unwrap();
        let asset = Asset::open(&out).unwrap();
        assert_eq!(asset.stream().configuration_record()[3], asset.stream().level().idc());
        asset.stream().level().to_string()
    };
    assert_eq!(level_after(|mp4| mp4.sample_size = 5000), "2.0");
    assert_eq!(level_after(|mp4| mp4.sps.level = 51), "5.1");
    assert_eq!(
        level_after(|mp4| (mp4.sps.profile, mp4.sps.constraints, mp4.sps.level) = (77, 0x10, 11)),
        "1.1"
    );
}

#[test]
fn injection_writes_nothing_when_the_track_disagrees() {
    let (mp4, mut out) = (Mp4::with(|mp4| mp4.set_length(7)).bytes(), Vec::new());
    let error =
        inject(&mp4, &Metadata::from_json(EXAMPLE.as_bytes()).unwrap(), &mut out).unwrap_err();
    assert_eq!((error.kind().code(), out.len()), ("frame-count-mismatch", 0));
}

/// A file of zeros but for its first bytes.
#[derive(Default)]
pub struct Sparse {
    pub head: Vec<u8>,
    pub size: u64,
}

impl ReadAt for Sparse {
    fn size(&self) -> io::Result<u64> {
        Ok(self.size)
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let known = self.head.get(offset as usize..).unwrap_or_default();
        let (start, rest) = buffer.split_at_mut(known.len().min(buffer.len()));
        start.copy_from_slice(&known[..start.len()]);
        rest.fill(0);
        Ok(())
    }
}

impl io::Write for Sparse {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.head.extend(bytes.iter().take(4096 - self.head.len()));
        self.size += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn injection_widens_offsets_that_it_pushes_past_4_gib() {
    let start = u32::MAX - 100;
    let mut head = Mp4::with(|mp4| {
        mp4.order = vec!["ftyp", "moov", "mdat"];
        mp4.replace("stco", words(&[0, 2, start, start + 48]));
        mp4.replace("mdat", Vec::new());
    })
    .bytes();
    let media_start = head.len() as u64;
    // A size of 0 runs to the end of the file.
    head[media_start as usize - 8..][..4].fill(0);
    let (source, mut out) = (Sparse { head, size: u64::from(start) + 72 }, Sparse::default());
    inject(&source, &Metadata::from_json(EXAMPLE.as_bytes()).unwrap(), &mut out).unwrap();

    let last = Asset::open(&out).unwrap().samples().in_decode_order()[5];
    assert!(last.offset > u32::MAX.into());
    assert_eq!(last.offset + 12, out.size);
}
