//! The example's own screenshot, from a window on a virtual X server.

use std::{env, fs, path::Path, process::Command};

use bevy::{
    asset::RenderAssetUsages,
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
};
use bevy_mfv::MfvPlayer;

use super::{
    canvas::{Canvas, TOLERANCE},
    rig::{FIXTURES, Rig},
    scene::{self, PORTAL_SIDE, SIZE},
    timeline::{self, STAR_AT},
};

fn run_example() -> Canvas {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("showcase.png");
    let example = env::current_exe().unwrap().parent().unwrap().with_file_name("examples/showcase");
    assert!(example.exists(), "build the example first: `cargo test` with no filter does");
    let status = Command::new("xvfb-run")
        .args(["--auto-servernum", "--server-args=-screen 0 1280x720x24"])
        .arg(example)
        .arg("--screenshot")
        .arg(&file)
        .status()
        .expect("xvfb-run is needed: check.sh installs it");
    assert!(status.success(), "the example ended with {status}");
    let image = Image::from_buffer(
        &fs::read(file).unwrap(),
        ImageType::Extension("png"),
        CompressedImageFormats::NONE,
        true,
        ImageSampler::Default,
        RenderAssetUsages::default(),
    );
    Canvas::of(&image.unwrap())
}

/// All that is not video, as one layer. How much of it covers is seen from black against white.
fn scenery() -> Canvas {
    let mut rig = Rig::with(SIZE, Path::new(FIXTURES), |app| {
        app.add_plugins((scene::plugin, timeline::plugin)).add_systems(
            PostStartup,
            (scene::hold_still, |players: Query<&mut Visibility, With<MfvPlayer>>| {
                for mut visibility in players {
                    *visibility = Visibility::Hidden;
                }
            }),
        );
    });
    rig.until(|rig| {
        let world = rig.world();
        world.query::<&Text>().single(world).is_ok_and(|label| !label.is_empty())
    });
    let [mut on_black, on_white] = [Color::BLACK, Color::WHITE].map(|color| {
        rig.world().insert_resource(ClearColor(color));
        Canvas::of(&rig.screenshot())
    });
    for (black, white) in on_black.pixels.iter_mut().zip(on_white.pixels) {
        black.w = 1.0 - (white.y - black.y);
    }
    on_black
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Xvfb")]
fn the_examples_screenshot_matches_the_cpu_composite() {
    let sky = Canvas::frame("aurora/aurora.mfv", 20).scaled(SIZE);
    let portal = Canvas::frame("portal/portal.mfv", 7).scaled(UVec2::splat(PORTAL_SIDE as u32));
    let star = Canvas::frame("v1/star.mfv", 8);
    let expected =
        sky.with(&scenery(), UVec2::ZERO).with_centred(&portal).with(&star, STAR_AT.as_uvec2());

    let shown = run_example();
    let differences = [
        ("sprite", URect::new(0, 0, SIZE.x, 100)),
        ("3D", URect::from_center_size(SIZE / 2, portal.size)),
        ("UI", URect::from_corners(STAR_AT.as_uvec2(), STAR_AT.as_uvec2() + star.size)),
        ("window", expected.whole()),
    ]
    .map(|(name, area)| (name, expected.difference(&shown, area)));
    println!("largest differences, of 255: {differences:?}");
    assert!(differences.iter().all(|&(_, difference)| difference <= TOLERANCE));
}
