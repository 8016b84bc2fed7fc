//! Which samples are heard, and in which order.

use std::time::Duration;

use mfv_format::FrameIndex;

use super::{FADE, only_run, peak, runs, trimmed};
use crate::{
    Loop, SoundFormat, State, Usage,
    testing::{
        fake_sound::{Track, numbered},
        fixtures,
        stage::Stage,
    },
};

/// The samples of a frame at 25 frames a second.
const FRAME: u32 = 1920;

#[test]
fn every_sample_is_heard_once_whatever_the_pulls_and_the_latency() {
    for (pull_length, latency) in [(480, 0), (1, 0), (37, 5), (1024, 60), (4096, 300)] {
        let mut stage = Stage::playing(Track::NUMBERED.input("side-mask"));
        stage.pull_length = pull_length;
        stage.latency = Duration::from_millis(latency);
        let heard = stage.run(1.5);
        assert_eq!(trimmed(&heard), Vec::from_iter((0..20 * FRAME).map(numbered)), "{pull_length}");
        assert_eq!(stage.seat.events(), ["FirstFrame", "Ended"]);
        assert_eq!(stage.underruns(), 0);
        assert_eq!(stage.player().statistics().dropped_frames, 0);
    }
}

#[test]
fn a_mixer_that_starts_just_after_the_picture_still_gets_the_first_sample() {
    let mut stage = Stage::playing(Track::NUMBERED.input("side-mask"));
    stage.is_pulling = false;
    stage.run(0.1);
    assert_eq!(stage.player().frame(), Some(FrameIndex(1)));
    stage.is_pulling = true;
    assert_eq!(only_run(&stage.run(1.0)), 0..20 * FRAME);
}

#[test]
fn a_loop_between_markers_is_entered_repeated_and_left_without_a_gap() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-b"));
    stage.latency = Duration::from_millis(40);
    stage.player().set_loop(Loop::between("loop", "outro"));
    let mut heard = stage.run(3.2);
    stage.player().set_loop(Loop::Off);
    heard.extend(stage.run(9.0));
    let expected = [0..50 * FRAME, 30 * FRAME..50 * FRAME, 30 * FRAME..250 * FRAME];
    assert_eq!(runs(&heard), expected);
    assert_eq!(trimmed(&heard).len(), expected.iter().map(|run| run.len()).sum::<usize>());
}

#[test]
fn a_loop_released_after_its_seam_was_pulled_goes_where_the_picture_goes() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    stage.latency = Duration::from_millis(200);
    stage.player().set_loop(Loop::between("loop", "outro"));
    while stage.player().frame() != Some(FrameIndex(48)) {
        stage.run(0.01);
    }
    stage.player().set_loop(Loop::Off);
    let outro = only_run(&stage.run(1.0));
    let lead = f64::from(outro.end) / 48_000.0 - stage.position();
    assert!((lead - 0.2).abs() < 0.02, "{lead}");
    assert!(!stage.seat.events().contains(&"Looped".into()));
}

/// A lap of three frames is 4,804.8 samples long.
#[test]
fn a_lap_that_is_no_whole_number_of_samples_is_the_same_each_time_and_the_picture_keeps_to_it() {
    let mut stage = Stage::playing(Track::NUMBERED.input("29.97-p"));
    stage.player().set_loop(Loop::between(FrameIndex(1), FrameIndex(4)));
    let heard = stage.run(100.0);
    let metadata = stage.player().asset().unwrap().metadata().clone();
    let [start, end] = [1, 4].map(|it| metadata.first_sample_of(FrameIndex(it)).unwrap() as u32);
    assert_eq!(end - start, 4804);
    let runs = runs(&heard);
    assert!(runs.len() > 990 && runs[1..runs.len() - 1].iter().all(|run| *run == (start..end)));
    assert_eq!(trimmed(&heard).len(), runs.iter().map(|run| run.len()).sum::<usize>());
    // By the clip's nominal rate, the sound has gained 800 samples.
    let last = f64::from(runs[runs.len() - 1].end);
    assert!((stage.position() * 48_000.0 - last).abs() < 10.0, "{} {last}", stage.position());
}

#[test]
fn queued_clips_join_to_the_sample_with_or_without_sound() {
    let mono = Track { channels: 1, priming: 0, ..Track::NUMBERED };
    let mut stage = Stage::playing(Track::NUMBERED.input("side-mask"));
    stage.latency = Duration::from_millis(50);
    let mut to_queue =
        vec![Track::NUMBERED.input("opaque"), fixtures::input("opaque"), mono.input("opaque")];
    stage.player().queue(to_queue.pop().unwrap());
    let heard = stage.run_with(3.0, |player, _| {
        if matches!(player.poll_event(), Some(crate::Event::Ended))
            && let Some(next) = to_queue.pop()
        {
            player.queue(next);
        }
    });
    let mut expected = Vec::from_iter((0..20 * FRAME).chain(0..12 * FRAME).map(numbered));
    expected.extend([0.0; 12 * FRAME as usize]);
    expected.extend((0..12 * FRAME).map(numbered));
    assert!(trimmed(&heard) == expected, "{:?}", runs(&heard));
    assert_eq!(stage.player().statistics().dropped_frames, 0);
    assert_eq!((stage.player().state(), stage.underruns()), (State::Ended, 0));
}

#[test]
fn a_queued_clip_is_heard_from_its_start_after_one_that_has_no_sound() {
    let mut stage = Stage::playing(fixtures::input("side-mask"));
    stage.latency = Duration::from_millis(50);
    stage.run(0.3);
    stage.player().queue(Track::NUMBERED.input("opaque"));
    let before = stage.position();
    stage.run(0.2);
    assert!((stage.position() - before - 0.2).abs() < 0.001, "the picture was held");
    assert_eq!(only_run(&stage.run(1.5)), 0..12 * FRAME);
}

#[test]
fn after_a_seek_no_old_sample_is_heard() {
    for (frame, pull_length) in [(200, 480), (3, 64), (24, 2048), (0, 480)] {
        let mut stage = Stage::playing(Track::NUMBERED.input("25-b"));
        stage.pull_length = pull_length;
        let last = *stage.run(1.0).last().unwrap();
        stage.player().seek(FrameIndex(frame));
        // Until the new frame is shown, the old sound, which counted up, only falls away.
        let tail = Vec::from_iter((0..4).flat_map(|_| stage.pull()).step_by(2));
        assert!(tail[10..].is_sorted_by(|a, b| a >= b) && tail[10] < last && tail[FADE] == 0.0);
        let heard = stage.run(0.5);
        let faded = if frame == 0 { 0 } else { FADE as u32 };
        let start = only_run(&heard).start;
        assert!((start + 1 - frame * FRAME).abs_diff(faded) <= 1, "{frame}: {start}");
        assert_eq!(stage.underruns(), 0);
    }
}

#[test]
fn a_pause_goes_on_with_the_next_sample() {
    for latency in [0, 90] {
        let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
        stage.latency = Duration::from_millis(latency);
        let before = only_run(&stage.run(1.005));
        stage.player().pause();
        assert_eq!(peak(&stage.run(0.7)[FADE..]), 0.0);
        stage.player().play();
        let after = only_run(&stage.run(0.5));
        assert!(after.start.abs_diff(before.end + FADE as u32) <= 1, "{before:?} {after:?}");
    }
}

#[test]
fn suspending_frees_the_sound_and_resuming_keeps_the_place() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    stage.run(2.0);
    let frame = stage.player().frame().unwrap().0;
    stage.player().suspend();
    assert_eq!(peak(&stage.run(3.0)[FADE..]), 0.0);
    assert_eq!(stage.rig.runtime.usage(), Usage::default());
    stage.player().resume();
    assert!(only_run(&stage.run(0.5)).start.abs_diff(frame * FRAME + FADE as u32) <= 1);
}

#[test]
fn the_handle_outlives_clips_and_then_the_player() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    stage.player().set_volume(0.3);
    stage.run(0.3);
    stage.player().reset();
    assert_eq!(peak(&stage.run(0.3)[FADE..]), 0.0);
    stage.play(Track::NUMBERED.input("opaque"));
    assert_eq!(only_run(&stage.run(1.0)), 0..12 * FRAME);
    stage.player().play();
    assert_eq!(only_run(&stage.run(0.3)).start, 0);

    assert!(!stage.sound.is_finished());
    let Stage { mut sound, format, rig, seat, .. } = stage;
    drop((seat, rig));
    let mut samples = [1.0; 961];
    sound.pull(&mut samples, format, Duration::ZERO);
    assert!(samples[0] > 0.0 && peak(&samples[2 * FADE..]) == 0.0 && sound.is_finished());
}

#[test]
fn a_second_handle_takes_over() {
    let mut stage = Stage::playing(Track::NUMBERED.input("25-p"));
    stage.run(1.0);
    let second = stage.player().sound();
    let mut first = std::mem::replace(&mut stage.sound, second);
    let mut samples = [1.0; 960];
    first.pull(&mut samples, stage.format, Duration::ZERO);
    assert!(peak(&samples[2 * FADE..]) == 0.0 && first.is_finished());
    let end = only_run(&stage.run(0.5)).end;
    assert!((f64::from(end) / 48_000.0 - stage.position()).abs() < 0.001);
}

#[test]
fn the_channels_may_change_between_pulls() {
    let mono = Track { channels: 1, ..Track::tone(0) };
    for (track, right) in [(Track::tone(0), 0.25), (mono, 0.5)] {
        let mut stage = Stage::playing(track.input("25-p"));
        stage.run(0.2);
        for expected in
            [&[0.5, right, 0.0, 0.0, 0.0, 0.0][..], &[0.25 + right / 2.0], &[0.5, right]]
        {
            stage.format = SoundFormat::new(48_000, expected.len() as u16).unwrap();
            assert_eq!(stage.run_interleaved(0.01, |_, _| ()), expected.repeat(480));
        }
    }
}

#[test]
fn a_format_out_of_range_is_refused() {
    for (rate, channels) in [(7_999, 2), (384_001, 2), (48_000, 0), (48_000, 33)] {
        assert_eq!(SoundFormat::new(rate, channels), None);
    }
}

#[test]
#[cfg(feature = "sound")]
fn a_tone_that_fits_its_loop_is_whole_and_smooth_over_a_thousand_laps() {
    use super::{real_clip, roughness};
    use crate::{Budget, Input, PlayerOptions, SoundReader, sound::open_aac};

    let bytes = real_clip("tone");
    let asset = mfv_format::Asset::open(&bytes).unwrap();
    let mut reader = SoundReader::new(&asset, &bytes).unwrap().unwrap();
    let mut lap = Vec::new();
    while let Some(samples) = reader.read().unwrap() {
        lap.extend_from_slice(samples);
    }
    assert_eq!(lap.len(), 35_280);

    let mut stage = Stage::with(Budget::default(), PlayerOptions::default(), open_aac);
    stage.format = SoundFormat::new(44_100, 1).unwrap();
    stage.pull_length = 1000;
    stage.play(Input::shared_bytes(bytes));
    stage.player().set_loop(Loop::Whole);
    let mut heard = trimmed(&stage.run(2.0)).to_vec();
    let seam = roughness(&heard[lap.len() - 200..lap.len() + 200]);
    let rest = roughness(&heard[200..lap.len() - 200]);
    assert!(seam <= rest, "the seam bends by {seam}, and the rest by {rest}");
    for number in 0..1000 {
        assert!(heard[..lap.len()] == lap, "lap {number}");
        heard.drain(..lap.len());
        heard.extend(stage.run(0.8));
    }
    assert_eq!(stage.underruns(), 0);
}
