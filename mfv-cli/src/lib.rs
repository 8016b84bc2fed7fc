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

mod commands;
#[cfg(feature = "convert")]
mod ffmpeg;
mod files;
#[cfg(feature = "convert")]
mod import;
mod library;
#[cfg(feature = "convert")]
mod media;
#[cfg(feature = "convert")]
mod pipeline;
mod report;
mod settings;

pub use commands::run;
