//! What the viewer asks of the program around it.

use std::path::Path;

use anyhow::Result;

use crate::feed::Feed;

/// The program that runs a [`Viewer`](crate::Viewer).
pub trait Host {
    /// Opens a file or folder that is not an MFV asset. The viewer puts the path before an error.
    fn open(&self, path: &Path) -> Result<Box<dyn Feed>>;

    /// Tells the user of something that playing goes on without, such as a sound device.
    fn warn(&self, message: &str);

    /// Tells the user why one file cannot be shown, while the others play on.
    fn error(&self, message: &str);
}
