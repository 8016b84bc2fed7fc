//! The render thread's part, the same for every device.

use std::{sync::Arc, time::Duration};

use super::{Hold, link::Link};
use crate::{
    Error, Generation, Result,
    output::Bridge,
    player::{SessionId, Submission},
    session::{Lease, Session},
};

/// How often a wait looks at fences and deadlines, which raise no signal.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub(crate) struct Presenter {
    link: Arc<Link>,
    /// Each session and whether it is closed; kept only to spare an allocation a frame.
    sessions: Vec<(SessionId, Arc<Session>, bool)>,
}

/// The frame to submit, not yet written.
pub(crate) struct Due {
    session: Arc<Session>,
    frame: Submission,
    lease: Lease,
}

/// A frame in a spare texture, not yet published.
pub(crate) struct Written {
    session: Arc<Session>,
    frame: Submission,
}

impl Presenter {
    pub(super) fn new(link: Arc<Link>) -> Self {
        Self { link, sessions: Vec::new() }
    }

    /// Three steps, and the request may change between any two.
    pub(crate) fn render(&mut self) {
        if let Some(due) = self.lease()
            && let Some(written) = self.write(due)
        {
            self.publish(written);
        }
    }

    /// Unbinds closed sessions, returns leases, and takes the frame that is due.
    pub(crate) fn lease(&mut self) -> Option<Due> {
        let health = self.link.setup.device.maintain();
        let current = self.link.update(|core, _| {
            if let (Err(error), Some(id)) = (health, core.machine.current_session()) {
                core.machine.on_fault(id, error);
            }
            let all = core.sessions.iter();
            self.sessions.extend(all.map(|it| (it.id, it.session.clone(), it.is_closed)));
            core.machine.current_session()
        });
        let mut due = None;
        for (id, session, is_closed) in self.sessions.drain(..) {
            session.serve_guard();
            // Whoever else has the textures is making them or retiring them.
            let Some(mut slot) = session.textures.try_lock() else { continue };
            let Some(textures) = &mut *slot else { continue };
            textures.return_leases();
            if is_closed {
                if !session.is_held() {
                    textures.mark_last_use();
                }
            } else if let Err(error) = textures.check() {
                self.link.update(|core, _| core.machine.on_failed_write(id, error));
            } else if current == Some(id)
                && textures.can_write()
                && let Some(lease) = session.lease()
            {
                let frame =
                    Submission { session: id, generation: lease.generation, cue: lease.cue };
                due = Some(Due { session: session.clone(), frame, lease });
            }
        }
        due
    }

    /// Returns the frame if it went to a spare texture, and so is still to be published.
    pub(crate) fn write(&mut self, Due { session, frame, lease }: Due) -> Option<Written> {
        let mut slot = session.textures.try_lock()?;
        // If it has been closed since the lease, its last use may be marked.
        let textures = slot.as_mut().filter(|textures| textures.is_open())?;
        // What is written in place cannot be taken back, so the check comes first.
        let in_place = textures.writes_in_place();
        if in_place && !self.count_as_submitted(frame) {
            return None;
        }
        let _span = tracing::trace_span!("upload", frame = frame.cue.frame.0).entered();
        let setup = &self.link.setup;
        let began = setup.clock.now();
        let result = textures.write(lease);
        let time = setup.clock.now().saturating_sub(began);
        setup.statistics.lock().upload.record(time);
        if let Err(error) = result {
            self.link.update(|core, _| core.machine.on_failed_write(frame.session, error));
            return None;
        }
        drop(slot);
        (!in_place).then_some(Written { session, frame })
    }

    /// Publishes the frame, unless the request has changed while it was being written.
    pub(crate) fn publish(&mut self, Written { session, frame }: Written) {
        if self.count_as_submitted(frame)
            && let Some(mut slot) = session.textures.try_lock()
            && let Some(textures) = &mut *slot
        {
            textures.publish();
        }
    }

    /// Returns `false` if the frame no longer answers the request.
    fn count_as_submitted(&self, frame: Submission) -> bool {
        self.link.update(|core, now| core.machine.publish(frame, now))
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn detach(&self) {
        self.link.setup.device.detach();
    }

    /// Lets `look` at the bridge whose texture is published, with the frame, the version and a hold
    /// on the session. `None` means that the output is clear.
    pub(crate) fn held<B: Bridge, T>(
        &self,
        look: impl FnOnce(&B, Submission, u64, Hold) -> Option<T>,
    ) -> Option<T> {
        let (session, (frame, version)) = self.link.peek(|core| {
            let shown = core.machine.shown()?;
            let entry = core.sessions.iter().find(|entry| entry.id == shown.0.session)?;
            Some((entry.session.clone(), shown))
        })?;
        let slot = session.textures.try_lock()?;
        let bridge = slot.as_ref()?.bridge()?;
        look(bridge, frame, version, Hold::new(&session, &self.link.setup.clock))
    }

    /// Renders until the seek has ended or `timeout` has passed.
    pub(crate) fn wait_for(&mut self, seek: Generation, timeout: Duration) -> Result<()> {
        let clock = self.link.setup.clock.clone();
        let deadline = clock.now().saturating_add(timeout);
        let result = |link: &Link| link.peek(|core| core.machine.seek_result(seek));
        loop {
            // Before rendering too, which could take a playing clip past the frame.
            if let Some(result) = result(&self.link) {
                return result;
            }
            self.render();
            if let Some(result) = result(&self.link) {
                return result;
            }
            if !clock.runs_by_itself() {
                return Err(Error::TimedOut);
            }
            let left = deadline.checked_sub(clock.now()).ok_or(Error::TimedOut)?;
            self.link.news.wait_at_most(left.min(POLL_INTERVAL));
        }
    }
}
