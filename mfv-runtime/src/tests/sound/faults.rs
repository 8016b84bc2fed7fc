//! The budget, and what goes wrong. The picture always plays on.

use std::{io, sync::Arc, time::Duration};

use mfv_format::{Asset, FrameIndex, ReadAt};

use super::{FADE, only_run, peak, roughness, runs};
use crate::{
    Budget, Input, Loop, PlayerOptions, State, Usage,
    testing::{
        fake_sound::{self, Track, Wave},
        fixtures,
        stage::{QUICKEST, Stage},
    },
};

fn damaged(track: Track, packet: usize) -> Input {
    let mut bytes = track.added_to("25-p");
    let offset = Asset::open(&bytes).unwrap().sound().unwrap().packets()[packet].offset;
    bytes[offset as usize] ^= 1;
    Input::shared_bytes(bytes)
}

/// The text of the one failure, after the picture has played to its end.
fn failure(stage: &mut Stage) -> String {
    assert_eq!(peak(&stage.run(10.5)), 0.0);
    assert_eq!(stage.player().state(), State::Ended);
    assert_eq!(stage.player().statistics().dropped_frames, 0);
    assert_eq!(stage.rig.runtime.usage().memory.sound, 0);
    let mut events = stage.seat.events();
    events.retain(|event| event.starts_with("SoundFailed"));
    assert_eq!(events.len(), 1, "{events:?}");
    events.remove(0)
}

#[test]
fn sound_plays_up_to_a_damaged_packet_and_is_then_silent() {
    let mut stage = Stage::playing(damaged(Track::NUMBERED, 100));
    let heard = only_run(&stage.run(2.3));
    let damage = 100 * 1024 - Track::NUMBERED.priming;
    assert!(heard.start == 0 && (damage - 256..=damage).contains(&heard.end), "{heard:?}");
    assert!(failure(&mut stage).starts_with("SoundFailed(DamagedSound { time: 2.089"));
    assert_eq!(stage.underruns(), 0);

    stage.play(Track::NUMBERED.input("opaque"));
    assert_eq!(only_run(&stage.run(1.0)).start, 0);
}

#[test]
fn a_packet_that_cannot_be_read_is_reported_as_that() {
    struct Unreadable(Vec<u8>, u64);
    impl ReadAt for Unreadable {
        fn size(&self) -> io::Result<u64> {
            self.0.size()
        }

        fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
            if offset == self.1 {
                return Err(io::Error::other("a bad sector"));
            }
            self.0.read_exact_at(buffer, offset)
        }
    }
    let bytes = Track::NUMBERED.added_to("25-p");
    let offset = Asset::open(&bytes).unwrap().sound().unwrap().packets()[20].offset;
    let mut stage = Stage::playing(Input::from_source(Arc::new(Unreadable(bytes, offset))));
    assert_eq!(only_run(&stage.run(0.6)).start, 0);
    assert!(failure(&mut stage).starts_with("SoundFailed(Io"));
}

#[test]
fn damage_does_not_click() {
    let heard = Stage::playing(damaged(Track::tone(310), 30)).run(1.0);
    assert!(roughness(&heard[10_000..]) < 6.0 * roughness(&heard[10_000..20_000]));
}

#[test]
fn damage_that_playback_does_not_reach_is_no_failure() {
    let mut stage = Stage::playing(damaged(Track::NUMBERED, 30));
    stage.run(0.2);
    stage.player().seek(FrameIndex(100));
    assert!(only_run(&stage.run(1.0)).len() > 44_000);
    assert_eq!(stage.seat.events(), ["FirstFrame", "SeekDone 100"]);
}

#[test]
fn a_decoder_s_panic_costs_only_the_sound() {
    let mut stage = Stage::playing(Track { wave: Wave::Fatal, ..Track::NUMBERED }.input("25-p"));
    assert_eq!(failure(&mut stage), r#"SoundFailed(Panicked("a bug in the decoder"))"#);
}

#[test]
#[cfg(not(feature = "sound"))]
fn a_build_without_the_feature_plays_the_picture_and_says_why_it_is_silent() {
    let decoder = crate::sound::open_aac;
    let mut stage = Stage::with(Budget::default(), PlayerOptions::default(), decoder);
    stage.play(Track::NUMBERED.input("25-p"));
    assert!(failure(&mut stage).contains("lacks the feature `sound`"));
}

#[test]
fn an_underrun_is_counted_silence_and_the_sound_comes_back_in_step() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    let mut heard = stage.run(0.5);
    for _ in 0..200 {
        heard.extend(stage.pull().into_iter().step_by(2));
        stage.rig.pass(Duration::from_millis(10));
    }
    let decoded = only_run(&heard).end as usize;
    let silence = heard.len() - heard.iter().rposition(|&it| it != 0.0).unwrap();
    assert!(decoded > 48_000 + 24_000 && silence > 24_000);
    assert_eq!(stage.underruns(), (silence + FADE).div_ceil(480) as u64);

    stage.catch_up();
    let end = runs(&stage.run(0.5)).last().unwrap().end;
    assert!((f64::from(end) / 48_000.0 - stage.position()).abs() < 0.001);
    stage.player().reset();
    assert_eq!(stage.underruns(), 0);
}

#[test]
fn a_worker_that_hangs_loses_the_sound_and_does_not_hold_up_the_next_clip() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    stage.player().set_loop(Loop::Whole);
    stage.run(0.5);
    stage.player().seek(FrameIndex(100));
    // One step leaves it in the middle of its work, and it gets no other.
    stage.rig.driver.step_sound_workers();
    let run_picture = |stage: &mut Stage, ticks| {
        for _ in 0..ticks {
            stage.rig.pass(Duration::from_millis(40));
            stage.seat.render();
            stage.rig.world.run_gpu(0);
            stage.rig.driver.step_supervisor();
            (0..40).for_each(|step| stage.rig.step_worker(step % 2));
        }
    };
    run_picture(&mut stage, 150);
    assert!(stage.seat.events().contains(&"SoundFailed(Stalled(5s))".into()));
    assert_eq!(stage.player().state(), State::Playing);
    stage.player().open(Track::NUMBERED.input("opaque")).unwrap();
    run_picture(&mut stage, 10);
    assert_eq!(stage.player().state(), State::Paused);
    assert_eq!(stage.rig.runtime.usage().sessions, 2);
}

#[test]
fn a_long_clip_holds_a_fixed_share_of_the_budget_and_a_short_one_less() {
    for (clip, packets) in [("25-p", 64), ("opaque", 23)] {
        let mut stage = Stage::playing(Track::NUMBERED.input(clip));
        stage.run(3.0);
        assert_eq!(stage.rig.runtime.usage().memory.sound, packets * 1024 * 2 * 4);
        assert_eq!(stage.player().statistics().memory, stage.rig.runtime.usage().memory);
        // Nothing may wait for a mixer that has stopped.
        stage.is_pulling = false;
        stage.player().close();
        stage.run(0.1);
        assert_eq!(stage.rig.runtime.usage(), Usage::default());
        assert_eq!(stage.rig.driver.sound_worker_count(), 0);
    }
}

#[test]
fn sound_that_does_not_fit_the_budget_is_refused() {
    let budget = Budget { bytes: 400_000, ..Budget::default() };
    let mut stage = Stage::with(budget, PlayerOptions::default(), fake_sound::open);
    stage.play(Track::NUMBERED.input("25-p"));
    assert!(failure(&mut stage).starts_with("SoundFailed(OverBudget"));
}

#[test]
fn sound_waits_for_room_if_the_player_may_queue() {
    let budget = Budget { bytes: 900_000, ..Budget::default() };
    let options = PlayerOptions { queue_when_over_budget: true, ..PlayerOptions::default() };
    let mut stage = Stage::with(budget, options, fake_sound::open);
    let other = stage.rig.seat(&[QUICKEST], Default::default());
    other.player.open(Input::copied_bytes(&Track::NUMBERED.added_to("25-p"))).unwrap();
    let ballast = stage.rig.seat(&[QUICKEST], Default::default());
    ballast.player.open(fixtures::input("25-p")).unwrap();
    stage.play(Track::NUMBERED.input("25-p"));
    assert_eq!(peak(&stage.run(1.0)), 0.0);
    assert!(stage.position() > 0.6);
    drop((other, ballast));
    let end = only_run(&stage.run(1.0)).end;
    assert!((f64::from(end) / 48_000.0 - stage.position()).abs() < 0.001);
}

#[test]
#[cfg(unix)]
fn sound_comes_from_the_file_that_was_opened_though_another_takes_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let [path, other] = ["clip.mfv", "new.mfv"].map(|name| folder.path().join(name));
    std::fs::write(&path, Track::NUMBERED.added_to("25-p")).unwrap();
    std::fs::write(&other, Track::tone(440).added_to("opaque")).unwrap();
    let mut stage = Stage::playing(Input::from(&path));
    stage.is_pulling = false;
    stage.run(1.0);
    std::fs::rename(other, path).unwrap();
    stage.is_pulling = true;
    assert!(only_run(&stage.run(1.0)).len() > 44_000);
}
