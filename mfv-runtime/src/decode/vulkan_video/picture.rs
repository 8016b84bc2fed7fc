//! A decoded frame on the host's device.

use std::sync::Arc;

use mfv_format::Size;

use super::images::Output;
use crate::decode::{Planes, Surface};

/// The card has finished it. Its image is written again once every clone is gone, so a renderer
/// keeps one for as long as its queue may read it.
#[derive(Clone)]
pub(crate) struct Picture {
    pub(crate) output: Arc<Output>,
    /// The image is larger, if the stream is cropped.
    pub(super) size: Size,
}

impl Surface for Picture {
    fn size(&self) -> Size {
        self.size
    }

    fn planes(&self) -> Result<Planes<'_>, &'static str> {
        Err("a Vulkan Video image")
    }
}
