//! Frames that the card had not finished when their decoder closed. What they use must stay.

use std::{
    any::Any,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use super::flight::Flight;

#[derive(Default)]
pub(super) struct Stuck(Mutex<Vec<Remains>>);

struct Remains {
    flights: Vec<Flight>,
    _used: Box<dyn Any + Send>,
}

impl Stuck {
    pub(super) fn put(&self, flights: Vec<Flight>, used: Box<dyn Any + Send>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.push(Remains { flights, _used: used });
    }

    pub(super) fn free_landed(&self) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|remains| !remains.are_over(Duration::ZERO));
    }
}

impl Remains {
    fn are_over(&self, patience: Duration) -> bool {
        self.flights.iter().all(|flight| flight.is_over(patience))
    }
}

impl Drop for Remains {
    fn drop(&mut self) {
        // The system resets a card that hangs, which ends the wait.
        self.are_over(Duration::MAX);
    }
}
