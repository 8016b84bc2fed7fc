//! The window's text. It needs a Chinese font, which `./run test` installs.

use image::{RgbImage, imageops::crop_imm};

use crate::{
    BACKENDS,
    desktop::Desktop,
    mfv,
    studio::{FIXTURES, Ran, Studio, assert_near},
};

/// In a window of 640x360 with two files, this part of each half has the file's name and no picture.
fn name_in(window: &RgbImage, half: u32) -> RgbImage {
    crop_imm(window, 320 * half, 260, 320, 40).to_image()
}

fn has_ink(part: &RgbImage) -> bool {
    part.pixels().any(|pixel| pixel[1] > 160)
}

/// As question marks or empty boxes, the two names would look the same.
#[test]
fn chinese_names_are_told_apart_and_every_back_end_draws_them_alike() {
    let windows = BACKENDS.map(|backend| {
        let studio = Studio::new();
        for name in ["爆炸.mfv", "烟雾.mfv"] {
            std::fs::copy(format!("{FIXTURES}/numbered/25-b.mfv"), studio.path(name)).unwrap();
        }
        let line = format!("play 爆炸.mfv 烟雾.mfv --frame 0 --backend {backend}");
        let mut desktop = Desktop::open(&studio, mfv(&studio, &line));
        desktop.wait_for_title("[frame 0]");
        desktop.sees([true; 2], |window| [0, 1].map(|half| has_ink(&name_in(window, half))));
        let window = desktop.picture();
        assert!(name_in(&window, 0) != name_in(&window, 1), "install fonts-wqy-microhei");
        desktop.quit().ok();
        // The names, the timeline with its marker, and the status.
        crop_imm(&window, 0, 260, 640, 100).to_image()
    });
    for window in &windows[1..] {
        for (got, wanted) in window.pixels().zip(windows[0].pixels()) {
            assert_near(got.0, wanted.0, 1);
        }
    }
}

#[test]
fn without_fonts_it_plays_on_and_only_the_window_says_so() {
    let studio = Studio::new();
    std::fs::create_dir(studio.path("fonts")).unwrap();
    studio.write("fonts/broken.ttf", "not a font");
    let folder = studio.path("fonts");
    studio.write("fonts.conf", format!("<fontconfig><dir>{}</dir></fontconfig>", folder.display()));
    let player = |options: &str| {
        let files = "@numbered/25-b.mfv @numbered/opaque.mfv";
        let mut player = mfv(&studio, &format!("play {files} --backend cpu --stats {options}"));
        player.env("FONTCONFIG_FILE", studio.path("fonts.conf"));
        player
    };

    let mut desktop = Desktop::open(&studio, player("--frame 240"));
    desktop.xdotool("key h l space");
    desktop.wait_for_title("[frame 249, once]");
    let has_pictures = |window: &RgbImage| has_ink(&crop_imm(window, 0, 0, 640, 260).to_image());
    desktop.sees((true, false), |window| (has_pictures(window), has_ink(&name_in(window, 0))));
    let warning = "warning: no font is installed, so the window shows no text\n";
    assert_eq!(desktop.quit().ok().err, warning);

    assert_eq!(Ran::of(&mut player("--screenshot s.png")).ok().err, "");
}
