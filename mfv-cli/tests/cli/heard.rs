//! Sound whose every moment is unlike any other, and what is heard of it in an asset.

use std::{f64::consts::TAU, ops::Range};

use crate::studio::{Ran, Studio};

/// [`chirp`] in FFmpeg's words.
pub const CHIRP: &str = "0.4*sin(2*PI*(700+400*t)*t)";

/// A rising tone.
pub fn chirp(seconds: f64) -> f64 {
    0.4 * (TAU * (700.0 + 400.0 * seconds) * seconds).sin()
}

/// The arguments of `ffmpeg` for that tone, in mono.
pub fn chirp_input(sample_rate: u32, seconds: f64) -> String {
    format!("-f lavfi -i aevalsrc={CHIRP}:s={sample_rate}:d={seconds}")
}

pub struct Heard {
    pub sample_rate: u32,
    pub channels: Vec<Vec<f64>>,
}

impl Heard {
    fn read(studio: &Studio, name: &str) -> Self {
        let mut wav = hound::WavReader::open(studio.path(name)).unwrap();
        let spec = wav.spec();
        assert_eq!(spec.bits_per_sample, 16);
        let mut channels = vec![Vec::new(); spec.channels.into()];
        for (index, sample) in wav.samples::<i16>().enumerate() {
            channels[index % usize::from(spec.channels)].push(f64::from(sample.unwrap()) / 32768.0);
        }
        Self { sample_rate: spec.sample_rate, channels }
    }

    /// The rate, the channels and the length.
    pub fn shape(&self) -> (u32, usize, usize) {
        (self.sample_rate, self.channels.len(), self.channels[0].len())
    }

    fn samples_in(&self, seconds: Range<f64>) -> Range<usize> {
        let sample = |time: f64| (time * f64::from(self.sample_rate)).round() as usize;
        sample(seconds.start)..sample(seconds.end)
    }

    /// Over `seconds`, the first channel is the chirp from `start` on, and not one sample off.
    #[track_caller]
    pub fn assert_is_chirp(&self, seconds: Range<f64>, start: f64, what: &str) {
        let rate = f64::from(self.sample_rate);
        let range = self.samples_in(seconds.clone());
        let error = |late: i32| {
            let squares = range.clone().map(|at| {
                let time = start + ((at - range.start) as f64 - f64::from(late)) / rate;
                (self.channels[0][at] - chirp(time)).powi(2)
            });
            (squares.sum::<f64>() / range.len() as f64).sqrt()
        };
        let [early, exact, late] = [-1, 0, 1].map(error);
        assert!(
            exact < 0.03 && exact < early && exact < late,
            "{what}, {seconds:?}: an error of {exact}, and of {early} and {late} one sample off"
        );
    }

    pub fn peak(&self, channel: usize, seconds: Range<f64>) -> f64 {
        let samples = &self.channels[channel][self.samples_in(seconds)];
        samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }
}

impl Studio {
    /// Through the runtime.
    #[track_caller]
    pub fn hear(&self, asset: &str) -> Heard {
        self.mfv(&format!("export {asset} -o shown --frames 0 --audio heard.wav")).ok();
        Heard::read(self, "heard.wav")
    }

    #[track_caller]
    pub fn hear_with_ffmpeg(&self, file: &str) -> Heard {
        let line = ["-v", "error", "-nostdin", "-y", "-i", file, "-vn", "ffmpeg.wav"];
        Ran::of(self.command("ffmpeg").args(line)).ok();
        Heard::read(self, "ffmpeg.wav")
    }

    /// A hash of each packet of sound, as FFmpeg finds them.
    pub fn packets_in(&self, file: &str) -> Vec<String> {
        let line = "-v error -select_streams a -show_data_hash md5 -show_entries packet=data_hash";
        let mut ffprobe = self.command("ffprobe");
        let listing = Ran::of(ffprobe.args(line.split(' ')).arg(file)).ok().out;
        listing.lines().filter(|line| line.starts_with("data_hash")).map(str::to_owned).collect()
    }
}
