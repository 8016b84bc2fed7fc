//! Sound in presets and manifests. A sound file is an input of the build.

use std::fs;

use crate::{heard::chirp_input, library::wait_until, studio::Studio};

const MANIFEST: &str =
    "preset = 'classic'\nfps = 2\n[[clip]]\nsource = 'art/*'\nsound = 'art\\boom.flac'\n";

/// In the folder `game`, so that no path is right by chance.
fn library() -> Studio {
    let studio = Studio::new();
    studio.card("game/art/a.png", 1);
    studio.write("game/mfv.toml", MANIFEST);
    record(&studio, 48_000);
    studio
}

fn record(studio: &Studio, sample_rate: u32) {
    studio.ffmpeg(&format!("{} next.flac", chirp_input(sample_rate, 1.0)));
    fs::rename(studio.path("next.flac"), studio.path("game/art/boom.flac")).unwrap();
}

fn built_rate(studio: &Studio) -> Option<u32> {
    let asset = mfv_format::Asset::open(&fs::read(studio.path("game/build/art/a.mfv")).ok()?);
    Some(asset.unwrap().metadata().sound()?.sample_rate())
}

#[test]
fn a_clip_is_rebuilt_when_its_sound_changes_and_the_cache_tells_sounds_apart() {
    let studio = library();
    let build = || studio.build("game --cache cache");
    assert_eq!(build(), ["a.png built new"]);
    studio.hear("game/build/art/a.mfv").assert_is_chirp(0.0..0.5, 0.0, "built");
    assert!(build().is_empty());
    record(&studio, 44_100);
    assert_eq!(build(), ["a.png built sound-changed"]);
    assert_eq!(built_rate(&studio), Some(44_100));
    record(&studio, 48_000);
    assert_eq!(build(), ["a.png cached sound-changed"]);
    assert_eq!(built_rate(&studio), Some(48_000));

    // Its name is no part of the result.
    fs::rename(studio.path("game/art/boom.flac"), studio.path("game/art/bang.flac")).unwrap();
    studio.mfv("build game").fails(1, "the sound `game/art/boom.flac` is no file");
    studio.write("game/mfv.toml", MANIFEST.replace("boom", "bang"));
    assert!(build().is_empty());
    studio.write("game/mfv.toml", MANIFEST.replace("boom", "bang") + "sound_bitrate = '32k'");
    assert_eq!(build(), ["a.png built settings-changed"]);
    studio.write("game/mfv.toml", MANIFEST.replace("art\\boom.flac", "none"));
    assert_eq!(build(), ["a.png built settings-changed"]);
}

#[test]
fn a_presets_sound_starts_from_the_preset_and_gives_way_to_the_clips() {
    let studio = library();
    studio.write("game/presets/loud.toml", "preset = 'classic'\nsound = '../art/boom.flac'");
    studio.mfv("convert game/art/a.png --preset game/presets/loud.toml").ok().says("mono sound");
    let manifest = "preset = 'presets/loud.toml'\n[[clip]]\nsource = 'art/a.png'\n";
    studio.write("game/mfv.toml", manifest);
    studio.build("game");
    assert!(studio.read("game/build/art/a.mfv") == studio.read("game/art/a.mfv"));
    studio.write("game/mfv.toml", format!("{manifest}sound = false"));
    studio.build("game");
    assert_eq!(built_rate(&studio), None);
}

#[test]
fn a_saved_sound_that_a_clip_uses_is_neither_replaced_nor_pruned() {
    let studio = library();
    studio.film(3, "25", "-f lavfi -i sine=d=1 -c:v qtrle -c:a pcm_s16le game/talk.mov");
    let talk = "[[clip]]\nsource = 'talk.mov'\naudio = true\n";
    studio.write("game/mfv.toml", format!("{MANIFEST}{talk}"));
    studio.build("game");
    let saved = studio.read("game/build/talk.wav");

    let manifest = MANIFEST.replace("art\\boom.flac", "build/talk.wav");
    studio.write("game/mfv.toml", format!("{manifest}{talk}start = '1f'"));
    studio.mfv("build game --force").fails(2, "is also an output of game/talk.mov");
    studio.write("game/mfv.toml", manifest);
    studio.mfv("build game --prune --force");
    assert!(studio.read("game/build/talk.wav") == saved);
    assert!(built_rate(&studio) == Some(44_100) && !studio.path("game/build/talk.mfv").exists());
}

#[test]
fn watching_follows_the_sound() {
    let studio = library();
    let _running = studio.start("build game --watch --settle 0.1 --quiet", "log");
    wait_until(|| built_rate(&studio) == Some(48_000));
    record(&studio, 44_100);
    wait_until(|| built_rate(&studio) == Some(44_100));
}

#[cfg(unix)]
#[test]
fn ninja_follows_the_sound() {
    use std::time::{Duration, SystemTime};
    let studio = library();
    // Outside the glob's folder, which Ninja follows anyway.
    studio.write("game/mfv.toml", MANIFEST.replace("art\\boom", "boom"));
    studio.write("game/boom.flac", studio.read("game/art/boom.flac"));
    record(&studio, 44_100);
    studio.mfv("build game --ninja build.ninja").ok();
    let ninja = || crate::studio::Ran::of(&mut studio.command("ninja")).ok();
    ninja();
    assert_eq!(built_rate(&studio), Some(48_000));
    studio.write("game/boom.flac", studio.read("game/art/boom.flac"));
    studio.set_time("game/boom.flac", SystemTime::now() + Duration::from_secs(3600));
    ninja();
    assert_eq!(built_rate(&studio), Some(44_100));
}
