//! Many builds of FFmpeg are under the GPL, so a game must get none unless it asks.

mod common;

use std::process::Command;

fn dependencies(package: &str, features: &[&str]) -> String {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--offline", "--package", package, "--edges", "normal,build"])
        .args(["--prefix", "none", "--format", "{lib}"])
        .args(features)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_default_features_depend_on_no_ffmpeg_and_nothing_that_builds_or_finds_c() {
    let is_native = |line: &&str| {
        let name = line.split(' ').next().unwrap();
        name.contains("ffmpeg") || name.ends_with("_sys") || ["cc", "pkg_config"].contains(&name)
    };
    let default = dependencies("mfv-runtime", &[]);
    assert!(default.contains("rust_h264"));
    assert_eq!(default.lines().find(is_native), None);
    if cfg!(feature = "ffmpeg") {
        let asked = dependencies("mfv-runtime", &["--features", "ffmpeg"]);
        assert!(asked.lines().any(|line| is_native(&line)));
    }
}

#[test]
fn the_c_library_depends_on_no_ffmpeg() {
    let default = dependencies("mfv-ffi", &[]);
    assert!(default.contains("mfv_runtime") && !default.contains("ffmpeg"), "{default}");
}

#[test]
#[cfg(all(target_os = "linux", any(feature = "software", feature = "ffmpeg")))]
fn a_process_that_plays_has_libavcodec_only_with_the_feature() {
    let runtime = mfv_runtime::Runtime::new(mfv_runtime::Budget::default()).unwrap();
    let (player, mut output) = common::player(&runtime, mfv_runtime::DecoderChoice::Auto);
    player.open(common::clip("25-b")).unwrap();
    assert_eq!(common::number_after_seek(&player, &mut output, 5).unwrap(), 5);
    let mapped = std::fs::read_to_string("/proc/self/maps").unwrap();
    for library in ["libavcodec", "libavutil"] {
        assert_eq!(mapped.contains(library), cfg!(feature = "ffmpeg"), "{library}");
    }
}
