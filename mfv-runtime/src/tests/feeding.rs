//! What a decoder is spared: pictures that nobody sees, and flushes at a loop's seam.

use std::{sync::Arc, time::Duration};

use mfv_format::FrameIndex;

use crate::{
    Blending, Budget, CpuOutput, Loop, PlayerOptions, Runtime, State,
    output::cpu::CpuDevice,
    testing::{
        fake_decoder::{Output, Quirks},
        fixtures,
        rig::{Rig, Seat},
        world::World,
    },
};

fn showing(quirks: Quirks, clip: &str) -> (Rig, Seat) {
    let mut rig = Rig::new(Budget::default());
    let mut seat = rig.seat(&[quirks], PlayerOptions::default());
    seat.player.open(fixtures::input(clip)).unwrap();
    assert_eq!(rig.show(&mut seat), Some(0), "{}", quirks.name);
    (rig, seat)
}

#[test]
fn a_seek_is_given_no_picture_that_it_passes() {
    for quirks in Quirks::ALL {
        let (mut rig, mut seat) = showing(quirks, "25-p");
        rig.world.books().pictures_given = 0;
        seat.player.seek(FrameIndex(109));
        assert_eq!(rig.show(&mut seat), Some(109));
        assert_eq!(rig.world.books().pictures_given, 1, "{}", quirks.name);
    }
}

#[test]
fn a_loop_runs_on_with_no_drain_and_no_reset() {
    let loops = [
        ("side-mask", 0..20),
        ("25-p-2", 0..2),
        ("25-b-2", 0..2),
        ("25-p", 30..50),
        ("25-p", 240..250),
        ("25-b", 30..50),
        ("25-b", 33..39),
        ("25-b", 27..34),
    ];
    for (clip, frames) in loops {
        for quirks in Quirks::ALL {
            let (mut rig, mut seat) = showing(quirks, clip);
            let end = FrameIndex(frames.end);
            seat.player.set_loop(Loop::between(FrameIndex(frames.start), end));
            seat.player.seek(FrameIndex(frames.start));
            seat.player.play();
            rig.show(&mut seat);
            rig.watch(&mut seat, 60);
            let flushes = |rig: &Rig| {
                let books = rig.world.books();
                (books.drains, books.resets)
            };
            let before = flushes(&rig);

            let seen = rig.watch(&mut seat, 240);
            let next = |frame| if frame + 1 == frames.end { frames.start } else { frame + 1 };
            let case = format!("{} on {clip} {frames:?}", quirks.name);
            assert!(seen.len() >= 100, "{case}: {seen:?}");
            assert!(seen.windows(2).all(|it| it[1] == next(it[0])), "{case}: {seen:?}");
            assert_eq!(flushes(&rig), before, "{case}");
        }
    }
}

#[test]
fn a_whole_loop_sends_each_sample_once_a_lap() {
    for quirks in Quirks::ALL {
        let (mut rig, mut seat) = showing(quirks, "side-mask");
        seat.player.set_loop(Loop::Whole);
        seat.player.play();
        rig.watch(&mut seat, 48);
        rig.world.books().samples_sent = 0;
        assert_eq!(rig.watch(&mut seat, 240).len(), 101);
        assert_eq!(rig.world.books().samples_sent, 100, "{}", quirks.name);
    }
}

#[test]
fn only_the_true_end_is_drained_and_only_if_pictures_are_held_back() {
    for (quirks, drains) in [(Quirks::MEDIA_CODEC, 1), (Quirks::VULKAN_VIDEO, 0)] {
        let (mut rig, mut seat) = showing(quirks, "side-mask");
        seat.player.play();
        assert_eq!(rig.watch(&mut seat, 60), Vec::from_iter(0..20));
        assert_eq!((seat.player.state(), rig.world.books().drains), (State::Ended, drains));
    }
}

#[test]
fn a_seek_resets_only_a_decoder_that_holds_unwanted_frames() {
    for (quirks, resets) in [(Quirks::MEDIA_CODEC, 1), (Quirks::PLAIN, 0)] {
        let (mut rig, mut seat) = showing(quirks, "25-p");
        seat.player.seek(FrameIndex(109));
        assert_eq!(rig.show(&mut seat), Some(109));
        assert_eq!(rig.world.books().resets, resets, "{}", quirks.name);
    }
}

#[test]
fn a_decoder_with_frames_in_flight_gets_none_past_a_seeks_target() {
    let (mut rig, mut seat) = showing(Quirks::VULKAN_VIDEO, "25-p");
    rig.world.books().samples_sent = 0;
    seat.player.seek(FrameIndex(89));
    while rig.world.books().samples_sent < 10 {
        rig.step_worker(0);
    }
    assert_eq!(rig.world.books().inside, 4, "it is kept full on the way");
    assert_eq!(rig.show(&mut seat), Some(89));
    assert_eq!(rig.world.books().samples_sent, 10);
}

#[test]
fn a_decoder_with_frames_in_flight_is_kept_full_round_a_loop() {
    let (mut rig, mut seat) = showing(Quirks::VULKAN_VIDEO, "25-p");
    seat.player.set_loop(Loop::between(FrameIndex(0), FrameIndex(30)));
    seat.player.play();
    rig.show(&mut seat);
    for _ in 0..160 {
        rig.watch(&mut seat, 1);
        assert_eq!(rig.world.books().inside, 3, "as many as there are leases");
    }
}

#[test]
fn a_worker_waits_on_its_decoder() {
    let (runtime, world) = (Runtime::new(Budget::default()).unwrap(), World::default());
    let quirks = Quirks { output: Output::Nv12, ..Quirks::VULKAN_VIDEO };
    let device = Arc::new(CpuDevice(Blending::Gamma));
    let (player, presenter) =
        runtime.player(device, vec![quirks.backend(&world)], PlayerOptions::default());
    player.open(fixtures::input("25-p")).unwrap();
    let seek = player.seek(FrameIndex(9));
    CpuOutput::new(presenter).wait_for(seek, Duration::from_secs(60)).unwrap();
    assert!(world.books().waits > 0);
}
