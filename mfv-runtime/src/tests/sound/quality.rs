//! Resampling, fades and volume.

use std::f64::consts::TAU;

use mfv_format::FrameIndex;

use super::{FADE, peak, roughness, trimmed};
use crate::{
    Player, SoundFormat,
    testing::{fake_sound::Track, stage::Stage},
};

/// The amplitude at `frequency`, in cycles a sample, and that of all the rest.
fn split(samples: &[f32], frequency: f64) -> (f64, f64) {
    let waves = |index: usize| (TAU * frequency * index as f64).sin_cos();
    let [mut ss, mut cc, mut sc, mut xs, mut xc] = [0.0; 5];
    for (index, &sample) in samples.iter().enumerate() {
        let (sin, cos) = waves(index);
        ss += sin * sin;
        cc += cos * cos;
        sc += sin * cos;
        xs += f64::from(sample) * sin;
        xc += f64::from(sample) * cos;
    }
    let a = (xs * cc - xc * sc) / (ss * cc - sc * sc);
    let b = (xc * ss - xs * sc) / (ss * cc - sc * sc);
    let rest = samples.iter().enumerate().map(|(index, &sample)| {
        let (sin, cos) = waves(index);
        (f64::from(sample) - a * sin - b * cos).powi(2)
    });
    (a.hypot(b), (2.0 * rest.sum::<f64>() / samples.len() as f64).sqrt())
}

fn decibels(amplitude: f64) -> f64 {
    20.0 * (amplitude / 0.5).log10()
}

fn steady(track: Track, speed: f64, rate: u32) -> Vec<f32> {
    let mut stage = Stage::playing(track.input("25-p"));
    stage.format = SoundFormat::new(rate, 2).unwrap();
    stage.player().set_speed(speed);
    stage.run(0.3);
    let heard = stage.run(0.2);
    assert_eq!(stage.underruns(), 0);
    heard
}

const CASES: [(u32, f64, u32); 9] = [
    (44_100, 1.0, 48_000),
    (48_000, 1.0, 44_100),
    (48_000, 0.5, 48_000),
    (48_000, 2.0, 48_000),
    (44_100, 1.37, 48_000),
    (48_000, 2.0, 44_100),
    (48_000, 1.0, 22_050),
    (48_000, 2.0, 8_000),
    (44_100, 0.5, 192_000),
];

#[test]
fn a_resampled_tone_keeps_its_level_and_gains_nothing_else() {
    for (sample_rate, speed, rate) in CASES {
        let band = f64::from(sample_rate).min(f64::from(rate) / speed) / 2.0;
        for frequency in [0.04, 0.4, 0.74].map(|share| (share * band) as u32) {
            let heard = steady(Track { sample_rate, ..Track::tone(frequency) }, speed, rate);
            let (tone, rest) = split(&heard, f64::from(frequency) * speed / f64::from(rate));
            let case = format!("{frequency} Hz of {sample_rate} at {speed} to {rate}");
            assert!(decibels(tone).abs() < 0.01, "{case}: {} dB", decibels(tone));
            assert!(decibels(rest) < -75.0, "{case}: {} dB", decibels(rest));
        }
    }
}

#[test]
fn a_tone_above_the_output_s_band_does_not_alias() {
    for (sample_rate, speed, rate) in CASES {
        let lowest = (f64::from(rate) / speed / 2.0 * 1.01) as u32;
        for frequency in (lowest..sample_rate / 2).step_by(3_100) {
            let heard = steady(Track { sample_rate, ..Track::tone(frequency) }, speed, rate);
            let alias = decibels(peak(&heard).into());
            assert!(alias < -75.0, "{frequency} Hz at {speed} to {rate}: {alias} dB");
        }
    }
}

#[test]
fn other_speeds_and_reverse_are_silent_and_the_picture_goes_on() {
    for speed in [0.49, 2.01, 0.0, -1.0] {
        let mut stage = Stage::playing(Track::tone(440).input("25-p"));
        stage.run(2.0);
        stage.player().set_speed(speed);
        let before = stage.position();
        assert_eq!(peak(&stage.run(1.0)[FADE..]), 0.0);
        assert!((stage.position() - before - speed).abs() < 0.08, "{speed}");
        stage.player().set_speed(1.0);
        assert!(peak(&stage.run(0.1)) > 0.49);
    }
}

#[test]
fn nothing_that_a_host_does_clicks() {
    type Command = fn(&Player);
    let commands: [(&str, Command); 9] = [
        ("pause", Player::pause),
        ("seek", |player| _ = player.seek(FrameIndex(101))),
        ("close", Player::close),
        ("suspend", Player::suspend),
        ("dispose", Player::dispose),
        ("reverse", |player| player.set_speed(-1.0)),
        ("speed", |player| player.set_speed(0.8)),
        ("mute", |player| player.set_muted(true)),
        ("volume", |player| player.set_volume(0.2)),
    ];
    for (name, command) in commands {
        // Each length ends the last pull at another phase of the tone.
        for pull_length in (480..520).step_by(7) {
            let mut stage = Stage::playing(Track::tone(310).input("25-p"));
            stage.pull_length = pull_length;
            stage.run(0.2);
            let mut heard = stage.run(0.05);
            let own = roughness(&heard);
            command(stage.player());
            heard.extend(stage.run(0.1));
            stage.player().resume();
            if name != "close" {
                stage.player().play();
            }
            heard.extend(stage.run(0.1));
            // A plain cut bends the wave 24 to 600 times as sharply as the tone does.
            assert!(roughness(&heard) < 6.0 * own, "{name}: {}", roughness(&heard) / own);
            assert!(peak(&heard) < 0.6, "{name}");
        }
    }
}

#[test]
fn volume_and_mute_glide_to_their_level() {
    let mut stage = Stage::playing(Track::tone(0).input("25-p"));
    stage.player().set_volume(0.5);
    assert_eq!(trimmed(&stage.run(0.2))[0], 0.25);
    let changes = [(2.0, false, 1.0), (2.0, true, 0.0), (1.0, false, 0.5), (f32::NAN, false, 0.0)];
    for (volume, is_muted, level) in changes {
        let before = stage.position();
        stage.player().set_volume(volume);
        stage.player().set_muted(is_muted);
        let heard = stage.run(0.1);
        assert!(heard.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 1.0 / 470.0));
        assert!(heard[480..].iter().all(|&sample| sample == level));
        assert!((stage.position() - before - 0.1).abs() < 1e-4);
    }
}

#[test]
fn the_rate_may_change_between_pulls_and_between_clips() {
    // Both clips hold whole periods, so they make one tone.
    let mut stage = Stage::playing(Track::tone(100).input("side-mask"));
    stage.player().queue(Track { sample_rate: 44_100, ..Track::tone(100) }.input("25-p"));
    let heard = stage.run(1.5);
    let (tone, rest) = split(trimmed(&heard), 100.0 / 48_000.0);
    assert!(decibels(tone).abs() < 0.01 && decibels(rest) < -70.0, "{}", decibels(rest));

    let mut last = heard[heard.len() - 1];
    for rate in [96_000, 44_100, 32_000, 48_000] {
        stage.format = SoundFormat::new(rate, 2).unwrap();
        stage.pull_length = rate as usize / 100;
        let heard = stage.run(0.1);
        assert!(decibels(split(&heard, 100.0 / f64::from(rate)).1) < -75.0, "{rate}");
        assert!((heard[0] - last).abs() < 0.011, "{rate}");
        last = heard[heard.len() - 1];
    }
}
