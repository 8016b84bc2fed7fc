//! The desktop player.
//!
//! A `viewer` holds a `feed` for each file and one `transport` that says which time they show.
//! It describes the window as a `scene` of triangles, which a `presenter` draws with its own API.

mod controls;
mod feed;
mod font;
mod layout;
mod overlay;
mod presenter;
mod report;
mod scene;
mod screenshot;
mod sound;
mod transport;
mod viewer;
mod window;

use clap::ValueEnum;

pub use presenter::{Backend, survey};
pub use report::Report;
pub use scene::Background;
pub use screenshot::screenshot;
pub use sound::device_name as sound_device;
pub use viewer::Viewer;
pub use window::{check_display, show};

use crate::settings::convert::ClipOptions;

pub struct Options {
    /// `None` takes the first that starts.
    pub backend: Option<Backend>,
    pub decoder: Decoding,
    pub background: Background,
    pub view: View,
    /// Where to start, paused.
    pub frame: Option<u32>,
    pub shows_statistics: bool,
    pub is_muted: bool,
    /// For the files that are sources.
    pub clip: ClipOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Decoding {
    Auto,
    Hardware,
    Software,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum View {
    /// The picture over the background
    #[value(alias = "colour")]
    Color,
    /// Its alpha, as grey
    Alpha,
    /// An asset's stored picture, with colour and mask apart
    Packed,
}
