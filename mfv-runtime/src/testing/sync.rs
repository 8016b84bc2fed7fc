//! Stands for `sync` in unit tests: `shuttle`'s primitives inside [`explore`], the real ones outside.

#[path = "../sync.rs"]
mod real;

use std::{
    cell::Cell,
    io,
    ops::{Deref, DerefMut},
    thread::JoinHandle,
    time::Duration,
};

use shuttle::{scheduler::Scheduler, sync as model};

thread_local! {
    /// `shuttle` runs all its threads on the one that called it.
    static EXPLORING: Cell<bool> = const { Cell::new(false) };
    static LOCKINGS: Cell<u64> = const { Cell::new(0) };
}

/// How often this thread has taken or tried a lock, or raised a signal.
pub(crate) fn lockings() -> u64 {
    LOCKINGS.get()
}

/// Runs `test` under each schedule that `scheduler` makes.
pub(crate) fn explore(
    scheduler: impl Scheduler + 'static,
    test: impl Fn() + Send + Sync + 'static,
) {
    let mut config = shuttle::Config::new();
    config.stack_size = 1 << 20;
    config.failure_persistence = shuttle::FailurePersistence::Print;
    EXPLORING.set(true);
    shuttle::Runner::new(scheduler, config).run(test);
    EXPLORING.set(false);
}

pub(crate) struct Lock<T> {
    gate: Option<model::Mutex<()>>,
    value: real::Lock<T>,
}

pub(crate) struct Guard<'a, T> {
    value: std::sync::MutexGuard<'a, T>,
    _gate: Option<model::MutexGuard<'a, ()>>,
}

impl<T> Lock<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { gate: EXPLORING.get().then(model::Mutex::default), value: real::Lock::new(value) }
    }

    pub(crate) fn lock(&self) -> Guard<'_, T> {
        LOCKINGS.set(lockings() + 1);
        let _gate = self.gate.as_ref().map(|gate| gate.lock().unwrap_or_else(|it| it.into_inner()));
        Guard { value: self.value.lock(), _gate }
    }

    pub(crate) fn try_lock(&self) -> Option<Guard<'_, T>> {
        LOCKINGS.set(lockings() + 1);
        let _gate = self.gate.as_ref().map(model::Mutex::try_lock).transpose().ok()?;
        Some(Guard { value: self.value.try_lock()?, _gate })
    }
}

impl<T: Default> Default for Lock<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

pub(crate) struct Signal {
    model: Option<(model::Mutex<bool>, model::Condvar)>,
    real: real::Signal,
}

impl Default for Signal {
    fn default() -> Self {
        Self { model: EXPLORING.get().then(Default::default), real: real::Signal::default() }
    }
}

impl Signal {
    pub(crate) fn raise(&self) {
        LOCKINGS.set(lockings() + 1);
        let Some((raised, changed)) = &self.model else { return self.real.raise() };
        *raised.lock().unwrap_or_else(|it| it.into_inner()) = true;
        changed.notify_one();
    }

    pub(crate) fn wait(&self) {
        let Some((raised, changed)) = &self.model else { return self.real.wait() };
        *changed.wait_while(raised.lock().unwrap(), |raised| !*raised).unwrap() = false;
    }

    /// To `shuttle`, a timeout can come at any moment.
    pub(crate) fn wait_at_most(&self, time: Duration) {
        let Some((raised, _)) = &self.model else { return self.real.wait_at_most(time) };
        shuttle::thread::yield_now();
        *raised.lock().unwrap() = false;
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.real.is_raised()
    }

    pub(crate) fn take(&self) -> bool {
        self.real.take()
    }
}

/// Lets `shuttle` run another thread here.
fn interleave() {
    if EXPLORING.get() {
        shuttle::thread::sleep(Duration::ZERO);
    }
}

#[derive(Default)]
pub(crate) struct Word(real::Word);

impl Word {
    pub(crate) fn get(&self) -> u64 {
        interleave();
        self.0.get()
    }

    pub(crate) fn swap(&self, value: u64) -> u64 {
        interleave();
        self.0.swap(value)
    }
}

/// Other threads run while it is borrowed, and so find it taken.
#[derive(Default)]
pub(crate) struct TryCell<T>(real::TryCell<T>);

impl<T> TryCell<T> {
    pub(crate) fn try_read<R>(&self, look: impl FnOnce(&T) -> R) -> Option<R> {
        interleave();
        self.0.try_read(|value| {
            interleave();
            look(value)
        })
    }

    pub(crate) fn try_write<R>(&self, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        interleave();
        self.0.try_write(|value| {
            interleave();
            change(value)
        })
    }
}

pub(crate) fn spawn(
    name: &str,
    work: impl FnOnce() + Send + 'static,
) -> io::Result<Option<JoinHandle<()>>> {
    if EXPLORING.get() {
        return shuttle::thread::Builder::new().name(name.into()).spawn(work).map(|_| None);
    }
    real::spawn(name, work)
}
