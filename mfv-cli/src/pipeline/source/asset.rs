//! Telling an asset from artwork.

use std::fs::File;

use mfv_format::{BoxHeader, Boxes, METADATA_UUID};

const MOST_BOXES: usize = 64;

/// Whether it has an asset's metadata box, whole or not.
pub fn is_asset(file: &File) -> bool {
    top_level_boxes(file).any(|header| header.extended_type() == Some(METADATA_UUID))
}

/// As many as can be read.
pub fn top_level_boxes(file: &File) -> impl Iterator<Item = BoxHeader> {
    Boxes::top_level(file).into_iter().flatten().map_while(Result::ok).take(MOST_BOXES)
}
