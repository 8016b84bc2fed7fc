//! The way out of a decoder that gives each picture as soon as it has the sample.

use std::collections::VecDeque;

use super::{IsWanted, Label, Received, Surface};

#[derive(Default)]
pub(super) struct Outbox {
    ready: VecDeque<(Box<dyn Surface>, Label)>,
    draining: bool,
}

impl Outbox {
    /// Whether a picture must be received before the next sample is taken.
    pub(super) fn is_full(&self) -> bool {
        !self.ready.is_empty()
    }

    pub(super) fn put(&mut self, surface: Box<dyn Surface>, label: Label) {
        self.ready.push_back((surface, label));
    }

    pub(super) fn receive(&mut self, is_wanted: IsWanted) -> Received {
        match self.ready.pop_front() {
            Some((surface, label)) if is_wanted(Some(label)) => {
                Received::Picture { surface, label: Some(label) }
            }
            Some((_, label)) => Received::Unwanted { label: Some(label) },
            None if self.draining => Received::Drained,
            None => Received::Pending,
        }
    }

    pub(super) fn drain(&mut self) {
        self.draining = true;
    }

    pub(super) fn reset(&mut self) {
        self.ready.clear();
        self.draining = false;
    }
}
