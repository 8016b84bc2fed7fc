//! What a player and its output share. It carries news from sessions to the machine, and orders back.

use std::{sync::Arc, time::Duration};

use super::{shared::Shared, watchdog::Watchdog};
use crate::{
    Event, Input, Result, Statistics, Usage,
    budget::Quota,
    player::{Machine, Order, SessionId},
    session::{Job, Session, Setup},
    sync::{Lock, Signal},
};

pub(super) struct Link {
    runtime: Arc<Shared>,
    pub(super) setup: Arc<Setup>,
    /// Raised when a wait is worth another look.
    pub(super) news: Arc<Signal>,
    core: Lock<Core>,
}

#[derive(Default)]
pub(super) struct Core {
    pub(super) machine: Machine,
    pub(super) sessions: Vec<Entry>,
}

pub(super) struct Entry {
    pub(super) id: SessionId,
    pub(super) session: Arc<Session>,
    pub(super) is_closed: bool,
    watchdog: Watchdog,
}

impl Link {
    pub(super) fn new(runtime: Arc<Shared>, setup: Setup) -> Arc<Self> {
        let (news, core) = Default::default();
        Arc::new(Self { runtime, setup: Arc::new(setup), news, core })
    }

    /// Brings the machine up to the present, lets `act` at it, and carries out what follows.
    pub(super) fn update<T>(&self, act: impl FnOnce(&mut Core, Duration) -> T) -> T {
        self.update_locked(&mut self.core.lock(), act)
    }

    /// Under one lock, so that no other thread brings in a worker's fault before the answer.
    pub(super) fn open(&self, input: Input) -> Result<()> {
        let core = &mut *self.core.lock();
        self.update_locked(core, |core, _| core.machine.open(input));
        core.machine.refusal().map_or(Ok(()), Err)
    }

    /// Time passes only once those that wait are taken, or taking them could crowd them out.
    pub(super) fn poll_event(&self) -> Option<Event> {
        let core = &mut *self.core.lock();
        if core.machine.events.is_empty() {
            self.update_locked(core, |_, _| ());
        }
        core.machine.events.pop()
    }

    fn update_locked<T>(&self, core: &mut Core, act: impl FnOnce(&mut Core, Duration) -> T) -> T {
        let now = self.setup.clock.now();
        self.gather(core, now);
        core.machine.tick(now);
        let result = act(core, now);
        core.machine.tick(now);
        self.dispatch(core, now);
        result
    }

    /// Looks without letting time pass.
    pub(super) fn peek<T>(&self, look: impl FnOnce(&Core) -> T) -> T {
        look(&self.core.lock())
    }

    fn gather(&self, Core { machine, sessions }: &mut Core, now: Duration) {
        let deadline = self.setup.options.stall_deadline;
        sessions.retain_mut(|Entry { id, session, watchdog, .. }| {
            let report = session.report();
            if let Some(asset) = &report.loaded {
                machine.on_loaded(*id, asset);
            }
            for fallback in report.fallbacks {
                machine.on_fallback(*id, fallback);
            }
            if report.waiting_for_budget {
                machine.on_waiting_for_budget(*id);
            }
            if let Some(error) = report.fault {
                machine.on_fault(*id, error);
            }
            if watchdog.is_stalled(report.progress, deadline, now) {
                machine.on_stalled(*id, deadline);
            }
            if report.retired {
                machine.on_retired(*id);
            }
            !report.retired
        });
    }

    fn dispatch(&self, core: &mut Core, now: Duration) {
        while !core.machine.orders.is_empty() {
            match core.machine.orders.remove(0) {
                Order::Start(id, input) => self.start(core, id, input),
                Order::Close(id) => match core.sessions.iter_mut().find(|entry| entry.id == id) {
                    Some(entry) => {
                        entry.is_closed = true;
                        entry.session.close(now);
                    }
                    // The budget refused it, so there is nothing to retire.
                    None => core.machine.stop_waiting_for(id),
                },
            }
        }
        for Entry { id, session, .. } in &core.sessions {
            if let Some(request) = core.machine.request_for(*id) {
                session.post(request);
            }
        }
    }

    fn start(&self, core: &mut Core, id: SessionId, input: Input) {
        let (shared, setup) = (&self.runtime, self.setup.clone());
        let session = Session::new(
            Quota::empty(&shared.ledger),
            setup.device.render_grace(),
            self.news.clone(),
            shared.inbox.signal.clone(),
        );
        // Those that may queue get their slots from the supervisor, in order of arrival.
        if !setup.options.queue_when_over_budget
            && let Err(error) = session.claim_slot(false)
        {
            return core.machine.on_fault(id, error);
        }
        let watchdog = Watchdog::default();
        core.sessions.push(Entry { id, session: session.clone(), is_closed: false, watchdog });
        shared.inbox.submit(Job { session, input, setup });
    }

    pub(super) fn statistics(&self) -> Statistics {
        self.update(|Core { machine, sessions }, _| {
            let mut statistics = Statistics {
                seek: machine.tally.seek,
                submitted_frames: machine.tally.submitted_frames,
                dropped_frames: machine.tally.dropped_frames,
                lost_events: machine.events.lost,
                ..self.setup.statistics.lock().clone()
            };
            let mut usage = Usage::default();
            for Entry { id, session, .. } in sessions {
                let holdings = session.holdings();
                usage = usage.plus(holdings.usage);
                if machine.current_session() == Some(*id) {
                    statistics.queue_depth = holdings.queue_depth;
                    statistics.decoder = holdings.decoder;
                }
            }
            Statistics { memory: usage.memory, ..statistics }
        })
    }
}
