//! What `--stats` shows.

use std::{fmt, time::Duration};

use serde::Serialize;

use crate::{options::Backend, printable::printable};

/// How drawing and decoding have gone.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Report {
    /// What draws.
    pub adapter: Adapter,
    /// What keeps time: `sound` or `system`.
    pub clock: &'static str,
    /// Drawing the window and handing it over, with any wait for the screen.
    pub present: Times,
    /// One for each open file.
    pub files: Vec<FileReport>,
}

/// A graphics card, or what stands in for one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Adapter {
    /// The API that it is used through.
    pub backend: Backend,
    /// Its name.
    pub name: String,
    /// Its driver and version, where the API tells them.
    pub driver: String,
    /// Whether the CPU does its work.
    pub is_software: bool,
    /// Why the CPU unpacks the frames that this adapter draws, if it does.
    pub cpu_unpacking: Option<String>,
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_software { ", a software rasteriser" } else { "" };
        let unpacking = if self.cpu_unpacking.is_some() { ", unpacking on the CPU" } else { "" };
        write!(f, "{}: {}{kind}{unpacking}", self.backend, self.name)
    }
}

/// How one feed has done.
#[derive(Clone, Default, Serialize)]
pub struct FileReport {
    /// The path that was opened.
    pub file: String,
    /// The decoder's name.
    pub decoder: String,
    /// Whether that is a hardware decoder.
    pub decoder_is_hardware: bool,
    /// Why others were not used.
    pub passed_over: Vec<String>,
    /// For a feed that uploads its own frames: their [format](crate::Still::format_name).
    pub upload_format: Option<&'static str>,
    /// Reading and decoding a frame.
    pub decode: Times,
    /// Putting a frame in a texture.
    pub upload: Times,
    /// How many frames are decoded ahead.
    pub queue_depth: usize,
    /// How many frames playing has passed without showing.
    pub dropped_frames: u64,
}

/// How often something was done, and how long it took.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Times {
    count: u64,
    mean_ms: f64,
    longest_ms: f64,
}

impl Times {
    /// Counts one more.
    pub fn record(&mut self, time: Duration) {
        self.count += 1;
        self.mean_ms += (milliseconds(time) - self.mean_ms) / self.count as f64;
        self.longest_ms = self.longest_ms.max(milliseconds(time));
    }

    fn line(self, label: &str) -> String {
        format!("  {label:<9}{:.2} ms, at most {:.2}", self.mean_ms, self.longest_ms)
    }
}

impl From<mfv_runtime::Timing> for Times {
    fn from(timing: mfv_runtime::Timing) -> Self {
        let [mean_ms, longest_ms] = [timing.mean(), timing.longest].map(milliseconds);
        Self { count: timing.count, mean_ms, longest_ms }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl Report {
    /// The report as text.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![
            self.adapter.to_string(),
            self.present.line("present"),
            format!("  clock    {}", self.clock),
        ];
        for file in &self.files {
            let kind = if file.decoder_is_hardware { "hardware" } else { "software" };
            let format = file.upload_format.as_ref().map(|format| format!(", as {format}"));
            lines.push(printable(&file.file));
            lines.push(format!("  decoder  {} ({kind})", file.decoder));
            lines.extend(file.passed_over.iter().map(|other| format!("           not {other}")));
            lines.extend([
                file.decode.line("decode"),
                file.upload.line("upload") + &format.unwrap_or_default(),
                format!("  frames   {} queued, {} dropped", file.queue_depth, file.dropped_frames),
            ]);
        }
        lines
    }
}
