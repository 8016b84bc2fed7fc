//! Sound as the player's clock.

use std::time::Duration;

use fastrand::Rng;

use super::{only_run, runs};
use crate::testing::{fake_sound::Track, stage::Stage};

/// How far the last pulled sample is ahead of the picture, in seconds.
fn lead(stage: &mut Stage, seconds: f64) -> f64 {
    let end = runs(&stage.run(seconds)).last().unwrap().end;
    f64::from(end) / 48_000.0 - stage.position()
}

#[test]
fn the_picture_is_behind_the_pulls_by_the_latency() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    for latency in [0.12, 0.0, 0.5] {
        stage.latency = Duration::from_secs_f64(latency);
        let lead = lead(&mut stage, 1.0);
        assert!((lead - latency).abs() < 0.001, "{lead}");
    }
}

#[test]
fn the_picture_changes_speed_when_the_sound_is_heard_to() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    stage.latency = Duration::from_millis(200);
    stage.run(1.0);
    stage.player().set_speed(2.0);
    for speed in [1.0, 1.0, 2.0, 2.0] {
        let before = stage.position();
        stage.run(0.1);
        assert!((stage.position() - before - 0.1 * speed).abs() < 0.001);
    }
}

#[test]
fn the_position_runs_smoothly_though_pulls_come_in_late_bursts() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    stage.latency = Duration::from_millis(50);
    stage.pull_length = 240;
    stage.is_pulling = false;
    let mut random = Rng::with_seed(1);
    let mut positions = Vec::new();
    let mut heard = Vec::new();
    for _ in 0..100 {
        let lateness = random.u32(..8);
        for millisecond in 0..40 {
            if millisecond == lateness {
                heard.extend((0..8).flat_map(|_| stage.pull()).step_by(2));
            }
            stage.run(0.001);
            positions.extend(stage.player().position());
        }
    }
    let end = f64::from(only_run(&heard).end) / 48_000.0;
    // The stated latency counts from calls that are 3.5 ms late on average.
    assert!((end - stage.position() - 0.0535).abs() < 0.003, "{}", end - stage.position());
    for pair in positions[500..].windows(2) {
        assert!((500..1500).contains(&(pair[1] - pair[0]).as_micros()), "{pair:?}");
    }
}

#[test]
fn the_picture_waits_for_a_mixer_that_is_a_little_late() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    let mut heard = stage.run(1.0);
    stage.is_pulling = false;
    stage.run(0.06);
    stage.is_pulling = true;
    heard.extend(stage.run(0.5));
    assert!((f64::from(only_run(&heard).end) / 48_000.0 - stage.position()).abs() < 0.001);
}

#[test]
fn when_pulling_stops_the_picture_goes_on_and_sound_rejoins_it() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    stage.latency = Duration::from_millis(30);
    stage.run(1.0);
    stage.is_pulling = false;
    let stopped = stage.position();
    stage.run(4.0);
    let lost = stopped + 4.0 - stage.position();
    assert!((0.0..0.085).contains(&lost), "{lost}");

    let before = stage.position();
    stage.is_pulling = true;
    assert!((lead(&mut stage, 1.0) - 0.03).abs() < 0.001);
    assert!((stage.position() - before - 1.0).abs() < 0.001, "the picture was moved");
    assert_eq!(stage.underruns(), 0);
}

#[test]
fn sound_goes_on_while_nothing_is_rendered_and_no_picture_is_decoded() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    let mut heard = stage.run(0.5);
    for _ in 0..400 {
        heard.extend(stage.pull().into_iter().step_by(2));
        stage.rig.pass(Duration::from_millis(10));
        stage.rig.driver.step_sound_workers();
    }
    assert!((f64::from(only_run(&heard).end) / 48_000.0 - stage.position()).abs() < 0.001);
}

#[test]
fn a_host_that_never_pulls_has_no_worker_no_memory_and_the_ordinary_clock() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    stage.is_pulling = false;
    stage.run(0.1);
    let before = stage.position();
    assert!(before > 0.06);
    stage.run(2.0);
    assert!((stage.position() - before - 2.0).abs() < 1e-6);
    assert_eq!(stage.rig.driver.sound_worker_count(), 0);
    assert_eq!(stage.rig.runtime.usage().memory.sound, 0);
}
