//! EXR, PSD, DDS, JPEG and others, as other programs write them.

use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatSamples, Image, ImageAttributes, IntegerBounds, Layer,
    LayerAttributes, WritableImage,
};
use image::{
    DynamicImage, ExtendedColorType, ImageEncoder, RgbaImage, codecs::jpeg::JpegEncoder, imageops,
};

use crate::{
    squares::{HEIGHT, WIDTH, assert_shows, changed, grey, light, matted, psd, solid, squares},
    studio::{Studio, position_of},
};

/// Each part has a name, the names of its channels in the order of RGBA, and a picture.
fn write_exr(studio: &Studio, parts: &[(&str, &str, RgbaImage)]) {
    let size = (WIDTH as usize, HEIGHT as usize);
    let layers = parts.iter().map(|(name, channels, image)| {
        let named = channels.split(' ').enumerate().filter(|(_, name)| *name != "-");
        let channels = named.map(|(index, name)| {
            let values = image.pixels().map(|pixel| light(pixel.0)[index]).collect();
            AnyChannel::new(name, FlatSamples::F32(values))
        });
        let channels = AnyChannels::sort(channels.collect());
        Layer::new(size, LayerAttributes::named(*name), Encoding::SMALL_LOSSLESS, channels)
    });
    let attributes = ImageAttributes::new(IntegerBounds::from_dimensions(size));
    let image = Image::from_layers(attributes, Vec::from_iter(layers));
    image.write().non_parallel().to_file(studio.path("a.exr")).unwrap();
}

#[test]
fn an_exr_gives_its_finished_picture() {
    let studio = Studio::new();
    let combined = "View.Combined.R View.Combined.G View.Combined.B View.Combined.A";
    for parts in [
        &[("albedo", "R G B", solid(5)), ("rgba", "R G B A", squares(0))][..],
        &[("Diffuse", "Diffuse.R Diffuse.G Diffuse.B", solid(5)), ("View", combined, squares(0))],
        &[
            ("normal", "X Y Z", solid(5)),
            ("fx", "R G B", squares(0)),
            ("alpha", "- - - A", squares(0)),
        ],
    ] {
        write_exr(&studio, parts);
        assert_shows(&studio.convert("a.exr"), &[squares(0)]);
    }
    write_exr(&studio, &[("grey", "Y - - A", grey(0))]);
    assert_shows(&studio.convert("a.exr"), &[grey(0)]);
    write_exr(&studio, &[("left", "R G B", solid(0)), ("right", "R G B", solid(1))]);
    studio.refuses("a.exr", "several pictures (left, right)");
}

#[test]
fn a_psd_loses_photoshops_white_matte_and_only_that() {
    let studio = Studio::new();
    for is_packed in [false, true] {
        studio
            .write("a.psd", psd(&changed(squares(0), |pixel| matted(pixel, 255)), &[], is_packed));
        assert_shows(&studio.convert_saying("a.psd", "matted with white"), &[squares(0)]);
        studio.write("a.psd", psd(&squares(0), &[], is_packed));
        assert_shows(&studio.convert_saying("a.psd", "as straight"), &[squares(0)]);
        studio.edit("a.psd", |bytes| bytes.truncate(bytes.len() - 300));
        studio.refuses("a.psd", "cut short");
    }
    studio.write("a.psd", psd(&squares(0), &[(1057, &[0, 0, 0, 1, 0])], false));
    studio.refuses("a.psd", "Maximize Compatibility");
    studio.edit("a.psd", |bytes| bytes[25] = 9);
    assert!(!studio.refuses("a.psd", "Lab colour").err.contains("damaged"));
}

/// BC7, each block flat: mode 6, with both of its colours the same.
fn bc7(image: &RgbaImage) -> Vec<u8> {
    let mut file = Vec::new();
    dds::header::Header::new_image(WIDTH, HEIGHT, dds::Format::BC7_UNORM).write(&mut file).unwrap();
    for (_, _, pixel) in image.enumerate_pixels().filter(|(x, y, _)| x % 4 == 0 && y % 4 == 0) {
        let mut block = (1_u128 << 6) | ((u128::from(pixel[3] & 1) * 3) << 63);
        for end in 0..8 {
            block |= u128::from(pixel[end / 2] >> 1) << (7 + 7 * end);
        }
        file.extend(block.to_le_bytes());
    }
    file
}

#[test]
fn every_kind_of_still_makes_a_sequence() {
    let studio = Studio::new();
    let frames = [squares(0), squares(1)];
    studio.save("dds/preview.png", &solid(7));
    for (number, image) in frames.iter().enumerate() {
        studio.write(format!("dds/{number}.dds"), bc7(image));
        studio.write(format!("psd/{number}.psd"), psd(image, &[], true));
        // The artwork's own source beside its frames is none of them.
        studio.save(format!("png/{number}.png"), image);
        studio.write(format!("png/take{number}.psd"), psd(&solid(7), &[], true));
    }
    for folder in ["dds", "psd", "png"] {
        assert_shows(&studio.convert(folder), &frames);
    }
    studio.write("png/2.psd", psd(&squares(2), &[], true));
    studio.refuses("png", "2.psd");
    if studio.can_encode("libjxl") {
        studio.write("jxl/notes.txt", "");
        studio.ffmpeg("-i png/%d.png -c:v libjxl -distance 0 jxl/%d.jxl");
        assert_shows(&studio.convert("jxl"), &frames);
    }
}

/// With an Exif block that holds one orientation.
fn jpeg(image: RgbaImage, orientation: u8) -> Vec<u8> {
    let (mut bytes, rgb) = (Vec::new(), DynamicImage::from(image).into_rgb8());
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 95);
    let exif = [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation], &[0; 7]];
    encoder.set_exif_metadata(exif.concat()).unwrap();
    encoder.write_image(&rgb, rgb.width(), rgb.height(), ExtendedColorType::Rgb8).unwrap();
    bytes
}

#[test]
fn each_frame_stands_as_its_own_tag_says() {
    let studio = Studio::new();
    studio.write("f/0.jpg", jpeg(imageops::rotate270(&solid(0)), 6));
    studio.write("f/1.jpg", jpeg(imageops::rotate180(&solid(1)), 3));
    studio.write("f/2.jpg", jpeg(solid(2), 1));
    assert_shows(&studio.convert("f"), &[solid(0), solid(1), solid(2)]);
}

#[test]
fn lossless_av1_is_rgb() {
    let studio = Studio::new();
    if !studio.can_encode("libaom-av1") {
        return;
    }
    studio.save("a.png", &solid(0));
    studio.ffmpeg("-i a.png -vf format=gbrp,extractplanes=r+g+b[r][g][b];[g][b][r]mergeplanes=0x001020:yuv444p,setparams=colorspace=gbr:range=pc -colorspace rgb -c:v libaom-av1 -cpu-used 8 -crf 5 a.ivf");
    assert_shows(&studio.convert("a.ivf"), &[solid(0)]);
}

#[test]
fn a_sound_file_that_cannot_be_read_is_not_called_damaged() {
    let studio = Studio::new();
    let mut arithmetic = jpeg(solid(0), 1);
    let frame_header = position_of(&arithmetic, &[0xff, 0xc0]);
    arithmetic[frame_header + 1] = 0xc9;
    let mut wrapper = crate::squares::bmp(&solid(0), None);
    wrapper[30] = 5;
    for (name, bytes, feature) in [
        ("a.jpg", &arithmetic[..], "arithmetic coding"),
        ("a.bmp", &wrapper, "PNG compression"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\x04CgBI\x50\0\x20\x02", "CgBI"),
        ("a.zip", b"PK\x03\x04\x14\0\0\0", "ZIP archive. Unpack"),
    ] {
        studio.write(name, bytes);
        assert!(!studio.refuses(name, feature).err.contains("damaged"), "{name}");
    }
}
