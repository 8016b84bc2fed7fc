#![allow(dead_code)] // Each test file needs a part.

#[path = "../../src/testing/numbered.rs"]
mod numbered;

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use mfv_runtime::{
    Blending, CpuOutput, DecoderChoice, FrameIndex, Image, Player, PlayerOptions, Result, Runtime,
};

/// Reached only by a test that is failing.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub const DECODERS: &[DecoderChoice] = &[
    #[cfg(feature = "software")]
    DecoderChoice::Portable,
    #[cfg(feature = "ffmpeg")]
    DecoderChoice::Libavcodec,
];

pub fn clip(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../fixtures/numbered/{name}.mfv"))
}

pub fn sound_clip(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../fixtures/sound/{name}.mfv"))
}

pub fn options(decoder: DecoderChoice) -> PlayerOptions {
    let mut options = PlayerOptions::default();
    (options.decoder, options.stall_deadline) = (decoder, PATIENCE);
    options
}

pub fn player(runtime: &Runtime, decoder: DecoderChoice) -> (Player, CpuOutput) {
    runtime.cpu_player(Blending::Gamma, options(decoder))
}

/// The number that the pixels show.
pub fn number(image: &Image) -> u32 {
    numbered::read_rgba(image.asset().metadata().layout(), image.pixels())
}

pub fn number_after_seek(player: &Player, output: &mut CpuOutput, frame: u32) -> Result<u32> {
    Ok(number(&output.wait_for(player.seek(FrameIndex(frame)), PATIENCE)?))
}

#[track_caller]
pub fn until(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_micros(50));
    }
}
