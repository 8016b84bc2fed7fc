//! Sound under `follow`.

use std::time::Duration;

use fastrand::Rng;
use mfv_format::FrameIndex;

use super::{FADE, peak, runs, trimmed};
use crate::{
    Loop, Position,
    testing::{
        fake_sound::{Track, numbered},
        stage::Stage,
    },
};

const LATENCY: f64 = 0.04;

fn opened() -> Stage {
    let mut stage = Stage::new();
    stage.latency = Duration::from_secs_f64(LATENCY);
    stage.player().open(Track::NUMBERED.input("25-p")).unwrap();
    stage.run(0.2);
    stage
}

/// Follows `time` for `seconds`. Returns the greatest distance of the sound from it, once the
/// first `settling` seconds are over.
fn follow(
    stage: &mut Stage,
    [settling, seconds]: [f64; 2],
    time: impl Fn(f64) -> f64,
    mut position: impl FnMut(f64) -> Position,
) -> f64 {
    let began = stage.rig.now();
    let heard = stage.run_with(seconds, |player, now| {
        player.follow(position(time((now - began).as_secs_f64())));
    });
    let distances = heard.iter().enumerate().map(|(index, &sample)| {
        let played = f64::from(sample / numbered(0)) / 48_000.0;
        (played - time(index as f64 / 48_000.0 + LATENCY)).abs()
    });
    distances.skip((settling * 48_000.0) as usize).fold(0.0, f64::max)
}

fn exactly(seconds: f64) -> Position {
    Duration::from_secs_f64(seconds).into()
}

#[test]
fn sound_keeps_to_a_followed_time_at_any_audible_speed() {
    for speed in [1.0, 1.004, 0.98, 0.5, 1.5, 2.0] {
        let distance = follow(&mut opened(), [0.7, 4.0], |now| 1.0 + now * speed, exactly);
        assert!(distance < 0.02, "{speed}: {distance}");
    }
}

#[test]
fn whole_frames_and_uneven_ticks_are_followed_without_a_break() {
    let frames = |seconds| FrameIndex((seconds * 25.0) as u32).into();
    let distance = follow(&mut opened(), [0.2, 8.0], |now| 1.0 + now, frames);
    assert!(distance < 0.02, "{distance}");

    let mut random = Rng::with_seed(1);
    let uneven = |seconds| exactly(seconds + 0.012 * (random.f64() - 0.5));
    let distance = follow(&mut opened(), [0.2, 8.0], |now| 1.0 + now, uneven);
    assert!(distance < 0.01, "{distance}");
}

#[test]
fn an_even_clock_is_followed_with_the_very_samples_through_a_loop() {
    let mut stage = opened();
    stage.player().set_loop(Loop::between("loop", "outro"));
    let heard = stage.run_with(3.5, |player, now| player.follow(now));
    let runs = runs(&heard);
    assert_eq!((runs[0].end, &runs[1]), (96_000, &(57_600..96_000)));
}

#[test]
fn a_timeline_that_starts_at_zero_is_heard_from_the_first_sample() {
    let mut stage = opened();
    stage.latency = Duration::ZERO;
    let mut began = None;
    let heard = stage.run_with(0.5, |player, now| player.follow(now - *began.get_or_insert(now)));
    assert!(trimmed(&heard)[0] < numbered(1) && trimmed(&heard)[FADE] < numbered(FADE as u32 + 9));
}

#[test]
fn sound_stops_and_jumps_with_the_followed_time() {
    let mut stage = opened();
    assert!(follow(&mut stage, [0.1, 1.0], |now| 1.0 + now, exactly) < 0.003);
    let standing = stage.run_with(1.0, |player, _| player.follow(exactly(2.0)));
    assert_eq!(peak(&standing[6_000..]), 0.0);
    assert!(follow(&mut stage, [0.1, 1.0], |now| 2.0 + now, exactly) < 0.003);
    assert!(follow(&mut stage, [0.15, 1.0], |now| 7.0 + now, exactly) < 0.003);
    for speed in [-1.0, 3.0, 0.2] {
        let began = stage.rig.now();
        let heard = stage.run_with(1.0, |player, now| {
            player.follow(exactly(4.0 + speed * (now - began).as_secs_f64()));
        });
        assert_eq!(peak(&heard[12_000..]), 0.0, "{speed}");
    }
}
