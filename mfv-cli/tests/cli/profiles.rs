//! Colour profiles and gamma end as sRGB.

use image::{
    DynamicImage, ExtendedColorType, ImageEncoder, RgbaImage,
    codecs::{jpeg::JpegEncoder, webp::WebPEncoder},
};
use mfv_format::{linear_to_srgb, srgb_to_linear};
use moxcms::{ColorProfile, curve_from_gamma};

use crate::{
    squares::{HEIGHT, WIDTH, assert_shows, bmp, changed, matted, png_with, psd, solid, squares},
    studio::{Studio, assert_near},
};

/// The same colours as Display P3 spells them (CSS Color 4).
fn in_p3(image: RgbaImage) -> RgbaImage {
    changed(image, |pixel| {
        let [r, g, b] = [0, 1, 2].map(|at| srgb_to_linear(f32::from(pixel[at]) / 255.0));
        let [red, green, blue] = [
            0.8225 * r + 0.1775 * g,
            0.0332 * r + 0.9668 * g,
            0.0171 * r + 0.0724 * g + 0.9105 * b,
        ]
        .map(|light| (linear_to_srgb(light) * 255.0).round() as u8);
        [red, green, blue, pixel[3]]
    })
}

fn p3() -> Vec<u8> {
    ColorProfile::new_display_p3().encode().unwrap()
}

fn tagged_png(image: &RgbaImage, profile: &[u8]) -> Vec<u8> {
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(profile, 6);
    png_with(image, &[(b"iCCP", &[b"icc\0\0", &packed[..]].concat())])
}

fn tagged_tiff(image: &RgbaImage, alpha_kind: u16) -> Vec<u8> {
    use tiff::{
        encoder::{TiffEncoder, colortype::RGBA8},
        tags::Tag,
    };
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut page = encoder.new_image::<RGBA8>(WIDTH, HEIGHT).unwrap();
    page.encoder().write_tag(Tag::IccProfile, &p3()[..]).unwrap();
    page.encoder().write_tag(Tag::ExtraSamples, alpha_kind).unwrap();
    page.write_data(image).unwrap();
    bytes.into_inner()
}

#[test]
fn a_profile_is_followed_in_every_format_that_carries_one() {
    let (studio, wide) = (Studio::new(), in_p3(squares(0)));
    let mut webp = Vec::new();
    let mut encoder = WebPEncoder::new_lossless(&mut webp);
    encoder.set_icc_profile(p3()).unwrap();
    encoder.write_image(&wide, WIDTH, HEIGHT, ExtendedColorType::Rgba8).unwrap();
    let with_matte = |matte| changed(wide.clone(), |pixel| matted(pixel, matte));
    for (name, bytes) in [
        ("a.png", tagged_png(&wide, &p3())),
        ("a.webp", webp),
        ("a.bmp", bmp(&wide, Some(&p3()))),
        ("a.psd", psd(&with_matte(255), &[(1039, &p3())], true)),
        ("straight.tif", tagged_tiff(&wide, 2)),
        ("premultiplied.tif", tagged_tiff(&with_matte(0), 1)),
    ] {
        studio.write(name, bytes);
        assert_shows(&studio.convert_saying(name, "to sRGB"), &[squares(0)]);
    }
    studio.ffmpeg("-i a.png -c copy png.mov");
    studio.ffmpeg("-i a.png -i a.png -filter_complex concat -plays 0 a.apng");
    assert_shows(&studio.convert("png.mov"), &[squares(0)]);
    assert_shows(&studio.convert("a.apng --end 1f"), &[squares(0)]);

    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 98);
    encoder.set_icc_profile(p3()).unwrap();
    let rgb = DynamicImage::from(wide.clone()).into_rgb8();
    encoder.write_image(&rgb, WIDTH, HEIGHT, ExtendedColorType::Rgb8).unwrap();
    studio.write("a.jpg", jpeg);
    assert_shows(&studio.convert("a.jpg"), &[solid(0)]);

    assert_shows(&studio.convert("a.png --source-primaries bt709"), &[wide]);
}

#[test]
fn each_frame_has_its_own_profile() {
    let studio = Studio::new();
    studio.save("f/0.png", &squares(0));
    studio.write("f/1.png", tagged_png(&in_p3(squares(1)), &p3()));
    studio.save("f/2.png", &squares(2));
    assert_shows(&studio.convert("f"), &[squares(0), squares(1), squares(2)]);
    assert_shows(&studio.convert("f --start 1f"), &[squares(1), squares(2)]);
}

#[test]
fn png_gamma_and_primaries_are_followed() {
    let studio = Studio::new();
    let flat = RgbaImage::from_pixel(WIDTH, HEIGHT, image::Rgba([55, 128, 200, 255]));
    for (gamma, wanted) in [(100_000_u32, [128, 188, 229, 255]), (55_556, [71, 146, 210, 255])] {
        studio.write("a.png", png_with(&flat, &[(b"gAMA", &gamma.to_be_bytes())]));
        studio.ffmpeg("-i a.png -c copy a.mov");
        for name in ["a.png", "a.mov"] {
            assert_near(studio.convert(name).pixel(0, 40, 30), wanted, 3);
        }
    }
    let points =
        [31_270_u32, 32_900, 68_000, 32_000, 26_500, 69_000, 15_000, 6_000].map(u32::to_be_bytes);
    studio.write("a.png", png_with(&in_p3(squares(0)), &[(b"cHRM", points.as_flattened())]));
    assert_shows(&studio.convert("a.png"), &[squares(0)]);
}

#[test]
fn srgb_and_gamma_2_2_keep_their_values() {
    let studio = Studio::new();
    let mut gamma = ColorProfile::new_srgb();
    gamma.cicp = None;
    for curve in [&mut gamma.red_trc, &mut gamma.green_trc, &mut gamma.blue_trc] {
        *curve = Some(curve_from_gamma(2.2));
    }
    let points =
        [31_270_u32, 32_900, 64_000, 33_000, 30_000, 60_000, 15_000, 6_000].map(u32::to_be_bytes);
    studio.save("a.png", &squares(0));
    studio.convert("a.png");
    let untagged = studio.read("out.mfv");
    for (index, bytes) in [
        tagged_png(&squares(0), &ColorProfile::new_srgb().encode().unwrap()),
        tagged_png(&squares(0), &gamma.encode().unwrap()),
        png_with(
            &squares(0),
            &[(b"gAMA", &45_455_u32.to_be_bytes()), (b"cHRM", points.as_flattened())],
        ),
        png_with(&squares(0), &[(b"sRGB", &[0]), (b"gAMA", &100_000_u32.to_be_bytes())]),
        // What FFmpeg writes for frames of BT.709 video.
        png_with(&squares(0), &[(b"gAMA", &50_994_u32.to_be_bytes())]),
    ]
    .into_iter()
    .enumerate()
    {
        studio.write("a.png", bytes);
        studio.convert("a.png");
        assert!(studio.read("out.mfv") == untagged, "file {index}");
    }
}

#[test]
fn a_broken_profile_is_refused_with_the_way_round_it() {
    let studio = Studio::new();
    studio.write("a.png", tagged_png(&squares(0), &p3()[..140]));
    studio.refuses("a.png", "colour profile cannot be used").says("--source-primaries bt709");
    assert_shows(&studio.convert("a.png --source-primaries bt709"), &[squares(0)]);
}
