use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use super::{
    outputs::{claim, outputs_of},
    summary::summary,
};
use crate::{
    commands::{Outcome, WrongUsage, asset_report::AssetReport},
    import::{Halves, Imported, Origin, Request, import},
    media::{Fraction, Matrix, Range},
    pipeline::{Job, publish::Guard},
    report::{Notices, Terminal, printable},
    settings::convert::{Crf, Options, Settings, SoundBitrate, SoundChoice, SourceAlpha},
};

/// Finer than `convert`'s, since the source has been through an encoder once already.
const DEFAULT_CRF: Crf = Crf(Fraction::new_raw(18, 1));

#[derive(clap::Args)]
pub struct Arguments {
    /// A video with colour and mask in one picture, or the colour that goes with --mask
    #[arg(value_name = "SRC")]
    source: PathBuf,
    /// The asset, or its folder [default: beside the source]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Which half is the mask, for a file with no VAP or YYEVA metadata
    #[arg(long, value_name = "NAME", ignore_case = true)]
    layout: Option<Halves>,
    /// A grey video that is the mask
    #[arg(long, value_name = "FILE", conflicts_with = "layout")]
    mask: Option<PathBuf>,
    /// What the colour means; `none` drops the mask [default: the tool's convention, or a guess]
    #[arg(long, value_name = "MODE", ignore_case = true)]
    source_alpha: Option<SourceAlpha>,
    /// The source's YCbCr matrix, if it is untagged or tagged wrongly
    #[arg(long, value_name = "NAME", ignore_case = true)]
    source_matrix: Option<Matrix>,
    /// The source's YCbCr range
    #[arg(long, value_name = "NAME", ignore_case = true)]
    source_range: Option<Range>,
    /// Store the source's sound (keep), another file's, or none [default: keep]
    #[arg(long, value_name = "keep|FILE|none")]
    sound: Option<SoundChoice>,
    /// The most bits a second of sound. AAC-LC within it is copied [default: any; 64k a channel if re-encoded]
    #[arg(long, value_name = "R")]
    sound_bitrate: Option<SoundBitrate>,
    /// Also save the source's sound as a file of its own
    #[arg(long, value_name = "OUT.wav")]
    audio: Option<PathBuf>,
    /// Replace a file in the way even if mfv did not make it
    #[arg(long)]
    force: bool,
    /// Report as JSON
    #[arg(long)]
    json: bool,
    /// Constant quality from 1 (best) to 51 [default: 18]
    #[arg(long, value_name = "N", help_heading = "If it must be re-encoded")]
    crf: Option<Crf>,
}

#[derive(Serialize)]
struct Report<'a> {
    source: String,
    origin: Origin,
    method: &'static str,
    reason: Option<&'a str>,
    #[serde(flatten)]
    notices: &'a Notices,
    asset: AssetReport<'a>,
}

pub fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let wishes = Options {
        sound: arguments.sound.clone(),
        sound_bitrate: arguments.sound_bitrate,
        ..Options::default()
    };
    let mut options = Options { crf: arguments.crf.or(Some(DEFAULT_CRF)), ..wishes.clone() };
    options.clip.source.source_alpha = arguments.source_alpha;
    options.clip.source.source_matrix = arguments.source_matrix;
    options.clip.source.source_range = arguments.source_range;
    let settings = Settings::resolve(&options).map_err(WrongUsage::because)?;
    let source = &arguments.source;
    let output = &outputs_of(std::slice::from_ref(source), &arguments.output, &arguments.audio)?[0];
    let request = Request {
        job: Job { source, output, wav: arguments.audio.as_deref() },
        halves: arguments.layout,
        mask: arguments.mask.as_deref(),
        // `--crf` says how to re-encode, and is no reason to.
        wishes: &Settings::resolve(&wishes)?,
    };
    let inputs = [source].into_iter().chain(&arguments.mask).chain(settings.sound_file());
    let guard = Guard::new(inputs, arguments.force);
    claim(&guard, &request.job)?;
    terminal.catch_interrupts();
    let mut notices = Notices::default();
    let imported = import(&request, &settings, &terminal.progress(source), &mut notices);
    terminal.notices(source, &notices);
    let name = source.display().to_string();
    let Imported { prepared, origin, obstacle } = imported.with_context(|| name.clone())?;
    claim(&guard, &request.job)?;
    let converted = prepared.publish().with_context(|| name.clone())?;
    if arguments.json {
        terminal.print_json(&Report {
            source: name,
            origin,
            method: if obstacle.is_some() { "re-encoded" } else { "rewrapped" },
            reason: obstacle.as_deref(),
            notices: &notices,
            asset: AssetReport::new(output, &converted.asset, converted.bytes)?,
        })?;
    } else if !terminal.is_quiet {
        let how = match obstacle {
            Some(obstacle) => format!("re-encoded: {obstacle}"),
            None => "rewrapped, with its pictures untouched".to_owned(),
        };
        terminal.print(printable(format!("{name}: {origin}, {how}")))?;
        terminal.print(printable(summary(output, &converted)))?;
    }
    Ok(Outcome::Done)
}
