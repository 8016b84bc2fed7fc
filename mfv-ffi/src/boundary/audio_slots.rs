//! Objects that an audio thread finds by handle, with no lock and no allocation.
//!
//! The handles come from [`handles`](super::handles), so that no two live ones share a slot.

use std::{
    cell::UnsafeCell,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
};

use crate::status::MfvStatus;

const PAGE: usize = 256;
/// Set beside a slot's handle while a thread has its object.
const IS_LENT: u64 = 1 << 32;

/// Pages are never freed, so any number can be looked up at any time.
pub(crate) struct AudioSlots<T>([OnceLock<Box<[Slot<T>]>>; PAGE]);

struct Slot<T> {
    /// The handle or 0, and [`IS_LENT`].
    state: AtomicU64,
    object: UnsafeCell<Option<Box<T>>>,
}

// SAFETY: `state` gives the object to one thread at a time.
unsafe impl<T: Send> Sync for Slot<T> {}

/// Ends a loan, even in a panic.
struct Loan<'a>(&'a AtomicU64);

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.0.fetch_and(!IS_LENT, SeqCst);
    }
}

fn page_and_place(handle: u32) -> (usize, usize) {
    let index = usize::from(handle as u16);
    (index / PAGE, index % PAGE)
}

impl<T> AudioSlots<T> {
    pub(crate) const fn new() -> Self {
        Self([const { OnceLock::new() }; PAGE])
    }

    /// The last handle of this slot must have been through [`Self::take`].
    pub(crate) fn put(&self, handle: u32, object: T) {
        let (page, place) = page_and_place(handle);
        let vacant = |_| Slot { state: AtomicU64::new(0), object: UnsafeCell::new(None) };
        let slot = &self.0[page].get_or_init(|| (0..PAGE).map(vacant).collect())[place];
        slot.state.compare_exchange(0, IS_LENT, SeqCst, SeqCst).expect("the slot is vacant");
        // SAFETY: this thread has set `IS_LENT`.
        unsafe { *slot.object.get() = Some(Box::new(object)) };
        slot.state.store(handle.into(), SeqCst);
    }

    /// Never waits: an object that another thread has is [`MfvStatus::InUse`].
    pub(crate) fn with(&self, handle: u32, work: impl FnOnce(&mut T)) -> Result<(), MfvStatus> {
        let slot = self.slot(handle).ok_or(MfvStatus::InvalidHandle)?;
        let idle = u64::from(handle);
        match slot.state.compare_exchange(idle, idle | IS_LENT, SeqCst, SeqCst) {
            Ok(_) => {}
            Err(state) if state == idle | IS_LENT => return Err(MfvStatus::InUse),
            Err(_) => return Err(MfvStatus::InvalidHandle),
        }
        let _loan = Loan(&slot.state);
        // SAFETY: this thread has set `IS_LENT`.
        let object = unsafe { &mut *slot.object.get() };
        work(object.as_mut().ok_or(MfvStatus::InvalidHandle)?);
        Ok(())
    }

    /// The handle is dead at once. Then it waits for a loan in progress.
    pub(crate) fn take(&self, handle: u32) -> Option<Box<T>> {
        let slot = self.slot(handle)?;
        let idle = u64::from(handle);
        let forget = |state| (state & !IS_LENT == idle).then_some(state & IS_LENT);
        slot.state.fetch_update(SeqCst, SeqCst, forget).ok()?;
        while slot.state.compare_exchange(0, IS_LENT, SeqCst, SeqCst).is_err() {
            std::thread::yield_now();
        }
        let _loan = Loan(&slot.state);
        // SAFETY: this thread has set `IS_LENT`.
        unsafe { (*slot.object.get()).take() }
    }

    fn slot(&self, handle: u32) -> Option<&Slot<T>> {
        let (page, place) = page_and_place(handle);
        Some(&self.0[page].get().filter(|_| handle != 0)?[place])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: u32 = 1 << 16 | 300;
    const SECOND: u32 = 2 << 16 | 300;

    #[test]
    fn only_the_live_handle_finds_a_slots_object() {
        let slots = AudioSlots::new();
        let misses = |handle| slots.with(handle, |_| panic!()) == Err(MfvStatus::InvalidHandle);
        slots.put(1 << 16, 'z');
        assert_eq!(slots.take(1 << 16), Some('z'.into()));
        assert!(misses(0) && misses(FIRST) && misses(u32::MAX) && slots.take(0).is_none());
        slots.put(FIRST, 'a');
        assert_eq!(slots.take(FIRST), Some('a'.into()));
        slots.put(SECOND, 'b');
        assert!(misses(FIRST) && slots.take(FIRST).is_none());
        assert_eq!(slots.with(SECOND, |it| assert_eq!(*it, 'b')), Ok(()));
    }

    #[test]
    fn an_object_is_lent_to_one_thread_and_taken_only_once_it_is_back() {
        let slots = AudioSlots::new();
        slots.put(FIRST, "lent");
        std::thread::scope(|scope| {
            let mut taker = None;
            let work = |object: &mut _| {
                assert_eq!(slots.with(FIRST, |_| panic!()), Err(MfvStatus::InUse));
                taker = Some(scope.spawn(|| slots.take(FIRST)));
                while slots.with(FIRST, |_| panic!()) != Err(MfvStatus::InvalidHandle) {
                    std::thread::yield_now();
                }
                *object = "back";
            };
            slots.with(FIRST, work).unwrap();
            assert_eq!(taker.unwrap().join().unwrap(), Some("back".into()));
        });
    }
}
