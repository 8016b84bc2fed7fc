//! A clone made without Git LFS has a few lines of text in place of each large file.

use std::fs::File;

use mfv_format::ReadAt;

pub fn is_lfs_pointer(file: &File) -> bool {
    const START: &[u8; 23] = b"version https://git-lfs";
    let mut start = [0; START.len()];
    file.read_exact_at(&mut start, 0).is_ok() && start == *START
}
