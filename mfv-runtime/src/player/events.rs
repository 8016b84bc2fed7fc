use std::collections::VecDeque;

use crate::Event;

/// The most events that wait, so that a host which never polls uses no more memory over time.
pub(super) const MAX_EVENTS: usize = 1024;

#[derive(Default)]
pub(crate) struct Events {
    waiting: VecDeque<Event>,
    /// How many were popped since the host was last told that there are no more.
    popped: usize,
    pub(crate) lost: u64,
}

impl Events {
    pub(super) fn push(&mut self, event: Event) {
        if self.waiting.len() == MAX_EVENTS {
            // A fast loop must not crowd out the end of a seek, or a fault.
            let recurs = |event: &Event| matches!(event, Event::Looped | Event::Marker(_));
            self.waiting.remove(self.waiting.iter().position(recurs).unwrap_or(0));
            self.lost += 1;
        }
        self.waiting.push_back(event);
    }

    /// Empties `newer` into this queue.
    pub(crate) fn append(&mut self, newer: &mut Self) {
        self.lost += std::mem::take(&mut newer.lost);
        for event in newer.waiting.drain(..) {
            self.push(event);
        }
    }

    /// Gives `None` once after a whole queue's worth, since a short loop at a high speed raises
    /// events faster than a host can take them.
    pub(crate) fn pop(&mut self) -> Option<Event> {
        let event = if self.popped < MAX_EVENTS { self.waiting.pop_front() } else { None };
        self.popped = if event.is_some() { self.popped + 1 } else { 0 };
        event
    }
}
