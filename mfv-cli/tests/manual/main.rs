//! Follows the README and the tutorial as a reader would, and checks what every page refers to.

mod page;
mod reader;
mod references;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use serde_json::json;

use crate::{page::Page, reader::Reader};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn ffmpeg(folder: &Path, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    command.current_dir(folder).args(["-v", "error"]).args(arguments.split(' '));
    assert!(command.status().unwrap().success(), "{command:?}");
}

/// The files that the README supposes its reader to have.
fn make_artwork(folder: &Path) -> Result<()> {
    let star = repository().join("fixtures/star");
    reader::copy_folder(&star, &folder.join("frames"))?;
    reader::copy_folder(&star, &folder.join("art/star"))?;
    ffmpeg(folder, "-i frames/star_%02d.png -c:v prores_ks -profile:v 4444 explosion.mov");

    let side_by_side = "split[colour][alpha];[alpha]alphaextract[mask];[colour][mask]hstack";
    ffmpeg(folder, &format!("-i frames/star_%02d.png -vf {side_by_side},format=yuv420p gift.mp4"));
    let layout = json!({"info": {
        "rgbFrame": [0, 0, 128, 128], "aFrame": [128, 0, 128, 128], "videoW": 256, "videoH": 128, "f": 12,
    }});
    Ok(fs::write(folder.join("gift.json"), layout.to_string())?)
}

#[test]
fn the_readme_can_be_followed() -> Result<()> {
    let mut reader = Reader::new()?;
    // The README starts in the repository, which the test must not write to.
    reader.link("mfv-cli", &repository().join("mfv-cli"))?;
    make_artwork(reader.folder())?;
    reader.follow(&Page::read(&repository().join("README.md"))?)?;
    assert!(reader.folder().join("build/art/star.mfv").is_file());
    Ok(())
}

#[test]
fn the_tutorial_can_be_followed() -> Result<()> {
    let mut reader = Reader::new()?;
    reader.link("mfv", repository())?;
    reader.follow(&Page::read(&repository().join("docs/tutorial.md"))?)?;
    assert!(reader.folder().join("assets/glow.mfv").is_file());
    Ok(())
}

#[test]
fn a_stale_page_cannot_be_followed() -> Result<()> {
    for (text, complaint) in [
        ("```sh\nmfv convert clip.mov --speed 2\n```", "unexpected argument '--speed'"),
        ("```sh\nmfv init && mfv inspect absent.mfv\n```", "absent.mfv"),
        ("```sh\n./run absent\n```", "no task"),
        ("```sh\ncargo install --locked --path absent\n```", "no package"),
        ("```sh\nmake assets\n```", "does not know how to run"),
        ("```sh\nmfv init\n```\n```text\nmfv.toml: made\n```", "did not print"),
        ("```rust\nfn main() {}\n```", "does not know what to do"),
        ("```rust file=src/main.rs\nfn main() {}\n```", "never compiled"),
        ("```rust copy-of=mfv-cli/src/main.rs\nfn main() {}\n```", "differs from"),
        ("Type this:\n\n    mfv init\n", "does not know what to do"),
    ] {
        let error = Reader::new()?.follow(&Page::parse(PathBuf::from("page.md"), text));
        let error = format!("{:#}", error.expect_err(text));
        assert!(error.contains(complaint), "{text}\n{error}");
    }
    Ok(())
}
