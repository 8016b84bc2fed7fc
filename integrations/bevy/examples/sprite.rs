//! Loops `assets/glow.mfv` in a sprite.

use bevy::prelude::*;
use bevy_mfv::{Loop, MfvPlayer, MfvPlugin};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MfvPlugin::default()))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Camera2d);
    let player = MfvPlayer::new(assets.load("glow.mfv")).with_loop(Loop::Whole);
    commands.spawn((player, Sprite::default()));
}
