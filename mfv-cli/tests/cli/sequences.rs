//! Folders and patterns of numbered images.

use image::RgbaImage;

use crate::{
    shown::Shown,
    studio::{Studio, number_card},
};

/// Each file shows its place in the list.
fn with_frames(names: &[&str]) -> Studio {
    let studio = Studio::new();
    (0..)
        .zip(names)
        .for_each(|(number, name)| studio.save(format!("f/{name}"), &number_card(number)));
    studio
}

#[test]
fn frames_are_taken_in_numeric_order_however_they_are_named() {
    for names in [
        ["8.png", "9.png", "10.png"],
        ["fx_0999.png", "fx_1000.PNG", "fx_1001.Png"],
        ["fx2_v03_99_1080p.tga", "fx2_v03_100_1080p.tga", "fx2_v03_101_1080p.TGA"],
        ["a (1).png", "a (2).png", "a (3).png"],
        ["20261225120000000998.png", "20261225120000000999.png", "20261225120000001000.png"],
    ] {
        let studio = with_frames(&names);
        for litter in
            [".DS_Store", "Thumbs.db", "desktop.ini", "._9.png", "notes.txt", "__MACOSX/1.png"]
        {
            studio.write(format!("f/{litter}"), "litter");
        }
        assert_eq!(
            studio.convert_saying("f", "using 30 frames a second").numbers(),
            [0, 1, 2],
            "{names:?}"
        );
    }
}

#[test]
fn a_pattern_picks_one_sequence_and_names_the_output() {
    let studio = with_frames(&["a_07.png", "a_08.png", "b%_9.png", "b%_10.png"]);
    for (pattern, numbers) in [
        ("a_%02d.png", [0, 1]),
        ("a_##.png", [0, 1]),
        ("b%_%d.png", [2, 3]),
        ("b%%_%d.png", [2, 3]),
    ] {
        assert_eq!(studio.convert(&format!("f/{pattern}")).numbers(), numbers, "{pattern}");
    }
    studio.mfv("convert f/a_%02d.png").ok().says("f/a.mfv");
    studio.refuses("f/c_%04d.png", "no file matches");
}

#[test]
fn a_gap_a_twin_or_a_second_sequence_is_an_error_that_names_the_frames() {
    for (names, words) in [
        (
            &["x1.png", "x2.png", "x5.png", "x7.png"][..],
            "3 to 4, between x2.png and x5.png; 6, between x5.png and x7.png",
        ),
        (&["x1.png", "x01.png", "x2.png"], "x01.png and x1.png are both frame 1"),
        (
            &["a1.png", "a2.png", "b1.png", "b2.png"],
            "2 sequences (a1.png to a2.png; b1.png to b2.png)",
        ),
        (
            &["v1_1.png", "v1_2.png", "v2_3.png", "v2_4.png"],
            "2 sequences (v1_1.png to v1_2.png; v2_3.png to v2_4.png)",
        ),
        (&["x1.png", "x2.png", "x3.tga"], "2 sequences"),
        (&["left.png", "right.png"], "no frame numbers (left.png; right.png)"),
    ] {
        with_frames(names).refuses("f", words);
    }
    let studio = with_frames(&["1.png", "2.png", "preview.png"]);
    assert_eq!(studio.convert_saying("f", "left out (preview.png)").frames(), 2);
    studio.save("f/3.png", &RgbaImage::new(161, 64));
    studio.refuses("f", "3.png is 161x64, but 1.png is 160x64");
    studio.write("empty/notes.txt", "");
    studio.refuses("empty", "no images");
}

#[cfg(unix)]
#[test]
fn paths_may_hold_any_script_or_sign_and_are_never_protocols() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::Path};

    let studio = Studio::new();
    studio.film(2, "25", "-c:v qtrle plain.mov");
    let mut names = ["战旗 序列", "100%d", "concat:a|b", "pipe:0", "rtmp:x", "#1 ##", "-dash"]
        .map(OsStr::new)
        .to_vec();
    // Other systems refuse such a name themselves.
    names.extend(cfg!(target_os = "linux").then_some(OsStr::from_bytes(b"caf\xe9")));
    for name in names.into_iter().map(Path::new) {
        let video = name.with_added_extension("mov");
        studio.write(&video, studio.read("plain.mov"));
        (0..2).for_each(|number| {
            studio.save(
                name.join(name).with_added_extension(format!("{number}.png")),
                &number_card(number),
            )
        });
        for source in [name, &video] {
            let output = name.with_added_extension("mfv");
            studio
                .mfv_with(["convert".as_ref(), "--json".as_ref(), "--".as_ref(), source])
                .ok()
                .json();
            assert_eq!(Shown::open(&studio.path(&output)).numbers(), [0, 1], "{source:?}");
            studio
                .mfv_with(["validate".as_ref(), "--deep".as_ref(), "--".as_ref(), output.as_path()])
                .ok();
            std::fs::remove_file(studio.path(output)).unwrap();
        }
    }
}

#[test]
fn negative_numbers_rise_and_other_numbers_may_change() {
    for names in [
        ["fx.-003.png", "fx.-002.png", "fx.-001.png"],
        ["fx_-001.png", "fx_0000.png", "fx_0001.png"],
        ["fx-1.png", "fx0.png", "fx1.png"],
        ["fx--1.png", "fx-0.png", "fx-1.png"],
        // These dashes only part the number from the name.
        ["fx-001.png", "fx-002.png", "fx-003.png"],
        ["fx_-0.png", "fx_-1.png", "fx_-2.png"],
        ["frame_0_delay-0.04s.png", "frame_1_delay-0.1s.png", "frame_2_delay-2s.png"],
        ["fx_7_t900ms.png", "fx_8_t933ms.png", "fx_9_t967ms.png"],
        ["120059_1.png", "120100_2.png", "120102_3.png"],
    ] {
        assert_eq!(with_frames(&names).convert("f").numbers(), [0, 1, 2], "{names:?}");
    }
    let studio = with_frames(&["fx.-002.png", "fx.-001.png", "fx.0000.png"]);
    assert_eq!(studio.convert("f/fx.%04d.png").numbers(), [0, 1, 2]);
    with_frames(&["0_Layer 2.png", "1_Layer 1.png"]).refuses("f", "different orders");
}

#[test]
fn one_frame_of_a_sequence_gets_a_hint() {
    let studio = with_frames(&["fx_09.png", "fx_10.png", "logo2.png"]);
    assert_eq!(studio.convert_saying("f/fx_09.png", "folder or a pattern").frames(), 1);
    assert!(!studio.mfv("convert f/logo2.png").ok().err.contains("pattern"));
}

#[cfg(unix)]
#[test]
fn a_pipe_among_the_frames_is_refused() {
    let studio = with_frames(&["1.png", "3.png"]);
    crate::studio::Ran::of(studio.command("mkfifo").arg("f/2.png")).ok();
    studio.refuses("f", "2.png is a pipe");
    studio.refuses("f/%d.png", "2.png is a pipe");
}
