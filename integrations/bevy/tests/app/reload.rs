//! Files that are missing, broken, or changed while they play.

use std::{fs, path::Path};

use bevy::{asset::AssetLoadFailedEvent, prelude::*};
use bevy_mfv::{FrameIndex, MfvClip, MfvMaterial, runtime::State};

use super::{
    control::{CLIP, SIZE, picture, stage},
    rig::{FIXTURES, Rig},
};

#[test]
fn a_changed_file_takes_over_on_the_same_frame() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("clip.mfv");
    let fixture = |name| fs::read(Path::new(FIXTURES).join(name)).unwrap();
    fs::write(&file, b"not a clip at all").unwrap();
    let mut rig = stage(Rig::with(SIZE, folder.path(), |_| {}));

    let missing = rig.spawn((rig.load("missing.mfv"), Sprite::default()));
    let fault = rig.events_until(missing, "Fault").concat();
    assert!(fault.starts_with("Fault") && fault.contains("missing.mfv"), "{fault}");
    assert_eq!(rig.player(missing).state(), State::Faulted);

    // A mesh of the second clip's size, since a material keeps a texture that a sprite lets go of.
    let sprite = rig.spawn((rig.still("clip.mfv", 100), Sprite::default()));
    let quad = Mesh2d(rig.world().add_asset(Rectangle::from_size(SIZE.as_vec2())));
    let material = MeshMaterial2d::<MfvMaterial>::default();
    let beside = Transform::from_xyz(1000.0, 0.0, 0.0);
    let mesh = rig.spawn((rig.still("clip.mfv", 5), quad, material, beside));
    let fault = rig.events_until(sprite, "Fault").concat();
    assert!(fault.contains("clip.mfv") && fault.contains("MP4"), "{fault}");

    let save = |bytes: &[u8]| {
        let draft = folder.path().join("draft");
        fs::write(&draft, bytes).unwrap();
        fs::rename(draft, &file).unwrap();
    };
    save(&fixture(CLIP));
    assert_eq!(rig.events_until(sprite, "Seek"), ["FirstFrame", "SeekDone 100"]);
    rig.events_until(mesh, "SeekDone");
    picture(CLIP, 100).assert_shown_in(&rig.screenshot());

    // The old clip stays when the new file is cut short.
    rig.world().resource_mut::<Messages<AssetLoadFailedEvent<MfvClip>>>().clear();
    save(&fixture(CLIP)[..500]);
    rig.until(|rig| !rig.world().resource::<Messages<AssetLoadFailedEvent<MfvClip>>>().is_empty());
    rig.screenshot();
    rig.until_frame(sprite, 100);
    picture(CLIP, 100).assert_shown_in(&rig.screenshot());

    // Another size, and only twelve frames.
    save(&fixture("v1/star.mfv"));
    rig.until_frame(sprite, 11);
    picture("v1/star.mfv", 11).assert_shown_in(&rig.screenshot());
    rig.world().despawn(sprite);
    rig.world().entity_mut(mesh).insert(Transform::default());
    rig.until_frame(mesh, 5);
    picture("v1/star.mfv", 5).assert_shown_in(&rig.screenshot());
    assert_eq!(rig.player(mesh).state(), State::Paused);
}

#[test]
fn every_seek_made_in_the_frame_of_a_reload_ends() {
    let mut rig = Rig::new(SIZE);
    let entity = rig.spawn((rig.still(CLIP, 100), Sprite::default()));
    let next: Handle<MfvClip> = rig.world().load_asset("v1/star.mfv");
    rig.events_until(entity, "SeekDone");
    rig.until(|rig| rig.world().resource::<Assets<MfvClip>>().contains(&next));

    let id = rig.player(entity).clip().id();
    [4, 5].into_iter().for_each(|frame| rig.player(entity).seek(FrameIndex(frame)));
    let mut clips = rig.world().resource_mut::<Assets<MfvClip>>();
    let next = clips.remove(&next).unwrap();
    clips.insert(id, next).unwrap();
    let events = rig.events_until(entity, "SeekDone 5");
    assert_eq!(events.iter().filter(|event| event.starts_with("Seek")).count(), 2, "{events:?}");
}
