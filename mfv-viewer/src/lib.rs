//! The window behind `mfv play`. It shows several clips side by side and in step, with a timeline,
//! and can also draw one frame with no display.
//!
//! MFV assets are played by [`mfv_runtime`], as a game would play them. Any other kind of file comes
//! from the program that uses this crate: its [`Host`] opens the file as a [`Feed`], which may have
//! a sound [`Track`]. Errors are sentences for the person at the window, so they are not typed.
//!
//! ```
//! use std::path::{Path, PathBuf};
//!
//! use mfv_viewer::{Backend, Feed, Host, Options, Viewer};
//!
//! struct AssetsOnly;
//!
//! impl Host for AssetsOnly {
//!     fn open(&self, _: &Path) -> anyhow::Result<Box<dyn Feed>> {
//!         anyhow::bail!("it is not an MFV asset")
//!     }
//!
//!     fn warn(&self, message: &str) {
//!         eprintln!("warning: {message}");
//!     }
//!
//!     fn error(&self, message: &str) {
//!         eprintln!("error: {message}");
//!     }
//! }
//!
//! let mut options = Options::default();
//! options.backend = Some(Backend::Cpu);
//! options.frame = Some(7);
//! let files = [PathBuf::from("../fixtures/numbered/opaque.mfv")];
//! let mut viewer = Viewer::open(&files, options, &AssetsOnly)?;
//! // `mfv_viewer::show(&mut viewer)` would open a window instead.
//! let (image, report) = mfv_viewer::screenshot(&mut viewer)?;
//! assert_eq!(image.pixels.len() as u64, 3 * image.size.area());
//! assert_eq!(report.adapter.backend, Backend::Cpu);
//! # anyhow::Ok(())
//! ```
//!
//! # How it is built
//!
//! Each part uses only those below it.
//!
//! | Part | Job |
//! |---|---|
//! | `window`, `screenshot` | Drive a viewer, from a window's events or for one frame. |
//! | `viewer` | Holds the open files and all that the user has set, and describes the window as a scene. |
//! | `feed` | Brings one file's picture up to a given time. |
//! | `sound` | Plays a track or an asset's sound, and keeps time by what has left the speaker. |
//! | `presenter` | Keeps a texture for each file and draws a scene: with wgpu, Direct3D 11 or the CPU. |
//! | `text` | Turns a string into a small picture, with the system's fonts. |
//! | `scene` | A list of triangles that any graphics API can draw. |
//! | `transport` | The one clock that every file follows. |
//!
//! # Features
//!
//! `vulkan-video`, which is on by default, decodes assets in hardware on the Vulkan back end.

mod feed;
mod host;
mod options;
mod presenter;
mod printable;
mod report;
mod scene;
mod screenshot;
mod sound;
mod text;
mod transport;
mod viewer;
mod window;

pub use feed::{Feed, Progress, Stage};
pub use host::Host;
pub use options::{Backend, Background, Decoding, Options, View};
pub use presenter::{RgbImage, Still, Survey, survey};
pub use report::{Adapter, FileReport, Report, Times};
pub use screenshot::screenshot;
pub use sound::{Stereo, Track, sound_device};
pub use transport::Cue;
pub use viewer::Viewer;
pub use window::{check_display, show};
