//! What a clip's sound worker, its player and the audio thread share.

use std::sync::Arc;

use super::store::Store;
use crate::{
    Error,
    sync::{Lock, Signal},
};

#[derive(Default)]
pub(crate) struct Stream {
    /// The only part that the audio thread touches.
    pub(super) store: Store,
    pub(super) wake_worker: Arc<Signal>,
    status: Lock<Status>,
}

#[derive(Default)]
struct Status {
    is_closed: bool,
    has_failed: bool,
    /// Until the player takes it.
    failure: Option<Error>,
    steps: u64,
    is_working: bool,
    bytes: u64,
}

impl Stream {
    pub(crate) fn wake(&self) {
        self.wake_worker.raise();
    }

    /// Tells the worker to free everything and leave.
    pub(crate) fn close(&self) {
        self.status.lock().is_closed = true;
        self.wake();
    }

    /// Silences the clip. Only the first failure is reported.
    pub(crate) fn fail(&self, error: Error) {
        self.store.silence();
        let mut status = self.status.lock();
        if !std::mem::replace(&mut status.has_failed, true) {
            status.failure = Some(error);
        }
    }

    pub(crate) fn take_failure(&self) -> Option<Error> {
        self.status.lock().failure.take()
    }

    /// Rises whenever the worker gets somewhere. `None` while it has nothing to do.
    pub(crate) fn progress(&self) -> Option<u64> {
        let status = self.status.lock();
        status.is_working.then_some(status.steps)
    }

    /// What it holds of the budget.
    pub(crate) fn bytes(&self) -> u64 {
        self.status.lock().bytes
    }

    pub(super) fn note_bytes(&self, bytes: u64) {
        self.status.lock().bytes = bytes;
    }

    /// Returns `false` once the stream is closed.
    pub(super) fn note_progress(&self) -> bool {
        let mut status = self.status.lock();
        status.steps += 1;
        status.is_working = true;
        !status.is_closed
    }

    pub(super) fn note_rest(&self) {
        self.status.lock().is_working = false;
    }
}
