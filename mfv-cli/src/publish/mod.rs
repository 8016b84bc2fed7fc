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

pub use failure::{cannot_write, cannot_write_temporary};
pub use place::{caseless, first_clash, folder_of, is_same_file, resolve};
#[cfg(feature = "convert")]
pub use {
    guard::Guard,
    kind::{Kind, is_asset, is_damaged_asset},
    scratch::{ScratchFolder, sweep},
    staged::Staged,
    wav::write_sound,
};
