//! The work in the main world. Only quitting waits for a decoder or the GPU.

use std::{io, time::Duration};

use bevy::{asset::LoadState, prelude::*, window::AppLifecycle};
use mfv_runtime::{Error, Event, Player};

use crate::{
    MfvClip, MfvEvent, MfvPlayer,
    images::{self, Alpha, Replaced},
    render::Graphics,
};

/// Opens the clips that have loaded or changed, and passes on what the runtime has to tell.
pub(crate) fn drive_players(
    mut players: Query<(Entity, &mut MfvPlayer)>,
    clips: Res<Assets<MfvClip>>,
    server: Res<AssetServer>,
    graphics: Res<Graphics>,
    mut messages: MessageWriter<MfvEvent>,
    mut commands: Commands,
) {
    let is_new_device = graphics.is_changed();
    for (entity, mut player) in &mut players {
        let player = player.bypass_change_detection();
        let mut raise = |kind| {
            if let Event::Fault(error) | Event::Refused(error) | Event::SoundFailed(error) = &kind {
                warn!("the MfvPlayer of {entity}: {error}");
            }
            let event = MfvEvent { entity, kind };
            messages.write(event.clone());
            commands.trigger(event);
        };
        player.poll(&mut raise);

        // An open clip plays on when its asset is removed, or fails to load again.
        match (clips.get(player.clip()).or(player.open_clip()), &graphics.0) {
            (Some(clip), Ok(gpu)) => {
                if is_new_device || !player.open_clip().is_some_and(|open| open.is(clip)) {
                    let clip = clip.clone();
                    // What the old clip has had to tell since the last poll would go with it.
                    player.poll(&mut raise);
                    player.open(&clip, gpu);
                }
            }
            (Some(_), Err(error)) => player.fail(error.clone(), raise),
            (None, _) => {
                if player.is_loading()
                    && let LoadState::Failed(cause) = server.load_state(player.clip())
                {
                    player.fail(Error::Io(io::Error::other(cause).into()), raise);
                }
            }
        }
    }
}

/// Keeps each player's images at its clip's size.
pub(crate) fn fit_images(
    players: Query<&MfvPlayer>,
    mut assets: ResMut<Assets<Image>>,
    mut replaced: ResMut<Replaced>,
) {
    replaced.before = std::mem::take(&mut replaced.now);
    for player in &players {
        let Some(size) = player.open_clip().map(MfvClip::size) else { continue };
        for alpha in Alpha::BOTH {
            let Some(handle) = player.images.get(alpha) else { continue };
            let sampler = match assets.get(handle) {
                Some(old) => {
                    let texture = &old.texture_descriptor;
                    if old.size() == size && images::is_fit(texture.usage, texture.format) {
                        continue;
                    }
                    replaced.now.push(handle.id());
                    old.sampler.clone()
                }
                None => default(),
            };
            (assets.insert(handle, Image { sampler, ..images::blank(size) }))
                .expect("a handle that is held keeps its place");
        }
    }
}

/// A phone takes decoders away from an app in the background.
pub(crate) fn follow_lifecycle(
    mut changes: MessageReader<AppLifecycle>,
    players: Query<&MfvPlayer>,
) {
    for change in changes.read() {
        for player in players.iter().filter_map(MfvPlayer::player) {
            match change {
                AppLifecycle::WillSuspend | AppLifecycle::Suspended => player.suspend(),
                AppLifecycle::WillResume | AppLifecycle::Running => player.resume(),
                AppLifecycle::Idle => {}
            }
        }
    }
}

/// A process that exits sooner may unload a driver that a decoder is still in.
pub(crate) fn quit(players: Query<&MfvPlayer>, graphics: Res<Graphics>) {
    const PATIENCE: Duration = Duration::from_secs(2);
    players.iter().filter_map(MfvPlayer::player).for_each(Player::dispose);
    if let Ok(gpu) = &graphics.0
        && gpu.runtime.wait_for_retirement(PATIENCE).is_err()
    {
        warn!("quitting while a clip is still open");
    }
}
