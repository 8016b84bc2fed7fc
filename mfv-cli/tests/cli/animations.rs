//! GIF, APNG and WebP, through every way of blending and disposing.

use std::fs::File;

use image::{ExtendedColorType, codecs::webp::WebPEncoder};

use crate::studio::{Studio, assert_near};

#[derive(Clone, Copy, PartialEq)]
enum Then {
    Keep,
    Clear,
    Restore,
}

/// A patch of one colour over whole cells of a canvas that is three 32-pixel cells wide.
#[derive(Clone, Copy)]
struct Patch {
    cell: u32,
    cells: u32,
    color: [u8; 4],
    blends: bool,
    then: Then,
    centiseconds: u16,
}

const RED: [u8; 4] = [240, 20, 20, 255];
const BLUE: [u8; 4] = [20, 20, 240, 255];
const GLASS: [u8; 4] = [20, 20, 240, 128];
const GLASS_ON_RED: [u8; 4] = [130, 20, 130, 255];
const NOTHING: [u8; 4] = [0; 4];

fn patch(cell: u32, cells: u32, color: [u8; 4], then: Then) -> Patch {
    Patch { cell, cells, color, blends: true, then, centiseconds: 10 }
}

impl Patch {
    fn pixels(&self) -> Vec<u8> {
        self.color.repeat(self.cells as usize * 32 * 32)
    }
}

fn write_gif(studio: &Studio, patches: &[Patch]) -> &'static str {
    let mut encoder =
        gif::Encoder::new(File::create(studio.path("a.gif")).unwrap(), 96, 32, &[]).unwrap();
    for patch in patches {
        let mut frame = gif::Frame::from_rgba(patch.cells as u16 * 32, 32, &mut patch.pixels());
        (frame.left, frame.delay) = (patch.cell as u16 * 32, patch.centiseconds);
        frame.dispose = [
            gif::DisposalMethod::Keep,
            gif::DisposalMethod::Background,
            gif::DisposalMethod::Previous,
        ][patch.then as usize];
        encoder.write_frame(&frame).unwrap();
    }
    "a.gif"
}

/// 16-bit, after a default image that is no part of the animation.
fn write_apng(studio: &Studio, patches: &[Patch]) -> &'static str {
    let mut encoder = png::Encoder::new(File::create(studio.path("a.png")).unwrap(), 96, 32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_animated(patches.len() as u32, 0).unwrap();
    encoder.set_sep_def_img(true).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&[255; 96 * 32 * 8]).unwrap();
    for patch in patches {
        writer.reset_frame_position().unwrap();
        writer.set_frame_dimension(patch.cells * 32, 32).unwrap();
        writer.set_frame_position(patch.cell * 32, 0).unwrap();
        writer.set_frame_delay(patch.centiseconds, 100).unwrap();
        writer
            .set_blend_op(if patch.blends { png::BlendOp::Over } else { png::BlendOp::Source })
            .unwrap();
        writer
            .set_dispose_op(
                [png::DisposeOp::None, png::DisposeOp::Background, png::DisposeOp::Previous]
                    [patch.then as usize],
            )
            .unwrap();
        writer
            .write_image_data(&Vec::from_iter(
                patch.pixels().into_iter().flat_map(|byte| [byte; 2]),
            ))
            .unwrap();
    }
    writer.finish().unwrap();
    "a.png"
}

fn write_webp(studio: &Studio, patches: &[Patch]) -> &'static str {
    let chunk = |kind: &[u8], payload: &[u8]| {
        [kind, &(payload.len() as u32).to_le_bytes(), payload].concat()
    };
    let fields = |values: &[u32]| {
        Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(3)))
    };
    let mut body = [
        b"WEBP".to_vec(),
        chunk(b"VP8X", &[vec![0x12, 0, 0, 0], fields(&[95, 31])].concat()),
        chunk(b"ANIM", &[255, 255, 255, 255, 0, 0]),
    ]
    .concat();
    for patch in patches {
        let mut still = Vec::new();
        WebPEncoder::new_lossless(&mut still)
            .encode(&patch.pixels(), patch.cells * 32, 32, ExtendedColorType::Rgba8)
            .unwrap();
        let place = fields(&[
            patch.cell * 16,
            0,
            patch.cells * 32 - 1,
            31,
            u32::from(patch.centiseconds) * 10,
        ]);
        let flags = u8::from(!patch.blends) << 1 | u8::from(patch.then == Then::Clear);
        body.extend(chunk(b"ANMF", &[&place[..], &[flags], &still[12..]].concat()));
    }
    studio.write("a.webp", chunk(b"RIFF", &body));
    "a.webp"
}

type Writer = fn(&Studio, &[Patch]) -> &'static str;

#[track_caller]
fn assert_plays(writers: &[Writer], steps: &[(Patch, [[u8; 4]; 3])]) {
    let studio = Studio::new();
    for write in writers {
        let name = write(&studio, &Vec::from_iter(steps.iter().map(|(patch, _)| *patch)));
        let shown = studio.convert(&format!("{name} --crf 12"));
        assert_eq!((shown.frames() as usize, shown.rate().as_str()), (steps.len(), "10"), "{name}");
        for (frame, (_, cells)) in (0..).zip(steps) {
            (16..)
                .step_by(32)
                .zip(cells)
                .for_each(|(x, color)| assert_near(shown.pixel(frame, x, 16), *color, 5));
        }
    }
}

#[test]
fn a_patch_is_kept_or_cleared_and_only_within_its_area() {
    assert_plays(
        &[write_gif, write_apng, write_webp],
        &[
            (patch(0, 2, RED, Then::Keep), [RED, RED, NOTHING]),
            (patch(1, 2, BLUE, Then::Clear), [RED, BLUE, BLUE]),
            (patch(0, 3, NOTHING, Then::Keep), [RED, NOTHING, NOTHING]),
        ],
    );
}

#[test]
fn a_patch_can_give_way_to_what_was_there_before() {
    assert_plays(
        &[write_gif, write_apng],
        &[
            (patch(2, 1, BLUE, Then::Restore), [NOTHING, NOTHING, BLUE]),
            (patch(0, 2, RED, Then::Keep), [RED, RED, NOTHING]),
            (patch(1, 2, BLUE, Then::Restore), [RED, BLUE, BLUE]),
            (patch(0, 1, BLUE, Then::Restore), [BLUE, RED, NOTHING]),
            (patch(2, 1, RED, Then::Keep), [RED, RED, RED]),
        ],
    );
}

#[test]
fn a_translucent_patch_blends_or_replaces() {
    assert_plays(
        &[write_apng, write_webp],
        &[
            (patch(0, 2, RED, Then::Keep), [RED, RED, NOTHING]),
            (patch(1, 2, GLASS, Then::Keep), [RED, GLASS_ON_RED, GLASS]),
            (
                Patch { blends: false, ..patch(0, 1, GLASS, Then::Keep) },
                [GLASS, GLASS_ON_RED, GLASS],
            ),
        ],
    );
}

#[test]
fn delays_become_a_constant_rate_with_the_last_hold_kept() {
    let studio = Studio::new();
    let timed = |delays: &[u16]| {
        Vec::from_iter(
            delays
                .iter()
                .map(|&centiseconds| Patch { centiseconds, ..patch(0, 1, RED, Then::Keep) }),
        )
    };
    for write in [write_gif, write_apng, write_webp] {
        for (delays, rate, frames) in [
            (&[2, 2, 2, 38][..], "50", 22),
            (&[4, 4], "25", 2),
            (&[7; 3], "100/7", 3),
            (&[0; 3], "10", 3),
            (&[0, 0, 50], "10", 7),
        ] {
            let shown = studio.convert(write(&studio, &timed(delays)));
            assert_eq!((shown.rate().as_str(), shown.frames()), (rate, frames), "{delays:?}");
        }
    }
    let shown = studio.convert(write_gif(&studio, &timed(&[3, 4, 3].repeat(10))));
    assert_eq!((shown.rate().as_str(), shown.frames()), ("30", 30));
}

#[test]
fn a_cut_animation_names_the_frame() {
    let studio = Studio::new();
    for write in [write_gif, write_apng, write_webp] {
        let name = write(&studio, &[patch(0, 3, RED, Then::Keep); 4]);
        studio.edit(name, |bytes| bytes.truncate(bytes.len() - 25));
        studio.refuses(name, "at frame 3");
        assert_eq!(studio.convert(&format!("{name} --end 3f")).frames(), 3);
    }
}

#[test]
fn a_gif_that_browsers_play_is_read_as_they_read_it() {
    let studio = Studio::new();
    let patches =
        [RED, BLUE].map(|color| Patch { centiseconds: 1, ..patch(0, 3, color, Then::Keep) });
    let edits: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes[6..10].copy_from_slice(&[8, 0, 0, 0]),
        |bytes| bytes.extend(b"what follows the trailer"),
        |bytes| {
            let at = crate::studio::position_of(bytes, &[0x21, 0xf9]);
            bytes.splice(at..at, *b"\x21\x2a\x02hi\0");
        },
    ];
    for edit in edits {
        studio.edit(write_gif(&studio, &patches), edit);
        let shown = studio.convert("a.gif");
        assert_eq!((shown.size(), shown.frames(), shown.rate().as_str()), ([96, 32], 2, "10"));
        assert_near(shown.pixel(1, 80, 16), BLUE, 5);
    }
}
