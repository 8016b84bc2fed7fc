//! Starts workers and retires sessions, on the runtime's own thread or in the driver's calls. Neither
//! is quick enough for a call on a player, and retirement must go on after the player is gone.

use std::{sync::Arc, time::Duration};

use super::threads::Threads;
use crate::{
    Error,
    clock::Clock,
    session::{Job, Retirement, Session, Worker},
    sync::{Lock, Signal},
};

const FENCE_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// How other threads reach the supervisor.
#[derive(Default)]
pub(super) struct Inbox {
    pub(super) signal: Arc<Signal>,
    mail: Lock<Mail>,
    pub(super) workers: Threads,
}

#[derive(Default)]
struct Mail {
    jobs: Vec<Job>,
    dismissed: bool,
}

impl Inbox {
    pub(super) fn submit(&self, job: Job) {
        self.mail.lock().jobs.push(job);
        self.signal.raise();
    }

    /// No more jobs will come: leave once all sessions are retired.
    pub(super) fn dismiss(&self) {
        self.mail.lock().dismissed = true;
        self.signal.raise();
    }
}

pub(crate) struct Supervisor {
    inbox: Arc<Inbox>,
    clock: Clock,
    /// In order of arrival, each waiting for one of the budget's sessions.
    queued: Vec<Job>,
    sessions: Vec<Arc<Session>>,
    dismissed: bool,
}

impl Supervisor {
    pub(super) fn new(inbox: Arc<Inbox>, clock: Clock) -> Self {
        Self { inbox, clock, queued: Vec::new(), sessions: Vec::new(), dismissed: false }
    }

    pub(crate) fn run(mut self) {
        let inbox = self.inbox.clone();
        loop {
            match self.sweep(|job| launch(job, &inbox.workers)) {
                _ if self.dismissed && self.sessions.is_empty() => return,
                true => self.signal().wait_at_most(FENCE_POLL_INTERVAL),
                false => self.signal().wait(),
            }
        }
    }

    pub(super) fn signal(&self) -> &Signal {
        &self.inbox.signal
    }

    /// Starts and retires what it can. Returns whether there is a fence to poll.
    pub(super) fn sweep(&mut self, mut launch: impl FnMut(Job)) -> bool {
        let mut mail = self.inbox.mail.lock();
        self.sessions.extend(mail.jobs.iter().map(|job| job.session.clone()));
        self.queued.append(&mut mail.jobs);
        self.dismissed = mail.dismissed;
        drop(mail);

        for job in std::mem::take(&mut self.queued) {
            let may_queue = job.setup.options.queue_when_over_budget;
            if job.session.is_closed() {
                job.session.leave(None);
                continue;
            }
            match job.session.claim_slot(may_queue) {
                Ok(true) => launch(job),
                Ok(false) => self.queued.push(job),
                Err(error) => job.session.leave(Some(error)),
            }
        }

        let now = self.clock.now();
        let mut is_polling = false;
        self.sessions.retain(|session| {
            let retirement = session.try_retire(now);
            is_polling |= retirement == Retirement::Polling;
            retirement != Retirement::Done
        });
        is_polling
    }
}

fn launch(job: Job, workers: &Threads) {
    let session = job.session.clone();
    if let Err(cause) = workers.start("mfv-session", || Worker::new(job).run()) {
        session.leave(Some(Error::Thread(Arc::new(cause))));
    }
}
