//! The last stage: an output appears whole, or the old one stays.
//!
//! A command first asks a `Guard` whether it may write where it was told to. The work then goes
//! into a `Staged` file, and the guard is asked once more before that file takes its name.

mod failure;
#[cfg(feature = "convert")]
mod guard;
#[cfg(feature = "convert")]
mod kind;
mod place;
#[cfg(feature = "convert")]
mod scratch;
#[cfg(feature = "convert")]
mod staged;
#[cfg(feature = "convert")]
mod wav;

pub use failure::cannot_write;
pub use place::{caseless, first_clash, folder_of, is_same_file, resolve};
#[cfg(feature = "convert")]
pub use {
    guard::Guard,
    kind::{Kind, is_damaged_asset},
    scratch::{ScratchFolder, sweep},
    staged::Staged,
    wav::write_sound,
};

pub const CANNOT_WRITE: &str = "cannot write the output (is the disk full or read-only?)";

pub const NO_ROOM: &str = "cannot write a temporary file (is the disk full? TMPDIR names another)";
