//! The options of `convert`. This one definition serves the command line and presets.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use mfv_format::{Profile, Rect};

use super::{
    Rate,
    values::{self, CanvasSize, MarkerAt, Scale},
};
use crate::{
    media::{Alpha, Fraction, Matrix, Primaries, Range, Transfer},
    settings::{
        numbers::{Moment, parse_bytes, parse_gop},
        target::Target,
    },
};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading the source")]
pub struct SourceOptions {
    /// The video stream, by the number that `mfv probe` shows [default: the first real one]
    #[arg(long, value_name = "N")]
    pub stream: Option<usize>,
    /// What the source's colour means; `none` drops its alpha [default: what the file or its pixels say]
    #[arg(long, value_name = "MODE", ignore_case = true)]
    pub source_alpha: Option<SourceAlpha>,
    /// The source's YCbCr matrix, if it is untagged or tagged wrongly
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub source_matrix: Option<Matrix>,
    /// The source's YCbCr range
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub source_range: Option<Range>,
    /// The source's transfer curve
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub source_transfer: Option<Transfer>,
    /// The source's primaries
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub source_primaries: Option<Primaries>,
}

// What makes a source into a clip. `compare` takes these too.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Time and canvas")]
pub struct ClipOptions {
    /// Frames a second; 29.97 means 30000/1001 [default: the source's; 30 for images]
    #[arg(long, value_name = "N[/D]", value_parser = values::parse_fps)]
    pub fps: Option<Fraction>,
    /// Divide a faster source's rate until it is at most this
    #[arg(long, value_name = "N[/D]", value_parser = values::parse_fps)]
    pub max_fps: Option<Fraction>,
    /// Start here in the source: seconds (1.5, 00:01.5) or a frame from 0 (45f)
    #[arg(long, value_name = "T", value_parser = values::parse_moment)]
    pub start: Option<Moment>,
    /// Stop before this
    #[arg(long, value_name = "T", value_parser = values::parse_moment)]
    pub end: Option<Moment>,
    /// Keep this part of the upright picture
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::parse_crop)]
    pub crop: Option<Rect>,
    /// Fit the picture inside this canvas, centred; Wx or xH keeps the aspect
    #[arg(long, value_name = "WxH", value_parser = values::parse_size)]
    pub size: Option<CanvasSize>,
    #[command(flatten)]
    pub source: SourceOptions,
}

#[derive(Args, Clone, Debug, Default)]
pub struct Options {
    /// default, classic, small, scrub, mobile, low-end, or a TOML file. Options override it
    #[arg(long, value_name = "NAME|FILE")]
    pub preset: Option<PathBuf>,

    /// Name a frame (loop=45) or a time (hit=0.5s), and put a key frame on it; may be repeated
    #[arg(long, value_name = "NAME=FRAME", value_parser = values::parse_marker, help_heading = "Time and canvas")]
    pub marker: Vec<MarkerAt>,

    /// What the asset stores; `keep` is what the source means
    #[arg(long, value_name = "MODE", ignore_case = true, help_heading = "Packing")]
    pub store: Option<Store>,
    /// Resolution of the mask, up to 1
    #[arg(long, value_name = "S|auto", value_parser = values::parse_scale_or_auto, help_heading = "Packing")]
    pub alpha_scale: Option<Scale>,
    /// Resolution of the colour, up to 1
    #[arg(long, value_name = "S", value_parser = values::parse_scale, help_heading = "Packing")]
    pub rgb_scale: Option<f64>,
    /// Keep borders that are always clear
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, help_heading = "Packing")]
    pub no_trim: Option<bool>,
    /// How pixels are laid out and prepared
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = "Packing")]
    pub packing: Option<Packing>,
    /// Refuse a result that this class of decoder cannot play
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = "Packing")]
    pub target: Option<Target>,
    /// Lower the stored resolution to meet the target, keeping the display size
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, help_heading = "Packing")]
    pub fit: Option<bool>,

    /// Constant quality from 1 (best) to 51 [default: 23]
    #[arg(long, value_name = "N", value_parser = values::parse_crf, group = "rate", help_heading = "Encoding")]
    pub crf: Option<f32>,
    /// Average bits a second, such as 2M or 800k
    #[arg(long, value_name = "R", value_parser = values::parse_bitrate, group = "rate", help_heading = "Encoding")]
    pub bitrate: Option<u64>,
    /// The smallest file whose composite PSNR (see `mfv compare`) is at least this: 30 is fair, 35 good
    #[arg(long, value_name = "DB", value_parser = values::parse_quality, group = "rate", help_heading = "Encoding")]
    pub quality: Option<f64>,
    /// The best file of at most this size, such as 500k or 2MiB
    #[arg(long, value_name = "N", value_parser = parse_bytes, group = "rate", help_heading = "Encoding")]
    pub max_bytes: Option<u64>,
    /// Key-frame interval in frames (30) or seconds (2s) [default: 1s]
    #[arg(long, value_name = "N", value_parser = parse_gop, help_heading = "Encoding")]
    pub gop: Option<Moment>,
    /// H.264 profile
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = "Encoding")]
    pub profile: Option<ProfileName>,
    /// The most B-frames in a row: fewer bytes, more decoder delay
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(..=16), help_heading = "Encoding")]
    pub b_frames: Option<u8>,
    /// How long the encoder looks for savings
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = "Encoding")]
    pub effort: Option<Effort>,
    /// Encoder threads. The bytes depend on this, never on the machine [default: 3]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=64), help_heading = "Encoding")]
    pub threads: Option<u8>,

    #[command(flatten)]
    pub clip: ClipOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum SourceAlpha {
    Straight,
    Premultiplied,
    WhiteMatte,
    None,
}

impl From<SourceAlpha> for Alpha {
    fn from(alpha: SourceAlpha) -> Self {
        match alpha {
            SourceAlpha::Straight | SourceAlpha::WhiteMatte => Self::Straight,
            SourceAlpha::Premultiplied => Self::Premultiplied,
            SourceAlpha::None => Self::Opaque,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Store {
    Keep,
    Straight,
    Premultiplied,
    Auto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Packing {
    Tuned,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ProfileName {
    Baseline,
    Main,
    High,
}

impl From<ProfileName> for Profile {
    fn from(name: ProfileName) -> Self {
        match name {
            ProfileName::Baseline => Self::Baseline,
            ProfileName::Main => Self::Main,
            ProfileName::High => Self::High,
        }
    }
}

/// Named as x264's presets are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Effort {
    Veryfast,
    Fast,
    Medium,
    Slow,
    Slower,
    Veryslow,
}

macro_rules! fill_from {
    ($own:expr, $base:expr, [$($field:ident),*]) => {
        $($own.$field = $own.$field.or($base.$field);)*
    };
}

impl Options {
    pub(super) fn rate(&self) -> Option<Rate> {
        let goal = self.quality.map(Rate::Quality).or(self.max_bytes.map(Rate::MaxBytes));
        self.crf.map(Rate::Crf).or(self.bitrate.map(Rate::BitsPerSecond)).or(goal)
    }

    /// These options, with `base` wherever they are silent.
    pub fn over(mut self, base: Self) -> Self {
        // There is one way to set the rate, so any replaces all the others.
        if self.rate().is_none() {
            fill_from!(self, base, [crf, bitrate, quality, max_bytes]);
        }
        fill_from!(self.clip, base.clip, [fps, max_fps, start, end, crop, size]);
        fill_from!(self, base, [store, alpha_scale, rgb_scale, no_trim, packing, target, fit]);
        fill_from!(self, base, [gop, profile, b_frames, effort, threads]);
        fill_from!(self.clip.source, base.clip.source, [stream, source_alpha, source_matrix]);
        fill_from!(
            self.clip.source,
            base.clip.source,
            [source_range, source_transfer, source_primaries]
        );
        let mut markers = base.marker;
        markers.retain(|marker| self.marker.iter().all(|own| own.name != marker.name));
        markers.append(&mut self.marker);
        Self { marker: markers, ..self }
    }
}
