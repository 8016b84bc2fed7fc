//! Retirement on a native renderer, where only the render thread may ask the device. In virtual time.

use std::time::Duration;

use crate::{
    Error, PlayerOptions, State,
    testing::{
        fake_decoder::Quirks,
        fixtures::input,
        rig::{Rig, Seat, TICK},
        screen::Way,
    },
};

const LONG_ABSENCE: Duration = Duration::from_secs(1);

/// A second of rendering in which the GPU finishes nothing.
fn render_while_the_gpu_is_busy(rig: &mut Rig, seat: &mut Seat) {
    for _ in 0..60 {
        rig.pass(TICK);
        seat.render();
        rig.settle();
    }
    rig.world.assert_no_violation();
}

fn stay_away(rig: &mut Rig) {
    for _ in 0..3 {
        rig.settle();
        rig.pass(LONG_ABSENCE);
    }
}

fn sessions_and_textures(rig: &Rig) -> (u32, usize) {
    (rig.runtime.usage().sessions, rig.world.texture_count())
}

#[test]
fn a_session_waits_for_the_gpu_for_as_long_as_it_is_rendered() {
    let (mut rig, mut seat) = Rig::showing_with(Way::Native, "25-p");
    seat.player.close();
    render_while_the_gpu_is_busy(&mut rig, &mut seat);
    assert_eq!((seat.player.state(), sessions_and_textures(&rig)), (State::Closing, (1, 1)));
    rig.show(&mut seat);
    assert_eq!((seat.player.state(), sessions_and_textures(&rig)), (State::Idle, (0, 0)));
    rig.world.assert_all_freed();
}

#[test]
fn a_surface_on_the_device_stays_leased_for_as_long_as_its_output_is_rendered() {
    let rig = &mut Rig::with(Way::Native, Default::default());
    let options = PlayerOptions { leases: 1.try_into().ok(), ..PlayerOptions::default() };
    let mut seat = rig.seat(&[Quirks::MEDIA_FOUNDATION], options);
    seat.player.open(input("25-p")).unwrap();
    seat.player.play();
    render_while_the_gpu_is_busy(rig, &mut seat);
    assert_eq!(seat.player.statistics().submitted_frames, 1);
    assert_eq!(rig.show(&mut seat), seat.player.target().map(|frame| frame.0));
}

#[test]
fn without_rendering_a_session_retires_and_its_texture_waits_for_the_render_thread() {
    let (mut rig, mut seat) = Rig::showing_with(Way::Native, "25-p");
    seat.player.close();
    stay_away(&mut rig);
    assert_eq!(sessions_and_textures(&rig), (0, 1));
    rig.show(&mut seat);
    rig.world.assert_all_freed();
}

#[test]
fn another_output_frees_a_texture_only_once_its_own_is_dropped() {
    let (mut rig, closed) = Rig::showing_with(Way::Native, "25-p");
    let mut other = rig.seat(&[Quirks::PLAIN], PlayerOptions::default());
    closed.player.close();
    stay_away(&mut rig);
    rig.show(&mut other);
    assert_eq!(sessions_and_textures(&rig), (0, 1), "its last draw is not yet submitted");
    drop(closed);
    rig.show(&mut other);
    rig.world.assert_all_freed();
}

#[test]
fn a_fence_that_could_not_be_made_is_asked_for_again() {
    let (mut rig, mut seat) = Rig::showing_with(Way::Native, "25-p");
    rig.world.books().fails_next_signal = true;
    seat.player.close();
    rig.show(&mut seat);
    assert!(!rig.world.books().fails_next_signal);
    assert_eq!((seat.player.state(), sessions_and_textures(&rig)), (State::Idle, (0, 0)));
}

#[test]
fn an_abandoned_renderer_faults_its_players_and_frees_nothing_on_the_device() {
    let (mut rig, mut seat) = Rig::showing_with(Way::Native, "25-p");
    rig.graphics.abandon();
    assert_eq!(rig.show(&mut seat), None);
    assert!(matches!(seat.player.error(), Some(Error::DeviceLost)));
    assert_eq!(sessions_and_textures(&rig), (0, 1));
}

#[test]
fn losing_the_device_faults_and_retires_a_paused_session() {
    let (mut rig, mut seat) = Rig::showing_with(Way::Native, "25-p");
    rig.world.lose_device();
    assert_eq!(rig.show(&mut seat), None);
    assert!(matches!(seat.player.error(), Some(Error::DeviceLost)));
    assert_eq!(rig.runtime.usage().sessions, 0);
    drop(rig.graphics);
    rig.world.assert_all_freed();
}
