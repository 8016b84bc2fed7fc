//! One session's turn at checking a path, as the sessions that wait for it see it.

use std::sync::Arc;

use crate::sync::{Lock, Signal};

#[derive(Default)]
pub(in crate::session) struct Turn(Lock<State>);

#[derive(Default)]
struct State {
    is_over: bool,
    waiting: Vec<Arc<Signal>>,
    awaits_host: bool,
    renders: u64,
}

impl Turn {
    pub(super) fn is_over(&self) -> bool {
        self.0.lock().is_over
    }

    pub(super) fn end(&self) {
        let mut state = self.0.lock();
        state.is_over = true;
        let waiting = std::mem::take(&mut state.waiting);
        drop(state);
        waiting.iter().for_each(|signal| signal.raise());
    }

    pub(super) fn raise_at_end(&self, signal: &Arc<Signal>) {
        let mut state = self.0.lock();
        if state.is_over { signal.raise() } else { state.waiting.push(signal.clone()) }
    }

    pub(super) fn note_render(&self) {
        self.0.lock().renders += 1;
    }

    /// How often its output has been rendered, if the check can go no further without that.
    pub(super) fn renders_awaited(&self) -> Option<u64> {
        let state = self.0.lock();
        state.awaits_host.then_some(state.renders)
    }
}

/// Ends the turn when it is dropped, with a verdict or without.
pub(in crate::session) struct OwnTurn(pub(super) Arc<Turn>);

impl OwnTurn {
    pub(in crate::session) fn set_awaits_host(&self, awaits_host: bool) {
        self.0.0.lock().awaits_host = awaits_host;
    }
}

impl Drop for OwnTurn {
    fn drop(&mut self) {
        self.0.end();
    }
}
