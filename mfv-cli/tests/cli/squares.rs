//! A picture of six flat squares, and image files put together byte by byte.

use image::{Rgba, RgbaImage};

use crate::{shown::Shown, studio::assert_near};

pub const WIDTH: u32 = 96;
pub const HEIGHT: u32 = 64;

/// Three solid colours above; below, a half clear one, a clear one, and a grey that counts frames.
pub fn squares(frame: u8) -> RgbaImage {
    let grey = 40 + 25 * frame;
    RgbaImage::from_fn(WIDTH, HEIGHT, |x, y| {
        Rgba(match (x / 32, y / 32) {
            (0, 0) => [210, 50, 40, 255],
            (1, 0) => [40, 160, 90, 255],
            (_, 0) => [60, 70, 210, 255],
            (0, _) => [240, 190, 30, 128],
            (1, _) => [0; 4],
            _ => [grey, grey, grey, 255],
        })
    })
}

pub fn changed(mut image: RgbaImage, change: impl Fn([u8; 4]) -> [u8; 4]) -> RgbaImage {
    image.pixels_mut().for_each(|pixel| pixel.0 = change(pixel.0));
    image
}

pub fn solid(frame: u8) -> RgbaImage {
    changed(squares(frame), |[red, green, blue, _]| [red, green, blue, 255])
}

pub fn grey(frame: u8) -> RgbaImage {
    changed(squares(frame), |[_, green, _, alpha]| [green, green, green, alpha])
}

/// The colour blended with a grey by its alpha.
pub fn matted([red, green, blue, alpha]: [u8; 4], matte: u8) -> [u8; 4] {
    let blend = |value: u8| {
        let sum = u32::from(value) * u32::from(alpha) + u32::from(matte) * u32::from(255 - alpha);
        ((sum + 127) / 255) as u8
    };
    [blend(red), blend(green), blend(blue), alpha]
}

/// Linear light, premultiplied, as renderers write it.
pub fn light([red, green, blue, alpha]: [u8; 4]) -> [f32; 4] {
    let alpha = f32::from(alpha) / 255.0;
    let linear = |value: u8| mfv_format::srgb_to_linear(f32::from(value) / 255.0) * alpha;
    [linear(red), linear(green), linear(blue), alpha]
}

/// Compares the middle of each square with straight pictures.
#[track_caller]
pub fn assert_shows(shown: &Shown, wanted: &[RgbaImage]) {
    assert_eq!(shown.frames() as usize, wanted.len());
    for (frame, wanted) in (0..).zip(wanted) {
        assert_eq!(shown.size(), [wanted.width(), wanted.height()]);
        for (x, y, pixel) in
            wanted.enumerate_pixels().filter(|(x, y, _)| (x % 32, y % 32) == (16, 16))
        {
            assert_near(shown.premultiplied(frame, x, y), matted(pixel.0, 0), 6);
        }
    }
}

/// A PNG with these chunks before its pixels.
pub fn png_with(image: &RgbaImage, chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header().unwrap();
    for (kind, data) in chunks {
        writer.write_chunk(png::chunk::ChunkType(**kind), data).unwrap();
    }
    writer.write_image_data(image).unwrap();
    drop(writer);
    bytes
}

pub fn blue_first(image: &RgbaImage) -> Vec<u8> {
    image.pixels().flat_map(|pixel| [pixel[2], pixel[1], pixel[0], pixel[3]]).collect()
}

/// 32 bits a pixel, with the plainest header, or with the newest one and a profile.
pub fn bmp(image: &RgbaImage, profile: Option<&[u8]>) -> Vec<u8> {
    let (info, pixels) = (if profile.is_some() { 124 } else { 40 }, blue_first(image));
    let top_down = image.height().wrapping_neg();
    let fields = [0, 0, 14 + info, info, image.width(), top_down, 32 << 16 | 1];
    let mut file = [b"BM", fields.map(u32::to_le_bytes).as_flattened()].concat();
    file.resize(14 + info as usize, 0);
    if let Some(profile) = profile {
        file[70..74].copy_from_slice(b"DEBM");
        let place = [info + pixels.len() as u32, profile.len() as u32];
        file[126..134].copy_from_slice(place.map(u32::to_le_bytes).as_flattened());
    }
    [&file, &pixels, profile.unwrap_or_default()].concat()
}

/// An RGBA Photoshop file. Each row of a packed one ends in a no-op, as ImageMagick's do.
pub fn psd(image: &RgbaImage, resources: &[(u16, &[u8])], is_packed: bool) -> Vec<u8> {
    let counted = |data: &[u8]| [&(data.len() as u32).to_be_bytes(), data].concat();
    let size = [image.height(), image.width()].map(u32::to_be_bytes);
    let resources = resources.iter().flat_map(|(id, data)| {
        [&b"8BIM"[..], &id.to_be_bytes(), &[0, 0], &counted(data), &vec![0; data.len() % 2]]
            .concat()
    });
    let mut file =
        [&b"8BPS\0\x01\0\0\0\0\0\0\0\x04"[..], size.as_flattened(), &[0, 8, 0, 3, 0, 0, 0, 0]]
            .concat();
    file.extend(counted(&Vec::from_iter(resources)));
    file.extend(counted(&counted(&(-1_i16).to_be_bytes())));
    file.extend([0, is_packed.into()]);
    if is_packed {
        file.extend([0, image.width() as u8 + 2].repeat(4 * image.height() as usize));
    }
    for (channel, row) in (0..4).flat_map(|channel| image.rows().map(move |row| (channel, row))) {
        file.extend(is_packed.then_some(image.width() as u8 - 1));
        file.extend(row.map(|pixel| pixel[channel]));
        file.extend(is_packed.then_some(0x80));
    }
    file
}

/// One page of a TIFF: its strips, and tags whose values are all 16 bits.
pub struct Page {
    pub strips: Vec<Vec<u8>>,
    pub tags: Vec<(u16, Vec<u16>)>,
}

impl Page {
    pub fn new(photometric: u16, samples: u16, bits: u16, data: Vec<u8>) -> Self {
        let tags = [
            (256, WIDTH as u16),
            (257, HEIGHT as u16),
            (258, bits),
            (262, photometric),
            (277, samples),
        ];
        Self { strips: vec![data], tags: tags.map(|(tag, value)| (tag, vec![value])).into() }
    }

    pub fn rgba(image: &RgbaImage) -> Self {
        Self::new(2, 4, 8, image.to_vec()).with(338, &[2])
    }

    pub fn with(mut self, tag: u16, values: &[u16]) -> Self {
        self.tags.retain(|(own, _)| *own != tag);
        self.tags.push((tag, values.into()));
        self
    }
}

pub fn tiff(pages: &[Page]) -> Vec<u8> {
    let (mut file, mut link) = (b"II*\0\0\0\0\0".to_vec(), 4);
    for page in pages {
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for strip in &page.strips {
            offsets.extend((file.len() as u32).to_le_bytes());
            lengths.extend((strip.len() as u32).to_le_bytes());
            file.extend(strip);
        }
        let shorts = |values: &[u16]| values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let mut fields = Vec::from_iter(
            page.tags.iter().map(|(tag, values)| (*tag, 3_u16, values.len(), shorts(values))),
        );
        let is_tiled = page.tags.iter().any(|(tag, _)| *tag == 322);
        let [at, length] = if is_tiled { [324, 325] } else { [273, 279] };
        fields
            .extend([(at, 4, page.strips.len(), offsets), (length, 4, page.strips.len(), lengths)]);
        fields.sort();
        let mut table = (fields.len() as u16).to_le_bytes().to_vec();
        for (tag, kind, count, mut value) in fields {
            if value.len() > 4 {
                let at = file.len() as u32;
                file.append(&mut value);
                value.extend(at.to_le_bytes());
            }
            value.resize(4, 0);
            table.extend(
                [
                    &tag.to_le_bytes()[..],
                    &kind.to_le_bytes(),
                    &(count as u32).to_le_bytes(),
                    &value,
                ]
                .concat(),
            );
        }
        let at = file.len() as u32;
        file[link..link + 4].copy_from_slice(&at.to_le_bytes());
        file.extend(table);
        link = file.len();
        file.extend([0; 4]);
    }
    file
}
