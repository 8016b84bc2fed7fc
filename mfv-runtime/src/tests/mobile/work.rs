//! The work that seeks and loops spare a codec.

use mfv_format::{FrameIndex, ParameterSets};

use super::{COMMON, assert_retires, open, willing, with_window};
use crate::{
    Loop,
    decode::{
        AccessUnit, Decoder, Label, Picture, Received, Sent,
        av_codec::AvCodec,
        bitstream,
        buffer_queue::{Codec, System},
        media_codec::MediaCodec,
    },
    testing::{
        fixtures::Fixture,
        mobile::{CHANGING_PPS, log},
        world::World,
    },
    tests::conformance::checksum,
};

#[test]
fn the_frames_that_a_seek_passes_stay_out_of_the_window() {
    fn check<C: Codec>() {
        let (mut rig, mut seat) = open(COMMON, vec![with_window::<C>(&willing())]);
        assert_eq!(rig.show(&mut seat), Some(0));
        let before = log().rendered;
        seat.player.seek(FrameIndex(75));
        assert!((0..100).any(|_| rig.show(&mut seat) == Some(75)));
        // The target, and what is decoded ahead of it.
        let rendered = log().rendered - before;
        assert!(rendered <= 4, "{rendered} pictures");
        assert_retires(rig, seat);
    }
    check::<MediaCodec>();
    check::<AvCodec>();
}

#[test]
fn a_loop_neither_ends_the_stream_nor_flushes() {
    fn check<C: Codec>() {
        for backend in [with_window::<C>(&willing()), System::<C>::with_planes()] {
            let (mut rig, mut seat) = open(COMMON, vec![backend]);
            seat.player.set_loop(Loop::Whole);
            seat.player.play();
            assert_eq!(rig.show(&mut seat), Some(0));
            let seen = rig.watch(&mut seat, 750);
            assert!(seen.len() > 300 && seen[1..].contains(&0), "{seen:?}");
            assert_eq!((log().ends, log().flushes), (0, 0));
            assert_retires(rig, seat);
        }
    }
    check::<MediaCodec>();
    check::<AvCodec>();
}

/// A key frame before the change of PPS, whose sample has no parameter sets of its own.
const LOOP_START: usize = 4;

/// Sends the rest of the clip twice, as a loop does, and returns each picture's checksum.
fn two_laps(decoder: &mut dyn Decoder, clip: &Fixture) -> Vec<u32> {
    let (stream, samples) = (clip.asset.stream(), clip.asset.samples().in_decode_order());
    let (mut sums, mut bytes) = (Vec::new(), Vec::new());
    let mut receive = |decoder: &mut dyn Decoder| {
        if let Received::Picture { surface, .. } = decoder.receive(&|_| true).unwrap() {
            sums.extend(checksum(&Picture { frame: FrameIndex(0), surface }));
        }
    };
    for lap in 0..2 {
        for (position, sample) in samples[LOOP_START..].iter().enumerate() {
            let stored = &clip.bytes[sample.offset as usize..][..sample.size as usize];
            let sets = (position == 0).then(|| ParameterSets::of(stream));
            bitstream::to_annex_b(stored, stream, sets.as_ref(), &mut bytes);
            let label = Label((lap * samples.len()) as u64 + u64::from(sample.frame.0));
            let unit = AccessUnit { bytes: &bytes, label, frame: sample.frame, is_wanted: true };
            while let Sent::Full = decoder.send(unit).unwrap() {
                receive(decoder);
            }
        }
    }
    decoder.drain().unwrap();
    (0..100).for_each(|_| receive(decoder));
    sums
}

#[test]
fn a_loop_brings_back_the_parameter_sets_that_the_clip_replaced() {
    for backend in [System::<MediaCodec>::with_planes(), System::<AvCodec>::with_planes()] {
        let (world, clip) = (World::default(), &*CHANGING_PPS);
        COMMON.install(&world);
        let sums = two_laps(&mut *backend.open(&clip.asset).unwrap(), clip);
        let (first, second) =
            sums.split_at(clip.asset.samples().in_decode_order().len() - LOOP_START);
        assert_eq!(first, second);
        world.assert_all_freed();
    }
}
