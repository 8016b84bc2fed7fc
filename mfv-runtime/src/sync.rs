//! All that threads share goes through these, so that tests can explore their schedules.

use std::{
    io,
    sync::{
        Condvar, Mutex, MutexGuard, PoisonError, TryLockError,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    thread::JoinHandle,
    time::Duration,
};

use atomic_refcell::AtomicRefCell;

/// A mutex that a panic on one thread does not spoil for the others.
#[derive(Default)]
pub(crate) struct Lock<T>(Mutex<T>);

impl<T> Lock<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}

/// Wakes one thread. A signal raised while it is awake ends its next wait.
#[derive(Default)]
pub(crate) struct Signal {
    raised: Lock<bool>,
    changed: Condvar,
}

impl Signal {
    pub(crate) fn raise(&self) {
        let was_raised = std::mem::replace(&mut *self.raised.lock(), true);
        if !was_raised {
            self.changed.notify_one();
        }
    }

    pub(crate) fn is_raised(&self) -> bool {
        *self.raised.lock()
    }

    /// In place of a wait, where there is no thread: returns whether the wait would have ended.
    pub(crate) fn take(&self) -> bool {
        std::mem::take(&mut *self.raised.lock())
    }

    pub(crate) fn wait(&self) {
        let raised = self.changed.wait_while(self.raised.lock(), |raised| !*raised);
        *raised.unwrap_or_else(PoisonError::into_inner) = false;
    }

    pub(crate) fn wait_at_most(&self, time: Duration) {
        let raised = self.changed.wait_timeout_while(self.raised.lock(), time, |raised| !*raised);
        *raised.unwrap_or_else(PoisonError::into_inner).0 = false;
    }
}

/// A number that a thread which may not wait can share.
#[derive(Default)]
pub(crate) struct Word(AtomicU64);

impl Word {
    pub(crate) fn get(&self) -> u64 {
        self.0.load(SeqCst)
    }

    pub(crate) fn swap(&self, value: u64) -> u64 {
        self.0.swap(value, SeqCst)
    }
}

/// A value that a thread which may not wait can share. Where a lock would wait, this gives `None`.
#[derive(Default)]
pub(crate) struct TryCell<T>(AtomicRefCell<T>);

impl<T> TryCell<T> {
    pub(crate) fn try_read<R>(&self, look: impl FnOnce(&T) -> R) -> Option<R> {
        Some(look(&*self.0.try_borrow().ok()?))
    }

    pub(crate) fn try_write<R>(&self, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        Some(change(&mut *self.0.try_borrow_mut().ok()?))
    }
}

/// Starts a thread, which is joined only if the host asks to wait. A model's thread has no handle.
pub(crate) fn spawn(
    name: &str,
    work: impl FnOnce() + Send + 'static,
) -> io::Result<Option<JoinHandle<()>>> {
    std::thread::Builder::new().name(name.into()).spawn(work).map(Some)
}
