//! What alpha means is read from the file or from the whole clip's pixels.

use image::{Rgba, RgbaImage};

use crate::{
    shown::Shown,
    squares::{HEIGHT, WIDTH, assert_shows, blue_first, bmp, changed, matted, solid, squares},
    studio::{FIXTURES, Studio, assert_near},
};

fn cover(x: u32, y: u32, radius: f32, softness: f32) -> f32 {
    ((radius - (x as f32 - 48.0).hypot(y as f32 - 32.0)) / softness).clamp(0.0, 1.0)
}

/// Straight, and half clear at (68, 32).
fn disc([red, green, blue]: [u8; 3]) -> RgbaImage {
    RgbaImage::from_fn(WIDTH, HEIGHT, |x, y| {
        Rgba([red, green, blue, (cover(x, y, 30.0, 20.0) * 255.0) as u8])
    })
}

#[track_caller]
fn assert_edge(shown: &Shown, frame: u32, wanted: &RgbaImage) {
    assert_near(shown.premultiplied(frame, 68, 32), matted(wanted[(68, 32)].0, 0), 6);
}

#[test]
fn a_black_or_white_matte_is_found_in_bright_dark_and_pale_artwork() {
    let studio = Studio::new();
    for color in [[230, 70, 40], [70, 40, 30], [200, 225, 235], [20, 30, 250]] {
        for (matte, meaning) in
            [(None, "straight"), (Some(0), "premultiplied"), (Some(255), "white-matte")]
        {
            studio.save(
                "a.png",
                &changed(disc(color), |pixel| matte.map_or(pixel, |matte| matted(pixel, matte))),
            );
            studio.ffmpeg("-i a.png -c:v prores_ks -profile:v 4444 a.mov -c:v libvpx-vp9 -pix_fmt yuva420p -crf 20 a.webm");
            for name in ["a.png", "a.mov", "a.webm"] {
                assert_eq!(studio.probe(name)["source"]["alpha"], meaning, "{name} in {color:?}");
            }
            assert_edge(&studio.convert_saying("a.png", "reading alpha as"), 0, &disc(color));
        }
    }
}

#[test]
fn straight_artwork_that_only_resembles_a_matte_stays_straight() {
    let studio = Studio::new();
    let shadow = |x, y| (cover(x, y, 30.0, 25.0) * 150.0) as u8;
    let panel_over_shadow = RgbaImage::from_fn(WIDTH, HEIGHT, |x, y| {
        Rgba(if (36..60).contains(&x) { [60, 60, 70, 128] } else { [2, 2, 2, shadow(x, y)] })
    });
    let blue_glow_with_white_core = RgbaImage::from_fn(WIDTH, HEIGHT, |x, y| {
        let alpha = cover(x, y, 30.0, 25.0);
        Rgba([(alpha * 200.0) as u8, (alpha * 200.0) as u8, 255, (alpha * 255.0) as u8])
    });
    let glow_over_smoke = RgbaImage::from_fn(WIDTH, HEIGHT, |x, y| {
        let alpha = cover(x, y, 30.0, 25.0);
        Rgba([
            (alpha.powf(1.6) * 255.0) as u8,
            (alpha.powf(1.6) * 140.0) as u8,
            0,
            (alpha * 255.0) as u8,
        ])
    });
    for image in [
        glow_over_smoke,
        panel_over_shadow,
        blue_glow_with_white_core,
        disc([0; 3]),
        disc([255; 3]),
    ] {
        let image = changed(image, |pixel| if pixel[3] == 0 { [0; 4] } else { pixel });
        studio.save("a.png", &image);
        studio.ffmpeg("-i a.png -c:v libvpx-vp9 -pix_fmt yuva420p -crf 20 a.webm");
        for name in ["a.png", "a.webm"] {
            assert_eq!(
                studio.probe(name)["source"]["alpha"],
                "straight",
                "{name}: {:?}",
                image[(68, 32)]
            );
        }
    }
}

#[test]
fn the_whole_clip_decides_whatever_part_is_used_and_the_option_overrides() {
    let (studio, red) = (Studio::new(), disc([230, 70, 40]));
    let dimmed = changed(red.clone(), |pixel| matted(pixel, 0));
    (0..12).for_each(|frame| studio.save(format!("f/{frame}.png"), &dimmed));
    assert_edge(&studio.convert("f"), 0, &red);
    assert_edge(&studio.convert("f --source-alpha straight"), 0, &dimmed);
    studio.save("f/12.png", &red);
    for options in ["", "--end 2f", "--preset classic"] {
        assert_edge(&studio.convert(&format!("f {options}")), 0, &dimmed);
    }
    // One flat translucent colour proves nothing, so the matte has to be named.
    studio.save("flat.png", &changed(squares(0), |pixel| matted(pixel, 255)));
    assert_shows(&studio.convert("flat.png --source-alpha white-matte"), &[squares(0)]);
}

fn tga(image: &RgbaImage, alpha_bits: u8, attributes: Option<u8>) -> Vec<u8> {
    let header = [
        0,
        0,
        2,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
        0,
        WIDTH as u8,
        0,
        HEIGHT as u8,
        0,
        32,
        0x20 | alpha_bits,
    ];
    let mut file = [&header[..], &blue_first(image)].concat();
    if let Some(attributes) = attributes {
        let at = (file.len() as u32).to_le_bytes();
        file.extend(
            [
                &495_u16.to_le_bytes()[..],
                &[0; 492],
                &[attributes],
                &at,
                &[0; 4],
                b"TRUEVISION-XFILE.\0",
            ]
            .concat(),
        );
    }
    file
}

#[test]
fn a_tga_says_what_its_fourth_byte_is() {
    let studio = Studio::new();
    studio.write("a.tga", tga(&changed(squares(0), |pixel| matted(pixel, 0)), 8, Some(4)));
    assert_shows(&studio.convert_saying("a.tga", "premultiplied, as the file says"), &[squares(0)]);
    studio.write("a.tga", tga(&squares(0), 8, Some(1)));
    assert_shows(&studio.convert("a.tga"), &[solid(0)]);
    studio.write("a.tga", tga(&squares(0), 0, None));
    assert_shows(&studio.convert("a.tga"), &[squares(0)]);
}

#[test]
fn a_fourth_byte_that_is_0_in_every_frame_is_not_alpha_but_one_clear_frame_is_clear() {
    let studio = Studio::new();
    let unused = |frame| changed(solid(frame), |[red, green, blue, _]| [red, green, blue, 0]);
    for (frames, wanted) in [
        ([unused(0), unused(1), unused(2)], [solid(0), solid(1), solid(2)]),
        ([unused(0), squares(1), unused(2)], [unused(0), squares(1), unused(2)]),
    ] {
        for (number, image) in frames.iter().enumerate() {
            studio.write(format!("bmp/{number}.bmp"), bmp(image, None));
            studio.write(format!("tga/{number}.tga"), tga(image, 0, None));
            studio.save(format!("png/{number}.png"), image);
        }
        studio.ffmpeg("-i png/%d.png -c:v rawvideo -pix_fmt bgra a.avi -c:v qtrle a.mov");
        for source in ["bmp", "tga", "a.avi", "a.mov"] {
            assert_shows(&studio.convert(source), &wanted);
        }
        // A PNG's fourth channel is always alpha.
        assert_shows(&studio.convert("png"), &frames);
    }
}

#[test]
fn loss_neither_fakes_a_matte_on_a_dark_outline_nor_hides_one() {
    let studio = Studio::new();
    for (matte, meaning) in [(None, "straight"), (Some(0), "premultiplied")] {
        for frame in 0..4 {
            let star = image::open(format!("{FIXTURES}/star/star_{:02}.png", 3 * frame)).unwrap();
            let image =
                changed(star.into_rgba8(), |pixel| matte.map_or(pixel, |it| matted(pixel, it)));
            studio.save(format!("f/{frame}.png"), &image);
        }
        studio.ffmpeg(
            "-i f/%d.png -c:v libvpx-vp9 -deadline realtime -cpu-used 6 -pix_fmt yuva420p a.webm",
        );
        assert_eq!(studio.probe("a.webm")["source"]["alpha"], meaning);
    }
}
