//! One open clip: a worker thread that decodes, and what it shares with the host.
//!
//! Locks are taken in the order stage, player, mailbox, ledger. The last three are never held
//! across I/O, a decoder, the graphics device or the freeing of a picture.

mod feeder;
mod parameter_history;
mod planner;
#[cfg(feature = "software")]
pub(crate) mod portable_reader;
mod retirement;
mod setup;
mod shelf;
mod stage;
mod worker;

use std::{sync::Arc, time::Duration};

use mfv_format::Asset;

#[cfg(test)]
pub(crate) use feeder::{Fed, Feeder};
pub(crate) use retirement::Retirement;
pub(crate) use setup::Setup;
pub(crate) use stage::Stage;
#[cfg(test)]
pub(crate) use worker::Pace;
pub(crate) use worker::{Job, Worker};

use crate::{
    DecoderReport, Error, Fallback, Generation, Result, Usage,
    budget::Quota,
    decode::{Picture, Surface},
    player::{Cue, Request},
    sync::{Lock, Signal},
};
use shelf::Shelf;

pub(crate) struct Session {
    mailbox: Lock<Mailbox>,
    /// `None` before the textures are made and after they are freed.
    pub(crate) stage: Lock<Option<Stage>>,
    /// How long after closing the render thread has to mark its last use.
    render_grace: Duration,
    wake_worker: Arc<Signal>,
    wake_host: Arc<Signal>,
    wake_keeper: Arc<Signal>,
}

struct Mailbox {
    shelf: Shelf,
    quota: Quota,
    waiting_for_budget: bool,
    /// News for the player, each taken once.
    loaded: Option<Arc<Asset>>,
    fallbacks: Vec<Fallback>,
    fault: Option<Error>,
    decoder: Option<DecoderReport>,
    /// Rises whenever the worker gets somewhere.
    progress: u64,
    resting: bool,
    /// How many of the host's holds keep the textures in use.
    holds: u32,
    /// Moved on when a hold ends, since the render thread's grace starts then.
    closed_at: Option<Duration>,
    worker_left: bool,
    retired: bool,
}

/// What the player needs to know of a session.
pub(crate) struct Report {
    pub(crate) loaded: Option<Arc<Asset>>,
    pub(crate) fallbacks: Vec<Fallback>,
    pub(crate) fault: Option<Error>,
    pub(crate) waiting_for_budget: bool,
    /// `None` while the worker has nothing to do.
    pub(crate) progress: Option<u64>,
    pub(crate) retired: bool,
}

/// What a session holds.
pub(crate) struct Holdings {
    pub(crate) usage: Usage,
    pub(crate) queue_depth: usize,
    pub(crate) decoder: Option<DecoderReport>,
}

impl Session {
    pub(crate) fn new(
        quota: Quota,
        render_grace: Duration,
        wake_host: Arc<Signal>,
        wake_keeper: Arc<Signal>,
    ) -> Arc<Self> {
        let mailbox = Lock::new(Mailbox {
            shelf: Shelf::default(),
            quota,
            waiting_for_budget: false,
            loaded: None,
            fallbacks: Vec::new(),
            fault: None,
            decoder: None,
            progress: 0,
            resting: true,
            holds: 0,
            closed_at: None,
            worker_left: false,
            retired: false,
        });
        let (stage, wake_worker) = Default::default();
        Arc::new(Self { mailbox, stage, render_grace, wake_worker, wake_host, wake_keeper })
    }

    /// Takes one of the budget's sessions, if this has none yet. Returns `false` if it is queued.
    pub(crate) fn claim_slot(&self, may_queue: bool) -> Result<bool> {
        let sessions = 1 - self.mailbox.lock().quota.held().sessions;
        self.claim(Usage { sessions, ..Usage::default() }, may_queue.then_some(&self.wake_keeper))
    }

    fn claim(&self, usage: Usage, waiter: Option<&Arc<Signal>>) -> Result<bool> {
        let mut mailbox = self.mailbox.lock();
        let granted = mailbox.quota.grow(usage, waiter).map_err(Error::OverBudget)?;
        mailbox.waiting_for_budget = !granted;
        Ok(granted)
    }

    pub(crate) fn post(&self, request: Request) {
        let is_news = self.mailbox.lock().shelf.post(request);
        if is_news {
            self.wake_worker.raise();
        }
    }

    pub(crate) fn report(&self) -> Report {
        let mailbox = &mut *self.mailbox.lock();
        Report {
            loaded: mailbox.loaded.take(),
            fallbacks: std::mem::take(&mut mailbox.fallbacks),
            // Frames decoded before a fault still play, so it comes at the same frame every time.
            fault: mailbox.fault.take_if(|_| mailbox.shelf.is_starved()),
            waiting_for_budget: mailbox.waiting_for_budget,
            progress: (!mailbox.resting).then_some(mailbox.progress),
            retired: mailbox.retired,
        }
    }

    pub(crate) fn holdings(&self) -> Holdings {
        let mailbox = self.mailbox.lock();
        let (usage, queue_depth) = (mailbox.quota.held(), mailbox.shelf.len());
        Holdings { usage, queue_depth, decoder: mailbox.decoder.clone() }
    }

    /// The frame to submit now, if there is one.
    pub(crate) fn lease(self: &Arc<Self>) -> Option<Lease> {
        let (picture, generation, cue) = self.mailbox.lock().shelf.take()?;
        Some(Lease { session: self.clone(), picture: Some(picture), generation, cue })
    }
}

/// A decoded frame that the output is using. It returns itself when dropped.
pub(crate) struct Lease {
    session: Arc<Session>,
    /// `None` only while being dropped.
    picture: Option<Picture>,
    pub(crate) generation: Generation,
    pub(crate) cue: Cue,
}

impl Lease {
    fn surface(&self) -> &dyn Surface {
        &*self.picture.as_ref().expect("a lease holds its picture until dropped").surface
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(picture) = self.picture.take() {
            self.session.mailbox.lock().shelf.give_back(picture);
            self.session.wake_worker.raise();
        }
    }
}
