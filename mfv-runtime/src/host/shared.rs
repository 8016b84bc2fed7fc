use std::sync::{Arc, atomic::AtomicBool};

use super::{inbox::Inbox, threads::Threads};
use crate::{budget::Ledger, clock::Clock, session::Experience};

/// What a runtime's clones and all its players have in common.
pub(super) struct Shared {
    pub(super) ledger: Arc<Ledger>,
    pub(super) inbox: Arc<Inbox>,
    pub(super) clock: Clock,
    pub(super) experience: Arc<Experience>,
    pub(super) supervisor: Threads,
    /// Whether the host has shown that it would rather wait than leave a thread behind.
    pub(super) has_waited: AtomicBool,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.inbox.dismiss();
        if *self.has_waited.get_mut() && self.ledger.in_use().sessions == 0 {
            self.supervisor.join_all();
        }
    }
}
