//! `mfv validate` with a policy.

use crate::{
    library::MANIFEST,
    studio::{FIXTURES, Studio},
};

fn with_assets() -> Studio {
    let studio = Studio::new();
    for name in ["glow", "star"] {
        studio.write(
            format!("build/{name}.mfv"),
            std::fs::read(format!("{FIXTURES}/v1/{name}.mfv")).unwrap(),
        );
    }
    studio
}

#[test]
fn each_limit_passes_at_its_value_and_fails_just_under_it() {
    let studio = with_assets();
    let glow = studio.mfv("inspect build/glow.mfv --json").json();
    let total = studio.read("build/glow.mfv").len() + studio.read("build/star.mfv").len();
    for (option, value, code) in [
        ("build/glow.mfv --max-bytes", &glow["bytes"], "too-large"),
        ("build/glow.mfv --max-gop", &glow["stream"]["longest_gop"], "gop-too-long"),
        ("build/glow.mfv --max-memory", &glow["memory"]["total"], "too-much-memory"),
        ("build ./build/glow.mfv --max-total-bytes", &total.into(), "total-too-large"),
    ] {
        let value = value.as_u64().unwrap();
        studio.mfv(&format!("validate {option} {value}")).ok();
        let report =
            studio.mfv(&format!("validate --json {option} {}", value - 1)).fails(1, code).json();
        let files = report["files"].as_array().unwrap();
        let findings =
            Vec::from_iter(files.iter().flat_map(|file| file["findings"].as_array().unwrap()));
        assert_eq!((findings.len(), &findings[0]["code"]), (1, &code.into()));
        assert!(findings[0]["cause"].as_str().unwrap().contains(&value.to_string()));
    }
}

#[test]
fn a_limit_in_seconds_rounds_as_convert_does() {
    let studio = Studio::new();
    studio.numbered(8);
    studio.convert("n --preset classic --fps 29.97 --gop 0.2s");
    studio.mfv("validate out.mfv --max-gop 0.2s").ok();
    studio.mfv("validate out.mfv --max-gop 0.17s").fails(1, "6 frames, past the limit of 5");
}

#[test]
fn the_manifest_gives_the_folder_and_the_policy_and_options_override_it() {
    let studio = with_assets();
    studio.mfv("validate").fails(2, "no mfv.toml here");
    studio.write("mfv.toml", "[validate]\nmax_bytes = \"20k\"");
    studio.mfv("validate").fails(1, "build/glow.mfv: [too-large]");
    studio.mfv("validate build").fails(1, "using the policy in mfv.toml");
    studio.mfv("validate --max-bytes 1M").ok();
    studio.write("ci/lax.toml", "out_dir = \"../build\"");
    studio.mfv("validate ci/lax.toml").ok().says("2 files checked");
    studio.mfv("validate build/glow.mfv --manifest ci/lax.toml").ok();
    studio.write("mfv.toml", "[valdate]\nmax_bytes = \"20k\"");
    studio.mfv("validate").fails(2, "did you mean `validate`");
}

#[track_caller]
fn missing(studio: &Studio, line: &str) -> Vec<String> {
    let ran = studio.mfv(&format!("validate --json {line}"));
    let report = ran.json();
    let files = report["files"].as_array().unwrap().iter();
    let files = files.filter(|file| file["findings"][0]["code"] == "missing-asset");
    let names = Vec::from_iter(files.map(|file| file["file"].as_str().unwrap().to_owned()));
    assert_eq!(ran.status, Some((!names.is_empty()).into()), "{}", ran.out);
    names
}

#[test]
fn an_asset_that_the_manifest_names_must_be_there_with_or_without_the_artwork() {
    let studio = Studio::library("a b fx/0 fx/1");
    studio.card("named/v1.2/0.png", 5);
    studio.write("mfv.toml", format!("{MANIFEST}[[clip]]\nsource = 'named/v1.2'"));
    studio.build("");
    assert_eq!(missing(&studio, "mfv.toml"), [""; 0]);

    studio.card("art/new.png", 6);
    studio.remove("build/art/fx.mfv");
    for line in ["", "mfv.toml", "--manifest mfv.toml"] {
        assert_eq!(missing(&studio, line), ["build/art/fx.mfv", "build/art/new.mfv"]);
    }
    assert_eq!(missing(&studio, "build/art/a.mfv"), [""; 0]);
    studio.build("");
    // A clip that is gone with its asset is missed by nobody.
    studio.remove("art/new.png");
    studio.remove("build/art/new.mfv");
    assert_eq!(missing(&studio, ""), [""; 0]);
    studio.build("--prune");

    studio.remove("art");
    studio.remove("named");
    assert_eq!(missing(&studio, ""), [""; 0]);
    studio.remove("build/art/b.mfv");
    assert_eq!(missing(&studio, ""), ["build/art/b.mfv"]);
    studio.remove("build/named/v1.2.mfv");
    assert_eq!(missing(&studio, "").len(), 2);
}
