//! The shipped VideoToolbox decoder, against a fake of Apple's C functions.

#![allow(unsafe_code)]

use std::{any::Any, ptr, sync::Arc, time::Duration};

use mfv_format::{Asset, FrameIndex};

use super::conformance::{checksum, conform_but_for, pixels_are_exact_in_any_order};
use crate::{
    Budget, DecoderChoice, Error, PlayerOptions, State, Usage,
    decode::{
        Backend, Chroma, Picture, Plane, Planes, backends, bitstream,
        video_toolbox::{
            MetalPicture, VideoToolbox,
            sys::{self, Ref},
        },
    },
    session::{Fed, Feeder},
    testing::{
        fake_apple::{Mishap, read_texture, system},
        fixtures::{self, Fixture},
        rig::{Rig, Seat},
    },
};

fn recorded(clip: &Fixture, frame: u32) -> u32 {
    clip.checksums[frame as usize]
}

#[track_caller]
fn assert_clean() {
    assert_eq!(system(|it| it.audit()), [""; 0]);
}

fn on_metal() -> VideoToolbox {
    let device = system(|it| it.device());
    // SAFETY: the device is alive.
    let backend = unsafe { VideoToolbox::on_metal(device.0) };
    system(|it| it.release(device));
    backend
}

/// Decodes up to `goal`, and keeps every picture. The decoder is gone when it returns.
fn pictures(backend: &dyn Backend, clip: &Fixture, goal: u32) -> Result<Vec<Picture>, String> {
    let mut feeder =
        Feeder::new(backend.open(&clip.asset).map_err(|it| format!("{it:?}"))?, &clip.asset);
    let mut pictures = Vec::<Picture>::new();
    while pictures.last().is_none_or(|last| last.frame.0 != goal) {
        let fed = feeder.step(FrameIndex(goal), &clip.asset, &clip.bytes, |_| true);
        if let Fed::Picture(picture) = fed.map_err(|it| format!("{it:?}"))? {
            pictures.push(picture);
        }
    }
    Ok(pictures)
}

/// A player of "25-b" that has been told to open it, with VideoToolbox and then maybe software.
fn player(first: Option<VideoToolbox>, has_software: bool) -> (Rig, Seat) {
    let rig = Rig::new(Budget::default());
    let system = first.into_iter().chain([VideoToolbox::new()]);
    let mut decoders = Vec::from_iter(system.map(|it| Arc::new(it) as Arc<dyn Backend>));
    if has_software {
        decoders.extend(backends(DecoderChoice::Portable, Vec::new()));
    }
    let seat = rig.seat_with(decoders, PlayerOptions::default());
    seat.player.open(fixtures::input("25-b")).unwrap();
    (rig, seat)
}

/// The number on the screen, once the runtime has had time to pause after each loss.
fn shown_later(rig: &mut Rig, seat: &mut Seat) -> Option<u32> {
    for _ in 0..10 {
        rig.tick(seat, Duration::from_millis(100));
    }
    rig.show(seat)
}

fn report(seat: &Seat) -> String {
    seat.player.statistics().decoder.unwrap().to_string()
}

#[track_caller]
fn assert_retires(mut rig: Rig, mut seat: Seat) {
    seat.player.close();
    rig.show(&mut seat);
    assert!(seat.events().contains(&"Retired".into()));
    assert_eq!(rig.runtime.usage(), Usage::default());
    rig.world.assert_all_freed();
    drop((rig, seat));
    assert_clean();
}

#[test]
fn conformance() {
    // That one is cropped at the left and the top.
    conform_but_for(&["opaque"], |_| Arc::new(VideoToolbox::new()), recorded);
    assert_clean();
}

#[test]
fn an_image_of_the_coded_size_is_cropped() {
    let clip = fixtures::named("25-b");
    assert_ne!(clip.asset.stream().size(), clip.asset.stream().coded_size());
    system(|it| it.leaves_uncropped = true);
    pixels_are_exact_in_any_order(&VideoToolbox::new(), clip, recorded);
    assert_clean();
}

#[test]
fn the_range_in_the_streams_header_is_kept_whatever_the_metadata_says() {
    let open = |bytes: Vec<u8>| {
        let asset = Asset::open(&bytes).ok()?;
        Some(Fixture { name: "star".into(), bytes, asset, checksums: Vec::new() })
    };
    let limited = open(include_bytes!("../../../fixtures/v1/star.mfv").into()).unwrap();
    assert!(!bitstream::is_full_range(limited.asset.stream()));
    let sps = limited.asset.stream().sequence_parameter_sets().next().unwrap();
    let start = limited.bytes.windows(sps.len()).position(|it| it == sps).unwrap();
    // The last bit that makes it so is the flag itself: earlier ones shift the fields.
    let full = (start * 8..(start + sps.len()) * 8).rev().find_map(|bit| {
        let mut bytes = limited.bytes.clone();
        bytes[bit / 8] ^= 0x80 >> (bit % 8);
        open(bytes).filter(|it| bitstream::is_full_range(it.asset.stream()))
    });
    let sums = |backend: &dyn Backend, clip: &Fixture| {
        Vec::from_iter(pictures(backend, clip, 5).unwrap().iter().map(|it| checksum(it).unwrap()))
    };
    let expected = sums(&*backends(DecoderChoice::Portable, Vec::new())[0], &limited);
    assert_eq!(sums(&VideoToolbox::new(), &limited), expected);
    assert_eq!(sums(&VideoToolbox::new(), &full.unwrap()), expected);
    assert_clean();
}

#[test]
fn metal_textures_are_exact_and_last_as_long_as_a_clone_of_their_picture() {
    let clip = fixtures::named("25-b");
    for leaves_uncropped in [false, true] {
        system(|it| it.leaves_uncropped = leaves_uncropped);
        let decoded = pictures(&on_metal(), clip, 20).unwrap();
        assert!(decoded.len() > 15 && !decoded.is_sorted_by_key(|it| it.frame));
        assert_eq!(system(|it| it.count("session")), 0);
        for Picture { frame, surface } in decoded {
            let size = surface.size();
            let kept: MetalPicture = (&*surface as &dyn Any).downcast_ref().cloned().unwrap();
            drop(surface);
            let read = kept.textures().map(|texture| read_texture(texture).unwrap());
            let [luma, both] = read.each_ref().map(|it| Plane { bytes: &it.0, stride: it.1 });
            let surface = Planes { luma, chroma: Chroma::Nv12(both) }.to_surface(size);
            assert_eq!(checksum(&Picture { frame, surface }), Some(recorded(clip, frame.0)));
        }
        assert_clean();
    }
}

#[test]
fn the_frames_that_a_seek_passes_are_never_made_into_images() {
    let (mut rig, mut seat) = player(None, false);
    assert_eq!(rig.show(&mut seat), Some(0));
    system(|it| it.images_given = 0);
    seat.player.seek(FrameIndex(75));
    assert_eq!(rig.show(&mut seat), Some(75));
    // The target, what it is predicted from, and what is decoded ahead of it.
    let given = system(|it| it.images_given);
    assert!(given <= 6, "{given} images");
    assert_retires(rig, seat);
}

#[test]
fn it_names_the_machine_and_the_systems_build() {
    assert_eq!(VideoToolbox::new().device(), "arm64 Mac14,2 24A335");
}

#[test]
fn images_that_metal_refuses_go_through_memory() {
    system(|it| it.refuses_textures = true);
    let (mut rig, mut seat) = player(Some(on_metal()), true);
    assert_eq!(rig.show(&mut seat), Some(0));
    let reason = "it could not map an image to Metal: error (-6684)";
    assert_eq!(report(&seat), format!("video-toolbox; not video-toolbox-metal: {reason}"));
    assert_retires(rig, seat);
}

#[test]
fn an_unsupported_stream_falls_back_or_faults_and_retires() {
    let reason =
        "video-toolbox: it could not start a session: the stream is not supported (-12910)";
    for has_software in [true, false] {
        system(|it| it.widest = Some(64));
        let (mut rig, mut seat) = player(None, has_software);
        assert_eq!(rig.show(&mut seat), has_software.then_some(0));
        match seat.player.error() {
            None => assert_eq!(report(&seat), format!("portable; not {reason}")),
            Some(Error::NoDecoder(tried)) => assert_eq!(tried[0].to_string(), reason),
            Some(other) => panic!("{other}"),
        }
        assert_retires(rig, seat);
    }
}

#[test]
fn a_session_that_died_in_the_background_is_rebuilt() {
    let (mut rig, mut seat) = player(None, true);
    assert_eq!(rig.show(&mut seat), Some(0));
    for frame in (10..=100).step_by(10) {
        // The process is frozen in between.
        system(|it| {
            it.enter_background();
            it.is_in_background = false;
        });
        seat.player.seek(FrameIndex(frame));
        assert_eq!(shown_later(&mut rig, &mut seat), Some(frame));
    }
    assert_eq!(report(&seat), "video-toolbox, the first choice in this build");
    assert_eq!(seat.player.statistics().decoders_lost, 10);
    assert_eq!(system(|it| it.count("session")), 1);
    assert_retires(rig, seat);
}

#[test]
fn a_short_wait_for_the_service_keeps_the_hardware() {
    let (mut rig, mut seat) = player(None, true);
    rig.show(&mut seat);
    system(|it| it.enter_background());
    seat.player.seek(FrameIndex(99));
    (0..3).for_each(|_| _ = rig.tick(&mut seat, Duration::from_millis(100)));
    system(|it| it.is_in_background = false);
    assert_eq!(shown_later(&mut rig, &mut seat), Some(99));
    assert_eq!(report(&seat), "video-toolbox, the first choice in this build");
    assert_retires(rig, seat);
}

#[test]
fn it_passes_the_guard() {
    let (mut rig, mut seat) = player(None, true);
    rig.runtime.set_decoder_guard(true);
    assert_eq!(rig.show(&mut seat), Some(0));
    assert!(rig.runtime.decoder_verdicts().ends_with("\tright\n"));
    assert_retires(rig, seat);
}

#[test]
fn decoding_in_the_background_falls_back_or_faults_and_the_hardware_comes_back() {
    for has_software in [true, false] {
        let (mut rig, mut seat) = player(None, has_software);
        rig.show(&mut seat);
        system(|it| it.enter_background());
        seat.player.seek(FrameIndex(99));
        assert_eq!(shown_later(&mut rig, &mut seat), has_software.then_some(99));
        let reason = "video-toolbox: the system keeps taking it away";
        assert!(seat.events().contains(&format!("Fallback {reason}")));

        system(|it| it.is_in_background = false);
        if has_software {
            seat.player.suspend();
            rig.show(&mut seat);
            seat.player.resume();
        } else {
            assert_eq!(seat.player.state(), State::Faulted);
            assert!(matches!(seat.player.error(), Some(Error::NoDecoder(_))));
            assert_eq!(rig.runtime.usage(), Usage::default());
            seat.player.play();
        }
        assert_eq!(rig.show(&mut seat), Some(if has_software { 99 } else { 0 }));
        assert_eq!(report(&seat), "video-toolbox, the first choice in this build");
        assert_retires(rig, seat);
    }
}

#[test]
fn each_mishap_ends_on_the_right_frame_with_everything_released_once() {
    let rebuilt = "video-toolbox, the first choice in this build".to_string();
    let fallback = |reason| format!("portable; not video-toolbox: {reason}");
    let bad_data = fallback("it could not decode: bad data (-12909)");
    for (mishap, expected) in [
        (Mishap::ImageAndError(sys::BAD_DATA), &bad_data),
        (Mishap::ErrorInCallback(sys::BAD_DATA), &bad_data),
        (Mishap::ImageAndError(sys::INVALID_SESSION), &rebuilt),
        (Mishap::ErrorInCallback(sys::DECODER_MALFUNCTION), &rebuilt),
        (Mishap::ErrorInCallback(sys::CALLBACK_MESSAGING), &rebuilt),
        (Mishap::ErrorInCallback(sys::DECODER_UNKNOWN), &rebuilt),
        (Mishap::ErrorInCallback(sys::NOT_AVAILABLE_NOW), &rebuilt),
        (Mishap::Dropped, &fallback("it dropped a frame")),
        (Mishap::Format(sys::NV12_FULL), &fallback("it gave 420f pixels, not 420v")),
    ] {
        let (mut rig, mut seat) = player(None, true);
        rig.show(&mut seat);
        system(|it| it.mishap = Some(mishap));
        seat.player.seek(FrameIndex(99));
        assert_eq!(shown_later(&mut rig, &mut seat), Some(99), "{mishap:?}");
        assert_eq!(&report(&seat), expected, "{mishap:?}");
        assert_retires(rig, seat);
    }
}

#[test]
fn whichever_call_fails_it_is_reported_and_nothing_leaks() {
    for (backend, calls) in [(VideoToolbox::new as fn() -> _, 10), (on_metal, 14)] {
        for failing in 0..=calls {
            system(|it| it.calls_until_failure = Some(failing));
            let error = pictures(&backend(), fixtures::named("25-p-1"), 0).err();
            let gives_way = |it: &str| it.starts_with("Unsupported") || it.starts_with("Failed");
            assert_eq!(error.as_deref().is_some_and(gives_way), failing < calls, "{error:?}");
            assert_clean();
        }
    }
}

#[test]
fn the_fake_notices_each_kind_of_misuse() {
    type Misuse = fn(session: Ref, image: Ref);
    // SAFETY: the fake looks addresses up, and follows none.
    let misuses: [(Misuse, &str); _] = unsafe {
        [
            (|_, image| _ = sys::CFRetain(image), "leaked: image"),
            (|session, _| _ = sys::CFRetain(session), "leaked: session"),
            (|_, image| sys::CFRelease(image), "released what is not alive"),
            (|_, image| sys::CFRelease(image), "released a locked image"),
            (|session, _| sys::CFRelease(session), "released a running session"),
            (|_, _| _ = sys::objc_autoreleasePoolPush(), "leaked: pool"),
            (|it, _| _ = sys::CVPixelBufferGetPixelFormatType(it), "used what is not alive, or"),
            (|_, it| _ = sys::CVPixelBufferUnlockBaseAddress(it, 0), "an unlock matches no lock"),
            (|_, it| _ = sys::CVPixelBufferUnlockBaseAddress(it, 1), "read an image that is not"),
            (|it, _| sys::VTDecompressionSessionInvalidate(it), "decoded with a session that was"),
            (
                |it, _| {
                    _ = sys::VTDecompressionSessionDecodeFrame(
                        it,
                        it,
                        1,
                        ptr::null(),
                        ptr::null_mut(),
                    )
                },
                "only synchronous",
            ),
        ]
    };
    let clip = fixtures::named("25-p");
    for (misuse, complaint) in misuses {
        let mut feeder = Feeder::new(VideoToolbox::new().open(&clip.asset).unwrap(), &clip.asset);
        let mut step = |goal| feeder.step(FrameIndex(goal), &clip.asset, &clip.bytes, |_| true);
        step(0).unwrap();
        let Ok(Fed::Picture(picture)) = step(0) else { panic!("there is no picture") };
        misuse(system(|it| it.find("session")), system(|it| it.find("image")));
        _ = (picture.surface.planes(), step(1));
        drop(picture);
        drop(feeder);
        let found = system(|it| it.audit());
        assert!(found.iter().any(|it| it.starts_with(complaint)), "{complaint}: {found:?}");
    }
}

#[test]
fn parameter_sets_that_its_session_lacks_are_left_to_the_next_decoder() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/frozen/changing-pps.mfv");
    let bytes = std::fs::read(path).unwrap();
    let asset = mfv_format::Asset::open(&bytes).unwrap();
    let clip = Fixture { name: String::new(), bytes, asset, checksums: Vec::new() };
    assert_eq!(pictures(&VideoToolbox::new(), &clip, 7).unwrap().len(), 4);
    // The sample of frame 8 holds the new PPS, and that of frame 12 only uses it.
    for goal in [8, 12] {
        let refusal = pictures(&VideoToolbox::new(), &clip, goal).err().unwrap();
        assert!(refusal.contains("parameter sets change"), "{refusal}");
    }
}
