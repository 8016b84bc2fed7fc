use std::time::Duration;

/// Notices a worker that is at work and getting nowhere.
#[derive(Default)]
pub(crate) struct Watchdog {
    progress: Option<u64>,
    last_look: Duration,
    stuck_for: Duration,
}

impl Watchdog {
    pub(crate) fn is_stalled(
        &mut self,
        progress: Option<u64>,
        deadline: Duration,
        now: Duration,
    ) -> bool {
        // A long gap between looks may mean that the whole process was frozen, by a debugger or in
        // the background, so no single gap can use up the deadline.
        let gap = now.saturating_sub(self.last_look).min(deadline / 2);
        let is_stuck = progress.is_some() && progress == self.progress;
        self.stuck_for = if is_stuck { self.stuck_for + gap } else { Duration::ZERO };
        (self.progress, self.last_look) = (progress, now);
        self.stuck_for > deadline
    }
}
