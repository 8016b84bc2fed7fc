//! What `import` does with a packed video's sound.

use serde_json::Value;

use crate::{
    heard::chirp_input,
    studio::{Studio, position_of},
};

const GREY_H264: &str = "-vf hue=s=0 -c:v libx264 -pix_fmt yuv420p";
const AAC: &str = "-c:a aac -aac_coder fast";

/// A second of video.
fn pack(studio: &Studio, sound: &str, line: &str) {
    studio.film(10, "10", &format!("{sound} {GREY_H264} {line}"));
}

#[track_caller]
fn import(studio: &Studio, line: &str, words: &str) -> Value {
    let report =
        studio.mfv(&format!("import {line} --layout alpha-right -o out.mfv --json")).ok().json();
    assert!(report["notes"].to_string().contains(words), "{line}: {report:#}");
    report
}

#[test]
fn aac_lc_is_copied_untouched_whatever_its_length_and_whatever_happens_to_the_video() {
    let studio = Studio::new();
    for (seconds, line, name, method, packets) in [
        (1.0, "", "a.mp4", "rewrapped", 48),
        (0.5, "", "short.mp4", "rewrapped", 25),
        (3.0, "", "long.mp4", "rewrapped", 48),
        (1.0, "-c:v mpeg4", "other.mov", "re-encoded", 48),
        (1.0, "", "a.mkv", "rewrapped", 48),
        (1.0, "-map 1 -map 0", "sound_first.mp4", "rewrapped", 48),
    ] {
        pack(&studio, &chirp_input(48_000, seconds), &format!("{AAC} {line} {name}"));
        let report = import(&studio, name, "the sound is copied untouched");
        assert_eq!(report["method"], method);
        assert!(!report["warnings"].to_string().contains("silent"), "{name}");
        assert_eq!(report["asset"]["metadata"]["sound"]["priming"], 1024, "{name}");
        assert_eq!(studio.packets_in("out.mfv"), studio.packets_in(name)[..packets], "{name}");
        let heard = studio.hear("out.mfv");
        assert_eq!(heard.shape(), (48_000, 1, 48_000));
        heard.assert_is_chirp(0.0..seconds.min(1.0), 0.0, name);
        studio.hear_with_ffmpeg("out.mfv").assert_is_chirp(0.0..0.5, 0.0, name);
        assert!(seconds >= 1.0 || heard.peak(0, 0.55..1.0) == 0.0);
    }
}

#[test]
fn a_silent_track_is_copied_with_a_warning() {
    let studio = Studio::new();
    pack(&studio, "-f lavfi -i anullsrc=r=48000:d=1", &format!("{AAC} a.mp4"));
    let report = import(&studio, "a.mp4", "the sound is copied untouched");
    assert!(report["warnings"].to_string().contains("silent throughout"), "{report:#}");
    assert_eq!(studio.packets_in("out.mfv"), studio.packets_in("a.mp4")[..48]);
}

#[test]
fn a_copy_that_starts_late_or_early_keeps_its_place() {
    let studio = Studio::new();
    for channels in [1, 2] {
        let late = format!("-itsoffset 0.25 {}", chirp_input(48_000, 0.5));
        let both = if channels == 2 { "-af pan=stereo|c0=c0|c1=c0" } else { "" };
        pack(&studio, &late, &format!("{AAC} {both} -movie_timescale 48000 late.mp4"));
        import(&studio, "late.mp4", "the sound is copied untouched");
        assert!(studio.packets_in("out.mfv").ends_with(&studio.packets_in("late.mp4")));
        for heard in [studio.hear("out.mfv"), studio.hear_with_ffmpeg("out.mfv")] {
            assert_eq!((heard.shape().1, heard.peak(0, 0.0..0.2)), (channels, 0.0));
            heard.assert_is_chirp(0.25..0.75, 0.0, "late");
        }
    }
    studio.ffmpeg(&format!("{} {AAC} a.m4a", chirp_input(48_000, 2.0)));
    pack(&studio, "-itsoffset -0.5 -i a.m4a", "-c:a copy early.mp4");
    import(&studio, "early.mp4", "the sound is copied untouched");
    for heard in [studio.hear("out.mfv"), studio.hear_with_ffmpeg("out.mfv")] {
        heard.assert_is_chirp(0.0..1.0, 0.5, "early");
    }
}

#[test]
fn any_other_sound_is_re_encoded_and_says_why() {
    let studio = Studio::new();
    let gap = format!("{AAC} -af asetpts=PTS+gt(T\\,0.8)*0.1/TB");
    for (rate, codec, options, words) in [
        (48_000, "-c:a alac", "", "it is ALAC, not AAC"),
        (32_000, AAC, "", "it is not mono or stereo AAC-LC at 44.1 or 48 kHz"),
        (48_000, &format!("{AAC} -profile:a aac_main"), "", "it is not mono or stereo AAC-LC"),
        (48_000, &gap, "", "it has gaps"),
        (48_000, AAC, "--sound-bitrate 40k", "a lower bit rate"),
    ] {
        pack(&studio, &chirp_input(rate, 1.0), &format!("{codec} a.mp4"));
        let report = import(&studio, &format!("a.mp4 {options}"), words);
        assert_eq!(report["method"], "rewrapped");
        let heard = studio.hear("out.mfv");
        assert_eq!(heard.shape(), (48_000, 1, 48_000));
        heard.assert_is_chirp(0.0..0.75, 0.0, codec);
    }
    import(&studio, "a.mp4 --sound-bitrate 256k", "copied untouched");
}

#[test]
fn sound_none_gives_version_1_and_is_the_way_past_damaged_sound() {
    let studio = Studio::new();
    pack(&studio, &chirp_input(48_000, 1.0), &format!("{AAC} a.mp4"));
    let report = import(&studio, "a.mp4", "older runtimes need an asset made with --sound none");
    assert_eq!(report["asset"]["metadata"]["version"], 2);
    let asset = studio.read("out.mfv");
    let packet = mfv_format::Asset::open(&asset).unwrap().sound().unwrap().packets()[30];
    let packet = &asset[packet.offset as usize..][..packet.size as usize];
    studio.edit("a.mp4", |bytes| {
        let at = position_of(bytes, packet);
        bytes[at..][..packet.len()].fill(0x5f);
    });
    let ran = studio.mfv("import a.mp4 --layout alpha-right -o out.mfv");
    ran.fails(1, "the sound is damaged").says("--sound none");
    assert!(studio.read("out.mfv") == asset);
    assert_eq!(import(&studio, "a.mp4 --sound none", "")["asset"]["metadata"]["version"], 1);

    studio.ffmpeg(&format!("{} b.wav", chirp_input(44_100, 1.0)));
    import(&studio, "a.mp4 --sound b.wav", "re-encoded");
    studio.hear("out.mfv").assert_is_chirp(0.0..1.0, 0.0, "b.wav");
    studio
        .mfv("import a.mp4 --layout alpha-right --sound b.wav -o b.wav --force")
        .fails(1, "reads");
}

#[test]
fn aac_that_only_ffmpeg_decodes_is_re_encoded() {
    // A program configuration for one channel at 48 kHz, which any packet may repeat.
    const PROGRAM: [u8; 7] = [0xa0, 0x98, 0x80, 0, 0, 0, 0];
    const HEADER_BYTES: usize = 7;
    let studio = Studio::new();
    studio.ffmpeg(&format!("{} {AAC} a.aac", chirp_input(48_000, 1.0)));
    studio.edit("a.aac", |bytes| {
        // An ADTS header has the length of its frame in bits 5 to 17 of this.
        let field =
            |bytes: &[u8], at: usize| u32::from_be_bytes(bytes[at + 2..][..4].try_into().unwrap());
        let tenth = (0..10).fold(0, |at, _| at + (field(bytes, at) >> 5 & 0x1fff) as usize);
        let longer = field(bytes, tenth) + ((PROGRAM.len() as u32) << 5);
        bytes[tenth + 2..][..4].copy_from_slice(&longer.to_be_bytes());
        bytes.splice(tenth + HEADER_BYTES..tenth + HEADER_BYTES, PROGRAM);
    });
    pack(&studio, "-i a.aac", "-c:a copy a.mp4");
    let report = import(&studio, "a.mp4", "the runtime does not decode it as FFmpeg does");
    assert_eq!(report["method"], "rewrapped");
    // A bare stream says nothing of its priming.
    studio.hear("out.mfv").assert_is_chirp(1024.0 / 48_000.0..1.0, 0.0, "a.mp4");
}
