mod audio;
mod folder;
mod light;

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use mfv_format::{AlphaMode, Asset, FrameIndex, Size, Sound};
use mfv_runtime::{Blending, Budget, Input, PlayerOptions, Runtime};
use rayon::iter::{ParallelBridge, ParallelIterator};
use serde_json::json;

use self::{
    audio::Audio,
    folder::{Folder, image_path},
    light::has_additive_light,
};
use crate::{
    commands::{Outcome, asset_report::open_file, finding::Finding},
    pipeline::publish::Staged,
    report::{Notices, Progress, Terminal, counted, printable},
};

/// Longer than a game would wait: a tool may be reading from a slow disk on a busy machine.
const STALL_DEADLINE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    /// The folder for the images, which are named by frame: 000042.png
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Frames and ranges such as 7,3,10-20, sought in the order given [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = Span::parse)]
    frames: Vec<Span>,
    /// Also write the whole sound, as the runtime plays it
    #[arg(long, value_name = "OUT.wav")]
    audio: Option<PathBuf>,
    /// Replace files in the way even if mfv did not make them
    #[arg(long)]
    force: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

/// Both ends are included. It runs backwards if `last` is the lesser.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    last: u32,
}

impl Span {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let frame = |text: &str| {
            text.trim().parse().or(Err("expected a frame such as 7, or a range such as 10-20"))
        };
        Ok(Self { first: frame(first)?, last: frame(last)? })
    }

    fn frames(self) -> impl Iterator<Item = u32> {
        let Self { first, last } = self;
        (0..=first.abs_diff(last))
            .map(move |step| if first < last { first + step } else { first - step })
    }
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let Arguments { file, output, .. } = arguments;
    terminal.catch_interrupts();
    let mut notices = Notices::default();
    let exported = export(arguments, &terminal.progress(file), &mut notices);
    terminal.notices(file, &notices);
    let Exported { frames, size, decoder, sound } =
        exported.with_context(|| file.display().to_string())?;
    let audio = arguments.audio.as_ref().zip(sound);
    if arguments.json {
        let entry = |&frame: &u32| json!({ "frame": frame, "file": image_path(output, frame).display().to_string() });
        let mut report = json!({
            "file": file.display().to_string(),
            "size": <[u32; 2]>::from(size),
            "decoder": decoder,
            "frames": Vec::from_iter(frames.iter().map(entry)),
            "notes": notices.notes,
            "warnings": notices.warnings,
        });
        if let Some((path, sound)) = audio {
            report["audio"] = json!({
                "file": path.display().to_string(),
                "sample_rate": sound.sample_rate(),
                "channels": sound.channels(),
                "samples": sound.samples(),
            });
        }
        terminal.print_json(&report)?;
    } else if !terminal.is_quiet {
        let count = counted(frames.len(), "frame");
        terminal.print(printable(format_args!("{}: {count} at {size}", output.display())))?;
        if let Some((path, sound)) = audio {
            let (samples, format) = (sound.samples(), sound.format());
            terminal.print(printable(format_args!(
                "{}: {samples} samples of {format}",
                path.display()
            )))?;
        }
    }
    Ok(Outcome::Done)
}

struct Exported {
    frames: Vec<u32>,
    size: Size,
    decoder: Option<&'static str>,
    sound: Option<Sound>,
}

fn export(
    arguments: &Arguments,
    progress: &dyn Progress,
    notices: &mut Notices,
) -> Result<Exported> {
    let open = || {
        let file = open_file(&arguments.file)?;
        Ok((Asset::open(&file)?, file.metadata()?.len(), file))
    };
    let (asset, length, file) =
        open().map_err(|error: mfv_format::Error| anyhow!("{}", Finding::from(error)))?;
    let frames = frames_to_export(&arguments.frames, asset.metadata().timeline().last_frame().0)?;
    let layout = asset.metadata().layout();
    let size = layout.display_size();
    let mut audio = None;
    if let Some(path) = &arguments.audio {
        let claimed = Audio::claim(path, &arguments.file, &asset, arguments.force)?;
        claimed.check_is_no_frame(&arguments.output, &frames)?;
        audio = Some(claimed);
    }
    let folder = Folder::claim(&arguments.output, &arguments.file, &frames, arguments.force)?;
    let wav = audio.as_ref().map(|audio| audio.stage(&file, &asset, progress)).transpose()?;

    let runtime = Runtime::new(Budget::UNLIMITED)?;
    let start = |blending| {
        let mut options = PlayerOptions::default();
        options.stall_deadline = STALL_DEADLINE;
        let (player, output) = runtime.cpu_player(blending, options);
        player.open(Input::file_range(file.try_clone()?, 0, length))?;
        anyhow::Ok((player, output))
    };
    let (player, mut output) = start(Blending::Straight)?;
    // What the images lose shows only in the premultiplied picture.
    let mut witness = match layout.alpha_mode() {
        AlphaMode::Premultiplied => Some(start(Blending::Gamma)?),
        AlphaMode::Straight | AlphaMode::Opaque => None,
    };
    let mut lit_frame = None;
    progress.start("exporting", frames.len() as u32);
    let damaged = |error| anyhow!("{error}. Check it with `mfv validate --deep`");
    let pictures = frames.iter().map(|&frame| {
        let seek = player.seek(FrameIndex(frame));
        if let Some((player, output)) = &mut witness {
            let image = output.wait_for(player.seek(FrameIndex(frame)), Duration::MAX);
            if has_additive_light(asset.metadata(), image.map_err(damaged)?.pixels()) {
                lit_frame = Some(frame);
                witness = None;
            }
        }
        let image = output.wait_for(seek, Duration::MAX).map_err(damaged)?;
        Ok((frame, image.pixels().to_vec()))
    });
    pictures.par_bridge().try_for_each(|picture: Result<_>| {
        let (frame, pixels) = picture?;
        folder.stage(frame, as_png(size, &pixels)?)?;
        anyhow::Ok(progress.advance(1)?)
    })?;
    audio.as_ref().map_or(Ok(()), Audio::check)?;
    folder.publish()?;
    wav.map_or(Ok(()), Staged::publish)?;
    if arguments.frames.is_empty() {
        folder.clear_stale(notices)?;
    }
    if let Some(frame) = lit_frame {
        notices.warn(format!(
            "additive light is lost: frame {frame} has colour brighter than its alpha, which a PNG \
             with straight alpha cannot hold. `mfv play --screenshot` shows it over a background"
        ));
    }
    drop(folder);
    let decoder = player.statistics().decoder.map(|decoder| decoder.name);
    Ok(Exported { frames, size, decoder, sound: asset.metadata().sound() })
}

/// In the order given, each once.
fn frames_to_export(spans: &[Span], last: u32) -> Result<Vec<u32>> {
    let Some(highest) = spans.iter().map(|span| span.first.max(span.last)).max() else {
        return Ok(Vec::from_iter(0..=last));
    };
    ensure!(highest <= last, "there is no frame {highest}. Give --frames from 0 to {last}");
    let mut seen = BTreeSet::new();
    Ok(spans.iter().flat_map(|span| span.frames()).filter(|&frame| seen.insert(frame)).collect())
}

fn as_png(size: Size, pixels: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.width, size.height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}
