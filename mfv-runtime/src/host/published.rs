//! Where a player leaves its state and its events for readers.

use std::mem;

use crate::{
    Event,
    player::{Events, Machine, View},
    sync::Lock,
};

/// Its lock is held only to copy in or out, so a reader never waits for the player's own.
pub(super) struct Published(Lock<Contents>);

/// Under one lock, so that the state is never older than an event that was taken.
struct Contents {
    view: View,
    events: Events,
}

impl Published {
    pub(super) fn new(machine: &Machine) -> Self {
        Self(Lock::new(Contents { view: machine.view(), events: Events::default() }))
    }

    /// Copies the machine's state, and takes its events.
    pub(super) fn update(&self, machine: &mut Machine) {
        let view = machine.view();
        let mut contents = self.0.lock();
        let old_view = mem::replace(&mut contents.view, view);
        contents.events.append(&mut machine.events);
        drop(contents);
        // It may be the last to hold a clip's tables.
        drop(old_view);
    }

    pub(super) fn read<T>(&self, look: impl FnOnce(&View) -> T) -> T {
        look(&self.0.lock().view)
    }

    pub(super) fn pop_event(&self) -> Option<Event> {
        self.0.lock().events.pop()
    }

    pub(super) fn lost_events(&self) -> u64 {
        self.0.lock().events.lost
    }

    pub(super) fn forget_events(&self) {
        self.0.lock().events = Events::default();
    }
}
