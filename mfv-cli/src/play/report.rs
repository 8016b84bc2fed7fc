//! What `--stats` shows.

use std::time::Duration;

use serde::Serialize;

use super::presenter::Adapter;
use crate::report::printable;

#[derive(Serialize)]
pub struct Report {
    pub adapter: Adapter,
    /// `sound` or `system`.
    pub clock: &'static str,
    pub present: Times,
    pub files: Vec<FileReport>,
}

#[derive(Clone, Default, Serialize)]
pub struct FileReport {
    pub file: String,
    pub decoder: String,
    pub decoder_is_hardware: bool,
    /// Why others were not used.
    pub passed_over: Vec<String>,
    /// For a source: the form in which its frames reach the presenter.
    pub upload_format: Option<&'static str>,
    pub decode: Times,
    pub upload: Times,
    pub queue_depth: usize,
    pub dropped_frames: u64,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Times {
    count: u64,
    mean_ms: f64,
    longest_ms: f64,
}

impl Times {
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
