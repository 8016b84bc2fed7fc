//! The rules for Media Foundation's transform, against a fake of it.

use std::sync::{Arc, atomic::Ordering::SeqCst};

use mfv_format::{FrameIndex, ParameterSets, Size};

use super::conformance::pixels_are_exact_in_any_order;
use crate::{
    Budget, Loop, PlayerOptions,
    decode::{
        AccessUnit, Backend, Decoder, Label, Received, Sent, bitstream,
        transform_rules::{FRAME_TIME, label, why_not_on_a_card},
    },
    testing::{
        fake_transform::StrictTransform,
        fixtures,
        rig::{Rig, Seat},
    },
};

/// Sends a frame of "25-p", and says whether it was taken.
fn send(decoder: &mut dyn Decoder, frame: u32) -> bool {
    let (clip, mut bytes) = (fixtures::named("25-p"), Vec::new());
    let (stream, sample) =
        (clip.asset.stream(), clip.asset.samples().in_decode_order()[frame as usize]);
    let stored = &clip.bytes[sample.offset as usize..][..sample.size as usize];
    let sets = (frame == 0).then(|| ParameterSets::of(stream));
    bitstream::to_annex_b(stored, stream, sets.as_ref(), &mut bytes);
    let label = Label(frame.into());
    let unit = AccessUnit { bytes: &bytes, label, frame: sample.frame, is_wanted: true };
    matches!(decoder.send(unit).unwrap(), Sent::Taken)
}

fn picture(decoder: &mut dyn Decoder) -> Option<u64> {
    match decoder.receive(&|_| true).unwrap() {
        Received::Picture { label, .. } => Some(label.unwrap().0),
        _ => None,
    }
}

fn showing(transform: &StrictTransform, clip: &str) -> (Rig, Seat) {
    let mut rig = Rig::new(Budget::default());
    let mut seat = rig.seat_with(vec![Arc::new(transform.clone())], PlayerOptions::default());
    seat.player.open(fixtures::input(clip)).unwrap();
    assert_eq!(rig.show(&mut seat), Some(0));
    (rig, seat)
}

#[test]
fn a_transform_that_is_empty_but_not_accepting_takes_the_next_sample_at_once() {
    let mut decoder = StrictTransform::default().open(fixtures::asset("25-p")).unwrap();
    for frame in 0..5 {
        assert!(send(&mut *decoder, frame), "frame {frame}");
        assert_eq!(picture(&mut *decoder), Some(frame.into()));
    }
}

#[test]
fn a_picture_that_came_out_to_make_room_is_received_unless_there_is_a_reset() {
    let mut decoder = StrictTransform::default().open(fixtures::asset("25-p")).unwrap();
    let decoder = &mut *decoder;
    assert_eq!([0, 1, 1].map(|frame| send(decoder, frame)), [true, false, false]);
    assert_eq!(picture(decoder), Some(0));
    assert_eq!([1, 2].map(|frame| send(decoder, frame)), [true, false]);
    decoder.reset().unwrap();
    assert_eq!(picture(decoder), None);
}

#[test]
fn pixels_are_exact_with_and_without_b_frames() {
    for clip in ["25-p", "25-b"].map(fixtures::named) {
        pixels_are_exact_in_any_order(&StrictTransform::default(), clip, |clip, frame| {
            clip.checksums[frame as usize]
        });
    }
}

#[test]
fn the_frames_that_a_seek_passes_are_not_copied() {
    let transform = StrictTransform::default();
    let (mut rig, mut seat) = showing(&transform, "25-p");
    transform.copies.store(0, SeqCst);
    seat.player.seek(FrameIndex(75));
    assert_eq!(rig.show(&mut seat), Some(75));
    // The target, and what is decoded ahead of it.
    let copies = transform.copies.load(SeqCst);
    assert!(copies <= 4, "{copies} copies");
}

#[test]
fn a_loop_neither_drains_nor_flushes() {
    for clip in ["25-p", "25-b"] {
        let transform = StrictTransform::default();
        let (mut rig, mut seat) = showing(&transform, clip);
        seat.player.set_loop(Loop::Whole);
        seat.player.play();
        let seen = rig.watch(&mut seat, 750);
        assert!(seen.len() > 300 && seen[1..].contains(&0), "{seen:?}");
        assert_eq!(transform.restarts.load(SeqCst), 0);
    }
}

#[test]
fn what_the_transform_would_decode_on_the_cpu_is_kept_off_the_card() {
    let reason = |width, height, profile, flags| {
        let set = [0x67, profile, flags, 30];
        why_not_on_a_card(Size::new(width, height), [&set[..]].into_iter()).unwrap_or_default()
    };
    for (profile, flags) in [(66, 0xc0), (66, 0x40), (77, 0), (100, 0)] {
        assert_eq!(reason(64, 64, profile, flags), "");
    }
    assert!(reason(640, 360, 66, 0x80).contains("Constrained Baseline"));
    assert!(reason(62, 360, 100, 0).contains("no side under 64"));
    assert!(reason(640, 62, 100, 0).contains("no side under 64"));
}

#[test]
fn only_a_time_that_was_sent_is_a_label() {
    let first = 1 << 44;
    assert_eq!(label(first), Some(Label(0)));
    assert_eq!(label(first + 7 * FRAME_TIME), Some(Label(7)));
    for invented in [i64::MIN, 0, first - FRAME_TIME, first + 1] {
        assert_eq!(label(invented), None);
    }
}
