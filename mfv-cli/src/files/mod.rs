//! What every command knows about files: their names, numbered frames, and why a write failed.

mod failure;
mod lfs;
mod names;
mod sequence;

pub use failure::{cannot_write, cannot_write_temporary};
pub use lfs::is_lfs_pointer;
pub use names::{folder_of, has_extension, is_hidden};
pub use sequence::{
    IMAGE_EXTENSIONS, default_stem, files_of, find_frames, has_neighbour, is_frame_name, is_pattern,
};
