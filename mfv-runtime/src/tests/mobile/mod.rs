//! The shipped decoders of Android and OpenHarmony, against fakes of the platforms' C functions.

mod devices;
mod misuse;
mod work;

use std::{sync::Arc, time::Duration};

use mfv_format::FrameIndex;

use super::conformance::conform;
use crate::{
    Budget, DecoderChoice, Error, PlayerOptions, State, Usage,
    decode::{
        Backend,
        av_codec::AvCodec,
        backends,
        buffer_queue::{Codec, Importer, System},
        media_codec::MediaCodec,
    },
    testing::{
        fixtures,
        mobile::{Layout, Model, Showing, seen_by_gpu},
        rig::{Rig, Seat},
        world::Mishap,
    },
};

const COMMON: Model = Model::COMMON;

fn with_window<C: Codec>(importer: &Arc<Importer>) -> Arc<dyn Backend> {
    seen_by_gpu(System::<C>::paired_with(importer))
}

fn willing() -> Arc<Importer> {
    Importer::new(Ok(Box::new(|_| Ok(()))))
}

fn conform_on(model: Model, backend: Arc<dyn Backend>) {
    let install = |world: &_| {
        model.install(world);
        backend.clone()
    };
    conform(install, |clip, frame| clip.checksums[frame as usize]);
}

fn open(model: Model, backends: Vec<Arc<dyn Backend>>) -> (Rig, Seat) {
    let rig = Rig::new(Budget::default());
    model.install(&rig.world);
    let seat = rig.seat_with(backends, PlayerOptions::default());
    seat.player.open(fixtures::input("25-b")).unwrap();
    (rig, seat)
}

fn assert_retires(mut rig: Rig, mut seat: Seat) {
    seat.player.close();
    assert_eq!(rig.show(&mut seat), None);
    assert_eq!(rig.runtime.usage(), Usage::default());
    rig.world.assert_all_freed();
}

/// Seeks, with time for the runtime to wait for a decoder and to pause after a loss.
#[track_caller]
fn assert_seeks(rig: &mut Rig, seat: &mut Seat, frame: u32) {
    seat.player.seek(FrameIndex(frame));
    let is_shown = (0..100).any(|_| {
        rig.pass(Duration::from_millis(50));
        rig.show(seat) == Some(frame)
    });
    assert!(is_shown, "{:?}", seat.events());
}

/// Plays ten frames with all that a renderer would try, and says which decoder did and why.
fn outcome<C: Codec>(model: Model, importer: &Arc<Importer>) -> String {
    let mut all = vec![with_window::<C>(importer), System::<C>::with_planes()];
    all.extend(backends(DecoderChoice::Portable, Vec::new()));
    let (mut rig, mut seat) = open(model, all);
    for frame in 0..10 {
        assert_seeks(&mut rig, &mut seat, frame);
    }
    let report = seat.player.statistics().decoder.unwrap();
    assert_retires(rig, seat);
    let reasons = report.passed_over.iter().map(|fallback| &*fallback.reason);
    Vec::from_iter([report.name].into_iter().chain(reasons)).join("; ")
}

fn a_failing_window_gives_way_to_planes<C: Codec>() {
    assert_eq!(outcome::<C>(COMMON, &willing()), C::NAME_WITH_WINDOW);
    let (withdrawn, silent) = (willing(), "it made no progress for 2s");
    withdrawn.withdraw("the renderer is gone");
    for (model, importer, reason) in [
        (
            Model { window: Showing::AsRgb565, ..COMMON },
            willing(),
            "its window gives RGB565, which loses precision",
        ),
        (Model { window: Showing::Never, ..COMMON }, willing(), silent),
        (COMMON, Importer::new(Err("no extension".into())), "no extension"),
        (COMMON, Importer::new(Ok(Box::new(|_| Err("no import".into())))), "no import"),
        (COMMON, withdrawn, "the renderer is gone"),
    ] {
        assert_eq!(outcome::<C>(model, &importer), format!("{}; {reason}", C::NAME));
    }
}

/// The pictures that are held leave it no buffer to decode into.
fn a_starved_codec_gives_way_to_planes<C: Codec>() {
    let all = vec![with_window::<C>(&willing()), System::<C>::with_planes()];
    let (mut rig, mut seat) = open(Model { output_buffers: 1, ..COMMON }, all);
    // At a standstill, no picture goes back.
    seat.player.set_speed(0.001);
    seat.player.play();
    (0..30).for_each(|_| _ = rig.tick(&mut seat, Duration::from_millis(100)));
    assert_eq!(seat.player.statistics().decoder.unwrap().name, C::NAME);

    // The next clip does not wait to find out.
    seat.player.open(fixtures::input("25-p")).unwrap();
    seat.player.set_speed(1.0);
    seat.player.play();
    rig.show(&mut seat);
    assert_eq!(rig.watch(&mut seat, 24), Vec::from_iter(0..=10));
    assert_eq!(seat.player.statistics().decoder.unwrap().name, C::NAME);
    assert_retires(rig, seat);
}

fn a_refusal_is_a_fallback_or_a_fault<C: Codec>(refusals: &[(Model, &str)]) {
    for &(model, reason) in refusals {
        let outcome = outcome::<C>(model, &Importer::new(Err("-".into())));
        assert_eq!(outcome, format!("portable; -; {reason}"));

        let (mut rig, mut seat) = open(model, vec![System::<C>::with_planes()]);
        assert_eq!(rig.show(&mut seat), None);
        assert!(
            matches!(seat.player.error(), Some(Error::NoDecoder(all)) if all[0].reason == reason)
        );
        assert_eq!(seat.events().last().unwrap(), "Retired");
        rig.world.assert_all_freed();
    }
}

fn a_decoder_taken_away_comes_back_or_faults<C: Codec>() {
    for backend in [with_window::<C>(&willing()), System::<C>::with_planes()] {
        let (mut rig, mut seat) = open(COMMON, vec![backend]);
        assert_seeks(&mut rig, &mut seat, 0);
        for frame in [20, 40, 60, 80, 100] {
            rig.world.books().mishap = Some(Mishap::Lost);
            assert_seeks(&mut rig, &mut seat, frame);
        }
        assert_eq!((seat.player.statistics().decoders_lost, rig.world.books().decoders), (5, 1));

        seat.player.seek(FrameIndex(200));
        while rig.driver.worker_count() > 0 {
            rig.world.books().mishap = Some(Mishap::Lost);
            rig.pass(Duration::from_millis(50));
            rig.step_worker(0);
        }
        assert_eq!((rig.show(&mut seat), seat.player.state()), (None, State::Faulted));
        assert!(matches!(seat.player.error(), Some(Error::NoDecoder(_))));
        assert_retires(rig, seat);
    }
}

/// So also with a picture on its way through the window, or before the first output.
fn a_seek_or_a_close_may_come_at_any_step<C: Codec>() {
    for backend in [with_window::<C>(&willing()), System::<C>::with_planes()] {
        for steps in 0..40 {
            let (mut rig, mut seat) = open(COMMON, vec![backend.clone()]);
            let interrupt = |rig: &mut Rig, seat: &Seat, frame| {
                seat.player.seek(FrameIndex(frame));
                rig.driver.step_supervisor();
                (0..steps).for_each(|_| rig.step_worker(0));
            };
            interrupt(&mut rig, &seat, 99);
            seat.player.seek(FrameIndex(30));
            assert_eq!(rig.show(&mut seat), Some(30));
            assert_eq!(seat.player.statistics().decoder.unwrap().name, backend.name());
            interrupt(&mut rig, &seat, 7);
            assert_retires(rig, seat);
        }
    }
}

macro_rules! platform {
    ($name:ident, $codec:ty, $refusals:expr) => {
        mod $name {
            use super::*;

            #[test]
            fn conforms_with_nv12() {
                conform_on(COMMON, System::<$codec>::with_planes());
            }

            #[test]
            fn conforms_with_cropped_i420() {
                let model = Model { layout: Layout::I420, margin: 6, has_store: true, ..COMMON };
                conform_on(model, System::<$codec>::with_planes());
            }

            #[test]
            fn conforms_through_a_window() {
                conform_on(COMMON, with_window::<$codec>(&willing()));
            }

            #[test]
            fn falls_back_from_a_window() {
                a_failing_window_gives_way_to_planes::<$codec>();
                a_starved_codec_gives_way_to_planes::<$codec>();
            }

            #[test]
            fn reports_what_it_cannot_take() {
                a_refusal_is_a_fallback_or_a_fault::<$codec>(&$refusals);
            }

            #[test]
            fn survives_being_taken_away() {
                a_decoder_taken_away_comes_back_or_faults::<$codec>();
            }

            #[test]
            fn survives_interruptions() {
                a_seek_or_a_close_may_come_at_any_step::<$codec>();
            }
        }
    };
}

const SMALL: Model = Model { longest_side: 64, ..COMMON };
const TILED: Model = Model { layout: Layout::Tiled, ..COMMON };

platform!(
    android,
    MediaCodec,
    [
        (SMALL, "configure failed with -10000"),
        (Model { has_store: true, ..SMALL }, "no hardware takes high at 96x92"),
        (Model { has_hardware: false, ..COMMON }, "c2.android.avc.decoder is not hardware"),
        (Model { instances: 0, ..COMMON }, "the hardware is fully in use"),
        (TILED, "it gives Qualcomm's 64x32 tiles (0x7fa30c03), not linear I420 or NV12"),
    ]
);

platform!(
    open_harmony,
    AvCodec,
    [
        (SMALL, "no hardware takes high at 96x92"),
        (Model { has_hardware: false, ..COMMON }, "the device has no hardware for H.264"),
        (Model { instances: 0, ..COMMON }, "the hardware is fully in use"),
        (TILED, "it gives a surface's own layout (0x4), not linear I420 or NV12"),
    ]
);

#[test]
fn the_compiled_split_shader_is_current() {
    let source = include_bytes!("../../output/gpu/shaders/split.frag");
    let compiled = include_bytes!("../../output/gpu/shaders/generated/split.spv");
    assert!(compiled.windows(source.len()).any(|it| it == source), "it is stale: ./run shaders");
}
