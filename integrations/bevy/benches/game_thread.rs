//! The game thread's time in a frame for eight players: the game's commands, and `MfvUpdate`.

#[allow(dead_code)]
#[path = "../examples/showcase/pipelines.rs"]
mod pipelines;
#[allow(dead_code)]
#[path = "../tests/app/rig.rs"]
mod rig;

use std::{
    path::Path,
    process::ExitCode,
    thread,
    time::{Duration, Instant},
};

use bevy::{app::MainScheduleOrder, ecs::schedule::ScheduleLabel, prelude::*};
use bevy_mfv::{Loop, MfvPlayer, MfvUpdate};

use rig::{FIXTURES, Rig};

const GOAL: Duration = Duration::from_micros(100);
const FRAMES: usize = 600;
const TICK: Duration = Duration::from_micros(16_667);

#[derive(Resource, Default)]
struct Stopwatch {
    /// The players that are told their time in each frame.
    following: Vec<Entity>,
    times: Vec<Duration>,
}

fn timed_update(world: &mut World) {
    let following = world.resource::<Stopwatch>().following.clone();
    let now = world.resource::<Time>().elapsed();
    let began = Instant::now();
    for entity in following {
        world.get_mut::<MfvPlayer>(entity).unwrap().follow(now);
    }
    world.run_schedule(MfvUpdate);
    let time = began.elapsed();
    world.resource_mut::<Stopwatch>().times.push(time);
}

/// Returns whether the median meets the goal.
fn measure(rig: &mut Rig, name: &str, players: &[Entity]) -> bool {
    let shown = |rig: &mut Rig| -> u64 {
        players.iter().map(|&it| rig.player(it).statistics().submitted_frames).sum()
    };
    let before = shown(rig);
    rig.world().resource_mut::<Stopwatch>().times.clear();
    for _ in 0..FRAMES {
        let began = Instant::now();
        rig.update();
        thread::sleep(TICK.saturating_sub(began.elapsed()));
    }
    let shown = shown(rig) - before;
    assert!(players.is_empty() || shown > FRAMES as u64, "the clips did not play");
    let times = &mut rig.world().resource_mut::<Stopwatch>().into_inner().times;
    times.sort();
    let (median, worst) = (times[FRAMES / 2], times[FRAMES * 99 / 100]);
    let mean = times.iter().sum::<Duration>() / FRAMES as u32;
    println!(
        "{name}: median {median:.0?}, mean {mean:.0?}, 99th percentile {worst:.0?}; {shown} frames shown"
    );
    median < GOAL
}

fn main() -> ExitCode {
    if cfg!(debug_assertions) {
        eprintln!("This build is not optimised. Run `check.sh bench` or `cargo bench`.");
        return ExitCode::FAILURE;
    }
    println!("Goal: a median under {GOAL:?} over {FRAMES} frames.");
    let mut rig = Rig::with(UVec2::splat(128), Path::new(FIXTURES), |app| {
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.labels.retain(|label| *label != MfvUpdate.intern());
        app.init_resource::<Stopwatch>().add_systems(Update, timed_update);
    });
    rig.spawn((Camera2d, Msaa::Off, IsDefaultUiCamera));
    rig.screenshot();
    measure(&mut rig, "No players", &[]);

    let players = Vec::from_iter((0..8).map(|index| {
        let player = rig.load("v1/glow.mfv").with_loop(Loop::Whole);
        match index % 3 {
            0 => rig.spawn((player, Sprite::default())),
            1 => rig.spawn((player, ImageNode::default())),
            _ => rig.spawn((player, MeshMaterial3d::<StandardMaterial>::default())),
        }
    }));
    rig.until(|rig| players.iter().all(|&it| rig.player(it).frame().is_some()));
    let playing = measure(&mut rig, "Eight playing", &players);
    rig.world().resource_mut::<Stopwatch>().following = players.clone();
    let following = measure(&mut rig, "Eight following", &players);
    if playing && following { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
