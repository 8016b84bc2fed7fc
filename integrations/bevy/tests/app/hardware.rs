//! The card's decoder, and the way back to software where there is none.

use bevy::prelude::*;
use bevy_mfv::runtime::gpu::VideoDevice;

use super::{
    control::{CLIP, SIZE, picture, stage},
    rig::Rig,
};

#[test]
fn a_clip_is_decoded_by_the_card_exactly_if_it_can() {
    let mut rig = stage(Rig::new(SIZE));
    let card_decodes = VideoDevice::new(default(), default()).is_ok();
    let entity = rig.spawn((rig.still(CLIP, 123), Sprite::default()));
    rig.until_frame(entity, 123);
    picture(CLIP, 123).assert_shown_in(&rig.screenshot());

    let decoder = rig.player(entity).statistics().decoder.unwrap();
    println!("decoded by {decoder}");
    assert_eq!(decoder.is_hardware, card_decodes, "{decoder}");
}
