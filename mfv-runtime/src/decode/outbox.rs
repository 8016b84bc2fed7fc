//! The way out of a decoder that gives each picture as soon as it has the sample.

use std::collections::VecDeque;

use mfv_format::FrameIndex;

use super::{Received, Surface};

#[derive(Default)]
pub(super) struct Outbox {
    ready: VecDeque<Received>,
    draining: bool,
}

impl Outbox {
    /// Whether a picture must be received before the next sample is taken.
    pub(super) fn is_full(&self) -> bool {
        !self.ready.is_empty()
    }

    pub(super) fn put(&mut self, surface: Box<dyn Surface>, frame: FrameIndex) {
        self.ready.push_back(Received::Picture { surface, frame: Some(frame) });
    }

    pub(super) fn receive(&mut self) -> Received {
        let nothing = if self.draining { Received::Drained } else { Received::Pending };
        self.ready.pop_front().unwrap_or(nothing)
    }

    pub(super) fn drain(&mut self) {
        self.draining = true;
    }

    pub(super) fn reset(&mut self) {
        self.ready.clear();
        self.draining = false;
    }
}
