//! Commands and states, in virtual time.

use std::time::Duration;

use mfv_format::FrameIndex;

use crate::{
    Budget, Error, PlayerOptions, Position, State, Usage,
    testing::{
        fake_decoder::Quirks,
        fixtures::input,
        rig::{Rig, Seat, TICK},
    },
};

fn opening(clip: &str) -> (Rig, Seat) {
    let rig = Rig::new(Budget::default());
    let seat = rig.seat(&[Quirks::MEDIA_CODEC], PlayerOptions::default());
    assert_eq!(seat.player.state(), State::Idle);
    seat.player.open(input(clip)).unwrap();
    (rig, seat)
}

#[test]
fn seek_120_then_240_never_publishes_120() {
    // The second seek comes after every amount of work on the first, up to its being written.
    for steps in 0..60 {
        let (mut rig, mut seat) = Rig::showing("29.97-b");
        let first = seat.player.seek(FrameIndex(120));
        for _ in 0..steps {
            rig.step_worker(0);
        }
        let written =
            seat.screen.presenter.lease().and_then(|due| seat.screen.presenter.write(due));
        assert!(written.is_some() || steps < 59, "the last round must reach the final check");
        let second = seat.player.seek(FrameIndex(240));
        written.into_iter().for_each(|written| seat.screen.presenter.publish(written));

        assert_eq!(seat.screen.draw().unwrap().number, 0);
        assert_eq!(seat.player.state(), State::Seeking);
        assert!(seat.player.seek_result(second).is_none());
        assert_eq!(rig.watch(&mut seat, 3), [0, 240]);
        assert_eq!(seat.events(), ["SeekFailed: the seek was cancelled", "SeekDone 240"]);
        assert!(matches!(seat.player.seek_result(first), Some(Err(Error::Cancelled))));
        assert!(matches!(seat.player.seek_result(second), Some(Ok(()))));
    }
}

#[test]
fn the_worker_abandons_a_seek_that_was_replaced() {
    let (mut rig, mut seat) = Rig::showing("25-p");
    seat.player.seek(FrameIndex(79));
    (0..5).for_each(|_| rig.step_worker(0));
    let sent = rig.world.books().samples_sent;
    seat.player.seek(FrameIndex(200));
    assert_eq!(rig.show(&mut seat), Some(200));
    assert_eq!(rig.world.books().samples_sent - sent, 4, "a key frame and the decoder's lag");
}

#[test]
fn seeks_take_frames_times_and_markers() {
    let (mut rig, mut seat) = Rig::showing("29.97-b");
    let time = |milliseconds| Position::from(Duration::from_millis(milliseconds));
    for (position, frame) in
        [(time(1000), 29), (time(1001), 30), ("hit".into(), 37), (time(99_000), 249)]
    {
        seat.player.seek(position);
        assert_eq!(rig.show(&mut seat), Some(frame));
    }
    assert_eq!(seat.player.statistics().seek.count, 4);
}

#[test]
fn a_seek_to_nowhere_fails_and_changes_nothing() {
    let (mut rig, mut seat) = Rig::showing("25-p");
    seat.player.seek(FrameIndex(7));
    let past_the_end = seat.player.seek(FrameIndex(250));
    assert!(matches!(seat.player.seek_result(past_the_end), Some(Err(Error::NoSuchFrame { .. }))));
    seat.player.seek("nowhere");
    assert_eq!(rig.show(&mut seat), Some(7));
    let expected = [
        "SeekFailed: there is no frame 250: the last is 249",
        "SeekFailed: there is no marker \"nowhere\"",
        "SeekDone 7",
    ];
    assert_eq!(seat.events(), expected);
}

#[test]
fn a_seek_to_the_frame_on_show_is_a_new_request_that_costs_nothing() {
    let (mut rig, mut seat) = Rig::showing("25-p");
    let (before, sent) = (seat.render(), rig.world.books().samples_sent);
    let seeks = [0, 0].map(|frame| seat.player.seek(FrameIndex(frame)));
    assert!(seeks[0] < seeks[1]);
    assert_eq!(rig.tick(&mut seat, TICK), before);
    assert_eq!(seat.events(), ["SeekDone 0", "SeekDone 0"]);
    assert_eq!(rig.world.books().samples_sent, sent);
}

#[test]
fn stepping_by_seeks_decodes_each_frame_about_once() {
    for (frames, most) in [((1..250).collect::<Vec<_>>(), 250), ((0..250).rev().collect(), 400)] {
        let (mut rig, mut seat) = Rig::showing("25-b");
        for frame in frames {
            seat.player.seek(FrameIndex(frame));
            assert_eq!(rig.show(&mut seat), Some(frame));
        }
        let sent = rig.world.books().samples_sent;
        assert!(sent <= most, "{sent} samples");
    }
}

#[test]
fn non_reference_frames_are_skipped_on_the_way() {
    let (mut rig, mut seat) = Rig::showing("25-b");
    seat.player.seek(FrameIndex(108));
    assert_eq!(rig.show(&mut seat), Some(108));
    let statistics = seat.player.statistics();
    assert_eq!((statistics.skipped_frames, statistics.key_frame_jumps), (14, 1));
}

#[test]
fn a_seek_while_opening_is_the_first_frame_shown() {
    let (mut rig, mut seat) = opening("25-b");
    seat.player.seek("outro");
    let first = (0..8).find_map(|_| rig.tick(&mut seat, TICK));
    assert_eq!(first.unwrap().number, 50);
    assert_eq!(seat.events(), ["FirstFrame", "SeekDone 50", "Marker outro"]);
}

#[test]
fn pause_while_opening_ends_in_paused() {
    let (mut rig, mut seat) = opening("25-p");
    seat.player.play();
    assert_eq!((seat.player.state(), seat.render()), (State::Opening, None));
    seat.player.pause();
    rig.settle();
    assert_eq!((seat.player.state(), seat.screen.draw()), (State::Preparing, None));
    rig.show(&mut seat);
    assert_eq!(rig.watch(&mut seat, 30), [0]);
    assert_eq!(seat.player.state(), State::Paused);
}

#[test]
fn preparing_can_be_cancelled_at_every_step() {
    for steps in 0..12 {
        let (mut rig, mut seat) = opening("25-b");
        for _ in 0..steps {
            rig.driver.step_supervisor();
            rig.step_worker(0);
            rig.driver.step_supervisor();
        }
        seat.player.close();
        assert_eq!(seat.player.state(), State::Closing);
        // With no frame written, retirement needs no render thread.
        rig.settle();
        assert_eq!((seat.player.state(), seat.render()), (State::Idle, None));
        assert_eq!(seat.events(), ["Retired"]);
        assert_eq!(rig.runtime.usage(), Usage::default());
        seat.player.prepare();
        assert_eq!((rig.show(&mut seat), seat.player.state()), (Some(0), State::Paused));
    }
}

#[test]
fn play_while_closing_waits_for_retirement_and_opens_again() {
    let (mut rig, mut seat) = Rig::showing("25-p");
    seat.render();
    seat.player.close();
    seat.player.play();
    for _ in 0..5 {
        assert_eq!((seat.render(), seat.player.state()), (None, State::Closing));
        rig.settle();
        assert_eq!(rig.runtime.usage().sessions, 1);
    }
    assert_eq!((rig.show(&mut seat), seat.player.state()), (Some(0), State::Playing));
    assert_eq!(seat.events(), ["Retired", "FirstFrame"]);
}

#[test]
fn stop_rewinds_and_play_after_the_end_starts_over() {
    let (mut rig, mut seat) = Rig::showing("opaque");
    seat.player.play();
    assert_eq!(rig.watch(&mut seat, 10), [0, 1, 2, 3, 4]);
    seat.player.stop();
    assert_eq!((rig.show(&mut seat), seat.player.state()), (Some(0), State::Paused));
    for _ in 0..2 {
        seat.player.play();
        rig.show(&mut seat);
        assert_eq!(rig.watch(&mut seat, 60), Vec::from_iter(0..12));
        assert_eq!((seat.player.state(), seat.events()), (State::Ended, vec!["Ended".into()]));
    }
}

#[test]
fn suspend_frees_everything_and_resume_comes_back_on_the_frame() {
    let (mut rig, mut seat) = Rig::showing("25-b");
    seat.player.play();
    assert_eq!(rig.watch(&mut seat, 89).last(), Some(&37));
    seat.player.suspend();
    assert_eq!((rig.show(&mut seat), seat.player.state()), (None, State::Suspended));
    rig.world.assert_all_freed();
    assert_eq!(rig.runtime.usage(), Usage::default());

    rig.pass(Duration::from_secs(600));
    seat.player.resume();
    assert_eq!(rig.show(&mut seat), Some(37));
    assert_eq!(rig.watch(&mut seat, 5), [37, 38, 39]);
    assert_eq!(seat.events(), ["Marker loop", "Marker hit", "Retired", "FirstFrame"]);
}

#[test]
fn a_seek_in_progress_survives_a_suspend() {
    let (mut rig, mut seat) = Rig::showing("25-b");
    let seek = seat.player.seek(FrameIndex(99));
    seat.player.suspend();
    rig.show(&mut seat);
    assert!(seat.player.seek_result(seek).is_none());
    seat.player.resume();
    assert_eq!(rig.show(&mut seat), Some(99));
    assert!(matches!(seat.player.seek_result(seek), Some(Ok(()))));
}

#[test]
fn a_player_from_the_pool_has_nothing_of_its_last_use() {
    let (mut rig, mut seat) = Rig::showing("25-p");
    seat.player.set_speed(4.0);
    let old_seek = seat.player.seek(FrameIndex(0));
    seat.player.seek(FrameIndex(9));
    rig.settle();
    let written =
        seat.screen.presenter.lease().and_then(|due| seat.screen.presenter.write(due)).unwrap();
    seat.player.reset();
    seat.player.open(input("side-mask")).unwrap();
    seat.screen.presenter.publish(written);
    assert_eq!(seat.screen.draw(), None);
    assert_eq!(seat.player.statistics().submitted_frames, 0);

    let first = (0..8).find_map(|_| rig.tick(&mut seat, TICK)).unwrap();
    assert_eq!((first.clip, first.number), ("side-mask", 0));
    assert!(matches!(seat.player.seek_result(old_seek), Some(Err(Error::Cancelled))));
    assert_eq!(seat.events(), ["FirstFrame"]);
    seat.player.play();
    assert_eq!(rig.watch(&mut seat, 5), [0, 1, 2]);
}

#[test]
fn a_disposed_player_stays_disposed() {
    let (mut rig, mut seat) = Rig::showing("25-p");
    seat.player.dispose();
    seat.player.reset();
    seat.player.play();
    seat.player.queue(input("25-b"));
    assert!(matches!(seat.player.open(input("25-b")), Err(Error::NotOpen)));
    assert_eq!((rig.show(&mut seat), seat.player.state()), (None, State::Disposed));
    rig.world.assert_all_freed();
}
