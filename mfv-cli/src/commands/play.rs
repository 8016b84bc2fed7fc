use std::path::PathBuf;

use anyhow::Result;

use super::{Outcome, WrongUsage};
use crate::{
    pipeline::publish::{Guard, Kind},
    play::{self, Backend, Background, Decoding, View, Viewer},
    report::Terminal,
    settings::convert::{ClipOptions, Options, Settings},
};

#[derive(clap::Args)]
#[command(after_help = "Press H in the window for its keys.")]
pub struct Arguments {
    /// Assets, or anything that `convert` reads. Several are shown in a grid, in step
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// What draws [default: the first that starts]
    #[arg(long, value_name = "NAME")]
    backend: Option<Backend>,
    /// What decodes
    #[arg(long, value_name = "KIND", default_value = "auto")]
    decoder: Decoding,
    /// checker, or a colour as #rrggbb
    #[arg(long, default_value = "checker", value_parser = Background::parse)]
    background: Background,
    /// What to show of each picture
    #[arg(long, default_value = "color")]
    view: View,
    /// Start paused on this frame
    #[arg(long, value_name = "K")]
    frame: Option<u32>,
    /// Leave out a source's sound
    #[arg(long)]
    mute: bool,
    /// Show times, queues, the adapter and the decoders, and print them at the end
    #[arg(long)]
    stats: bool,
    /// Print the statistics at the end as JSON
    #[arg(long)]
    json: bool,
    /// Write one frame at display size over the background as a PNG image, with no window
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// Replace a file in the way even if mfv did not make it
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    clip: ClipOptions,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let clip = Options { clip: arguments.clip.clone(), ..Options::default() };
    let options = play::Options {
        backend: arguments.backend,
        decoder: arguments.decoder,
        background: arguments.background,
        view: arguments.view,
        frame: arguments.frame,
        shows_statistics: arguments.stats,
        is_muted: arguments.mute,
        clip: Settings::resolve(&clip).map_err(WrongUsage::because)?.clip,
    };
    let guard = Guard::new(&arguments.files, arguments.force);
    if let Some(path) = &arguments.screenshot {
        guard.check(path, Kind::Screenshot)?;
    }
    let mut viewer = Viewer::open(&arguments.files, options, terminal)?;
    let report = match &arguments.screenshot {
        Some(path) => play::screenshot(&mut viewer, path, &guard)?,
        None => play::show(&mut viewer)?,
    };
    if arguments.json {
        terminal.print_json(&report)?;
    } else if arguments.stats {
        terminal.print(report.lines().join("\n"))?;
    }
    Ok(Outcome::done_if(!viewer.has_failed))
}
