//! Every source keeps its frames and its duration.

use std::time::Duration;

use image::imageops::grayscale;
use mfv_format::FrameIndex;

use crate::studio::{Ran, Studio, number_card, position_of};

const X264: &str = "-c:v libx264 -pix_fmt yuv420p -g 12 -x264-params b-adapt=0";

#[test]
fn at_30000_over_1001_frame_300_is_at_10_01_seconds() {
    let studio = Studio::new();
    studio.numbered(302);
    let shown = studio.convert("n --fps 29.97");
    assert_eq!(shown.numbers(), Vec::from_iter(0..302));
    assert_eq!(
        shown.asset.metadata().timeline().rate().time_of(FrameIndex(300)),
        Duration::from_millis(10_010)
    );
    let times = Ran::of(
        studio
            .command("ffprobe")
            .args("-v error -show_entries packet=pts_time -of csv=p=0 out.mfv".split(' ')),
    );
    assert_eq!(times.out.lines().nth(300), Some("10.010000"));
}

#[test]
fn a_constant_source_keeps_exactly_its_frames_in_any_container() {
    let studio = Studio::new();
    for (rate, options, name) in [
        ("30000/1001", X264, "rounded.mkv"),
        ("60000/1001", "-c:v libvpx-vp9 -deadline realtime -pix_fmt yuv420p", "rounded.webm"),
        ("24000/1001", &format!("{X264} -video_track_timescale 600"), "coarse.mov"),
        ("25", &format!("{X264} -output_ts_offset 10"), "late.mp4"),
        ("25", &format!("{X264} -movflags frag_keyframe+empty_moov"), "fragments.mp4"),
        ("30000/1001", X264, "stream.ts"),
        ("50", X264, "no_times.h264"),
        ("25", X264, "decode_times.avi"),
        ("25/2", "-c:v mpeg4 -bf 2 -q:v 2", "mpeg4.avi"),
        ("24", X264, "flash.flv"),
        ("25", "-c:v mpeg2video -bf 2 -q:v 2", "program.mpg"),
        ("120", "-pix_fmt yuv420p", "raw.y4m"),
    ] {
        studio.film(40, rate, &format!("{options} {name}"));
        let shown = studio.convert(name);
        assert_eq!(
            (shown.rate().as_str(), shown.numbers()),
            (rate, Vec::from_iter(0..40)),
            "{name}"
        );
    }
    studio.ffmpeg("-i rounded.mkv -c copy remuxed.mp4");
    assert_eq!(studio.convert("remuxed.mp4").rate(), "30000/1001");
}

#[test]
fn hidden_reference_frames_are_not_frames() {
    let studio = Studio::new();
    let vp8 = "-f lavfi -i testsrc2=s=160x120:r=25:d=3 -c:v libvpx -b:v 100k -auto-alt-ref 1 -lag-in-frames 16";
    studio.ffmpeg(&format!("{vp8} -pass 1 -f null -"));
    studio.ffmpeg(&format!("{vp8} -pass 2 hidden.webm"));
    let packets = Ran::of(
        studio
            .command("ffprobe")
            .args("-v error -show_entries packet=pts -of csv=p=0 hidden.webm".split(' ')),
    );
    assert!(packets.out.lines().count() > 75, "the input has no hidden frames");
    let shown = studio.convert("hidden.webm");
    assert_eq!((shown.frames(), shown.rate().as_str()), (75, "25"));
}

#[test]
fn an_edit_list_hides_its_frames() {
    let studio = Studio::new();
    studio.film(40, "10", &format!("{X264} whole.mp4"));
    studio.ffmpeg("-ss 0.5 -i whole.mp4 -c copy cut.mp4");
    assert_eq!(studio.convert("cut.mp4").numbers(), Vec::from_iter(5..40));
}

#[test]
fn a_false_header_is_not_believed() {
    let studio = Studio::new();
    studio.film(20, "25", "-c:v libvpx-vp9 -deadline realtime -pix_fmt yuv420p false.webm");
    for nanoseconds in [20_000_000_u32, 1_000_000_000] {
        studio.edit("false.webm", |bytes| {
            let default_duration = position_of(bytes, &[0x23, 0xe3, 0x83, 0x84]) + 4;
            bytes[default_duration..][..4].copy_from_slice(&nanoseconds.to_be_bytes());
        });
        let shown = studio.convert("false.webm");
        assert_eq!((shown.rate().as_str(), shown.numbers()), ("25", Vec::from_iter(0..20)));
    }
}

#[test]
fn repeats_that_a_file_leaves_out_keep_their_time() {
    let studio = Studio::new();
    // An IVF header for seven grey frames of 160x64 at 10 a second.
    let mut file = b"DKIF\0\0\x20\0Y800\xa0\0\x40\0".to_vec();
    file.extend([10_u32, 1, 7, 0].map(u32::to_le_bytes).concat());
    for (time, number) in (0_u64..).zip([Some(0), None, Some(1), Some(2), None, None, None]) {
        let pixels = number.map_or(Vec::new(), |number| grayscale(&number_card(number)).into_raw());
        file.extend((pixels.len() as u32).to_le_bytes());
        file.extend(time.to_le_bytes());
        file.extend(pixels);
    }
    studio.write("held.ivf", file);
    assert_eq!(studio.convert("held.ivf").numbers(), [0, 0, 1, 2, 2, 2, 2]);

    if studio.can_encode("libtheora") {
        studio.film(4, "2", "-vf fps=10 -c:v libtheora -q:v 10 repeats.ogv");
        assert_eq!(
            studio.convert("repeats.ogv --fps 10 --end 1.5").numbers(),
            [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2]
        );
    }
}

#[test]
fn equal_timestamps_lose_no_frames() {
    let studio = Studio::new();
    studio.film(20, "25", "-c:v libvpx-vp9 -deadline realtime -pix_fmt yuv420p equal.ivf");
    studio.edit("equal.ivf", |bytes| {
        let mut at = 32;
        while at < bytes.len() {
            bytes[at + 4..at + 12].fill(0);
            at += 12 + u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
        }
    });
    assert_eq!(studio.convert("equal.ivf").numbers(), Vec::from_iter(0..20));
}

#[test]
fn a_variable_source_keeps_its_timing() {
    let studio = Studio::new();
    for name in ["variable.mkv", "variable.mp4"] {
        studio.film(
            20,
            "25",
            &format!(
                "-vf select=not(between(n\\,3\\,7))*not(eq(n\\,10)) -fps_mode vfr {X264} {name}"
            ),
        );
        let shown = studio.convert_saying(name, "a variable rate becomes 25");
        assert_eq!(
            shown.numbers(),
            [0, 1, 2, 2, 2, 2, 2, 2, 8, 9, 9, 11, 12, 13, 14, 15, 16, 17, 18, 19],
            "{name}"
        );
        assert_eq!(
            studio.convert(&format!("{name} --start 0.2 --end 0.4")).numbers(),
            [2, 2, 2, 8, 9]
        );
    }
}

#[test]
fn the_last_frames_hold_is_kept() {
    let studio = Studio::new();
    // A copy keeps each packet's duration, and the GIF writer can lengthen the last.
    studio.film(5, "10", "-final_delay 60 held.gif");
    studio.ffmpeg("-i held.gif -c copy held.mov");
    assert_eq!(studio.convert("held.mov").numbers(), [0, 1, 2, 3, 4, 4, 4, 4, 4, 4]);
}

#[test]
fn fps_drops_or_repeats_frames_and_keeps_the_duration() {
    let studio = Studio::new();
    studio.film(12, "60", "-c:v qtrle fast.mov");
    assert_eq!(studio.convert("fast.mov --fps 30").numbers(), [0, 2, 4, 6, 8, 10]);
    assert_eq!(studio.convert("fast.mov --preset low-end").numbers(), [0, 2, 4, 6, 8, 10]);
    assert_eq!(studio.convert("fast.mov --fps 120 --end 3f").numbers(), [0, 0, 1, 1, 2, 2]);
    assert_eq!(studio.convert("fast.mov --fps 1").numbers(), [0]);
    studio.film(12, "480", "-c:v qtrle too_fast.mov");
    studio.refuses("too_fast.mov", "--fps");
    assert_eq!(studio.convert("too_fast.mov --fps 120").frames(), 3);
}

#[test]
fn start_and_end_are_frame_exact_and_keep_alpha_between_key_frames() {
    let studio = Studio::new();
    studio.film(40, "30", "-c:v libvpx -auto-alt-ref 0 -pix_fmt yuva420p -g 16 -b:v 1M alpha.webm");
    for (range, frames) in [
        ("--start 17f --end 21f", 17..21),
        ("--start 0.567 --end 0.7", 17..21),
        ("--start 00:01.0", 30..40),
        ("--end 0,1", 0..3),
        ("--start 39f --end 99f", 39..40),
    ] {
        let shown = studio.convert(&format!("alpha.webm {range}"));
        assert_eq!(shown.numbers(), Vec::from_iter(frames), "{range}");
        crate::studio::assert_near(shown.card_alpha(0), [255, 128, 0], 3);
    }
    assert_eq!(studio.convert("n --fps 10 --start 1 --end 13f").numbers(), [10, 11, 12]);
    studio.refuses("alpha.webm --start 40f", "past the end");
    studio.refuses("alpha.webm --start 5f --end 5f", "no frame");
}
