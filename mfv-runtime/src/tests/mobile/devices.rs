//! What some devices do, and others do not.

use std::{sync::Barrier, thread, time::Duration};

use mfv_format::FrameIndex;

use super::{COMMON, assert_retires, assert_seeks, open, outcome, willing, with_window};
use crate::{
    Budget, DecoderChoice, PlayerOptions,
    decode::{
        av_codec::AvCodec,
        backends,
        buffer_queue::{Codec, Importer, System},
        media_codec::MediaCodec,
    },
    testing::{
        fixtures,
        mobile::{Layout, Model, Rates, log},
        rig::Rig,
        world::World,
    },
};

#[test]
fn clips_that_open_together_take_turns_in_androids_list_of_codecs() {
    let (world, start) = (World::default(), Barrier::new(4));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                Model { has_store: true, ..COMMON }.install(&world);
                let asset = fixtures::asset("25-p");
                start.wait();
                (0..5).for_each(|_| drop(System::<MediaCodec>::with_planes().open(asset)));
            });
        }
    });
    world.assert_all_freed();
}

#[test]
fn a_decoder_is_told_how_fast_to_go() {
    assert_eq!(outcome::<MediaCodec>(COMMON, &willing()), MediaCodec::NAME_WITH_WINDOW);
    let told = ["frame-rate", "operating-rate", "priority"].map(|key| log().format.remove(key));
    assert_eq!(told, [25, 50, 0].map(|value| Some(vec![value])));

    assert_eq!(outcome::<AvCodec>(COMMON, &willing()), AvCodec::NAME_WITH_WINDOW);
    assert_eq!(log().format.remove("frame_rate"), Some(vec![25]));
}

#[test]
fn a_decoder_that_refuses_the_rates_runs_without_them() {
    fn check<C: Codec>(model: Model) {
        assert_eq!(outcome::<C>(model, &willing()), C::NAME_WITH_WINDOW);
        assert_eq!(outcome::<C>(model, &Importer::new(Err("-".into()))), format!("{}; -", C::NAME));
    }
    for rates in [Rates::RefusedAtOnce, Rates::RefusedWithTheFirstSample] {
        check::<MediaCodec>(Model { rates, ..COMMON });
        check::<AvCodec>(Model { rates, ..COMMON });
    }
}

#[test]
fn an_error_that_was_not_the_rates_does_not_cost_later_clips_their_rate() {
    let mut all = vec![System::<MediaCodec>::with_planes()];
    all.extend(backends(DecoderChoice::Portable, Vec::new()));
    for (is_busy, decoder) in [(true, "portable"), (false, MediaCodec::NAME)] {
        let (mut rig, mut seat) = open(Model { is_busy, ..COMMON }, all.clone());
        assert_seeks(&mut rig, &mut seat, 0);
        assert_eq!(seat.player.statistics().decoder.unwrap().name, decoder);
        assert_retires(rig, seat);
    }
    assert_eq!(log().format.remove("frame-rate"), Some(vec![25]));
}

/// Its size suits most clips, so it would otherwise play them unchecked.
#[test]
fn a_codec_that_gets_the_guards_crop_wrong_is_passed_over() {
    let mut all = vec![System::<MediaCodec>::with_planes()];
    all.extend(backends(DecoderChoice::Portable, Vec::new()));
    let (mut rig, mut seat) = open(Model { ignores_crop: true, ..COMMON }, all);
    rig.runtime.set_decoder_guard(true);
    assert_seeks(&mut rig, &mut seat, 0);
    let report = seat.player.statistics().decoder.unwrap().to_string();
    assert!(
        report.starts_with("portable") && report.contains("guard's clip: it crops"),
        "{report}"
    );
    assert_retires(rig, seat);
}

#[test]
fn a_cold_codec_is_waited_for_however_often_it_is_asked() {
    let model = Model { warm_up: Duration::from_millis(1800), ..COMMON };
    let all = vec![with_window::<MediaCodec>(&willing()), System::<MediaCodec>::with_planes()];
    let (mut rig, mut seat) = open(model, all);
    for _ in 0..1799 {
        assert!(rig.tick(&mut seat, Duration::from_millis(1)).is_none());
    }
    rig.pass(Duration::from_millis(2));
    assert_eq!(rig.show(&mut seat), Some(0));
    assert_eq!(seat.events(), ["FirstFrame"]);
    assert_retires(rig, seat);
}

#[test]
fn the_pictures_that_are_held_leave_the_codec_a_buffer() {
    fn check<C: Codec>(output_buffers: usize) {
        let mut rig = Rig::new(Budget::default());
        Model { output_buffers, ..COMMON }.install(&rig.world);
        let options = PlayerOptions { leases: 6.try_into().ok(), ..PlayerOptions::default() };
        let mut seat = rig.seat_with(vec![with_window::<C>(&willing())], options);
        seat.player.open(fixtures::input("25-b")).unwrap();
        seat.player.play();
        assert_eq!(rig.show(&mut seat), Some(0));
        assert_eq!(rig.watch(&mut seat, 24), Vec::from_iter(0..=10));
        // At a standstill nothing gives a buffer back, so a codec that waits for one never rests.
        seat.player.set_speed(0.001);
        (0..100).for_each(|_| _ = rig.tick(&mut seat, Duration::from_millis(100)));
        assert_eq!(seat.events(), ["FirstFrame"]);
        assert_retires(rig, seat);
    }
    check::<MediaCodec>(3);
    check::<AvCodec>(2);
}

#[test]
fn an_empty_buffer_is_not_awaited_in_androids_window() {
    let model = Model { gives_an_empty_buffer: true, ..COMMON };
    assert_eq!(outcome::<MediaCodec>(model, &willing()), MediaCodec::NAME_WITH_WINDOW);
}

#[test]
fn without_a_slice_height_open_harmonys_buffer_gives_its_own() {
    let model = Model { has_plane_info: false, ..COMMON };
    let (mut rig, mut seat) = open(model, vec![System::<AvCodec>::with_planes()]);
    seat.player.seek(FrameIndex(7));
    assert_eq!(rig.show(&mut seat), Some(7), "{:?}", seat.events());
    assert_retires(rig, seat);

    let (world, clip) = (World::default(), fixtures::named("25-b-2"));
    model.install(&world);
    let backend = System::<AvCodec>::with_planes();
    crate::tests::conformance::pixels_are_exact_in_any_order(&*backend, clip, |clip, frame| {
        clip.checksums[frame as usize]
    });
    world.assert_all_freed();
}

#[test]
fn the_guard_passes_a_sound_codec_and_catches_one_that_swaps_its_chroma() {
    fn report<C: Codec>(layout: Layout) -> String {
        let mut all = vec![System::<C>::with_planes()];
        all.extend(backends(DecoderChoice::Portable, Vec::new()));
        let (mut rig, mut seat) = open(Model { layout, ..COMMON }, all);
        rig.runtime.set_decoder_guard(true);
        assert_seeks(&mut rig, &mut seat, 0);
        let report = seat.player.statistics().decoder.unwrap().to_string();
        assert_eq!(rig.runtime.decoder_verdicts().lines().count(), 1, "{report}");
        assert_retires(rig, seat);
        report
    }
    fn check<C: Codec>() {
        assert!(report::<C>(Layout::Nv12).starts_with(C::NAME));
        let caught = report::<C>(Layout::Nv21);
        assert!(caught.starts_with("portable") && caught.contains("guard's clip"), "{caught}");
    }
    check::<MediaCodec>();
    check::<AvCodec>();
}

#[test]
fn each_decoder_names_its_device_and_its_system() {
    let android = System::<MediaCodec>::with_planes().device();
    for property in ["ro.product.model", "ro.build.version.incremental"] {
        assert!(android.contains(property), "{android}");
    }
    assert_eq!(System::<AvCodec>::with_planes().device(), "phone/maker/model/12/build 5.0.0.1");
}
