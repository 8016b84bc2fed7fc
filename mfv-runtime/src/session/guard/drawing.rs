//! The pictures of the guard's clip, before they were encoded. The example `numbered_clips` encodes them.

use mfv_format::Layout;

pub const FRAMES: u32 = 9;

/// The encoded picture as I420: ramps of colour and of alpha that fade in.
///
/// Squares lie over the ramps. They show a picture that is shifted or stretched, and they are costly
/// to code, so that each frame is predicted from others. In one corner they swap every second
/// frame, so that those come from a reference before the latest.
pub fn draw(layout: &Layout, frame: u32) -> Vec<u8> {
    let size = layout.encoded_size();
    let (width, area) = (size.width as usize, size.area() as usize);
    let mut picture = [vec![16; area], vec![128; area / 2]].concat();
    let faded = |zero: i32, value: i32| (zero + value * (frame as i32 + 8) / 16) as u8;
    let square = |x: u32, y: u32, swaps: bool| {
        let swap = if swaps { frame / 2 } else { 0 };
        ((x + 4) / 8 + (y + 4) / 8 + swap) as i32 % 2
    };

    let rect = layout.rgb_rect();
    for y in 0..rect.height {
        for x in 0..rect.width {
            let (column, row) = ((rect.x + x) as usize, (rect.y + y) as usize);
            let across = (x * 128 / rect.width) as i32;
            let down = (y * 128 / rect.height) as i32;
            let swaps = x < rect.width / 2 && y < rect.height / 3;
            picture[row * width + column] = faded(16, 48 + down * 3 / 4 + 64 * square(x, y, swaps));
            let chroma = area + row / 2 * (width / 2) + column / 2;
            picture[chroma] = faded(128, across - 64);
            picture[chroma + area / 4] = faded(128, 64 - down);
        }
    }
    if let Some(rect) = layout.alpha_rect() {
        for y in 0..rect.height {
            for x in 0..rect.width {
                let ramp = (x * 160 / rect.width) as i32;
                let at = (rect.y + y) as usize * width + (rect.x + x) as usize;
                picture[at] = faded(16, 219 - ramp - 48 * square(x, y, false));
            }
        }
    }
    picture
}
