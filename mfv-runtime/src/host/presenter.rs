//! The render thread's part, the same for every device.

use std::{sync::Arc, time::Duration};

#[cfg(feature = "gpu")]
use super::Hold;
use super::link::Link;
use crate::{
    Error, Generation, Result,
    output::Bridge,
    player::{SessionId, Submission},
    session::Session,
};

/// How often a wait looks at fences and deadlines, which raise no signal.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub(crate) struct Presenter {
    link: Arc<Link>,
    /// Each session and whether it is closed; kept only to spare an allocation a frame.
    sessions: Vec<(SessionId, Arc<Session>, bool)>,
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

    pub(crate) fn render(&mut self) {
        if let Some(written) = self.write() {
            self.publish(written);
        }
    }

    /// Unbinds closed sessions, returns leases, and writes the frame that is due.
    pub(crate) fn write(&mut self) -> Option<Written> {
        let health = self.link.setup.device.maintain();
        let current = self.link.update(|core, _| {
            if let (Err(error), Some(id)) = (health, core.machine.current_session()) {
                core.machine.on_fault(id, error);
            }
            let all = core.sessions.iter();
            self.sessions.extend(all.map(|it| (it.id, it.session.clone(), it.is_closed)));
            core.machine.current_session()
        });
        let mut written = None;
        for (id, session, is_closed) in self.sessions.drain(..) {
            // Whoever else has the stage is making it or retiring it.
            let Some(mut slot) = session.stage.try_lock() else { continue };
            let Some(stage) = &mut *slot else { continue };
            stage.return_leases();
            if is_closed {
                if !session.is_held() {
                    stage.mark_last_use();
                }
            } else if let Err(error) = stage.check() {
                self.link.update(|core, _| core.machine.on_fault(id, error));
            } else if current == Some(id)
                && stage.can_write()
                && let Some(lease) = session.lease()
            {
                let frame =
                    Submission { session: id, generation: lease.generation, cue: lease.cue };
                // What is written in place cannot be taken back, so the check comes first.
                let in_place = stage.writes_in_place();
                if in_place && !self.link.update(|core, now| core.machine.publish(frame, now)) {
                    continue;
                }
                let _span = tracing::trace_span!("upload", frame = frame.cue.frame.0).entered();
                let setup = &self.link.setup;
                let began = (setup.clock)();
                match stage.write(lease) {
                    Ok(()) if in_place => {}
                    Ok(()) => written = Some(Written { session: session.clone(), frame }),
                    Err(error) => self.link.update(|core, _| core.machine.on_fault(id, error)),
                }
                let time = (setup.clock)().saturating_sub(began);
                setup.statistics.lock().upload.record(time);
            }
        }
        written
    }

    /// Publishes the frame, unless the request has changed while it was being written.
    pub(crate) fn publish(&mut self, Written { session, frame }: Written) {
        if self.link.update(|core, now| core.machine.publish(frame, now))
            && let Some(mut slot) = session.stage.try_lock()
            && let Some(stage) = &mut *slot
        {
            stage.publish();
        }
    }

    /// Lets `look` at the bridge whose texture is published, with the frame and the version.
    /// `None` means that the output is clear.
    pub(crate) fn bound<B: Bridge, T>(
        &self,
        look: impl FnOnce(&B, Submission, u64) -> T,
    ) -> Option<T> {
        self.bound_in(|bridge, _, frame, version| look(bridge, frame, version))
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn detach(&self) {
        self.link.setup.device.detach();
    }

    /// The same, with a hold on the session.
    #[cfg(feature = "gpu")]
    pub(crate) fn held<B: Bridge, T>(
        &self,
        look: impl FnOnce(&B, Submission, u64, Hold) -> Option<T>,
    ) -> Option<T> {
        self.bound_in(|bridge, session, frame, version| {
            look(bridge, frame, version, Hold::new(session, &self.link.setup.clock))
        })?
    }

    fn bound_in<B: Bridge, T>(
        &self,
        look: impl FnOnce(&B, &Arc<Session>, Submission, u64) -> T,
    ) -> Option<T> {
        let (session, (frame, version)) = self.link.peek(|core| {
            let shown = core.machine.shown()?;
            let entry = core.sessions.iter().find(|entry| entry.id == shown.0.session)?;
            Some((entry.session.clone(), shown))
        })?;
        let slot = session.stage.try_lock()?;
        Some(look(slot.as_ref()?.bridge()?, &session, frame, version))
    }

    /// Renders until the seek has ended or `timeout` has passed.
    pub(crate) fn wait_for(&mut self, seek: Generation, timeout: Duration) -> Result<()> {
        let clock = self.link.setup.clock.clone();
        let deadline = clock().saturating_add(timeout);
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
            let left = deadline.checked_sub(clock()).ok_or(Error::TimedOut)?;
            self.link.news.wait_at_most(left.min(POLL_INTERVAL));
        }
    }
}
