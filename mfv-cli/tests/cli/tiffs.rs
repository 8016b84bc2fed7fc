//! TIFF files as other programs write them.

use std::{fs::File, io::Cursor};

use exr::prelude::f16;
use image::{ExtendedColorType, ImageEncoder, RgbaImage, codecs::jpeg::JpegEncoder};
use tiff::encoder::{TiffEncoder, colortype::RGBA8};

use crate::{
    squares::{HEIGHT, Page, WIDTH, assert_shows, changed, grey, light, solid, squares, tiff},
    studio::Studio,
};

#[track_caller]
fn assert_reads(page: Page, wanted: RgbaImage) {
    let studio = Studio::new();
    studio.write("a.tif", tiff(&[page]));
    assert_shows(&studio.convert("a.tif"), &[wanted]);
}

fn samples<T>(image: &RgbaImage, of: impl Fn([u8; 4]) -> T) -> Vec<u8>
where
    T: IntoIterator<Item = u8>,
{
    image.pixels().flat_map(|pixel| of(pixel.0)).collect()
}

#[test]
fn half_and_double_floats_are_linear_light() {
    let half = samples(&squares(0), |pixel| {
        light(pixel).map(|it| f16::from_f32(it).to_le_bytes()).concat()
    });
    let double =
        samples(&squares(0), |pixel| light(pixel).map(|it| f64::from(it).to_le_bytes()).concat());
    for (bits, data) in [(16, half), (64, double)] {
        assert_reads(Page::new(2, 4, bits, data).with(338, &[1]).with(339, &[3]), squares(0));
    }
}

#[test]
fn planes_palettes_inks_and_inverted_grey_are_read() {
    let planes = [1, 3].map(|channel| samples(&grey(0), |pixel| [pixel[channel]]));
    let planar = Page { strips: planes.into(), ..Page::new(1, 2, 8, Vec::new()) };
    assert_reads(planar.with(284, &[2]).with(338, &[2]), grey(0));

    let inverted = samples(&grey(0), |[level, .., alpha]| [!level, alpha]);
    assert_reads(Page::new(0, 2, 8, inverted).with(338, &[2]), grey(0));

    let inks = samples(&squares(0), |[red, green, blue, alpha]| [!red, !green, !blue, 0, alpha]);
    assert_reads(Page::new(5, 5, 8, inks).with(338, &[2]), squares(0));

    // Two 4-bit entries to a byte; the entry is the square's place.
    let entries =
        (0..WIDTH * HEIGHT / 2).map(|at| (at % 48 / 16 + at / (48 * 32) * 3) as u8 * 0x11);
    let palette = (0..48).map(|at| {
        u16::from(solid(0)[(at % 16 % 3 * 32, at % 16 / 3 % 2 * 32)][at as usize / 16]) * 257
    });
    assert_reads(
        Page::new(3, 1, 4, entries.collect()).with(320, &Vec::from_iter(palette)),
        solid(0),
    );
}

#[test]
fn tiles_that_overhang_are_read_in_planes_too() {
    let mut padded = RgbaImage::new(WIDTH, 96);
    image::imageops::replace(&mut padded, &squares(0), 0, 0);
    let planes = [0, 1, 2, 3].map(|channel| samples(&padded, |pixel| [pixel[channel]]));
    let tiles = planes.iter().flat_map(|plane| plane.chunks(48 * WIDTH as usize).map(Vec::from));
    let page = Page { strips: tiles.collect(), ..Page::rgba(&squares(0)) };
    let page = page.with(284, &[2]).with(322, &[WIDTH as u16]).with(323, &[48]);
    let studio = Studio::new();
    studio.write("a.tif", tiff(std::slice::from_ref(&page)));
    assert_shows(&studio.convert("a.tif"), &[squares(0)]);
    studio.write("a.tif", tiff(&[page.with(259, &[34925])]));
    studio.refuses("a.tif", "together with tiles");
}

#[test]
fn a_spare_channel_beside_alpha_survives_the_predictor() {
    let mut data = samples(&squares(0), |[red, green, blue, alpha]| [red, green, blue, 77, alpha]);
    for row in data.chunks_mut(5 * WIDTH as usize) {
        for at in (5..row.len()).rev() {
            row[at] = row[at].wrapping_sub(row[at - 5]);
        }
    }
    assert_reads(Page::new(2, 5, 8, data).with(338, &[0, 2]).with(317, &[2]), squares(0));
}

#[test]
fn ycbcr_is_read_from_jpeg_and_in_its_stated_range() {
    let mut jpeg = Vec::new();
    let rgb = samples(&solid(0), |[red, green, blue, _]| [red, green, blue]);
    let encoder = JpegEncoder::new_with_quality(Cursor::new(&mut jpeg), 95);
    encoder.write_image(&rgb, WIDTH, HEIGHT, ExtendedColorType::Rgb8).unwrap();
    assert_reads(Page::new(6, 3, 8, jpeg).with(259, &[7]), solid(0));

    let studio = Studio::new();
    studio.save("a.png", &solid(0));
    studio.ffmpeg("-i a.png -pix_fmt yuv420p a.tif");
    assert_shows(&studio.convert("a.tif"), &[solid(0)]);
}

#[test]
fn pages_are_frames_but_a_thumbnail_is_not() {
    let studio = Studio::new();
    let small = || Page::new(1, 1, 8, vec![0; 64]).with(256, &[8]).with(257, &[8]);
    let [first, second, third] = [0, 1, 2].map(|frame| Page::rgba(&squares(frame)));
    studio.write("a.tif", tiff(&[first, small().with(254, &[1]), second, third]));
    assert_shows(&studio.convert("a.tif"), &[squares(0), squares(1), squares(2)]);

    studio.write("f/1.tif", studio.read("a.tif"));
    studio.write("f/2.tif", studio.read("a.tif"));
    studio.refuses("f", "1.tif: this is an animation");
    studio.edit("a.tif", |bytes| bytes.truncate(bytes.len() - 500));
    studio.refuses("a.tif", "cut short at frame 2");
    studio.write("a.tif", tiff(&[Page::rgba(&squares(0)), small()]));
    assert_shows(&studio.convert("a.tif"), &[squares(0)]);
    studio.write("a.tif", tiff(&[Page::rgba(&squares(0)), small(), Page::rgba(&squares(1))]));
    studio.refuses("a.tif", "page 2 is 8x8, but page 1 is 96x64");
}

#[test]
fn a_bigtiff_is_read() {
    let studio = Studio::new();
    let mut encoder = TiffEncoder::new_big(File::create(studio.path("a.tif")).unwrap()).unwrap();
    for frame in 0..2 {
        encoder.write_image::<RGBA8>(WIDTH, HEIGHT, &squares(frame)).unwrap();
    }
    assert_shows(&studio.convert("a.tif"), &[squares(0), squares(1)]);
}

#[test]
fn an_unnamed_channel_that_is_always_0_is_not_alpha() {
    let unused = changed(squares(0), |[red, green, blue, _]| [red, green, blue, 0]);
    assert_reads(Page::rgba(&unused).with(338, &[0]), solid(0));
}

#[test]
fn a_sound_tiff_that_cannot_be_read_is_not_called_damaged() {
    let studio = Studio::new();
    for (tag, value, feature) in
        [(262, 8, "Lab"), (259, 50000, "Zstandard"), (339, 2, "signed"), (258, 12, "12-bit")]
    {
        studio.write("f/1.tif", tiff(&[Page::rgba(&squares(0))]));
        studio.write("f/2.tif", tiff(&[Page::rgba(&squares(0)).with(tag, &[value])]));
        assert!(!studio.refuses("f", feature).says("2.tif").err.contains("damaged"));
    }
}
