//! An asset's sound, with a pipe for a sound device.

use std::{
    fs::File,
    io::Read,
    sync::{Arc, Mutex},
    time::Duration,
};

use crate::{
    desktop::Desktop,
    mfv,
    studio::{Ran, Studio},
};

/// 20 frames, and a tone of 350 Hz at 0.5 that fits the loop.
const TONE: &str = "@sound/tone.mfv";
const PIPE: &str =
    r#"pcm.!default { type file file "speaker" format raw slave.pcm { type null } }"#;
/// 20 ms at 48 kHz.
const BLOCK: usize = 960;

/// Keeps the left channel of the latest block.
struct Speaker(Arc<Mutex<Vec<f32>>>);

impl Speaker {
    fn new(studio: &Studio) -> Self {
        Ran::of(studio.command("mkfifo").arg("speaker")).ok();
        let mut pipe = File::options().read(true).write(true).open(studio.path("speaker")).unwrap();
        let latest = Arc::<Mutex<Vec<f32>>>::default();
        let shared = latest.clone();
        std::thread::spawn(move || {
            let mut bytes = [0; BLOCK * 2 * size_of::<f32>()];
            while pipe.read_exact(&mut bytes).is_ok() {
                let left = bytes.as_chunks().0.iter().step_by(2).copied().map(f32::from_ne_bytes);
                *shared.lock().unwrap() = left.collect();
                std::thread::sleep(Duration::from_millis(20));
            }
        });
        Self(latest)
    }

    /// The pitch of a sine of 0.5, to 25 Hz; 0 for silence; `None` for anything else.
    fn pitch(&self) -> Option<u32> {
        let block = self.0.lock().unwrap();
        if block.len() == BLOCK && block.iter().all(|&sample| sample == 0.0) {
            return Some(0);
        }
        // In a sine, each sample times twice the cosine of the step is the sum of its neighbours.
        let sum = |term: fn(&[f32]) -> f32| block.windows(21).map(term).sum::<f32>();
        let power = sum(|it| it[10] * it[10]);
        let cosine = sum(|it| it[10] * (it[0] + it[20])) / (2.0 * power);
        let is_sine =
            block.windows(21).all(|it| (it[0] + it[20] - 2.0 * cosine * it[10]).abs() < 0.02);
        let peak = block.iter().copied().fold(0.0, f32::max);
        let hertz = cosine.acos() / std::f32::consts::TAU * 4800.0;
        (is_sine && (peak - 0.5).abs() < 0.02).then(|| (hertz / 25.0).round() as u32 * 25)
    }
}

fn open<'a>(studio: &'a Studio, arguments: &str) -> Desktop<'a> {
    studio.write("alsa.conf", PIPE);
    let mut player = mfv(studio, &format!("play {arguments} --backend cpu --json"));
    player.env("ALSA_CONFIG_PATH", studio.path("alsa.conf"));
    Desktop::open(studio, player)
}

#[test]
fn an_asset_is_heard_through_speeds_pauses_jumps_and_the_packed_view() {
    let studio = Studio::new();
    let speaker = Speaker::new(&studio);
    let mut desktop = open(&studio, TONE);
    desktop.sees(Some(350), |_| speaker.pitch());
    for (keys, title, pitch) in [
        ("Up", "[playing, 2x]", 700),
        ("Up", "[playing, 4x]", 0),
        ("Down Down Down", "[playing, 0.5x]", 175),
        ("Up r", "[playing, reversed]", 0),
        ("r", "[playing]", 350),
        ("space End p", "[frame 19, packed]", 0),
        ("Home space", "[playing, packed]", 350),
        ("l", "[frame 19, once, packed]", 0),
        ("l space", "[playing, packed]", 350),
    ] {
        desktop.xdotool(&format!("key {keys}"));
        desktop.wait_for_title(title);
        desktop.sees(Some(pitch), |_| speaker.pitch());
    }
    let ran = desktop.quit().ok();
    assert_eq!((&ran.json()["clock"], &*ran.err), (&"sound".into(), ""));
}

#[test]
fn a_short_asset_is_heard_once_in_each_lap_of_a_longer_file() {
    let studio = Studio::new();
    let speaker = Speaker::new(&studio);
    studio.film(15, "10", "-c:v png long.mov");
    let mut desktop = open(&studio, &format!("long.mov {TONE}"));
    for pitch in [350, 0, 350] {
        desktop.sees(Some(pitch), |_| speaker.pitch());
    }
    desktop.xdotool("key l");
    desktop.wait_for_title("[frame 14, once]");
    assert_eq!(desktop.quit().ok().err, "");
}

#[test]
fn an_asset_plays_to_its_end_when_muted_damaged_or_without_a_device() {
    let studio = Studio::new();
    let _speaker = Speaker::new(&studio);
    let mut bytes = std::fs::read(format!("{}/sound/tone.mfv", crate::FIXTURES)).unwrap();
    // This byte is in one of the last packets of sound.
    *bytes.iter_mut().nth_back(699).unwrap() ^= 0xFF;
    studio.write("damaged.mfv", bytes);
    let to_the_end = |mut desktop: Desktop, warning: &str| {
        desktop.xdotool("key space");
        desktop.wait_for_complaint(warning);
        desktop.xdotool("key l");
        desktop.wait_for_title("[frame 19, once]");
        let ran = desktop.quit().ok();
        assert_eq!(ran.err.lines().count(), usize::from(!warning.is_empty()), "{}", ran.err);
        ran.json()["clock"].clone()
    };
    assert_eq!(to_the_end(open(&studio, "damaged.mfv --frame 0 --mute"), ""), "system");
    let warning = "damaged.mfv: playing on without sound";
    assert_eq!(to_the_end(open(&studio, "damaged.mfv --frame 0"), warning), "sound");
    let player = mfv(&studio, &format!("play {TONE} --frame 0 --backend cpu --json"));
    assert_eq!(to_the_end(Desktop::open(&studio, player), "there is no sound device"), "system");
}
