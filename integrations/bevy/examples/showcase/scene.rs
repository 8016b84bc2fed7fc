//! The sky is a sprite, and the portal is a 3D material.

use std::f32::consts::{FRAC_PI_4, PI};

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};
use bevy_mfv::{FrameIndex, Loop, MfvPlayer};

use super::timeline::Timeline;

pub const SIZE: UVec2 = UVec2::new(960, 540);
/// In pixels, in the middle of the window.
pub const PORTAL_SIDE: f32 = 336.0;

/// The frame that a player shows in a screenshot.
#[derive(Component)]
pub struct Still(pub FrameIndex);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (sky, portal, ruins));
}

fn sky(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((Camera2d, Camera { order: -1, ..default() }));
    commands.spawn((
        MfvPlayer::new(assets.load("aurora/aurora.mfv")).with_loop(Loop::Whole),
        Sprite { custom_size: Some(SIZE.as_vec2()), ..default() },
        Still(FrameIndex(20)),
    ));
}

fn portal(mut commands: Commands, assets: Res<AssetServer>, mut meshes: ResMut<Assets<Mesh>>) {
    let eye = Transform::from_xyz(0.0, 0.6, 7.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((
        Camera3d::default(),
        Camera { clear_color: ClearColorConfig::None, ..default() },
        Projection::Perspective(PerspectiveProjection { fov: FRAC_PI_4, ..default() }),
        // It would change the clips' colours too.
        Tonemapping::None,
        IsDefaultUiCamera,
        eye,
    ));
    let view_height = 2.0 * eye.translation.length() * (FRAC_PI_4 / 2.0).tan();
    commands.spawn((
        MfvPlayer::new(assets.load("portal/portal.mfv")).with_loop(Loop::Whole),
        Mesh3d(meshes.add(Rectangle::from_length(view_height * PORTAL_SIDE / SIZE.y as f32))),
        MeshMaterial3d::<StandardMaterial>::default(),
        Transform::from_rotation(eye.rotation),
        Still(FrameIndex(7)),
    ));
}

fn ruins(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let base_color = Color::srgb(0.5, 0.52, 0.6);
    let stone =
        materials.add(StandardMaterial { base_color, perceptual_roughness: 0.9, ..default() });
    let mut place = |mesh: Mesh, transform| {
        commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(stone.clone()), transform));
    };
    place(Cylinder::new(6.5, 0.2).into(), Transform::from_xyz(0.0, -2.0, -1.5));
    for (index, height) in [2.4, 3.6, 1.5, 3.2, 3.9, 1.9, 3.4, 2.6].into_iter().enumerate() {
        let turn = Quat::from_rotation_y(PI * (index as f32 / 7.0 - 0.5));
        let centre = turn * Vec3::new(0.0, height / 2.0 - 1.9, -4.6) - Vec3::Z;
        let transform = Transform::from_translation(centre).with_rotation(turn);
        place(Cuboid::new(0.7, height, 0.7).into(), transform);
    }
    let color = Color::srgb(0.6, 0.55, 1.0);
    commands.spawn(PointLight { color, intensity: 600_000.0, ..default() });
}

pub fn hold_still(mut players: Query<(&mut MfvPlayer, &Still)>, mut timeline: ResMut<Timeline>) {
    *timeline = Timeline::STILL;
    for (mut player, still) in &mut players {
        player.pause();
        player.seek(still.0);
    }
}
