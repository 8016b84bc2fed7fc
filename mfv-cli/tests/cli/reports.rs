//! What the commands print. The JSON is a promise, so its snapshots only ever gain keys.

use crate::studio::{FIXTURES, Studio};

fn with_assets() -> Studio {
    let studio = Studio::new();
    let read = |name: &str| std::fs::read(format!("{FIXTURES}/v1/{name}.mfv")).unwrap();
    studio.write("a/glow.mfv", read("glow"));
    studio.write("a/b/STAR.MFV", read("star"));
    studio
}

/// Sizes and scores depend on the version of x264.
fn without_encoder_numbers(test: impl FnOnce()) {
    let mut settings = insta::Settings::clone_current();
    settings.add_filter(r#"("(?:bytes|bit_rate)": )\d+"#, "$1[number]");
    settings.add_filter(r"mfv: [\d.]+ KiB", "mfv: [size]");
    settings.add_filter(&env!("CARGO_PKG_VERSION").replace('.', r"\."), "[version]");
    settings.add_filter("The system cannot find the file specified.", "No such file or directory");
    settings.bind(test);
}

#[test]
fn inspect() {
    let studio = with_assets();
    insta::assert_snapshot!("inspect", studio.mfv("inspect a/glow.mfv").ok().out);
    insta::assert_snapshot!("inspect_json", studio.mfv("inspect a/b/STAR.MFV --json").ok().out);
    studio.mfv("inspect a").fails(1, "folder");
}

#[test]
fn probe() {
    let studio = Studio::new();
    studio.film(6, "30000/1001", "-vf setsar=2 -c:v qtrle a.mov");
    let line = "probe a.mov --store keep --alpha-scale 0.5 --fps 15";
    insta::assert_snapshot!("probe", studio.mfv(line).ok().out);
    insta::assert_snapshot!("probe_json", studio.mfv(&format!("{line} --json")).ok().out);
}

#[test]
fn probe_predicts_what_convert_makes() {
    let studio = Studio::new();
    let plan = studio.probe("@glow --size 150x100 --fps 25")["plan"].take();
    studio.convert("@glow --size 150x100 --fps 25");
    let made = studio.mfv("inspect out.mfv --json").json();
    for (key, value) in plan.as_object().unwrap() {
        assert_eq!(value, made["metadata"].get(key).unwrap_or(&made[key]), "{key}");
    }
}

#[test]
fn convert() {
    let studio = Studio::new();
    studio.numbered(6);
    let line = "convert n --preset classic";
    without_encoder_numbers(|| {
        let ran = studio.mfv(line).ok();
        insta::assert_snapshot!("convert", format!("stderr:\n{}stdout:\n{}", ran.err, ran.out));
        insta::assert_snapshot!(
            "convert_json",
            studio.mfv(&format!("{line} missing.mov --json")).fails(1, "missing.mov").out
        );
    });
    let quiet = studio.mfv(&format!("{line} --quiet")).ok();
    assert_eq!(quiet.out + &quiet.err, "");
}

#[cfg(unix)]
#[test]
fn validate_in_every_format_keeps_file_names_as_text() {
    let studio = with_assets();
    studio.write("a/<cut> & \"50%\",\n::x.mfv", &studio.read("a/glow.mfv")[..9000]);
    studio.write("a/pointer.mfv", "version https://git-lfs.github.com/spec/v1\n");
    studio.write("a/._glow.mfv", "litter");
    studio.write("empty/notes.txt", "");
    for format in ["text", "json", "junit", "github"] {
        let ran = studio
            .mfv(&format!("validate a empty --target low-end --max-bytes 20k --format {format}"));
        insta::assert_snapshot!(format!("validate_{format}"), ran.fails(1, "box-overrun").out);
    }
}

#[test]
fn the_version_1_fixtures_pass_deep_validation() {
    assert_eq!(
        with_assets().mfv("validate --deep a --target mobile").ok().out,
        "2 files checked, 0 failed\n"
    );
}

#[test]
fn a_renamed_mp4_is_not_an_asset() {
    let studio = Studio::new();
    studio.film(2, "25", "-pix_fmt yuv420p -f mp4 renamed.mfv");
    studio.mfv("validate renamed.mfv").fails(1, "[missing-metadata]").says("mfv convert");
    studio.mfv("inspect renamed.mfv").fails(1, "no MFV metadata box");
}

#[test]
fn completions_know_the_options() {
    let studio = Studio::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        studio.mfv(&format!("completions {shell}")).ok().says("alpha-scale");
    }
    studio.mfv("completions cmd").fails(2, "possible values");
}
