//! `mfv play` and `mfv doctor`, as a user runs them, on Mesa's software drivers and under Xvfb.

#![cfg(target_os = "linux")]

#[allow(dead_code)]
#[path = "../cli/shown.rs"]
mod shown;
#[allow(dead_code)]
#[path = "../cli/studio.rs"]
mod studio;

mod desktop;
mod screenshots;
mod sound;
mod text;
mod window;

use std::process::Command;

use studio::{FIXTURES, MFV, Studio};

const BACKENDS: [&str; 3] = ["vulkan", "gl", "cpu"];

/// The command with no display and no sound device, whatever the machine has. `@name` is a fixture.
fn mfv(studio: &Studio, line: &str) -> Command {
    let mut command = studio.command(MFV);
    command.args(line.split_whitespace().map(|word| word.replace('@', &format!("{FIXTURES}/"))));
    studio.write("no-sound.conf", "");
    command.env("ALSA_CONFIG_PATH", studio.path("no-sound.conf"));
    command.env("XDG_RUNTIME_DIR", studio.path("")).env("XDG_CACHE_HOME", studio.path("cache"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

/// The number that `bits` bars across a picture spell. `level` reads the green at a share of it.
fn number_in(bits: u32, level: impl Fn(f32) -> u8) -> u32 {
    (0..bits).map(|bit| u32::from(level((bit as f32 + 0.5) / bits as f32) > 128) << bit).sum()
}
