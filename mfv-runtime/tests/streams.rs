//! Streams that once showed a wrong picture with no error, on real decoders.

#![cfg(any(feature = "software", feature = "ffmpeg"))]

mod common;

use std::fs;

use common::*;
use mfv_runtime::{
    Budget, DecoderChoice, Error, FrameIndex, Input, Result, Runtime, format::Asset,
};

/// Opens the clip anew, and seeks to each frame in turn until one fails.
fn shown(
    runtime: &Runtime,
    bytes: &[u8],
    decoder: DecoderChoice,
    frames: &[u32],
) -> Vec<Result<Vec<u8>>> {
    let (player, mut output) = player(runtime, decoder);
    player.open(Input::copied_bytes(bytes)).unwrap();
    let mut pictures = Vec::new();
    for &frame in frames {
        let image = output.wait_for(player.seek(FrameIndex(frame)), PATIENCE);
        pictures.push(image.map(|image| image.pixels().to_vec()));
        if pictures.last().is_some_and(Result::is_err) {
            break;
        }
    }
    pictures
}

fn in_order(runtime: &Runtime, bytes: &[u8], decoder: DecoderChoice) -> Vec<Vec<u8>> {
    let frames =
        Vec::from_iter(0..Asset::open(&bytes).unwrap().metadata().timeline().frame_count());
    shown(runtime, bytes, decoder, &frames).into_iter().map(Result::unwrap).collect()
}

fn runtime() -> Runtime {
    Runtime::new(Budget::UNLIMITED).unwrap()
}

#[test]
fn a_flipped_bit_at_any_byte_faults_before_any_wrong_picture() {
    let (original, runtime) = (fs::read(clip("../frozen/checksums")).unwrap(), runtime());
    let media = Asset::open(&original).unwrap().samples().in_decode_order()[0].offset as usize;
    for &decoder in DECODERS {
        let right = in_order(&runtime, &original, decoder);
        let frames = Vec::from_iter(0..right.len() as u32);
        for at in (0..media).chain((media..original.len()).step_by(7)) {
            let mut bytes = original.clone();
            bytes[at] ^= 1 << (at % 8);
            let mut pictures = shown(&runtime, &bytes, decoder, &frames);
            match pictures.pop().unwrap().expect_err(&format!("byte {at}")) {
                Error::Format(_) if at < media => {}
                Error::DamagedSample { detail, .. } if detail.contains("checksum") => {}
                error => panic!("byte {at}: {error}"),
            }
            let pictures = Vec::from_iter(pictures.into_iter().map(Result::unwrap));
            assert!(right.starts_with(&pictures), "byte {at}");
        }
    }
}

#[test]
fn a_seek_past_a_change_of_pps_shows_what_playing_shows() {
    let (bytes, runtime) = (fs::read(clip("../frozen/changing-pps")).unwrap(), runtime());
    for &decoder in DECODERS {
        let right = in_order(&runtime, &bytes, decoder);
        // The PPS changes at frame 8, and the key frames at 12 and 16 do not repeat it.
        for frames in [[17, 2, 13, 9, 5, 19], [13, 12, 7, 16, 8, 0]] {
            for (frame, picture) in frames.iter().zip(shown(&runtime, &bytes, decoder, &frames)) {
                assert!(picture.unwrap() == right[*frame as usize], "{decoder:?}, frame {frame}");
            }
        }
    }
}

#[test]
fn a_broken_sei_is_no_damage() {
    let (mut bytes, runtime) = (fs::read(clip("../v1/star")).unwrap(), runtime());
    let right = in_order(&runtime, &bytes, DECODERS[0]);
    // x264's note of its settings, whose size now runs past its NAL unit.
    let start = Asset::open(&bytes).unwrap().samples().in_decode_order()[0].offset as usize + 4;
    assert_eq!(bytes[start..][..3], [6, 5, 0xff]);
    bytes[start + 2..][..8].fill(0xff);
    for &decoder in DECODERS {
        assert!(in_order(&runtime, &bytes, decoder) == right, "{decoder:?}");
    }
}

#[test]
#[cfg(all(feature = "software", feature = "ffmpeg"))]
fn the_portable_decoder_shows_what_ffmpeg_shows() {
    let runtime = runtime();
    let by_x264 = ["slices", "fade", "fade-repeats", "pyramid", "cropped", "matrices"];
    for name in by_x264.into_iter().chain(["long-term", "order-cycle"]) {
        let bytes = fs::read(clip(&format!("../streams/{name}"))).unwrap();
        let [portable, ffmpeg] =
            [DECODERS[0], DECODERS[1]].map(|it| in_order(&runtime, &bytes, it));
        assert!(portable == ffmpeg, "{name}");
    }
}
