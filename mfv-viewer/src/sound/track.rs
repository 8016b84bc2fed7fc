//! What the viewer asks of a file's sound.

use std::{ops::ControlFlow, time::Duration};

use anyhow::Result;

/// The left and right samples of one instant, from -1 to 1.
pub type Stereo = [f32; 2];

/// The sound of a [`Feed`](crate::Feed).
pub trait Track: Send + Sync {
    /// Hands `sink` the sound from `start` on the feed's timeline to its end, at `rate` samples a
    /// second, or until `sink` breaks. The pictures follow the count of samples, so the first must
    /// be the one at `start`, and a gap must be given as silence. The sound may end early.
    ///
    /// It is called on a thread of its own, again after each jump and for each lap of a loop.
    /// `sink` waits while enough is queued.
    fn read(
        &self,
        start: Duration,
        rate: u32,
        sink: &mut dyn FnMut(&[Stereo]) -> ControlFlow<()>,
    ) -> Result<()>;
}
