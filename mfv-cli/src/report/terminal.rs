//! Everything that reaches the user: results on stdout, and all else on stderr.

use std::{
    fmt::Display,
    io::{ErrorKind, Write},
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;

use super::{
    notices::Notices,
    progress::{Interrupted, Progress},
    words::printable,
};

pub const INTERRUPTED_STATUS: u8 = 130;

/// How long work gets to notice an interrupt. Scanning a source never does, and has nothing to tidy.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(2);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    pub is_quiet: bool,
}

impl Terminal {
    /// Lets work stop at its next frame and tidy up. Work that does not is ended.
    #[cfg(feature = "convert")]
    pub fn catch_interrupts(&self) {
        // Without a handler a signal ends the process at once, which also leaves no partial output.
        let _ = ctrlc::set_handler(|| {
            IS_INTERRUPTED.store(true, Ordering::Relaxed);
            std::thread::sleep(PATIENCE);
            say("error", AnsiColor::Red, Interrupted);
            std::process::exit(INTERRUPTED_STATUS.into());
        });
    }

    pub fn print(&self, text: impl Display) -> Result<()> {
        match writeln!(std::io::stdout(), "{text}") {
            // The reader, such as `head`, has all that it wants.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.context("cannot write to standard output"),
        }
    }

    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        self.print(serde_json::to_string_pretty(value)?)
    }

    pub fn error(&self, message: impl Display) {
        say("error", AnsiColor::Red, message);
    }

    pub fn note(&self, message: impl Display) {
        if !self.is_quiet {
            say("note", AnsiColor::Cyan, message);
        }
    }

    pub fn warn(&self, message: impl Display) {
        say("warning", AnsiColor::Yellow, message);
    }

    /// `--quiet` keeps the warnings.
    pub fn notices(&self, file: &Path, notices: &Notices) {
        for note in &notices.notes {
            self.note(format_args!("{}: {note}", file.display()));
        }
        for warning in &notices.warnings {
            self.warn(format_args!("{}: {warning}", file.display()));
        }
    }

    /// A bar that shows only on a terminal, and vanishes when dropped.
    pub fn progress(&self, file: &Path) -> Bar {
        let bar = if self.is_quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        if let Ok(style) =
            ProgressStyle::with_template("{prefix:.bold} {msg} {wide_bar} {pos}/{len}, {eta} left")
        {
            bar.set_style(style);
        }
        let name = file.file_name().unwrap_or(file.as_os_str());
        Bar(bar
            .with_prefix(printable(name.display()))
            .with_finish(indicatif::ProgressFinish::AndClear))
    }

    pub fn board(&self) -> Board<'_> {
        let target =
            if self.is_quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        Board { terminal: self, bars: MultiProgress::with_draw_target(target) }
    }
}

/// Several bars at once, the first at the bottom.
pub struct Board<'a> {
    terminal: &'a Terminal,
    bars: MultiProgress,
}

impl Board<'_> {
    pub fn progress(&self, file: &Path) -> Bar {
        Bar(self.bars.insert(0, self.terminal.progress(file).0))
    }

    /// Takes the bars away while `speak` writes. One thread speaks at a time.
    pub fn aside<T>(&self, speak: impl FnOnce() -> T) -> T {
        self.bars.suspend(speak)
    }
}

pub fn check_interrupt() -> Result<(), Interrupted> {
    if IS_INTERRUPTED.load(Ordering::Relaxed) { Err(Interrupted) } else { Ok(()) }
}

fn say(label: &str, color: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    // With stderr gone there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(message));
}

pub struct Bar(ProgressBar);

impl Progress for Bar {
    fn start(&self, activity: &'static str, frames: u32) {
        self.0.set_length(frames.into());
        self.0.reset();
        self.0.set_message(activity);
    }

    fn advance(&self, frames: u32) -> Result<(), Interrupted> {
        self.0.inc(frames.into());
        check_interrupt()
    }
}
