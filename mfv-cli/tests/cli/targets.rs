//! Limits and targets are met, or missed with the reason, and early.

use image::{Rgba, RgbaImage};

use crate::studio::Studio;

#[test]
fn a_bit_rate_that_fits_the_target_is_not_refused() {
    let studio = Studio::new();
    for options in ["--bitrate 8M --target low-end", "--bitrate 32M --target mobile"] {
        studio.convert(&format!("@glow {options}"));
        studio.mfv(&format!("validate out.mfv {}", options.split_at(13).1)).ok();
    }
    studio.ffmpeg("-f lavfi -i color=s=640x480:d=1,noise=alls=100:allf=t -c:v rawvideo noise.nut");
    studio.refuses("noise.nut --bitrate 60M --target low-end --effort veryfast", "Lower --bitrate");
}

#[test]
fn a_canvas_past_the_limit_is_refused_before_the_frames_are_decoded() {
    let studio = Studio::new();
    let wide = RgbaImage::from_pixel(1400, 16, Rgba([10, 20, 30, 200]));
    (0..40).for_each(|frame| studio.save(format!("f/{frame}.png"), &wide));
    // Decoding would meet this first.
    studio.edit("f/30.png", |bytes| bytes.truncate(bytes.len() - 30));
    studio.refuses("f", "at frame 30");
    for options in ["", "--no-trim", "--source-alpha none --quality 40"] {
        studio.refuses(&format!("f --target low-end {options}"), "past the low-end target");
    }
    let mut spark = RgbaImage::new(1400, 16);
    spark.put_pixel(700, 8, Rgba([255; 4]));
    studio.save("spark.png", &spark);
    assert_eq!(studio.convert("spark.png --target low-end").size(), [1400, 16]);
}

#[test]
fn a_warning_names_every_target_that_is_missed() {
    let studio = Studio::new();
    for (width, missed) in
        [(2000, "targets mobile, low-end."), (4200, "targets desktop, mobile, low-end.")]
    {
        studio.save("wide.png", &RgbaImage::from_pixel(width, 16, Rgba([10, 20, 30, 255])));
        studio.convert_saying("wide.png", missed);
        studio.mfv("probe wide.png").ok().says(missed);
    }
}
