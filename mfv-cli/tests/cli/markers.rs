//! Dividing a rate keeps frame 0, an even cadence, and the time of each marker.

use crate::studio::Studio;

#[test]
fn a_marker_keeps_its_time_when_the_rate_is_divided() {
    let studio = Studio::new();
    studio.film(62, "60", "-c:v qtrle a.mov");
    for source in ["a.mov", "n --fps 60"] {
        for (options, frames) in
            [("", [30, 30, 61]), ("--preset low-end", [15, 15, 30]), ("--max-fps 24", [10, 10, 20])]
        {
            let markers = "--marker count=30 --marker time=0.5s --marker last=61";
            let shown = studio.convert(&format!("{source} {options} {markers}"));
            let placed =
                ["count", "time", "last"].map(|name| shown.asset.metadata().marker(name).unwrap());
            assert_eq!(placed.map(|frame| frame.0), frames, "{source} {options}");
            assert_eq!(shown.numbers()[frames[0] as usize], 30);
            assert!(placed.iter().all(|&frame| shown.asset.samples().is_key_frame(frame)));
        }
    }
    let shown = studio.convert("a.mov --start 10f --max-fps 30 --marker hit=20");
    assert_eq!(shown.numbers()[shown.asset.metadata().marker("hit").unwrap().0 as usize], 30);
    studio.refuses("a.mov --max-fps 30 --marker late=62", "the last frame is 61");
    studio.refuses("a.mov --marker late=2s", "the clip ends at 1.033 s");
    studio.mfv("convert a.mov --marker hit=0.5").fails(2, "hit=0.5s");
}

#[test]
fn a_divided_rate_takes_every_nth_frame_from_the_first() {
    let studio = Studio::new();
    studio.film(13, "60", "-c:v qtrle a.mov");
    assert_eq!(studio.convert("a.mov --max-fps 20").numbers(), [0, 3, 6, 9, 12]);
    assert_eq!(studio.convert("a.mov --max-fps 15").numbers(), [0, 4, 8, 12]);
    assert_eq!(studio.convert("n --max-fps 10").numbers(), [0, 3, 6, 9, 12]);
    assert_eq!(studio.convert("a.mov --fps 20").numbers(), [0, 3, 6, 9]);
    assert_eq!(studio.convert("a.mov --fps 25").numbers(), [0, 2, 5, 7, 10]);

    studio.ffmpeg("-framerate 50 -i n/%d.png -final_delay 8 held.gif");
    let shown = studio.convert("held.gif --max-fps 30");
    assert_eq!((shown.rate().as_str(), shown.numbers()), ("25", vec![0, 2, 4, 6, 8, 10, 12, 12]));
}
