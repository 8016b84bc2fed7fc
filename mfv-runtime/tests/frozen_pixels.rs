//! The RGBA of the assets in `fixtures/v1`, which no release may change.

#![cfg(any(feature = "software", feature = "ffmpeg"))]

mod common;

use common::*;
use mfv_runtime::{Blending, Budget, DecoderChoice, FrameIndex, Runtime};

const FROZEN: &str = include_str!("../../fixtures/v1/pixels.txt");

fn rgba(decoder: DecoderChoice, name: &str, frame: u32, blending: Blending) -> Vec<u8> {
    let runtime = Runtime::new(Budget::UNLIMITED).unwrap();
    let (player, mut output) = runtime.cpu_player(blending, options(decoder));
    player.open(clip(&format!("../v1/{name}"))).unwrap();
    output.wait_for(player.seek(FrameIndex(frame)), PATIENCE).unwrap().pixels().to_vec()
}

#[test]
fn every_frame_of_version_1_has_the_pixels_that_it_was_released_with() {
    let lines = Vec::from_iter(FROZEN.lines().filter(|line| !line.starts_with('#')));
    assert_eq!(lines.len(), 30 + 12);
    for &decoder in DECODERS {
        for line in &lines {
            let [name, frame, gamma, straight, linear] = Vec::from_iter(line.split(' '))[..] else {
                panic!("{line}");
            };
            let pixels = |blending| rgba(decoder, name, frame.parse().unwrap(), blending);
            let checksum = |blending| format!("{:08x}", adler2::adler32_slice(&pixels(blending)));
            assert_eq!(checksum(Blending::Gamma), gamma, "{line}");
            assert_eq!(checksum(Blending::Straight), straight, "{line}");

            // Some CPUs fuse the steps of the curve, and then round a few values the other way.
            let sum: u32 = pixels(Blending::Linear).into_iter().map(u32::from).sum();
            assert!(sum.abs_diff(linear.parse().unwrap()) <= 20, "{sum} for {line}");
        }
    }
}
