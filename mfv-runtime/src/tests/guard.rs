//! The guard, against fake hardware that decodes its clip rightly and wrongly.

use std::time::Duration;

use mfv_format::FrameIndex;

use crate::{
    Budget, PlayerOptions, State, Usage,
    session::guard,
    testing::{
        fake_decoder::Quirks,
        fake_gpu::RENDER_GRACE,
        fixtures::{self, input},
        guard_clip::{self, Flaw},
        rig::{Rig, Seat, TICK},
        screen::{Way, test_each_way},
        world::Mishap,
    },
};

const WITH_PLANES: Quirks = Quirks::MEDIA_CODEC.in_hardware();
const PAIRED: Quirks = Quirks::MEDIA_FOUNDATION.in_hardware();

test_each_way!(
    sound_hardware_is_checked_once_and_used,
    wrong_colours_and_a_dropped_reference_are_caught,
    clips_that_open_together_share_one_check,
    an_output_that_is_not_rendered_holds_up_no_other_and_is_not_condemned,
    closing_at_any_point_of_a_check_leaves_nothing_behind,
    pixels_that_cannot_be_read_back_give_no_verdict,
);

fn guarded(way: Way) -> Rig {
    let rig = Rig::with(way, Budget::default());
    rig.runtime.set_decoder_guard(true);
    rig
}

fn opening(rig: &Rig, hardware: Quirks) -> Seat {
    let seat = rig.seat(&[hardware, Quirks::PLAIN], PlayerOptions::default());
    seat.player.open(input("25-b")).unwrap();
    seat
}

/// The report of the decoder that shows the first frame.
fn shown_by(rig: &mut Rig, seat: &mut Seat) -> String {
    rig.show(seat);
    assert_eq!(rig.show(seat), Some(0));
    seat.player.statistics().decoder.unwrap().to_string()
}

fn is_used(rig: &mut Rig, hardware: Quirks) -> bool {
    let mut seat = opening(rig, hardware);
    shown_by(rig, &mut seat).starts_with(hardware.name)
}

fn sound_hardware_is_checked_once_and_used(way: Way) {
    let frugal = Quirks { most_pictures: 1, ..PAIRED };
    for quirks in Quirks::ALL[1..].iter().chain([&frugal]) {
        let mut rig = guarded(way);
        let mut seat = opening(&rig, quirks.in_hardware());
        assert!(shown_by(&mut rig, &mut seat).starts_with(quirks.name));
        assert_eq!(seat.events(), ["FirstFrame"]);
        assert!(rig.world.books().surfaces <= 16 && rig.world.books().decoders == 1);
        assert!(rig.world.texture_count() <= 4, "the check's textures are freed");
        assert!(is_used(&mut rig, quirks.in_hardware()));
        assert_eq!(rig.world.books().checks, 1);
        assert!(rig.runtime.decoder_verdicts().ends_with("\tright\n"));
    }
}

fn wrong_colours_and_a_dropped_reference_are_caught(way: Way) {
    for flaw in [Flaw::SwapsChroma, Flaw::ConvertsRange, Flaw::CropsWrongly, Flaw::DropsReference] {
        for quirks in [WITH_PLANES, PAIRED] {
            let (mut rig, flawed) = (guarded(way), Quirks { flaw: Some(flaw), ..quirks });
            for _ in 0..2 {
                let mut seat = opening(&rig, flawed);
                assert!(shown_by(&mut rig, &mut seat).starts_with("plain"), "{flaw:?}");
                let event = seat.events().remove(0);
                let start = format!("Fallback {}: it gets the guard's clip wrong: ", quirks.name);
                assert!(event.starts_with(&start) && event.contains("is off by up to"), "{event}");
            }
            assert_eq!(rig.world.books().checks, 1);
        }
    }
}

fn clips_that_open_together_share_one_check(way: Way) {
    for quirks in [WITH_PLANES, PAIRED] {
        let mut rig = guarded(way);
        let mut seats = [(); 4].map(|()| opening(&rig, quirks));
        // The GPU is slow, so the check takes many renders.
        for tick in 0..40 {
            rig.settle();
            seats.iter_mut().for_each(|seat| _ = seat.render());
            rig.world.run_gpu(if tick < 20 { u64::MAX } else { 0 });
        }
        for seat in &seats {
            assert_eq!(seat.events(), ["FirstFrame"]);
        }
        assert_eq!(rig.world.books().checks, 1);
    }
}

fn an_output_that_is_not_rendered_holds_up_no_other_and_is_not_condemned(way: Way) {
    let mut rig = guarded(way);
    let mut unseen = opening(&rig, PAIRED);
    for _ in 0..100 {
        rig.settle();
        rig.pass(Duration::from_secs(1));
    }
    assert_eq!((unseen.player.state(), unseen.events()), (State::Preparing, Vec::new()));
    assert_eq!((rig.world.books().gpu_submitted, rig.runtime.decoder_verdicts()), (0, "".into()));

    assert!(is_used(&mut rig, PAIRED));
    assert!(shown_by(&mut rig, &mut unseen).starts_with(PAIRED.name));
}

fn closing_at_any_point_of_a_check_leaves_nothing_behind(way: Way) {
    for ticks in 0..6 {
        let mut rig = guarded(way);
        let mut seat = opening(&rig, PAIRED);
        (0..ticks).for_each(|_| _ = rig.tick(&mut seat, TICK));
        seat.render();
        drop(seat);
        for is_gpu_busy in [true, false, false, false] {
            rig.world.run_gpu(if is_gpu_busy { u64::MAX } else { 0 });
            rig.settle();
            rig.pass(2 * RENDER_GRACE);
        }
        assert_eq!(rig.runtime.usage(), Usage::default());
        rig.graphics.clean_up();
        rig.world.assert_all_freed();
        assert!(is_used(&mut rig, PAIRED));
    }
}

fn pixels_that_cannot_be_read_back_give_no_verdict(way: Way) {
    for is_reported in [true, false] {
        let mut rig = guarded(way);
        rig.world.books().fails_next_read_back = is_reported;
        rig.world.books().blanks_next_read_back = !is_reported;
        let mut seat = opening(&rig, PAIRED);
        assert!(shown_by(&mut rig, &mut seat).contains("could not read its pictures back"));
        assert_eq!(rig.runtime.decoder_verdicts(), "");
        assert!(is_used(&mut rig, PAIRED));
    }
}

#[test]
fn planes_must_be_exact() {
    let mut rig = guarded(Way::Swapped);
    let mut seat = opening(&rig, Quirks { flaw: Some(Flaw::Rounds), ..WITH_PLANES });
    assert!(shown_by(&mut rig, &mut seat).ends_with("frame 3 is close, but not exact"));
}

#[test]
fn a_device_may_round_in_its_own_way() {
    for frame in (0..guard::drawing::FRAMES).map(FrameIndex) {
        let mut pixels = guard_clip::pixels(frame, None);
        pixels.iter_mut().for_each(|level| *level = level.saturating_add(1));
        pixels.iter_mut().step_by(97).for_each(|level| *level = level.saturating_add(6));
        assert_eq!(guard::compare_pixels(frame, &pixels), Ok(()));
    }
}

#[test]
fn the_clip_is_small_and_cropped() {
    let (size, coded) = (guard::clip().stream().size(), guard::clip().stream().coded_size());
    assert!(size.width < coded.width && size.height < coded.height);
    assert!(size.width.min(size.height) >= 144 && fixtures::GUARD.bytes.len() < 16_000);
}

#[test]
fn a_refusal_of_the_guards_clip_gives_no_verdict() {
    let mut rig = guarded(Way::Swapped);
    assert!(is_used(&mut rig, Quirks { sides: Some((16, 128)), ..PAIRED }));
    assert_eq!(rig.runtime.decoder_verdicts(), "");
    assert!(!is_used(&mut rig, Quirks { flaw: Some(Flaw::SwapsChroma), ..PAIRED }));
}

#[test]
fn a_failure_in_the_check_is_remembered_for_a_while_but_is_no_verdict() {
    for mishap in [Mishap::Panic, Mishap::OutputAndError, Mishap::DropFrame, Mishap::Freeze] {
        let mut rig = guarded(Way::Swapped);
        rig.world.books().mishap = Some(mishap);
        let mut seats = [(); 2].map(|()| opening(&rig, PAIRED));
        (0..130).for_each(|_| _ = rig.tick(&mut seats[0], TICK));
        for seat in &mut seats {
            assert!(shown_by(&mut rig, seat).starts_with("plain"));
        }
        assert_eq!((rig.world.books().checks, rig.runtime.decoder_verdicts()), (1, "".into()));
        rig.pass(Duration::from_secs(30));
        assert!(is_used(&mut rig, PAIRED));
    }
}

#[test]
fn it_can_be_turned_off() {
    let (mut rig, flawed) =
        (guarded(Way::Swapped), Quirks { flaw: Some(Flaw::SwapsChroma), ..PAIRED });
    for (is_on, checks) in [(false, 0), (true, 1), (false, 1)] {
        rig.runtime.set_decoder_guard(is_on);
        assert_eq!(is_used(&mut rig, flawed), !is_on);
        assert_eq!(rig.world.books().checks, checks);
    }
}

/// The verdicts on a sound decoder and on a flawed one.
fn stored_verdicts() -> String {
    let mut rig = guarded(Way::Swapped);
    assert!(is_used(&mut rig, WITH_PLANES));
    assert!(!is_used(&mut rig, Quirks { flaw: Some(Flaw::SwapsChroma), ..PAIRED }));
    rig.runtime.decoder_verdicts()
}

#[test]
fn stored_verdicts_spare_the_check() {
    let text = stored_verdicts();
    let mut rig = guarded(Way::Swapped);
    rig.runtime.restore_decoder_verdicts(&text.replace('\n', "\r\n"));
    assert_eq!(rig.runtime.decoder_verdicts(), text);
    assert!(is_used(&mut rig, WITH_PLANES) && !is_used(&mut rig, PAIRED));
    assert_eq!(rig.world.books().checks, 0);
}

#[test]
fn stale_or_bad_text_is_harmless() {
    let text = stored_verdicts();
    let line = text.lines().find(|line| line.contains("\twrong: ")).unwrap();
    let mut texts = vec![
        text.replace("driver 1", "driver 0"),
        text.replace("a fake GPU", "another GPU"),
        text.replace(env!("CARGO_PKG_VERSION"), "0.0.1"),
        text.replace('\t', " "),
        "\0\t\t\t\t\u{feff}\n\n".repeat(1000),
        (0..1000).map(|driver| text.replace("driver 1", &format!("driver 2.{driver}"))).collect(),
    ];
    texts.extend([1, 20, line.find("wrong").unwrap() + 3].map(|length| line[..length].into()));
    for text in texts {
        let mut rig = guarded(Way::Swapped);
        rig.runtime.restore_decoder_verdicts(&text);
        assert!(is_used(&mut rig, PAIRED), "{text}");
        assert_eq!(rig.world.books().checks, 1);
        let now = rig.runtime.decoder_verdicts();
        assert!(now.lines().count() <= 64 && now.lines().next().unwrap().ends_with("\tright"));
    }
}

#[test]
fn a_verdict_on_a_nameless_device_is_not_stored() {
    let mut rig = guarded(Way::Swapped);
    let nameless = Quirks { device: "", ..PAIRED };
    assert!(is_used(&mut rig, nameless) && is_used(&mut rig, nameless));
    assert_eq!((rig.world.books().checks, rig.runtime.decoder_verdicts()), (1, "".into()));
}
