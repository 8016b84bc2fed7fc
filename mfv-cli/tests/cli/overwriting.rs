//! A command replaces only what `mfv` made, or an empty file, unless it is forced.

use std::fs;

use crate::{
    library::MANIFEST,
    studio::{Studio, position_of},
};

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\n";

/// `a.mov` and `b.mov`, with sound.
fn with_clips() -> Studio {
    let studio = Studio::new();
    studio.film(3, "25", "-f lavfi -i sine=d=1 -c:v qtrle -c:a pcm_s16le a.mov");
    studio.write("b.mov", studio.read("a.mov"));
    studio
}

#[test]
fn every_output_spares_a_foreign_file_and_replaces_an_empty_one_or_its_own() {
    let studio = with_clips();
    studio.mfv("convert a.mov").ok();
    studio.ffmpeg("-i a.mov -vf hue=s=0 -c:v libx264 -pix_fmt yuv420p -c:a aac packed.mp4");
    let import = "import packed.mp4 --layout alpha-right";
    for (line, output) in [
        ("convert a.mov -o out", "out"),
        ("convert b.mov", "b.mfv"),
        ("convert a.mov --audio out.wav", "out.wav"),
        ("compare a.mov a.mfv --html out.html", "out.html"),
        (&format!("{import} -o imported.mp4"), "imported.mp4"),
        (&format!("{import} --audio imported.wav"), "imported.wav"),
        ("init", "mfv.toml"),
    ] {
        studio.write(output, studio.read("b.mov"));
        let before = studio.tree("");
        studio.mfv(line).fails(1, "--force").says(output);
        assert!(studio.tree("") == before, "{line}");
        studio.mfv(&format!("{line} --force")).ok();
        let made = studio.read(output);
        assert!(made != studio.read("b.mov"), "{line}");
        studio.mfv(line).ok();
        studio.write(output, "");
        studio.mfv(line).ok();
        assert!(studio.read(output) == made, "{line}");
    }
}

#[test]
fn a_shells_glob_after_o_costs_no_clip_and_one_refusal_stops_all_work() {
    let studio = with_clips();
    studio.write("out/b.mfv", "notes");
    let before = studio.tree("");
    studio.mfv("convert -o a.mov b.mov").fails(1, "a.mov is in the way");
    let report = studio.mfv("convert a.mov b.mov -o out --json").fails(1, "").json();
    assert!(report["results"][1]["error"].as_str().unwrap().contains("b.mfv is in the way"));
    assert!(studio.tree("") == before);
}

#[test]
fn an_edited_sound_or_page_and_an_output_of_another_kind_are_kept() {
    let studio = with_clips();
    let (convert, compare) = ("convert a.mov --audio a.wav", "compare a.mov a.mfv --html a.html");
    studio.mfv(convert).ok();
    studio.mfv(compare).ok();
    let sound = studio.read("a.wav");
    assert_eq!(sound[4..8], (sound.len() as u32 - 8).to_le_bytes());
    studio.mfv("convert b.mov --audio a.mfv").fails(1, "it is an asset, not a saved sound");
    studio.mfv("convert b.mov -o a.html").fails(1, "it is a report page, not an asset");

    studio.edit("a.wav", |bytes| bytes[100] ^= 1);
    studio.mfv(convert).fails(1, "a.wav is in the way");
    studio.edit("a.html", |bytes| bytes.truncate(position_of(bytes, b"<!-- mfv page")));
    studio.mfv(compare).fails(1, "a.html is in the way");
    // That, less the line which names the generator, is how pages were written before seals.
    let page = String::from_utf8(studio.read("a.html")).unwrap();
    studio.write("a.html", page.replace("<meta name=\"generator\" content=\"mfv\">\n", ""));
    studio.mfv(compare).ok();
    // An asset that is cut short still has its metadata.
    studio.edit("a.mfv", |bytes| bytes.truncate(bytes.len() - 100));
    studio.mfv("convert a.mov").ok();
}

#[test]
#[cfg(unix)]
fn not_even_force_replaces_an_input_by_any_of_its_names() {
    let studio = with_clips();
    studio.mfv("convert a.mov").ok();
    studio.write("mine.toml", "crf = 30");
    studio.card("gaps/1.png", 1);
    studio.card("gaps/3.png", 3);
    studio.link("../b.mov", "to_clip/a.mfv");
    studio.link("../n/1.png", "to_frame/a.mfv");
    studio.link("../gaps/3.png", "to_gaps/a.mfv");
    studio.link("../n", "links/n");
    fs::hard_link(studio.path("b.mov"), studio.path("twin.wav")).unwrap();
    let before = studio.tree("");
    for line in [
        "convert a.mov b.mov -o to_clip",
        "convert a.mov n -o to_frame",
        "convert a.mov gaps -o to_gaps",
        "convert n/%d.png -o links/n/2.png",
        "convert b.mov --audio twin.wav",
        "convert a.mov --preset mine.toml -o mine.toml",
        "import a.mov --mask b.mov -o b.mov",
        "compare a.mov a.mfv --html a.mfv",
    ] {
        studio.mfv(&format!("{line} --force")).fails(1, "is the source itself");
    }
    studio.mfv("convert a.mov -o to_clip").fails(1, "(a link to ");
    assert!(studio.tree("") == before);
}

#[test]
#[cfg(unix)]
fn two_outputs_that_are_one_file_are_refused() {
    let studio = with_clips();
    studio.link("x.mfv", "dangling.wav");
    studio.link("a.mfv", "out/b.mfv");
    studio.link(".", "here");
    studio.write("hard.mfv", "");
    fs::hard_link(studio.path("hard.mfv"), studio.path("hard.wav")).unwrap();
    for line in [
        "-o x.mfv --audio dangling.wav",
        "-o x.mfv --audio here/x.mfv",
        "-o x.mfv --audio new/../X.MFV",
        "-o x/y.mfv --audio x",
        "-o hard.mfv --audio hard.wav",
        "b.mov -o out",
    ] {
        studio.mfv(&format!("convert a.mov {line} --force")).fails(2, "would both be written");
    }
    assert!(!studio.path("x.mfv").exists() && !studio.path("new").exists());
}

#[test]
#[cfg(unix)]
fn a_link_to_nothing_is_written_through_only_into_a_folder_that_is_there() {
    let studio = with_clips();
    studio.link("real.mfv", "link.mfv");
    studio.mfv("convert a.mov -o link.mfv").ok();
    assert!(studio.path("link.mfv").is_symlink() && studio.path("real.mfv").is_file());
    studio.link("drive/a.mfv", "far.mfv");
    studio.link("drive", "mount");
    studio.link("round.mfv", "round.mfv");
    studio.mfv("convert a.mov -o far.mfv").fails(1, "far.mfv is a link to nothing");
    studio.mfv("convert a.mov -o mount/a.mfv").fails(1, "mount is a link to nothing");
    studio.mfv("convert a.mov -o round.mfv").fails(1, "circle");
    let ran = studio.mfv("convert a.mov -o b.mov/a.mfv").fails(1, "cannot write b.mov/a.mfv");
    assert!(!ran.err.contains("disk") && !studio.path("drive").exists());
}

#[test]
fn a_build_mends_damage_and_spares_what_someone_put_there() {
    let studio = with_clips();
    studio.write("mfv.toml", MANIFEST.replace("art/*", "a.mov") + "audio = true");
    studio.build("");
    let built = studio.tree("build");
    for damage in [&b"garbage"[..], &[0; 5000], LFS_POINTER.as_bytes()] {
        studio.write("build/a.mfv", damage);
        studio.write("build/a.wav", LFS_POINTER);
        studio.remove("build/.mfv-build");
        studio.build("");
        assert!(studio.tree("build") == built);
    }
    studio.ffmpeg("-i a.mov take.wav");
    for (theirs, output) in [("take.wav", "build/a.wav"), ("b.mov", "build/a.mfv")] {
        studio.write(output, studio.read(theirs));
        for line in ["build", "build --dry-run", "build --only a.mov"] {
            studio.mfv(line).fails(1, &format!("{output} is in the way"));
        }
        assert!(studio.read(output) == studio.read(theirs));
        studio.build("--force");
        assert!(studio.tree("build") == built);
    }
}

#[test]
fn a_receipt_of_the_first_release_proves_its_unsealed_sound() {
    const RECEIPT: &str = r#"{
  "manifest": "../mfv.toml",
  "version": "0.1.0",
  "source": "1d7b7184bbfb9808f8a68d7133158675d80dac91e5b33adc63ffaf007a9792db",
  "settings": "3c012489336f73b65b549786667c14c2e38fdd30d1d97a6f89be26bfefcd5aea",
  "output": "735234c75daa81916e6dea6953902da463a1e135f6573435a774e9d4d4eb7048"
}
"#;
    let header = b"RIFF\x24\x05\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\0\x05\0\0";
    let silence = [&header[..], &[0; 1280]].concat();
    let studio = with_clips();
    studio.write("mfv.toml", MANIFEST.replace("art/*", "a.mov") + "audio = true");
    studio.write("build/a.wav", &silence);
    studio.mfv("build").fails(1, "a.wav is in the way");
    studio.write("build/gone.wav", &silence);
    for name in ["a", "gone"] {
        studio.write(format!("build/.mfv-build/{name}.wav.json"), RECEIPT);
    }
    studio.build("--prune");
    assert_ne!(studio.read("build/a.wav"), silence);
    assert_eq!(studio.outputs(), ["a.mfv", "a.wav"]);
}

#[test]
#[cfg(unix)]
fn a_link_in_out_dir_costs_no_source_and_no_other_output() {
    let studio = Studio::library("a b c");
    studio.build("");
    studio.write("notes.txt", "mine");
    let others = || ["art/b.png", "notes.txt", "build/art/c.mfv"].map(|name| studio.read(name));
    let before = others();
    for (to, option, words) in [
        ("../../art/b.png", "", "is in the way"),
        ("../../art/b.png", "--force --only art/a.png", "is the source itself"),
        ("../../notes.txt", "", "is in the way"),
        ("c.mfv", "", "are one file"),
        ("c.mfv", "--only art/a.png", "are one file"),
    ] {
        studio.remove("build/art/a.mfv");
        studio.link(to, "build/art/a.mfv");
        studio.mfv(&format!("build {option}")).fails(1, words);
        assert!(others() == before);
    }
}

#[test]
fn a_killed_runs_files_are_cleared_and_a_running_ones_are_not() {
    let studio = Studio::library("a");
    studio.build("--cache cache");
    let left = ["build/art", "cache", ".mfv", "out"].map(|it| format!("{it}/.mfv-staged-killed"));
    left.iter().for_each(|name| studio.write(name, "half"));
    let running = fs::File::create(studio.path("cache/.mfv-staged-active")).unwrap();
    running.lock().unwrap();
    studio.build("--cache cache");
    studio.mfv("convert art/a.png -o out").ok();
    assert_eq!(left.map(|name| studio.path(name).exists()), [false; 4]);
    assert!(studio.path("cache/.mfv-staged-active").exists());
}

#[test]
fn a_build_spares_a_film_under_an_assets_name_even_if_it_has_a_uuid_box() {
    let studio = with_clips();
    studio.write("mfv.toml", "[[clip]]\nsource = 'a.mov'\n");
    studio.ffmpeg("-i a.mov -an -c:v libx264 film.mp4");
    let film = [&studio.read("film.mp4")[..], b"\0\0\0\x18uuidsomebody's  XMP."].concat();
    studio.write("build/a.mfv", &film);
    studio.mfv("build").fails(1, "is in the way");
    assert!(studio.read("build/a.mfv") == film);
}
