//! Sound, with the test in place of Bevy's device. The clip is a tone of 0.5 with 126 samples a
//! period, in mono at 44.1 kHz.

use std::time::Duration;

use bevy::{
    audio::{Source, Volume},
    prelude::*,
};
use bevy_mfv::{Loop, MfvSound};
use rodio::queue::SourcesQueueOutput;

use super::{
    control::{CLIP, SIZE},
    rig::Rig,
};

const TONE: &str = "sound/tone.mfv";
const PERIOD: usize = 126;

fn rig() -> Rig {
    let mut rig = Rig::new(SIZE);
    rig.world().init_resource::<GlobalVolume>();
    rig
}

fn voices(rig: &mut Rig) -> Vec<Entity> {
    let mut query = rig.world().query_filtered::<Entity, With<AudioPlayer<MfvSound>>>();
    query.iter(rig.world()).collect()
}

fn the_voice(rig: &mut Rig) -> Entity {
    rig.until(|rig| voices(rig).len() == 1);
    voices(rig)[0]
}

fn samples(rig: &mut Rig, voice: Entity) -> impl Source + use<> {
    let world = rig.world();
    let sound = &world.get::<AudioPlayer<MfvSound>>(voice).unwrap().0;
    world.resource::<Assets<MfvSound>>().get(sound).unwrap().decoder()
}

/// Does for the voice what Bevy does when it has a device.
fn start(rig: &mut Rig, voice: Entity) -> SourcesQueueOutput {
    let (sink, output) = rodio::Player::new();
    sink.append(samples(rig, voice));
    rig.world().entity_mut(voice).insert(AudioSink::new(sink));
    output
}

/// Until both channels hold the tone at this level.
#[track_caller]
fn hears(rig: &mut Rig, output: &mut impl Source, level: f32) {
    rig.until(|_| {
        std::thread::sleep(Duration::from_millis(40));
        // After a slow update the sound rejoins the picture, with a fade.
        let block = Vec::from_iter(output.by_ref().skip(2 * 1024).take(2 * 8 * PERIOD));
        let is_tone = |phase: usize| {
            block.iter().enumerate().all(|(at, sample)| {
                let angle = std::f32::consts::TAU * (at / 2 + phase) as f32 / PERIOD as f32;
                (sample - level * angle.sin()).abs() <= 0.02 * level
            })
        };
        block.len() == 2 * 8 * PERIOD && (0..PERIOD).any(is_tone)
    });
}

#[test]
fn a_clip_is_heard_at_the_players_the_entitys_and_the_global_volume() {
    let mut rig = rig();
    let entity = rig.spawn(rig.load(TONE).with_loop(Loop::Whole).with_volume(0.5));
    let voice = the_voice(&mut rig);
    let output = &mut start(&mut rig, voice);
    assert_eq!((output.channels().get(), output.sample_rate().get()), (2, 44_100));
    hears(&mut rig, output, 0.25);
    rig.player(entity).set_volume(1.0);
    hears(&mut rig, output, 0.5);
    rig.world().resource_mut::<GlobalVolume>().volume = Volume::Linear(0.4);
    hears(&mut rig, output, 0.2);
    rig.player(entity).set_muted(true);
    hears(&mut rig, output, 0.0);
    rig.player(entity).set_muted(false);
    let settings = PlaybackSettings::ONCE.with_volume(Volume::Linear(0.5));
    rig.world().entity_mut(entity).insert(settings);
    hears(&mut rig, output, 0.1);
    rig.world().entity_mut(entity).insert(settings.muted());
    hears(&mut rig, output, 0.0);
    rig.world().entity_mut(entity).remove::<PlaybackSettings>();
    hears(&mut rig, output, 0.2);
    rig.player(entity).pause();
    hears(&mut rig, output, 0.0);
    assert_eq!(voices(&mut rig), [voice]);

    // Bevy despawns a voice whose sink has run dry.
    rig.world().despawn(entity);
    rig.until(|rig| {
        output.nth(1023);
        rig.world().get::<AudioSink>(voice).unwrap().empty()
    });
}

#[test]
fn a_spatial_voice_is_mono_and_goes_where_the_player_goes() {
    let mut rig = rig();
    let entity = rig.spawn((rig.load(TONE).with_loop(Loop::Whole), Transform::default()));
    let flat = the_voice(&mut rig);
    rig.world().entity_mut(entity).insert(PlaybackSettings::LOOP.with_spatial(true).paused());
    rig.until(|rig| !voices(rig).contains(&flat));
    let voice = the_voice(&mut rig);
    let settings = *rig.world().get::<PlaybackSettings>(voice).unwrap();
    assert!(settings.spatial && !settings.paused);
    assert!(matches!(settings.mode, bevy::audio::PlaybackMode::Despawn));
    assert_eq!(samples(&mut rig, voice).channels().get(), 1);
    rig.world().entity_mut(entity).insert(Transform::from_xyz(3.0, 0.0, 0.0));
    rig.until(|rig| rig.world().get::<GlobalTransform>(voice).unwrap().translation().x == 3.0);

    let silent = rig.load(CLIP).paused();
    rig.world().entity_mut(entity).insert(silent);
    rig.until_frame(entity, 0);
    assert_eq!(voices(&mut rig), []);
    rig.until(|rig| rig.world().resource::<Assets<MfvSound>>().is_empty());
}

#[test]
fn the_picture_plays_without_bevys_audio() {
    let mut rig = Rig::new(SIZE);
    let entity = rig.spawn((rig.load(TONE), Sprite::default()));
    rig.events_until(entity, "Ended");
    assert_eq!((voices(&mut rig).len(), rig.player(entity).statistics().memory.sound), (0, 0));
}

#[test]
fn the_picture_plays_and_the_voice_ends_with_or_without_a_device() {
    let mut rig = Rig::with_audio(SIZE);
    let entity = rig.spawn((rig.load(TONE).with_volume(0.01), Sprite::default()));
    rig.events_until(entity, "Ended");
    assert_eq!(voices(&mut rig).len(), 1);
    rig.world().despawn(entity);
    rig.until(|rig| voices(rig).is_empty());
}
