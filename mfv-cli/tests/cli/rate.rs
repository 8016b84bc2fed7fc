//! The ways to set the rate.

use crate::studio::{Ran, Studio};

fn score(studio: &Studio, source: &str) -> f64 {
    studio.mfv(&format!("compare {source} out.mfv --json")).ok().json()["psnr"].as_f64().unwrap()
}

#[test]
fn quality_finds_the_smallest_file_that_reaches_the_score() {
    let studio = Studio::new();
    let mut sizes = Vec::new();
    for wanted in [30.0, 36.0, 40.0] {
        sizes.push(studio.convert_saying(&format!("@glow --quality {wanted}"), "scores").bytes);
        let got = score(&studio, "@glow");
        assert!((wanted..wanted + 0.15).contains(&got), "{got} for {wanted}");
    }
    assert!(sizes.is_sorted());
}

#[test]
fn max_bytes_finds_the_best_file_that_fits() {
    let studio = Studio::new();
    for most in [20_000, 90_000] {
        let bytes = studio.convert(&format!("@glow --max-bytes {most}")).bytes;
        assert!((most * 95 / 100..=most).contains(&bytes), "{bytes} for {most}");
    }
}

#[test]
fn an_unreachable_goal_names_one_that_can_be_reached() {
    let studio = Studio::new();
    let number_after = |ran: Ran, words: &str| {
        ran.err.split(words).nth(1).unwrap().split(' ').next().unwrap().to_owned()
    };
    let most =
        number_after(studio.refuses("@star --quality 80", "cannot be reached"), "the most is ");
    studio.convert(&format!("@star --quality {most}"));
    assert!(score(&studio, "@star") >= most.parse().unwrap());

    let least =
        number_after(studio.refuses("@star --max-bytes 100", "cannot be reached"), "the least is ");
    assert!(studio.convert(&format!("@star --max-bytes {least}")).bytes <= least.parse().unwrap());
}

#[test]
fn only_one_way_to_set_the_rate_is_taken() {
    Studio::new().mfv("convert @star --crf 20 --max-bytes 1M").fails(2, "cannot be used with");
}

#[test]
fn no_bytes_go_to_the_text_of_x264s_settings() {
    let studio = Studio::new();
    let has_text = |name| studio.read(name).windows(11).any(|bytes| bytes == b"x264 - core");
    studio.film(2, "25", "-c:v libx264 theirs.mp4");
    studio.convert("theirs.mp4");
    assert!(has_text("theirs.mp4") && !has_text("out.mfv"));
}

#[test]
fn a_high_bit_rate_raises_the_level() {
    let studio = Studio::new();
    let level = |crf: u32| {
        studio.convert(&format!("@glow --crf {crf} --preset classic")).asset.stream().level()
    };
    assert!(level(1) > level(40));
}

#[cfg(target_os = "linux")]
#[test]
fn one_core_and_all_cores_give_the_same_bytes() {
    use crate::studio::{FIXTURES, MFV};

    let studio = Studio::new();
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let cores =
        status.split("Cpus_allowed_list:").nth(1).unwrap().split_whitespace().next().unwrap();
    let one = cores.split([',', '-']).next().unwrap();
    studio.ffmpeg(&format!(
        "-i {FIXTURES}/glow/glow_%02d.png -c:v prores_ks -profile:v 4444 glow.mov"
    ));
    for options in [
        "--crf 20",
        "--bitrate 600k",
        "--preset classic --bitrate 600k",
        "--preset small --quality 33",
    ] {
        let bytes = [one, cores].map(|cores| {
            let line = format!("-c {cores} {MFV} convert glow.mov -o {cores}.mfv {options}");
            Ran::of(studio.command("taskset").args(line.split(' '))).ok();
            studio.read(&format!("{cores}.mfv"))
        });
        assert!(bytes[0] == bytes[1], "{options}");
    }
}

#[test]
fn an_empty_canvas_around_an_effect_does_not_flatter_its_score() {
    let studio = Studio::new();
    studio.ffmpeg(&format!(
        "-i {}/star/star_%02d.png -vf pad=1024:768:400:300:color=black@0 -c:v png padded.mov",
        crate::studio::FIXTURES
    ));
    let tight = studio.convert("@star --quality 30").bytes;
    let padded = studio.convert("padded.mov --quality 30").bytes;
    assert!((30.0..30.3).contains(&score(&studio, "padded.mov")));
    assert!(padded * 10 > tight * 8, "{padded} against {tight}");
}

#[test]
fn a_spark_in_one_frame_is_seen_by_the_trials() {
    let studio = Studio::new();
    for frame in 0..30 {
        let mut image = image::RgbaImage::new(256, 256);
        image.put_pixel(201, 200, image::Rgba([if frame == 17 { 255 } else { 0 }; 4]));
        studio.save(format!("f/{frame}.png"), &image);
    }
    assert!(studio.convert("f").premultiplied(17, 201, 200)[3] > 180);
}

#[test]
fn a_fade_lists_no_reference_twice() {
    let studio = Studio::new();
    studio.ffmpeg("-f lavfi -i testsrc2=s=160x120:d=1,fade=in:0:25 -c:v ffv1 fade.mkv");
    for preset in ["default", "classic", "small"] {
        studio.convert(&format!("fade.mkv --preset {preset}"));
        let line = "-i out.mfv -c copy -bsf:v trace_headers -f null -";
        let trace = Ran::of(studio.command("ffmpeg").args(line.split(' '))).ok().err;
        assert!(trace.contains("luma_weight_l0_flag"), "the fade is not weighted");
        // A step of the whole range of frame numbers comes back to the same picture.
        let value = |line: &str| line.rsplit(' ').next().unwrap().parse::<u32>().unwrap();
        let named =
            |name: &'static str| trace.lines().filter(move |line| line.contains(name)).map(value);
        let range = 16 << named("log2_max_frame_num_minus4").next().unwrap();
        assert!(named("abs_diff_pic_num_minus1").all(|step| step + 1 < range), "{preset}");
    }
}
