//! The structural similarity index of two grey pictures, in 8×8 windows that overlap by half.

use image::GrayImage;

const STEP: usize = 4;
const WINDOW_PIXELS: f64 = (4 * STEP * STEP) as f64;
/// The usual constants, which keep dark and flat windows from dividing by nothing.
const MEAN_FLOOR: f64 = (0.01 * 255.0) * (0.01 * 255.0);
const VARIANCE_FLOOR: f64 = (0.03 * 255.0) * (0.03 * 255.0);

/// Of each picture's values, of both pictures' squares, and of their products.
type Sums = [u32; 4];

/// The pictures are of one size.
pub(super) fn ssim(first: GrayImage, second: GrayImage) -> f64 {
    let [first, second] = [first, second].map(at_least_a_window);
    let width = first.width() as usize;
    let bands = first.chunks_exact(STEP * width).zip(second.chunks_exact(STEP * width));
    let (mut above, mut total, mut windows) = (Vec::new(), 0.0, 0);
    for (first, second) in bands {
        let mut blocks = vec![Sums::default(); width / STEP];
        for (first, second) in first.chunks(width).zip(second.chunks(width)) {
            for (x, (&a, &b)) in first.iter().zip(second).enumerate().take(width / STEP * STEP) {
                let (a, b) = (u32::from(a), u32::from(b));
                blocks[x / STEP] = add(blocks[x / STEP], [a, b, a * a + b * b, a * b]);
            }
        }
        for (upper, lower) in above.windows(2).zip(blocks.windows(2)) {
            total += of_window(upper.iter().chain(lower).copied().fold(Sums::default(), add));
            windows += 1;
        }
        above = blocks;
    }
    total / f64::from(windows)
}

fn at_least_a_window(picture: GrayImage) -> GrayImage {
    const SIDE: u32 = 2 * STEP as u32;
    let (width, height) = picture.dimensions();
    if width.min(height) >= SIDE {
        return picture;
    }
    GrayImage::from_fn(width.max(SIDE), height.max(SIDE), |x, y| {
        picture[(x.min(width - 1), y.min(height - 1))]
    })
}

fn add(first: Sums, second: Sums) -> Sums {
    std::array::from_fn(|index| first[index] + second[index])
}

fn of_window(sums: Sums) -> f64 {
    let [a, b, squares, products] = sums.map(|sum| f64::from(sum) / WINDOW_PIXELS);
    let (variances, covariance) = (squares - a * a - b * b, products - a * b);
    (2.0 * a * b + MEAN_FLOOR) / (a * a + b * b + MEAN_FLOOR) * (2.0 * covariance + VARIANCE_FLOOR)
        / (variances + VARIANCE_FLOOR)
}
