//! The `mfv` command. Its flags, exit codes and JSON are the interface; see `mfv --help`.
//!
//! Each folder imports only those below it:
//!
//! | Folder | Its job |
//! |---|---|
//! | `commands` | Arguments in, reports out. |
//! | `library` | `mfv.toml`, plans, receipts and the cache. |
//! | `import` | Videos that other tools packed. |
//! | `pipeline` | From artwork to asset, a folder for each stage. |
//! | `settings` | Options and presets, from the command line and from TOML. |
//! | `ffmpeg` | Every call into FFmpeg. |
//! | `media` | Pictures, fractions and colour tags. |
//! | `files` | File names and numbered frames. |
//! | `report` | Progress, notices and the terminal. |
//!
//! The features `convert` and `play` switch whole modules. With neither, what is left is `inspect`
//! and `validate`, in pure Rust.
//!
//! ```
//! use std::process::ExitCode;
//!
//! assert_eq!(mfv_cli::run(["mfv", "--version"]), ExitCode::SUCCESS);
//! ```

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
