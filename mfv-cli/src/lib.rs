//! The `mfv` command. Its flags, exit codes and JSON are the interface; see `mfv --help`.
//!
//! A clip passes through one module for each stage: `source`, `normalize`, `analyze`, `pack`,
//! `encode`, `verify`, `publish`. `convert` strings them together, `build` runs it over a library,
//! and `import` brings in what other tools packed.
//!
//! ```
//! use std::process::ExitCode;
//!
//! assert_eq!(mfv_cli::run(["mfv", "--version"]), ExitCode::SUCCESS);
//! ```

// The modules that every build has also serve the commands that this one leaves out.
#![cfg_attr(not(feature = "convert"), allow(dead_code, unused_imports))]

#[cfg(feature = "convert")]
mod analyze;
mod build;
mod commands;
#[cfg(feature = "convert")]
mod compare;
mod config;
#[cfg(feature = "convert")]
mod convert;
#[cfg(feature = "convert")]
mod encode;
#[cfg(feature = "convert")]
mod ffmpeg;
#[cfg(feature = "convert")]
mod import;
mod lfs;
#[cfg(feature = "convert")]
mod normalize;
mod notices;
#[cfg(feature = "convert")]
mod pack;
#[cfg(feature = "convert")]
mod picture;
#[cfg(feature = "play")]
mod play;
mod progress;
mod publish;
#[cfg(feature = "convert")]
mod score;
#[cfg(feature = "convert")]
mod settings;
#[cfg(feature = "convert")]
mod source;
/// With no FFmpeg, `validate` still has to know which assets a manifest's sources become.
#[cfg(not(feature = "convert"))]
mod source {
    mod sequence;

    pub use sequence::{
        IMAGE_EXTENSIONS, default_stem, files_of, has_extension, is_frame_name, is_hidden,
        is_pattern,
    };
}
mod target;
mod terminal;
#[cfg(feature = "convert")]
mod verify;

pub use commands::run;
