//! What a pull takes, and what sound adds to the CPU time of a playing clip. The mixer pulls in real
//! time, so its caches are as cold as a game's.

use std::{
    fs::{self, File},
    hint::black_box,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use mfv_format::{Asset, inject};
use mfv_runtime::{Blending, Budget, FrameIndex, Loop, Runtime, Sound, SoundFormat, SoundReader};

use crate::{DECODERS, PATIENCE, clip::Clips, cpu_time, milliseconds, open, percentile, report};

/// Samples of each of two channels.
const PULL_LENGTH: usize = 512;
const PULLS: u32 = 4000;

pub fn section(_: &Clips) -> bool {
    let clip = make_clip();
    let bare = bare_decoding(&clip);
    let cases =
        [("as stored", 48_000, 1.0), ("to 44.1 kHz", 44_100, 1.0), ("speed 2", 48_000, 2.0)];
    let results = cases.map(|(name, rate, speed)| {
        let Measured { mut pulls, copies, worker_share, elapsed } = measure(&clip, rate, speed);
        pulls.drain(..10);
        let [typical, slow] = [0.5, 0.999].map(|share| percentile(pulls.iter().copied(), share));
        let pull_share = pulls.iter().sum::<f64>() / 1e6 / elapsed;
        let share = worker_share + pull_share;
        let pull = format!("{name}: a pull takes {slow:.1} µs at the 99.9th percentile (under 20)");
        let warm = back_to_back(&clip, rate, speed);
        let warm = [0.5, 0.999].map(|share| percentile(warm.iter().copied(), share));
        let warm = format!("with warm caches {:.1}, median {:.1}", warm[1], warm[0]);
        let copy = [0.5, 0.999].map(|share| percentile(copies.iter().copied(), share));
        let copy = format!("a plain copy {:.1}, median {:.1}", copy[1], copy[0]);
        let cpu = format!("{name}: {:.2}% of a core (under 1)", 100.0 * share);
        let parts = format!(
            "{:.2}% in pulls; {:.2} of bare decoding",
            100.0 * pull_share,
            share / (bare * speed)
        );
        report(slow < 20.0, format!("{pull}; median {typical:.1}; {warm}; {copy}"))
            & report(share < 0.01, format!("{cpu}; {parts}"))
    });
    results == [true; 3]
}

struct Measured {
    /// In microseconds.
    pulls: Vec<f64>,
    /// The peer: the same for copying as many samples out of a second of them.
    copies: Vec<f64>,
    worker_share: f64,
    /// In seconds.
    elapsed: f64,
}

fn measure(clip: &Path, rate: u32, speed: f64) -> Measured {
    let (player, mut output) = open(clip, DECODERS[0], Blending::Gamma);
    let sound = player.sound();
    player.set_loop(Loop::Whole);
    player.set_speed(speed);
    output.wait_for(player.seek(FrameIndex(0)), PATIENCE).unwrap();
    player.play();
    let began = Instant::now();
    let mixer = thread::spawn(move || mix(sound, SoundFormat::new(rate, 2).unwrap()));
    while !mixer.is_finished() {
        output.render();
        thread::sleep(Duration::from_millis(16));
    }
    let elapsed = began.elapsed().as_secs_f64();
    let worker_share = cpu_time("mfv-sound") / 1e9 / elapsed;
    assert!(worker_share > 0.0, "a thread's CPU time is read on Linux only");
    assert_eq!(player.statistics().sound_underruns, 0);
    let [pulls, copies] = mixer.join().unwrap();
    Measured { pulls, copies, worker_share, elapsed }
}

/// The times of the pulls, and of a copy halfway between each two.
fn mix(mut sound: Sound, format: SoundFormat) -> [Vec<f64>; 2] {
    let period = Duration::from_secs(PULL_LENGTH as u64) / format.sample_rate();
    let mut samples = [0.0; 2 * PULL_LENGTH];
    let mut times = Vec::with_capacity(PULLS as usize);
    let mut copies = times.clone();
    let stored = vec![[0.5; 2 * PULL_LENGTH]; 100];
    let mut audible = 0;
    let began = Instant::now();
    for pull in 0..PULLS {
        thread::sleep((began + pull * period).saturating_duration_since(Instant::now()));
        times.push(1e3 * milliseconds(|| sound.pull(&mut samples, format, 2 * period)));
        audible += u32::from(samples.iter().any(|&sample| sample != 0.0));

        let halfway = began + pull * period + period / 2;
        thread::sleep(halfway.saturating_duration_since(Instant::now()));
        let block = &stored[pull as usize % stored.len()];
        copies.push(1e3 * milliseconds(|| black_box(&mut samples).copy_from_slice(block)));
    }
    assert!(audible > PULLS - 50, "only {audible} pulls had sound");
    [times, copies]
}

/// The times of pulls in virtual time, with no sleep between them.
fn back_to_back(clip: &Path, rate: u32, speed: f64) -> Vec<f64> {
    let (runtime, mut driver) = Runtime::polled(Budget::default());
    let (player, mut output) = runtime.cpu_player(Blending::Gamma, Default::default());
    let mut sound = player.sound();
    player.open(clip).unwrap();
    player.set_loop(Loop::Whole);
    player.set_speed(speed);
    player.play();
    let format = SoundFormat::new(rate, 2).unwrap();
    let period = Duration::from_secs(PULL_LENGTH as u64) / rate;
    let mut samples = [0.0; 2 * PULL_LENGTH];
    let mut times = Vec::new();
    for pull in 0..5 * PULLS {
        driver.poll(pull * period);
        if pull < 10 {
            output.render();
        }
        let time = milliseconds(|| sound.pull(&mut samples, format, 2 * period));
        if samples.iter().any(|&sample| sample != 0.0) {
            times.push(1e3 * time);
        }
    }
    assert!(times.len() > 5 * PULLS as usize - 50);
    times
}

/// The share of a core that decoding alone takes, with no player.
fn bare_decoding(clip: &Path) -> f64 {
    let bytes = fs::read(clip).unwrap();
    let asset = Asset::open(&bytes).unwrap();
    let times = [(); 9].map(|()| {
        let mut reader = SoundReader::new(&asset, &bytes).unwrap().unwrap();
        milliseconds(|| while reader.read().unwrap().is_some() {})
    });
    percentile(times, 0.5) / 1e3 / asset.metadata().timeline().duration().as_secs_f64()
}

/// Ten seconds of a small picture, with stereo noise at 128 kbit/s.
fn make_clip() -> PathBuf {
    let video = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/numbered/25-p.mfv");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let mp4 = folder.join("runtime-bench-sound.mp4");
    let noise = "anoisesrc=d=10:c=pink:seed=1[l];anoisesrc=d=10:c=pink:seed=2[r];[l][r]amerge[a]";
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-y", "-i"]).arg(&video).args(["-filter_complex", noise]);
    ffmpeg.args("-map 0:v -map [a] -c:v copy -c:a aac -b:a 128k".split(' ')).arg(&mp4);
    assert!(ffmpeg.status().expect("the benchmark needs the ffmpeg command").success());

    let asset = Asset::open(&File::open(video).unwrap()).unwrap();
    let metadata = asset.metadata().clone().with_sound(48_000, 2, 1024).unwrap();
    let path = mp4.with_extension("mfv");
    inject(&File::open(mp4).unwrap(), &metadata, &mut File::create(&path).unwrap()).unwrap();
    path
}
