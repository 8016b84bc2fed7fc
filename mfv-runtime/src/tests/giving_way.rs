//! A hardware decoder that goes wrong gives way to the next, and is remembered for a while.

use std::{
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use mfv_format::FrameIndex;

use crate::{
    Blending, Budget, CpuOutput, PlayerOptions, Runtime, State, Usage,
    output::cpu::CpuDevice,
    testing::{
        fake_decoder::Quirks,
        fixtures::input,
        rig::{Rig, Seat, TICK},
        world::{Mishap, World},
    },
};

const DECODERS: [Quirks; 2] = [Quirks::MEDIA_CODEC.in_hardware(), Quirks::PLAIN];

fn open(rig: &mut Rig, clip: &str) -> Seat {
    let mut seat = rig.seat(&DECODERS, PlayerOptions::default());
    seat.player.open(input(clip)).unwrap();
    assert_eq!(rig.show(&mut seat), Some(0));
    seat
}

fn decoder(seat: &Seat) -> String {
    seat.player.statistics().decoder.unwrap().to_string()
}

fn is_in_hardware(rig: &mut Rig, clip: &str) -> bool {
    open(rig, clip).player.statistics().decoder.unwrap().is_hardware
}

/// Has the clip's hardware decoder meet `mishap` in a seek, and returns the events.
fn suffer(rig: &mut Rig, clip: &str, mishap: Mishap) -> Vec<String> {
    let mut seat = open(rig, clip);
    assert_eq!(seat.events(), ["FirstFrame"]);
    rig.world.books().mishap = Some(mishap);
    seat.player.seek(FrameIndex(200));
    (0..130).for_each(|_| _ = rig.tick(&mut seat, TICK));
    assert_eq!(rig.show(&mut seat), Some(200));
    let events = seat.events();
    seat.player.close();
    rig.show(&mut seat);
    events
}

#[test]
fn the_clip_goes_on_with_the_next_decoder() {
    for (mishap, reason) in [
        (Mishap::Panic, "it panicked: a bug in the decoder"),
        (Mishap::OutputAndError, "bad data"),
        (Mishap::WrongSize, "the stream decodes to 96x108, but the metadata says 96x92"),
        (Mishap::Freeze, "it made no progress for 2s"),
        (Mishap::DropFrame, "it dropped frame 200"),
    ] {
        let mut rig = Rig::new(Budget::default());
        let events = suffer(&mut rig, "25-p", mishap);
        assert_eq!(events, [&format!("Fallback media-codec: {reason}"), "SeekDone 200"]);
        rig.world.assert_all_freed();

        let opened = rig.world.books().decoders_opened;
        let again = open(&mut rig, "25-p");
        let expected =
            format!("plain; not media-codec: it failed on this clip a while ago: {reason}");
        assert_eq!(decoder(&again), expected);
        assert_eq!(rig.world.books().decoders_opened, opened + 1);
    }
}

#[test]
fn one_odd_clip_costs_no_other_its_hardware_but_two_do_for_a_while() {
    let mut rig = Rig::new(Budget::default());
    suffer(&mut rig, "25-p", Mishap::OutputAndError);
    suffer(&mut rig, "25-b", Mishap::OutputAndError);
    let third = open(&mut rig, "side-mask");
    assert_eq!(decoder(&third), "plain; not media-codec: it failed a while ago: bad data");
    rig.pass(Duration::from_secs(30));
    assert!(is_in_hardware(&mut rig, "side-mask") && is_in_hardware(&mut rig, "25-p"));
}

#[test]
fn a_stall_is_not_risked_again_at_once() {
    let mut rig = Rig::new(Budget::default());
    suffer(&mut rig, "25-p", Mishap::Freeze);
    assert!(!is_in_hardware(&mut rig, "25-b"));
    rig.pass(Duration::from_secs(30));
    assert!(is_in_hardware(&mut rig, "25-b"));
}

#[test]
fn a_clip_that_the_next_decoder_finds_damaged_too_is_not_held_against_it() {
    let mut rig = Rig::new(Budget::default());
    for clip in ["25-p", "25-b"] {
        let mut seat = open(&mut rig, clip);
        seat.player.seek(FrameIndex(99));
        while rig.world.books().decoders > 0 || decoder(&seat).starts_with("media-codec") {
            rig.world.books().mishap = Some(Mishap::OutputAndError);
            rig.step_worker(0);
        }
        rig.world.books().mishap = None;
        rig.show(&mut seat);
        assert_eq!(seat.player.state(), State::Faulted);
    }
    assert!(is_in_hardware(&mut rig, "25-p"));
}

#[test]
fn refusals_and_losses_are_not_held_against_it() {
    let mut rig = Rig::new(Budget::default());
    for clip in ["25-p", "25-b"] {
        let busy = Quirks { sides: None, ..DECODERS[0] };
        let mut refused = rig.seat(&[busy, Quirks::PLAIN], PlayerOptions::default());
        refused.player.open(input(clip)).unwrap();
        assert_eq!(rig.show(&mut refused), Some(0));

        let mut seat = open(&mut rig, clip);
        seat.player.seek(FrameIndex(99));
        while seat.player.statistics().decoders_lost < 4 {
            rig.world.books().mishap = Some(Mishap::Lost);
            rig.pass(TICK);
            rig.driver.step(rig.now());
        }
        assert_eq!(rig.show(&mut seat), Some(99));
        assert_eq!(decoder(&seat), "plain; not media-codec: the system keeps taking it away");
    }
    assert!(is_in_hardware(&mut rig, "25-p"));
}

#[test]
fn the_last_decoder_is_tried_whatever_its_failures() {
    let mut rig = Rig::new(Budget::default());
    suffer(&mut rig, "25-p", Mishap::Freeze);
    let mut seat = rig.seat(&DECODERS[..1], PlayerOptions::default());
    seat.player.open(input("25-p")).unwrap();
    assert_eq!(rig.show(&mut seat), Some(0));
}

#[test]
fn a_frozen_process_or_a_long_rest_is_no_stall() {
    let mut rig = Rig::new(Budget::default());
    let mut seat = open(&mut rig, "25-p");
    for frame in [99, 5, 140, 7] {
        rig.pass(Duration::from_secs(3600));
        seat.player.seek(FrameIndex(frame));
        (0..2).for_each(|_| rig.step_worker(0));
        rig.pass(Duration::from_secs(3600));
        assert_eq!(rig.show(&mut seat), Some(frame));
    }
    assert!(decoder(&seat).starts_with("media-codec"));
}

/// With real threads and real time. Waits are long only if the test is failing.
#[test]
fn another_worker_takes_over_from_a_call_that_never_returns() {
    const PATIENCE: Duration = Duration::from_secs(60);
    let until = |condition: &dyn Fn() -> bool| {
        let began = Instant::now();
        while !condition() {
            assert!(began.elapsed() < PATIENCE);
            std::thread::sleep(Duration::from_millis(1));
        }
    };
    // With the guard on, it hangs in the guard's clip while another player waits for the verdict.
    for is_guarded in [false, true] {
        let (runtime, world) = (Runtime::new(Budget::default()).unwrap(), World::default());
        runtime.set_decoder_guard(is_guarded);
        let open = |clip| {
            let backends = DECODERS.map(|it| it.backend(&world)).into();
            let options = PlayerOptions {
                stall_deadline: Duration::from_secs(2),
                ..PlayerOptions::default()
            };
            let (player, presenter) =
                runtime.player(Arc::new(CpuDevice(Blending::Gamma)), backends, options);
            player.open(input(clip)).unwrap();
            (player, CpuOutput::new(presenter))
        };
        let (release, gate) = mpsc::channel();
        world.books().mishap = Some(Mishap::Block(gate));
        let (hung, mut output) = open("25-b");
        until(&|| world.books().mishap.is_none());
        let early = is_guarded.then(|| open("25-p"));

        assert_eq!(output.wait_for(hung.seek(FrameIndex(5)), PATIENCE).unwrap().frame().0, 5);
        let reason = "a call to it did not return in 800ms";
        let report = hung.statistics().decoder.unwrap().to_string();
        assert_eq!(report, format!("plain; not media-codec: {reason}"));
        let (other, mut other_output) = early.unwrap_or_else(|| open("25-p"));
        other_output.wait_for(other.seek(FrameIndex(5)), PATIENCE).unwrap();
        let report = other.statistics().decoder.unwrap().to_string();
        assert_eq!(report, format!("plain; not media-codec: it failed a while ago: {reason}"));

        // The stuck thread holds no budget, and a late return disturbs nothing.
        if is_guarded {
            drop((hung, other));
            until(&|| runtime.usage() == Usage::default());
            drop(release);
        } else {
            drop(release);
            until(&|| world.books().decoders == 2);
            assert_eq!(output.wait_for(hung.seek(FrameIndex(9)), PATIENCE).unwrap().frame().0, 9);
            drop((hung, other));
        }
        runtime.wait_for_retirement(PATIENCE).unwrap();
        world.assert_all_freed();
    }
}
