//! Which of a folder's images are frames, clips of their own, or strays.

use crate::studio::Studio;

/// Real animations and stills, and stand-ins for the rest. `+` before a name makes it an animation.
fn with_files(names: &str) -> Studio {
    let studio = Studio::new();
    studio.mfv("init").ok();
    studio.numbered(2);
    for name in names.split(' ') {
        let path = format!("art/{}", name.replace('+', ""));
        studio.write(&path, "x");
        match (name.contains('+'), name.rsplit('.').next().unwrap()) {
            (true, "gif") => studio.ffmpeg(&format!("-i n/%d.png {path}")),
            (true, "png") => studio.ffmpeg(&format!("-i n/%d.png -f apng {path}")),
            (true, "webp") => studio.write(&path, b"RIFF\0\0\0\0WEBPVP8X\x0a\0\0\0\x12"),
            (true, "avif") => studio.write(&path, b"\0\0\0\x14ftypavis\0\0\0\0avif"),
            (false, "png" | "gif" | "webp") => studio.card(&path, 1),
            _ => {}
        }
    }
    studio
}

fn sources(studio: &Studio) -> String {
    let report = studio.mfv("build --dry-run --json").json();
    let clips = report["clips"].as_array().unwrap().iter();
    let sources = clips.map(|clip| clip["source"].as_str().unwrap().trim_start_matches("art/"));
    let mut sources = Vec::from_iter(sources);
    sources.sort();
    sources.join(" ")
}

#[test]
fn a_gif_builds_as_a_clip_and_a_preview_as_nothing() {
    let studio = with_files("fx/+boom.gif fx/preview.png");
    studio.ffmpeg("-i n/%d.png -c:v qtrle art/fx/fire.mov");
    studio.mfv("build").ok().says("passed over art/fx/preview.png");
    assert_eq!(studio.outputs(), ["art/fx/boom.mfv", "art/fx/fire.mfv"]);
    assert_eq!(studio.numbers_in("build/art/fx/boom.mfv"), [0, 1]);
    studio.mfv("validate").ok();

    // Half copied, it fails and keeps its asset.
    studio.edit("art/fx/boom.gif", |bytes| bytes.truncate(20));
    studio.mfv("build --prune").fails(1, "art/fx/boom.gif");
    assert_eq!(studio.outputs().len(), 2);
}

#[test]
fn animations_are_clips_of_their_own() {
    for (files, clips) in [
        ("fx/+a.gif", "fx/a.gif"),
        ("fx/+hit1.gif fx/+hit2.gif", "fx/hit1.gif fx/hit2.gif"),
        ("fx/+1.png fx/+2.png fx/+c.webp fx/+d.avif", "fx/1.png fx/2.png fx/c.webp fx/d.avif"),
        ("fx/+a.gif fx/b/0.png fx/b/1.png", "fx/a.gif fx/b"),
        ("fx/+a.gif fx/0.png fx/1.png", "fx fx/a.gif"),
        ("fx/a.gif fx/b.gif", "fx/a.gif fx/b.gif"),
        // Not if it only shows another clip.
        ("fx/+a.gif fx/a.mov", "fx/a.mov"),
        ("fx/+a.gif fx/a/0.png fx/a/1.png", "fx/a"),
        ("fx/+preview.gif fx/0.png fx/1.png", "fx"),
    ] {
        assert_eq!(sources(&with_files(files)), clips, "{files}");
    }
}

#[test]
fn stills_beside_clips_are_strays() {
    for (files, clips) in [
        ("fx/a.mov fx/poster.jpg fx/IMG_1234.png", "fx/a.mov"),
        ("fx/a.mov fx/preview1.png fx/preview2.png", "fx/a.mov"),
        ("fx/a1.mov fx/a2.mov fx/a1.png fx/a2.png", "fx/a1.mov fx/a2.mov"),
        ("fx/preview.png fx/a/0.png fx/a/1.png", "fx/a"),
        ("fx/a1.mov fx/a1_preview.png fx/a2_preview.png", "fx/a1.mov"),
        ("a.mov preview.png logo.png", "a.mov logo.png"),
    ] {
        assert_eq!(sources(&with_files(files)), clips, "{files}");
    }
}

#[test]
fn frames_and_lone_stills_stay_what_they_were() {
    for (files, clips) in [
        ("fx/0.png fx/1.png fx/preview.png fx/preview.mp4", "fx fx/preview.mp4"),
        ("fx/f_-1.png fx/f_0.png fx/a.mov", "fx fx/a.mov"),
        ("fx/f_1.png fx/f_9.png fx/a.mov", "fx fx/a.mov"),
        ("fx/0.gif fx/1.gif", "fx"),
        ("fx/0.webp fx/1.webp", "fx"),
        ("logo/final.png logo/old/v1.png", "logo logo/old"),
        ("button/idle.png button/glow/0.png button/glow/1.png", "button button/glow"),
        ("logo/final.gif", "logo"),
        ("fx/a.mov fx/title.psd", "fx/a.mov fx/title.psd"),
        ("preview.png", "preview.png"),
    ] {
        assert_eq!(sources(&with_files(files)), clips, "{files}");
    }
    let studio = with_files("fx/a.mov fx/preview.png");
    studio.write("mfv.toml", "[[clip]]\nsource = 'art/fx/*.png'");
    assert_eq!(sources(&studio), "fx/preview.png");
}
