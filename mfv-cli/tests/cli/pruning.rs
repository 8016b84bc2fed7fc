//! `--prune` waits while an old output may be the only good copy.

use std::fs;

use crate::{
    library::{MANIFEST, wait_until},
    studio::Studio,
};

/// `a.png` has become a damaged `b.png`.
fn with_a_failing_rename() -> Studio {
    let studio = Studio::library("a c");
    studio.build("");
    studio.write("art/b.png", &studio.read("art/a.png")[..100]);
    studio.remove("art/a.png");
    studio
}

#[test]
fn a_renamed_clip_keeps_its_old_asset_until_it_builds() {
    let studio = with_a_failing_rename();
    for option in ["", "--force", "--only art/b.png", "--shard 1/2"] {
        let line = format!("build --prune {option}");
        studio.mfv(&line).fails(1, "nothing is pruned while art/b.png fails");
    }
    for option in ["--only art/c.png", "--shard 2/2", "--shard 2/2 --check"] {
        let line = format!("build --prune {option}");
        studio.mfv(&line).ok().says("nothing is pruned while art/b.png is not built");
    }
    assert_eq!(studio.outputs(), ["art/a.mfv", "art/c.mfv"]);
    studio.card("art/b.png", 1);
    studio.build("--prune --shard 1/2");
    assert_eq!(studio.outputs(), ["art/b.mfv", "art/c.mfv"]);
}

#[test]
fn watching_prunes_only_once_the_renamed_clip_builds() {
    let studio = with_a_failing_rename();
    let _running = studio.start("build --watch --settle 0.1 --prune --quiet", "log");
    wait_until(|| String::from_utf8_lossy(&studio.read("log")).contains("nothing is pruned"));
    assert!(studio.path("build/art/a.mfv").exists());
    studio.card("art/b.png", 1);
    wait_until(|| !studio.path("build/art/a.mfv").exists());
    assert_eq!(studio.numbers_in("build/art/b.mfv"), [1]);
}

#[test]
fn a_folder_that_has_become_empty_keeps_its_assets_until_it_is_removed() {
    for keys in ["'art/**/*'", "'art/**/*.png'", "'art/*/*/*.png'\noutput = 'flat/'"] {
        let studio = Studio::library("near/x/a drive/y/b");
        studio.write("mfv.toml", MANIFEST.replace("\"art/*\"", keys));
        studio.build("");
        studio.remove("art/drive/y");
        for litter in ["", ".DS_Store", "README.txt", "y/.keep"] {
            if !litter.is_empty() {
                studio.write(format!("art/drive/{litter}"), "x");
            }
            for option in ["", "--check", "--force", "--shard 1/2"] {
                studio.mfv(&format!("build --prune {option}")).ok().says("art/drive is empty");
            }
        }
        assert_eq!(studio.outputs().len(), 2, "{keys}");
        studio.remove("art/drive");
        studio.mfv("build --prune").ok().says("1 removed");
    }
}

#[test]
fn an_empty_folder_that_made_nothing_holds_nothing_up() {
    let studio = Studio::library("a b");
    fs::create_dir(studio.path("art/wip")).unwrap();
    studio.build("");
    studio.remove("art/b.png");
    studio.build("--prune");
    assert_eq!(studio.outputs(), ["art/a.mfv"]);
}

#[test]
fn force_prunes_an_output_that_was_changed() {
    let studio = Studio::library("a b");
    studio.build("");
    studio.remove("art/b.png");
    studio.write("build/art/b.mfv", "changed");
    studio.build("--prune --force");
    assert_eq!(studio.outputs(), ["art/a.mfv"]);
}

#[test]
#[cfg(unix)]
fn an_old_name_that_links_to_a_present_output_is_not_pruned() {
    let studio = Studio::library("a");
    studio.write("mfv.toml", format!("{MANIFEST}output = 'old/'"));
    studio.build("");
    fs::rename(studio.path("build/old"), studio.path("build/new")).unwrap();
    studio.link("new", "build/old");
    studio.write("mfv.toml", format!("{MANIFEST}output = 'new/'"));
    studio.build("--prune");
    assert_eq!(studio.numbers_in("build/new/a.mfv"), [1]);
}
