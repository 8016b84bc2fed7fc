//! Every way that the format refuses a file, each with its own kind of error and its words.

use mfv_format::{Asset, ErrorKind, ErrorKind::*};

use crate::builder::{EXAMPLE, Mp4, boxed, metadata_box, table, track_header, words};

pub struct Refusal {
    pub name: &'static str,
    pub kind: ErrorKind,
    pub bytes: Vec<u8>,
}

pub fn full_check(bytes: &[u8]) -> mfv_format::Result<()> {
    Asset::open(&bytes)?.check_samples(&bytes)
}

fn built(name: &'static str, kind: ErrorKind, change: impl FnOnce(&mut Mp4)) -> Refusal {
    Refusal { name, kind, bytes: Mp4::with(change).bytes() }
}

/// Overwrites the good file's bytes from `offset` past the last place that holds `mark`.
fn patched(
    name: &'static str,
    kind: ErrorKind,
    mark: &[u8],
    offset: isize,
    patch: &[u8],
) -> Refusal {
    let mut bytes = Mp4::default().bytes();
    let at = bytes.windows(mark.len()).rposition(|window| window == mark).unwrap();
    bytes[at.strict_add_signed(offset)..][..patch.len()].copy_from_slice(patch);
    Refusal { name, kind, bytes }
}

fn in_json() -> Vec<Refusal> {
    let edit = |name, kind, from, to: &str| built(name, kind, |mp4| mp4.edit_json(from, to));
    let deep = "[".repeat(15) + &"]".repeat(15);
    vec![
        edit("trailing comma", InvalidJson, "\"b\"] }", "\"b\"] },"),
        patched("not UTF-8", InvalidJson, b"loop", 0, &[0xff]),
        built("text after the object", InvalidJson, |mp4| mp4.json += "{}"),
        built("not an object", InvalidField, |mp4| mp4.json = "[1]".into()),
        edit("key twice", DuplicateKey, "\"version\": 1", "\"version\": 1, \"version\": 1"),
        edit("key twice, escaped", DuplicateKey, "\"range\"", "\"m\\u0061trix\": 0, \"range\""),
        edit("key twice in an unknown value", DuplicateKey, "\"b\"", "{\"a\": 1, \"a\": 1}"),
        edit("JSON 17 deep", LimitExceeded, "\"b\"", &deep),
        edit("payload past 1 MiB", LimitExceeded, "\"b\"", &format!("\"{}\"", "x".repeat(1 << 20))),
        built("higher version", UnsupportedVersion, |mp4| mp4.json = "{\"version\": 3}".into()),
        edit("version 0", InvalidField, "\"version\": 1", "\"version\": 0"),
        edit("no alpha_mode", InvalidField, "alpha_mode", "alpha"),
        edit("unknown alpha_mode", InvalidField, "straight", "keyed"),
        edit("unknown matrix", InvalidField, "bt709", "bt2020"),
        edit("opaque with a mask", InvalidField, "straight", "opaque"),
        edit("straight without a mask", InvalidField, "[0, 80, 48, 35]", "null"),
        edit("fractional rectangle", InvalidField, "[0, 80, 48, 35]", "[0, 0.5, 0.5, 0.25]"),
        edit("negative size", InvalidField, "[101, 75]", "[-101, 75]"),
        edit("no frames", InvalidField, "\"frame_count\": 6", "\"frame_count\": 0"),
        edit("frame is no whole number of ticks", InvalidField, "[1, 30000]", "[1, 1000]"),
        edit("empty rectangle", EmptyRect, "[0, 80, 48, 35]", "[0, 80, 0, 35]"),
        edit("colour out of bounds", RectOutOfBounds, "[0, 0, 96, 70]", "[1, 0, 96, 70]"),
        edit(
            "mask out of bounds by overflow",
            RectOutOfBounds,
            "[0, 80, 48",
            "[4294967295, 80, 48",
        ),
        edit("content out of bounds", RectOutOfBounds, "[2, 3, 96, 70]", "[2, 6, 96, 70]"),
        edit("overlap of one row", OverlappingRects, "[0, 80, 48", "[0, 69, 48"),
        edit("zero rate", ZeroInRational, "[30000, 1001]", "[0, 1001]"),
        edit("zero time base", ZeroInRational, "[1, 30000]", "[1, 0]"),
        edit("marker past the end", MarkerOutsideClip, "\"frame\": 3", "\"frame\": 6"),
        edit("marker twice", DuplicateMarker, "3 }", "3 }, {\"name\": \"loop\", \"frame\": 0}"),
        edit("side past 8192", LimitExceeded, "[101, 75]", "[8193, 75]"),
        edit("rate past 240", LimitExceeded, "[30000, 1001]", "[241, 1]"),
        edit(
            "frame count past a million",
            LimitExceeded,
            "\"frame_count\": 6",
            "\"frame_count\": 1000001",
        ),
        edit("size disagrees", SizeMismatch, "[96, 160]", "[96, 162]"),
        edit(
            "frame count disagrees",
            FrameCountMismatch,
            "\"frame_count\": 6",
            "\"frame_count\": 7",
        ),
        edit("rate disagrees", FrameRateMismatch, "[30000, 1001]", "[30, 1]"),
        edit("time base disagrees", TimeBaseMismatch, "[1, 30000]", "[1, 60000]"),
    ]
}

fn in_boxes() -> Vec<Refusal> {
    let nested = (0..16).fold(Vec::new(), |inner, _| boxed("udta", &inner));
    let turned = [0, 0x1_0000, 0, 0xffff_0000, 0, 0, 0, 0, 0x4000_0000];
    let good = Mp4::default().bytes();
    vec![
        Refusal { name: "empty file", kind: NotMp4, bytes: Vec::new() },
        Refusal { name: "text file", kind: NotMp4, bytes: EXAMPLE.into() },
        Refusal { name: "cut short", kind: BoxOverrun, bytes: good[..good.len() - 1].into() },
        Refusal {
            name: "stray bytes at the end",
            kind: BoxOverrun,
            bytes: [&good[..], b"\r\n"].concat(),
        },
        built("no metadata", MissingMetadata, |mp4| mp4.replaced.push(("uuid", None))),
        built("two metadata boxes", DuplicateMetadata, |mp4| {
            mp4.added.push(("mdat", metadata_box(EXAMPLE)))
        }),
        patched("child past its parent", BoxOverrun, b"stco", -4, &words(&[25])),
        patched("size below the header", MalformedBox, b"mdat", -4, &words(&[7])),
        patched(
            "64-bit size past the file",
            BoxOverrun,
            b"mdat",
            -4,
            b"\0\0\0\x01mdat\xff\xff\xff\xff\xff\xff\xff\xff",
        ),
        built("boxes 17 deep", LimitExceeded, |mp4| mp4.added.push(("trak", nested))),
        built("no moov", MissingBox, |mp4| mp4.replaced.push(("moov", None))),
        built("no stts", MissingBox, |mp4| mp4.replaced.push(("stts", None))),
        built("two stts", MalformedBox, |mp4| {
            mp4.added.push(("stts", boxed("stts", &table(&[[6, 1001]]))))
        }),
        built("second track", UnsupportedTrack, |mp4| mp4.added.push(("trak", boxed("trak", &[])))),
        built("fragments", UnsupportedTrack, |mp4| mp4.added.push(("mdat", boxed("moof", &[])))),
        patched("sound track", UnsupportedTrack, b"vide", 0, b"soun"),
        built("media in another file", UnsupportedTrack, |mp4| mp4.replace("url ", words(&[0]))),
        built("rotation", UnsupportedTrack, |mp4| {
            mp4.replace("tkhd", track_header(turned, 96, 160))
        }),
        built("wide pixels", UnsupportedTrack, |mp4| {
            mp4.added.push(("avcC", boxed("pasp", &words(&[2, 1]))))
        }),
        patched("track header of another size", SizeMismatch, b"tkhd", 80, &words(&[90 << 16])),
        built("late start", UnsupportedEdit, |mp4| {
            mp4.replace("elst", table(&[[9, u32::MAX, 0x1_0000], [6006, 4004, 0x1_0000]]))
        }),
        built("B-frame delay left in", UnsupportedEdit, |mp4| mp4.replaced.push(("edts", None))),
        built("edit hides the last frame", UnsupportedEdit, |mp4| {
            mp4.replace("elst", table(&[[5005, 4004, 0x1_0000]]))
        }),
    ]
}

fn in_tables() -> Vec<Refusal> {
    let replaced =
        |name, kind, table, payload| built(name, kind, |mp4| mp4.replace(table, payload));
    vec![
        replaced("count past the box", BoxOverrun, "stts", words(&[0, u32::MAX, 6, 1001])),
        replaced("four billion samples", LimitExceeded, "stsz", words(&[0, 12, u32::MAX])),
        replaced(
            "sample past the file",
            SampleOverrun,
            "stsz",
            words(&[0, 0, 6, 12, 12, 12, 12, 12, 13]),
        ),
        replaced("sample outside mdat", SampleOverrun, "stco", table(&[[0], [48]])),
        replaced("too few times", InconsistentTables, "stts", table(&[[5, 1001]])),
        replaced("too many times", InconsistentTables, "stts", table(&[[u32::MAX, 1001]])),
        replaced("too few delays", InconsistentTables, "ctts", table(&[[5, 4004]])),
        replaced("chunks hold too few", InconsistentTables, "stsc", table(&[[1, 2, 1]])),
        replaced("chunks hold too many", InconsistentTables, "stsc", table(&[[1, 4, 1]])),
        replaced(
            "run past the last chunk",
            InconsistentTables,
            "stsc",
            table(&[[1, 4, 1], [2, 2, 1], [9, 1, 1]]),
        ),
        replaced("key sample past the end", InconsistentTables, "stss", table(&[[1], [7]])),
        replaced("key samples out of order", InconsistentTables, "stss", table(&[[4], [1]])),
        replaced(
            "one long frame",
            UnevenFrameTimes,
            "stts",
            table(&[[2, 1001], [1, 1002], [3, 1001]]),
        ),
        replaced("last frame held", UnevenFrameTimes, "stts", table(&[[5, 1001], [1, 9009]])),
        built("two samples for one frame", UnevenFrameTimes, |mp4| mp4.frames[2] = 2),
        replaced("no key frame first", OpenGop, "stss", table(&[[4]])),
        built("open GOP", OpenGop, |mp4| mp4.frames = vec![0, 1, 2, 4, 3, 5]),
    ]
}

fn in_stream() -> Vec<Refusal> {
    let fourth = Mp4::default().sample(3);
    vec![
        patched("HEVC", UnsupportedStream, b"avc1", 0, b"hvc1"),
        built("High 10", UnsupportedStream, |mp4| mp4.sps.profile = 110),
        built("10 bits under High", UnsupportedStream, |mp4| mp4.sps.extra_bits = 2),
        built("4:2:2", UnsupportedStream, |mp4| mp4.sps.chroma_format = 2),
        built("interlace", UnsupportedStream, |mp4| mp4.sps.is_progressive = false),
        built("huge SPS", LimitExceeded, |mp4| mp4.sps.macroblocks = (6, 513)),
        built("level that does not exist", FalseLevel, |mp4| mp4.sps.level = 14),
        built("level false by rate", FalseLevel, |mp4| mp4.sps.level = 10),
        built("level false by size", FalseLevel, |mp4| {
            mp4.edit_json("[96, 160]", "[96, 960]");
            mp4.sps.macroblocks.1 = 60;
        }),
        built("level false by references", FalseLevel, |mp4| {
            (mp4.sps.level, mp4.sps.references) = (11, 16)
        }),
        built("level false by bit rate", FalseLevel, |mp4| mp4.sample_size = 5000),
        built("reorder depth too small", FalseReorderDepth, |mp4| mp4.sps.reorder_depth = 0),
        patched("key frame that is no IDR", OpenGop, &fourth, 4, &[0x41]),
        patched("NAL unit past its sample", MalformedSample, &fourth, 0, &words(&[9])),
        patched("sample with no picture", MalformedSample, &fourth, 4, &[0x06]),
    ]
}

pub fn all() -> Vec<Refusal> {
    [in_json(), in_boxes(), in_tables(), in_stream()].into_iter().flatten().collect()
}

#[test]
fn each_broken_rule_has_its_own_error_with_place_expected_and_found() {
    full_check(&Mp4::default().bytes()).unwrap();
    let mut report = String::new();
    for Refusal { name, kind, bytes } in all() {
        let error = full_check(&bytes).expect_err(name);
        assert_eq!(error.kind(), kind, "{name}: {error}");
        assert!(
            error.offset().is_some_and(|offset| offset <= bytes.len() as u64),
            "{name}: {error}"
        );
        report += &format!("{name}\n  [{}] {error}\n", kind.code());
    }
    insta::assert_snapshot!(report);
}

#[test]
fn a_field_error_points_at_the_value() {
    let bytes = Mp4::with(|mp4| mp4.edit_json("[0, 80, 48", "[0, 69, 48")).bytes();
    let error = full_check(&bytes).unwrap_err();
    assert_eq!(error.location(), "alpha_rect");
    assert!(bytes[error.offset().unwrap() as usize..].starts_with(b"[0, 69, 48"));
}

#[test]
fn every_prefix_of_a_file_is_refused_without_reading_past_its_end() {
    let bytes = Mp4::default().bytes();
    for length in 0..bytes.len() {
        assert_ne!(full_check(&bytes[..length]).unwrap_err().kind(), Io, "{length} bytes");
    }
}
