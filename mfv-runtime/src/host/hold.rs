use std::{fmt, sync::Arc};

use crate::{clock::Clock, session::Session};

/// While it lives, a session keeps its texture and its share of the budget, and a player that is
/// opened again waits. Drop it once the last draw with the texture is submitted.
pub struct Hold {
    session: Arc<Session>,
    clock: Clock,
}

impl Hold {
    pub(super) fn new(session: &Arc<Session>, clock: &Clock) -> Self {
        session.hold();
        Self { session: session.clone(), clock: clock.clone() }
    }

    /// A second hold on the same session.
    #[cfg(feature = "gpu")]
    pub(super) fn another(&self) -> Self {
        Self::new(&self.session, &self.clock)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.session.release(self.clock.now());
    }
}

impl fmt::Debug for Hold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hold").finish_non_exhaustive()
    }
}
