//! Real files, from the folder that `MFV_CLIPS` names, against its `manifest.json` and the
//! independent reader beside it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::studio::{Ran, Studio, say_skipped};

pub fn clips() -> Option<PathBuf> {
    let folder = std::env::var_os("MFV_CLIPS").map(|folder| std::path::absolute(folder).unwrap());
    if folder.is_none() {
        say_skipped("MFV_CLIPS is not set");
    }
    folder
}

pub fn entries(clips: &Path, folder: &str) -> Vec<(String, Value)> {
    let manifest: Vec<Value> =
        serde_json::from_slice(&fs::read(clips.join("manifest.json")).unwrap()).unwrap();
    let entries =
        manifest.into_iter().filter(|entry| entry["path"].as_str().unwrap().starts_with(folder));
    let entries: Vec<_> = entries
        .map(|entry| (clips.join(entry["path"].as_str().unwrap()).display().to_string(), entry))
        .collect();
    assert!(!entries.is_empty());
    entries
}

fn oracle(studio: &Studio, clips: &Path, arguments: &[&str]) -> Ran {
    Ran::of(
        studio.command("python3").arg("-B").arg(clips.join("../tools/oracle.py")).args(arguments),
    )
    .ok()
}

/// Converts to `out.mfv`, and checks the asset and `probe`'s account against the manifest.
fn assert_matches(studio: &Studio, path: &str, entry: &Value, options: &[&str]) {
    let run = |command: &[&str]| {
        studio.mfv_with([command, &[path, "--json"], options].concat()).ok().json()
    };
    let (source, asset) = (
        run(&["probe"])["source"].take(),
        run(&["convert", "-o", "out.mfv"])["results"][0]["asset"].take(),
    );
    let metadata = &asset["metadata"];
    assert_eq!(metadata["display_size"], entry["display_size"], "{path}");
    assert_eq!(metadata["alpha_mode"] != "opaque", entry["alpha"] == true, "{path}");
    assert_eq!(source["frames"], entry["frames"], "{path}");
    let timing = entry["timing"].as_str().unwrap_or_default();
    assert_eq!(source["timing"] == "variable", timing == "VFR", "{path}");
    if timing != "VFR" {
        assert_eq!(metadata["frame_count"], entry["frames"], "{path}");
    }
    if let Some(seconds) = entry["seconds_in_browsers"].as_f64().or(entry["seconds"].as_f64()) {
        let got = asset["seconds"].as_f64().unwrap();
        let frame = got / metadata["frame_count"].as_f64().unwrap();
        assert!((got - seconds).abs() < frame, "{path}: {got} s, not {seconds}");
    }
    studio.mfv("validate --deep out.mfv").ok();
}

#[test]
fn every_awkward_file_matches_the_manifest() {
    let Some(clips) = clips() else { return };
    let studio = Studio::new();
    for (path, entry) in entries(&clips, "awkward/") {
        if path.contains("/audio_") {
            studio.mfv_with(["convert", &path, "-o", "none.mfv"]).fails(1, "no video");
        } else {
            assert_matches(
                &studio,
                &path,
                &entry,
                &["--effort", "veryfast", "--store", "keep", "--alpha-scale", "0.5"],
            );
        }
    }
}

#[test]
fn awkward_pixels_are_right() {
    let Some(clips) = clips() else { return };
    let studio = Studio::new();
    // A line of arguments is split at spaces, which the folder's path may have.
    let bring =
        |from: &str, to| studio.write(to, fs::read(clips.join("awkward").join(from)).unwrap());
    bring("images/grey_alpha.tga", "grey.tga");
    bring("alpha/vp8_alpha_keyframes_misaligned.webm", "misaligned.webm");
    let grey = studio.convert("grey.tga --crf 1");
    crate::studio::assert_near(grey.premultiplied(0, 100, 16), [5, 5, 5, 6], 2);
    for start in [60, 150, 240] {
        let plan = studio.probe(&format!(
            "misaligned.webm --start {start}f --end {}f --preset classic",
            start + 1
        ));
        assert_eq!(plan["source"]["alpha"], json!("straight"), "from frame {start}");
    }
}

#[test]
fn all_artwork_converts_with_no_haze() {
    let Some(clips) = clips() else { return };
    let studio = Studio::new();
    for (path, entry) in entries(&clips, "art/") {
        assert_matches(&studio, &path, &entry, &[]);
        let scores = studio.mfv_with(["compare", &path, "out.mfv", "--json"]).ok().json();
        assert!(scores["clear_kept"].as_f64() >= Some(0.999), "{path}: {}", scores["clear_kept"]);
    }
}

#[test]
fn the_oracle_gives_the_badge_32_db_and_agrees_with_our_scorer() {
    let Some(clips) = clips() else { return };
    let (studio, badge) = (Studio::new(), clips.join("art/vap_badge_glow").display().to_string());
    studio.mfv_with(["convert", &badge, "-o", "out.mfv"]).ok();
    let theirs = oracle(&studio, &clips, &["score", "out.mfv", &badge]).json();
    let ours = studio.mfv_with(["compare", &badge, "out.mfv", "--json"]).ok().json();
    assert!(theirs["psnr"].as_f64() >= Some(32.0), "{theirs}");
    for key in ["psnr", "psnr_linear"] {
        assert!(
            (ours[key].as_f64().unwrap() - theirs[format!("visible_{key}")].as_f64().unwrap())
                .abs()
                < 0.1,
            "{ours} against {theirs}"
        );
    }
}

#[test]
fn the_oracles_files_pass_validation() {
    let Some(clips) = clips() else { return };
    let studio = Studio::new();
    for recipe in ["vap", "stack", "classic"] {
        oracle(
            &studio,
            &clips,
            &[
                "baseline",
                &format!("{}/glow", crate::studio::FIXTURES),
                "theirs.mfv",
                "--recipe",
                recipe,
            ],
        );
        studio.mfv("validate --deep theirs.mfv").ok();
    }
    assert!(
        studio.mfv("inspect theirs.mfv --json").json()["stream"]["reorder_depth"].as_u64()
            > Some(0)
    );
}
