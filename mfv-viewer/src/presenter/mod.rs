//! The seam between the viewer and a graphics API.
//!
//! A presenter keeps a picture for each file and draws a scene. To add one, implement
//! [`Presenter`] and start it in `choice.rs`.

mod choice;
mod cpu;
#[cfg(windows)]
mod d3d11;
mod interface;
mod labels;
mod still;
mod wgpu;

pub use self::wgpu::{Survey, survey};
pub(crate) use choice::start;
pub use interface::RgbImage;
pub(crate) use interface::{Presenter, Screen};
pub use still::Still;
