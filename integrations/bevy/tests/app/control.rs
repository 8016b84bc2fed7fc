//! Commands and events. The clip has 250 frames, and markers at 30, 37 and 50.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use bevy::{prelude::*, window::AppLifecycle};
use bevy_mfv::{FrameIndex, Loop, MfvEvent, Position, runtime::State};

use super::{
    canvas::Canvas,
    rig::{Rig, describe},
};

pub const CLIP: &str = "numbered/25-b.mfv";
pub const SIZE: UVec2 = UVec2::splat(128);

pub fn stage(mut rig: Rig) -> Rig {
    rig.world().insert_resource(ClearColor(Color::BLACK));
    rig.spawn((Camera2d, Msaa::Off));
    rig
}

pub fn picture(clip: &str, frame: u32) -> Canvas {
    Canvas::filled(SIZE, Color::BLACK).with_centred(&Canvas::frame(clip, frame))
}

#[test]
fn seeks_and_follows_show_their_exact_frames() {
    let mut rig = stage(Rig::new(SIZE));
    let entity = rig.spawn((rig.still(CLIP, 123), Sprite::default()));
    assert_eq!((rig.player(entity).position(), rig.player(entity).duration()), (None, None));
    assert_eq!(rig.events_until(entity, "Seek"), ["FirstFrame", "SeekDone 123"]);
    assert_eq!(rig.player(entity).position(), Some(Duration::from_millis(123 * 40)));
    assert_eq!(rig.player(entity).duration(), Some(Duration::from_secs(10)));
    picture(CLIP, 123).assert_shown_in(&rig.screenshot());

    let places = [(Position::End, 249), ("hit".into(), 37), (Duration::from_secs(4).into(), 100)];
    for (position, frame) in places {
        rig.player(entity).seek(position);
        assert_eq!(rig.events_until(entity, "Seek").pop().unwrap(), format!("SeekDone {frame}"));
        // No later than the event.
        let capture = rig.capture();
        rig.screenshot();
        picture(CLIP, frame).assert_shown_in(&capture.try_recv().unwrap());
    }
    rig.player(entity).seek(FrameIndex(250));
    let refusal = "SeekFailed: there is no frame 250: the last is 249";
    assert_eq!(rig.events_until(entity, "Seek"), [refusal]);

    for frame in [200, 199, 3] {
        rig.player(entity).follow(FrameIndex(frame));
        rig.until_frame(entity, frame);
        picture(CLIP, frame).assert_shown_in(&rig.screenshot());
    }

    rig.player(entity).follow(FrameIndex(37));
    assert_eq!(rig.events_until(entity, "Marker").pop().unwrap(), "Marker hit");
    picture(CLIP, 37).assert_shown_in(&rig.screenshot());
    rig.player(entity).follow(FrameIndex(3));
    rig.until_frame(entity, 3);

    rig.world().write_message(AppLifecycle::WillSuspend);
    rig.until(|rig| rig.player(entity).state() == State::Suspended);
    assert_eq!(rig.runtime.usage().sessions, 0);
    rig.world().write_message(AppLifecycle::WillResume);
    rig.until_frame(entity, 3);
    picture(CLIP, 3).assert_shown_in(&rig.screenshot());
}

#[test]
fn it_loops_ends_and_reverses_and_tells_both_readers_and_observers() {
    let mut rig = stage(Rig::new(SIZE));
    let mut player = rig.load(CLIP).with_loop(Loop::between("loop", "outro"));
    player.set_speed(3.0);
    let entity = rig.spawn((player, Sprite::default()));
    let observed = Arc::new(Mutex::new(Vec::new()));
    let log = observed.clone();
    rig.world().entity_mut(entity).observe(move |event: On<MfvEvent>| {
        log.lock().unwrap().extend(describe(&event.kind));
    });

    let mut read = rig.events_until(entity, "Looped");
    assert_eq!(read, ["FirstFrame", "Marker loop", "Marker hit", "Looped"]);
    rig.player(entity).set_loop(Loop::Off);
    rig.player(entity).set_speed(20.0);
    read.extend(rig.events_until(entity, "Ended"));
    assert_eq!(read[read.len() - 2..], ["Marker outro", "Ended"]);
    assert_eq!(*observed.lock().unwrap(), read);
    assert_eq!(rig.player(entity).position(), Some(Duration::from_secs(10)));
    picture(CLIP, 249).assert_shown_in(&rig.screenshot());

    rig.player(entity).set_speed(-20.0);
    rig.player(entity).play();
    let backwards = ["Marker outro", "Marker hit", "Marker loop", "Ended"];
    assert_eq!(rig.events_until(entity, "Ended"), backwards);
    picture(CLIP, 0).assert_shown_in(&rig.screenshot());

    rig.player(entity).set_speed(0.001);
    rig.player(entity).play();
    assert_eq!(rig.player(entity).state(), State::Playing);
    rig.player(entity).pause();
    assert_eq!(rig.player(entity).state(), State::Paused);
}
