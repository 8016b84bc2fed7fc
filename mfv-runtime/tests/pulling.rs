//! The only test in its process, so that it can count what a pull allocates and frees.

#![cfg(all(feature = "sound", feature = "software"))]

mod common;

use std::{alloc::System, time::Duration};

use common::*;
use mfv_runtime::{Budget, DecoderChoice, FrameIndex, Loop, Runtime, SoundFormat};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn a_pull_allocates_and_frees_nothing() {
    let (runtime, mut driver) = Runtime::polled(Budget::default());
    let (player, mut output) = player(&runtime, DecoderChoice::Portable);
    let mut sound = player.sound();
    let mut random = fastrand::Rng::with_seed(1);
    let mut samples = vec![0.0; 8192];
    let mut audible = 0;
    let mut pull = |random: &mut fastrand::Rng| {
        let rate = random.choice([8_000, 44_100, 48_000, 48_000, 96_000]).unwrap();
        let format = SoundFormat::new(rate, random.u16(1..7)).unwrap();
        let samples = &mut samples[..rate as usize / 100 * usize::from(format.channels())];
        let before = HEAP.stats();
        sound.pull(samples, format, Duration::from_millis(20));
        assert_eq!(HEAP.stats(), before);
        audible += u32::from(samples.iter().any(|sample| sample.abs() > 0.1));
    };

    let mut now = Duration::ZERO;
    for tick in 0..3000 {
        let clip = sound_clip(if random.u8(..4) == 0 { "clicks" } else { "tone" });
        match if tick == 0 { 0 } else { random.u32(..250) } {
            0 => player.open(clip).unwrap(),
            1 => player.queue(clip),
            2 => _ = player.seek(FrameIndex(random.u32(..20))),
            3 => player.set_speed(random.choice([0.5, 1.0, 1.3, 2.0]).unwrap()),
            4 => player.set_loop(if random.bool() { Loop::Whole } else { Loop::Off }),
            5 => player.set_volume(0.5 + random.f32()),
            6 => player.pause(),
            7 => player.close(),
            8..30 => player.play(),
            _ => {}
        }
        now += Duration::from_millis(10);
        driver.poll(now);
        output.render();
        pull(&mut random);
    }
    // The handle is now the last to hold what it shared with the player.
    drop((player, output, driver, runtime));
    pull(&mut random);
    assert!(audible > 500, "{audible}");
}
