//! One suite for every decoder: the real ones that are built in, and the fake with each set of quirks.

use std::sync::Arc;

use mfv_format::FrameIndex;

use crate::{
    Budget, Loop, PlayerOptions,
    decode::{Backend, Chroma, DecodeError, Picture},
    session::{Fed, Feeder},
    testing::{
        fake_decoder::Quirks,
        fixtures::{self, Fixture},
        numbered,
        rig::Rig,
        world::World,
    },
};
#[cfg(any(feature = "software", feature = "ffmpeg", media_foundation, video_toolbox))]
use crate::{DecoderChoice, decode::backends};

/// What a decoder must make of a clip's frame: the Adler-32 of its I420.
type Expected = fn(&Fixture, u32) -> u32;

pub(super) fn conform(backend: impl Fn(&World) -> Arc<dyn Backend>, expected: Expected) {
    conform_but_for(&[], backend, expected);
}

/// `refused` names the clips that the decoder must leave to the next one.
pub(super) fn conform_but_for(
    refused: &[&str],
    backend: impl Fn(&World) -> Arc<dyn Backend>,
    expected: Expected,
) {
    for clip in fixtures::ALL.iter() {
        let world = World::default();
        if refused.contains(&&*clip.name) {
            assert!(matches!(backend(&world).open(&clip.asset), Err(DecodeError::Unsupported(_))));
        } else {
            pixels_are_exact_in_any_order(&*backend(&world), clip, expected);
        }
        world.assert_all_freed();
    }
    for clip in ["25-p", "25-b", "side-mask", "25-b-2"] {
        for leases in [1, 3] {
            plays_every_frame_both_ways_and_round_a_loop(&backend, clip, leases);
        }
    }
}

pub(super) fn pixels_are_exact_in_any_order(
    backend: &dyn Backend,
    clip: &Fixture,
    expected: Expected,
) {
    let count = clip.asset.metadata().timeline().frame_count();
    let mut shuffled: Vec<_> = (0..count).collect();
    fastrand::Rng::with_seed(count.into()).shuffle(&mut shuffled);
    shuffled.truncate(60);
    let mut feeder = Feeder::new(backend.open(&clip.asset).unwrap(), &clip.asset);
    for goal in (0..count).chain((0..count).rev().take(40)).chain(shuffled).chain([0, 0]) {
        let mut steps = 0..1000;
        loop {
            steps.next().expect("the frame never came");
            let fed = feeder.step(FrameIndex(goal), &clip.asset, &clip.bytes, |_| false).unwrap();
            let Fed::Picture(picture) = fed else { continue };
            let frame = picture.frame.0;
            if let Some(sum) = checksum(&picture) {
                assert_eq!(sum, expected(clip, frame), "frame {frame} of {}", clip.name);
            }
            if frame == goal {
                break;
            }
        }
    }
}

/// `None` for a surface that stays on the GPU, which only playback can check.
pub(super) fn checksum(picture: &Picture) -> Option<u32> {
    let (planes, size) = (picture.surface.planes().ok()?, picture.surface.size());
    let (width, height) = (size.width as usize, size.height as usize);
    let mut bytes: Vec<u8> =
        (0..height).flat_map(|y| &planes.luma.row(y)[..width]).copied().collect();
    for second in [0, 1] {
        for y in 0..height / 2 {
            bytes.extend((0..width / 2).map(|x| match planes.chroma {
                Chroma::I420 { cb, cr } => [cb, cr][second].row(y)[x],
                Chroma::Nv12(both) => both.row(y)[2 * x + second],
            }));
        }
    }
    Some(adler2::adler32_slice(&bytes))
}

fn plays_every_frame_both_ways_and_round_a_loop(
    backend: &impl Fn(&World) -> Arc<dyn Backend>,
    clip: &str,
    leases: u8,
) {
    let mut rig = Rig::new(Budget::default());
    let options = PlayerOptions { leases: leases.try_into().ok(), ..PlayerOptions::default() };
    let mut seat = rig.seat_with(vec![backend(&rig.world)], options);
    seat.player.open(fixtures::input(clip)).unwrap();
    seat.player.set_loop(Loop::Whole);
    seat.player.play();
    assert_eq!(rig.show(&mut seat), Some(0));

    let count = fixtures::asset(clip).metadata().timeline().frame_count();
    for (speed, stride) in [(1.0, 1), (-1.0, count - 1)] {
        seat.player.set_speed(speed);
        rig.show(&mut seat);
        let seen = rig.watch(&mut seat, 720);
        assert!(seen.len() >= 300, "{clip}: {seen:?}");
        assert!(seen.windows(2).all(|it| it[1] == (it[0] + stride) % count), "{clip}: {seen:?}");
    }
    assert_eq!(seat.player.statistics().dropped_frames, 0);
    seat.player.close();
    rig.show(&mut seat);
    rig.world.assert_all_freed();
}

#[cfg(any(feature = "software", feature = "ffmpeg"))]
fn conform_for_real(choice: DecoderChoice) {
    conform(
        |_| backends(choice, Vec::new()).remove(0),
        |clip, frame| clip.checksums[frame as usize],
    );
}

#[test]
#[cfg(feature = "software")]
fn portable() {
    conform_for_real(DecoderChoice::Portable);
}

#[test]
#[cfg(feature = "ffmpeg")]
fn libavcodec() {
    conform_for_real(DecoderChoice::Libavcodec);
}

#[test]
#[cfg(video_toolbox)]
fn video_toolbox() {
    conform_but_for(
        &["opaque"],
        |_| backends(DecoderChoice::Hardware, Vec::new()).remove(0),
        |clip, frame| clip.checksums[frame as usize],
    );
}

#[test]
fn the_fake_with_each_platforms_quirks() {
    for quirks in Quirks::ALL {
        conform(
            |world| quirks.backend(world),
            |clip, frame| {
                adler2::adler32_slice(&numbered::draw(clip.asset.metadata().layout(), frame))
            },
        );
    }
}

#[cfg(media_foundation)]
mod media_foundation {
    use super::*;
    use crate::decode::media_foundation::{Downloading, Software};

    #[test]
    fn on_the_cpu() {
        conform_but_for(
            &["opaque"],
            |_| Arc::new(Software),
            |clip, frame| clip.checksums[frame as usize],
        );
    }

    #[test]
    #[ignore = "it needs a card that decodes H.264, or DXVK and MFV_EMULATED_DXVA"]
    fn on_the_card() {
        let backend = Arc::new(Downloading::default());
        conform_but_for(
            &["opaque"],
            |_| backend.clone(),
            |clip, frame| clip.checksums[frame as usize],
        );
    }

    /// The decoder that shows the first frame, and the events before it.
    fn automatic_choice() -> (&'static str, Vec<String>) {
        let mut rig = Rig::new(Budget::default());
        let choices = backends(DecoderChoice::Auto, Vec::new());
        let mut seat = rig.seat_with(choices, PlayerOptions::default());
        seat.player.open(fixtures::input("25-b")).unwrap();
        assert_eq!(rig.show(&mut seat), Some(0));
        (seat.player.statistics().decoder.unwrap().name, seat.events())
    }

    #[test]
    #[ignore = "it needs a card that does not decode H.264, as DXVK's is"]
    fn without_dxva_the_cpu_takes_over() {
        let (decoder, events) = automatic_choice();
        assert_eq!(decoder, "media-foundation-software");
        assert!(events[0].contains("the card does not decode H.264 at 96"), "{events:?}");
    }

    #[test]
    #[ignore = "it needs a Windows without mfplat.dll"]
    fn on_windows_n_the_portable_decoder_takes_over() {
        let (decoder, events) = automatic_choice();
        assert_eq!(decoder, "portable");
        assert!(events[..2].iter().all(|it| it.contains("Media Feature Pack")), "{events:?}");
    }
}
