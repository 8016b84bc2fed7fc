//! `--only`, and so each step of Ninja, plans one clip and still follows every change.

use crate::{library::MANIFEST, studio::Studio};

const NOTHING: [&str; 0] = [];

#[test]
fn one_clip_is_planned_without_the_others() {
    for source in ["art/a.png", "art/*", "art/**/*"] {
        let studio = Studio::library("a fx/boom/0 fx/boom/1");
        studio.card("other/b.png", 4);
        studio.write("other.toml", "crf = 30");
        let other = "[[clip]]\nsource = 'other/*'\npreset = 'other.toml'";
        studio.write("mfv.toml", MANIFEST.replace("art/*", source) + other);
        studio.mfv("build --ninja build.ninja").ok();
        // Only a plan of the whole library meets this.
        studio.write("other.toml", "crf = broken");
        studio.mfv("build").fails(2, "other.toml");
        assert_eq!(studio.build("--only art/a.mfv"), ["a.png built new"]);
        let manifest = studio.path("mfv.toml");
        assert_eq!(studio.build(&format!("{} --only ./art/a.png", manifest.display())), NOTHING);
        if source == "art/**/*" {
            assert_eq!(studio.build("--only art/fx/boom --only art/a.png"), ["boom built new"]);
        }
    }
}

#[test]
fn one_clip_follows_the_manifest_its_preset_and_its_folder() {
    let studio = Studio::library("a b");
    let manifest = MANIFEST.replace("classic", "mine.toml");
    studio.write("mine.toml", "preset = 'classic'");
    studio.write("mfv.toml", &manifest);
    studio.build("");
    let only = "--only art/a.mfv";

    studio.write("mine.toml", "preset = 'classic'\ncrf = 30");
    assert_eq!(studio.build(only), ["a.png built settings-changed"]);
    studio.write("mfv.toml", format!("{manifest}crf = 40\nmarker = {{ start = 0 }}"));
    assert_eq!(studio.build(only), ["a.png built settings-changed"]);
    assert_eq!(studio.build(only), NOTHING);
    studio.edit(".mfv/mfv.toml.index", |bytes| {
        let at = crate::studio::position_of(bytes, b"\"40\"");
        bytes[at + 1] = b'5';
    });
    assert_eq!(studio.build(only), NOTHING);

    studio.card("art/a.bmp", 7);
    studio.mfv(&format!("build {only}")).fails(2, "would both be written");
    studio.remove("art/a.png");
    assert_eq!(studio.build(only), ["a.bmp built source-changed"]);
    studio.card("art/c.png", 8);
    assert_eq!(studio.build("--only art/c.png"), ["c.png built new"]);
    studio.remove("art/a.bmp");
    studio.mfv(&format!("build {only}")).fails(2, "has no clip");
}
