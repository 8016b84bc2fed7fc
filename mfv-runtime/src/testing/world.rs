//! What the fake decoder and the fake GPU have in common: the books that a test audits.

use std::{
    sync::{Arc, Mutex, MutexGuard, mpsc::Receiver},
    time::Duration,
};

use super::fake_gpu::Texture;
use crate::clock::HostTime;

#[derive(Clone, Default)]
pub(crate) struct World(Arc<Mutex<Books>>);

#[derive(Default)]
pub(crate) struct Books {
    time: HostTime,
    pub(crate) decoders: u32,
    pub(crate) surfaces: u32,
    pub(crate) bridges: u32,
    /// How many of those are the guard's.
    pub(crate) guard_bridges: u32,
    pub(crate) slots: u32,
    pub(crate) textures: Vec<Texture>,
    pub(crate) decoder_calls: u64,
    pub(crate) samples_sent: u64,
    pub(crate) decoders_opened: u32,
    /// How often a decoder was opened on the guard's clip.
    pub(crate) checks: u32,
    pub(crate) resets: u32,
    pub(crate) drains: u32,
    /// Pictures that a real decoder would have copied.
    pub(crate) pictures_given: u64,
    /// How many samples were inside the decoder that last gave a picture.
    pub(crate) inside: usize,
    pub(crate) waits: u32,
    /// What happens to the next sample sent to any decoder.
    pub(crate) mishap: Option<Mishap>,
    /// The GPU works through numbered commands in order.
    pub(crate) gpu_submitted: u64,
    pub(crate) gpu_completed: u64,
    /// Bridges made before the latest loss of the device are dead.
    pub(crate) device_losses: u32,
    /// The next write is taken, and then fails on the GPU.
    pub(crate) fails_next_write: bool,
    /// A native renderer fails to make its next fence.
    pub(crate) fails_next_signal: bool,
    pub(crate) fails_next_read_back: bool,
    /// The system discards the GPU's work, and reports no error.
    pub(crate) blanks_next_read_back: bool,
    /// Whatever would have crashed or corrupted a real system.
    pub(crate) violations: Vec<String>,
}

pub(crate) enum Mishap {
    /// The app went to the background.
    Lost,
    /// It delivers the picture, and returns an error as well.
    OutputAndError,
    Panic,
    WrongSize,
    /// The picture never comes out.
    DropFrame,
    /// Calls return, but nothing more is taken or given.
    Freeze,
    /// The call blocks until the sender is dropped.
    Block(Receiver<()>),
}

impl World {
    pub(crate) fn with_time(time: &HostTime) -> Self {
        Self(Arc::new(Mutex::new(Books { time: time.clone(), ..Books::default() })))
    }

    pub(crate) fn time(&self) -> HostTime {
        self.books().time.clone()
    }

    pub(crate) fn now(&self) -> Duration {
        self.books().time.get()
    }

    pub(crate) fn pass(&self, time: Duration) {
        self.time().advance_to(self.now() + time);
    }

    pub(crate) fn books(&self) -> MutexGuard<'_, Books> {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub(crate) fn forbid(&self, happened: bool, what: &str) {
        if happened {
            self.books().violations.push(what.into());
        }
    }

    /// Gives the GPU a command, and returns its number.
    pub(crate) fn submit(&self) -> u64 {
        let mut books = self.books();
        books.gpu_submitted += 1;
        books.gpu_submitted
    }

    pub(crate) fn has_completed(&self, command: u64) -> bool {
        command <= self.books().gpu_completed
    }

    /// `device` is how often the device had been lost when something was made on it.
    pub(crate) fn is_lost(&self, device: u32) -> bool {
        self.books().device_losses != device
    }

    /// Lets the GPU finish all but its last `behind` commands.
    pub(crate) fn run_gpu(&self, behind: u64) {
        let mut books = self.books();
        books.gpu_completed = books.gpu_completed.max(books.gpu_submitted.saturating_sub(behind));
    }

    pub(crate) fn lose_device(&self) {
        self.books().device_losses += 1;
        self.run_gpu(0);
    }

    pub(crate) fn assert_no_violation(&self) {
        let violations = self.books().violations.clone();
        assert!(violations.is_empty(), "{violations:?}");
    }

    pub(crate) fn assert_all_freed(&self) {
        self.assert_no_violation();
        assert_eq!(self.texture_count(), 0, "leaked");
        let books = self.books();
        assert_eq!([books.decoders, books.surfaces, books.bridges, books.slots], [0; 4], "leaked");
    }
}
