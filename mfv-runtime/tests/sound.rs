//! Sound through the public API, with real AAC.

#![cfg(all(feature = "sound", feature = "software"))]

mod common;

use std::{fs, path::Path, process::Command, thread, time::Duration};

use common::*;
use mfv_runtime::{
    Budget, DecoderChoice, Error, Runtime, SoundFormat, SoundReader, State, format::Asset,
};

fn read_all(bytes: &[u8]) -> Result<Vec<f32>, Error> {
    let asset = Asset::open(&bytes).unwrap();
    let mut reader = SoundReader::new(&asset, &bytes)?.unwrap();
    let mut all = Vec::new();
    while let Some(samples) = reader.read()? {
        all.extend_from_slice(samples);
    }
    Ok(all)
}

#[test]
fn the_reader_gives_ffmpeg_s_samples_at_the_video_s_length() {
    for (name, length) in [("clicks", 2 * 480_000), ("tone", 35_280)] {
        let path = sound_clip(name);
        let ours = read_all(&fs::read(&path).unwrap()).unwrap();
        assert_eq!(ours.len(), length);
        let Some(theirs) = decode_with_ffmpeg(&path) else {
            return eprintln!("skipped the comparison: there is no ffmpeg command");
        };
        assert!(theirs.len() >= length);
        let worst = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(worst < 1e-4, "{name}: {worst}");
    }
}

fn decode_with_ffmpeg(path: &Path) -> Option<Vec<f32>> {
    let mut ffmpeg = Command::new("ffmpeg");
    let output = ffmpeg.arg("-i").arg(path).args(["-f", "f32le", "-"]).output().ok()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(output.stdout.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
}

#[test]
fn the_reader_names_a_damaged_packet_and_knows_a_clip_without_sound() {
    let mut bytes = fs::read(sound_clip("clicks")).unwrap();
    let packet = Asset::open(&bytes).unwrap().sound().unwrap().packets()[48];
    bytes[packet.offset as usize + 2] ^= 4;
    let error = read_all(&bytes).unwrap_err().to_string();
    assert!(error.starts_with("the sound is damaged at 1.00 s"), "{error}");

    let silent = fs::read(clip("25-p")).unwrap();
    assert!(SoundReader::new(&Asset::open(&silent).unwrap(), &silent).unwrap().is_none());
}

#[test]
fn real_threads_play_sound_and_leave_nothing_behind() {
    let runtime = Runtime::new(Budget::default()).unwrap();
    let (player, mut output) = player(&runtime, DecoderChoice::Portable);
    let mut sound = player.sound();
    let audio_thread = thread::spawn(move || {
        let mut loudest = 0.0f32;
        while !sound.is_finished() {
            let mut samples = [0.0; 960];
            sound.pull(&mut samples, SoundFormat::new(48_000, 2).unwrap(), Duration::ZERO);
            loudest = samples.into_iter().fold(loudest, f32::max);
            thread::sleep(Duration::from_millis(10));
        }
        loudest
    });
    player.open(sound_clip("tone")).unwrap();
    // On a busy machine, a short clip may be over before the other threads have had a turn.
    until(|| {
        output.render();
        player.statistics().memory.sound > 0
    });
    for _ in 0..2 {
        player.play();
        until(|| {
            output.render();
            player.state() == State::Ended
        });
    }
    drop((player, output));
    assert!((0.45..0.6).contains(&audio_thread.join().unwrap()));
    runtime.wait_for_retirement(PATIENCE).unwrap();
}
