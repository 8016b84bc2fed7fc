//! Passes the latest of a series of values from one thread to another. Neither ever waits, and only
//! the writer drops an old value.
//!
//! There are three cells: the writer's, the reader's, and a spare one that each swaps its own for.

use std::sync::Arc;

use crate::sync::{TryCell, Word};

/// Set beside the spare cell's index while the reader has not seen its value.
const IS_NEW: u64 = 4;

struct Cells<T> {
    cells: [TryCell<T>; 3],
    spare: Word,
}

pub(super) struct Writer<T> {
    shared: Arc<Cells<T>>,
    own: u64,
}

pub(super) struct Reader<T> {
    shared: Arc<Cells<T>>,
    own: u64,
}

pub(super) fn pair<T: Default>() -> (Writer<T>, Reader<T>) {
    let shared = Arc::new(Cells { cells: Default::default(), spare: Word::default() });
    (Writer { shared: shared.clone(), own: 1 }, Reader { shared, own: 2 })
}

impl<T> Writer<T> {
    pub(super) fn write(&mut self, value: T) {
        let cell = &self.shared.cells[self.own as usize];
        cell.try_write(|old| *old = value).expect("the reader never has the writer's cell");
        self.own = self.shared.spare.swap(self.own | IS_NEW) & !IS_NEW;
    }
}

impl<T> Reader<T> {
    pub(super) fn read<R>(&mut self, look: impl FnOnce(&T) -> R) -> R {
        if self.shared.spare.get() & IS_NEW != 0 {
            self.own = self.shared.spare.swap(self.own) & !IS_NEW;
        }
        let cell = &self.shared.cells[self.own as usize];
        cell.try_read(look).expect("the writer never has the reader's cell")
    }
}
