//! `mfv build --ninja` under real Ninja. Ninja goes by file times, so every change here is given a
//! time that no clock's coarseness can blur, and only the outputs' contents are believed.
#![cfg(unix)]

use std::time::{Duration, SystemTime};

use crate::{
    library::MANIFEST,
    studio::{Ran, Studio},
};

fn ninja(studio: &Studio, line: &str) -> Ran {
    Ran::of(studio.command("ninja").args(["-k", "0"]).args(line.split_whitespace()))
}

fn changed(studio: &Studio, name: &str, hours_ahead: u64) {
    studio.set_time(name, SystemTime::now() + Duration::from_secs(hours_ahead * 3600));
}

#[test]
fn ninja_gives_the_bytes_of_one_build_whatever_the_names_hold() {
    let [studio, whole] = [(); 2].map(|()| {
        let studio = Studio::library("a fx/0 fx/1");
        studio.card("art/-it's $5: a|b #1 \"战\"; *.png", 4);
        studio
    });
    whole.build("");
    studio.mfv("build --ninja build.ninja --cache cache").ok();
    assert!(!studio.path("build").exists());
    ninja(&studio, "").ok();
    assert_eq!(studio.tree("build"), whole.tree("build"));
    assert_eq!(studio.tree("cache").len(), 3);
    studio.mfv("build --check").ok();
}

#[test]
fn ninja_follows_changes_however_its_file_is_named() {
    let studio = Studio::library("a fx/0");
    studio.mfv("build --ninja out/plan.ninja").ok();
    ninja(&studio, "-f out/plan.ninja").ok();

    studio.card("art/a.png", 5);
    studio.card("art/b.png", 6);
    studio.card("art/fx/1.png", 7);
    ["art", "art/a.png", "art/fx"].iter().for_each(|name| changed(&studio, name, 1));
    ninja(&studio, "-f out/plan.ninja").ok();
    let shown = ["a", "b", "fx"].map(|name| studio.numbers_in(&format!("build/art/{name}.mfv")));
    assert_eq!(shown, [vec![5], vec![6], vec![2, 7]]);

    studio.card("art/fx/1.png", 8);
    studio.card("art/c.png", 9);
    studio.remove("art/b.png");
    ["art", "art/fx/1.png"].iter().for_each(|name| changed(&studio, name, 2));
    ninja(&studio, "-C out -f plan.ninja").ok();
    assert_eq!(studio.numbers_in("build/art/fx.mfv"), [2, 8]);
    assert_eq!(studio.numbers_in("build/art/c.mfv"), [9]);

    studio.write("mfv.toml", format!("{MANIFEST}crf = 40"));
    changed(&studio, "mfv.toml", 3);
    studio.mfv("build --check").fails(1, "3 stale");
    ninja(&studio, "-f out/plan.ninja").ok();
    studio.mfv("build --check").ok();
}

#[test]
fn under_ninja_a_missing_source_or_an_empty_glob_fails_and_stops_no_other_clip() {
    for bad in ["a-gone.mov", "a-none/*"] {
        let studio = Studio::library("a z");
        studio.write("mfv.toml", format!("{MANIFEST}[[clip]]\nsource = \"{bad}\""));
        studio.mfv("build --ninja build.ninja").ok();
        assert_ne!(ninja(&studio, "-j 1").status, Some(0));
        assert_eq!(studio.outputs(), ["art/a.mfv", "art/z.mfv"]);
    }
}

#[test]
fn a_name_that_ninja_cannot_hold_and_a_plan_over_the_manifest_are_refused() {
    let studio = Studio::library("a");
    studio.mfv("build --ninja mfv.toml").fails(1, "is the source itself");
    studio.card("art/two\nlines.png", 2);
    studio.mfv("build --ninja build.ninja").fails(1, "Ninja cannot name");
    assert!(!studio.path("build.ninja").exists());
}

#[test]
fn a_file_that_is_no_plan_is_not_replaced_by_one() {
    let studio = Studio::library("a");
    let picture = studio.read("art/a.png");
    studio.mfv("build --ninja art/a.png --force").fails(1, "is the source itself");
    assert_eq!(studio.read("art/a.png"), picture);
    studio.mfv("build --ninja build/art/a.mfv").fails(1, "also a clip's output");
    studio.write("build.ninja", "rule cc\n");
    studio.mfv("build --ninja build.ninja").fails(1, "build.ninja is in the way");
    assert_eq!(studio.read("build.ninja"), b"rule cc\n");
    studio.mfv("build --ninja build.ninja --force").ok();
    studio.edit("build.ninja", |bytes| bytes.extend(b"build mine: phony\n"));
    studio.mfv("build --ninja build.ninja").fails(1, "changed since");

    let unsealed = "# Written by `mfv build --ninja`. Run with `ninja -k 0`, so that a bad clip \
                    stops no other.\nninja_required_version = 1.7\n";
    studio.write("build.ninja", unsealed);
    studio.mfv("build --ninja build.ninja").ok();
    ninja(&studio, "").ok();
    assert_eq!(studio.numbers_in("build/art/a.mfv"), [1]);
}
