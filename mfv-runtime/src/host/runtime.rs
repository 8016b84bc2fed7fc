use std::{
    fmt,
    sync::{Arc, atomic::Ordering::SeqCst},
    time::{Duration, Instant},
};

use super::{
    CpuOutput, Player, Presenter,
    keeper::{Inbox, Keeper},
    link::Link,
    scheduling,
    shared::Shared,
    threads::Threads,
};
use crate::{
    Blending, Budget, Error, PlayerOptions, Result, Usage,
    budget::Ledger,
    clock::Clock,
    decode::{self, Backend},
    output::{Device, cpu::CpuDevice},
    session::Setup,
};

/// Makes players, keeps them within one [`Budget`], and retires their sessions.
///
/// Clones share the budget. Its thread ends when the last clone and player are gone and every
/// session is retired, so things may be dropped in any order.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

impl Runtime {
    /// Starts the runtime's thread.
    pub fn new(budget: Budget) -> Result<Self> {
        let epoch = Instant::now();
        let (runtime, keeper) = Self::with_clock(budget, Arc::new(move || epoch.elapsed()));
        let keep = || {
            scheduling::never_preempt_the_host();
            keeper.run();
        };
        runtime.0.keeper.start("mfv-keeper", keep).map_err(|cause| Error::Thread(cause.into()))?;
        Ok(runtime)
    }

    /// An idle player, and the output that unpacks its frames on the CPU.
    pub fn cpu_player(&self, blending: Blending, options: PlayerOptions) -> (Player, CpuOutput) {
        let backends = decode::backends(options.decoder, Vec::new());
        let (player, presenter) = self.player(Arc::new(CpuDevice(blending)), backends, options);
        (player, CpuOutput::new(presenter))
    }

    /// What all sessions hold now, those not yet retired included.
    pub fn usage(&self) -> Usage {
        self.0.ledger.in_use()
    }

    /// For quitting: blocks until every session is retired, or `timeout` passes. Close or drop the
    /// players first. A process that exits sooner may unload a driver that a decoder is still in.
    ///
    /// After this, dropping the last of an idle runtime also waits for its own thread to end.
    pub fn wait_for_retirement(&self, timeout: Duration) -> Result<()> {
        let began = Instant::now();
        while self.usage().sessions > 0 || !self.0.inbox.workers.have_returned() {
            if began.elapsed() >= timeout {
                return Err(Error::TimedOut);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        self.0.inbox.workers.join_returned();
        self.0.has_waited.store(true, SeqCst);
        Ok(())
    }

    pub(crate) fn with_clock(budget: Budget, clock: Clock) -> (Self, Keeper) {
        let inbox = Arc::<Inbox>::default();
        let keeper = Keeper::new(inbox.clone(), clock.clone());
        let (ledger, has_waited) = (Ledger::new(budget), false.into());
        (
            Self(Arc::new(Shared { ledger, inbox, clock, keeper: Threads::default(), has_waited })),
            keeper,
        )
    }

    /// `backends` are tried in order: those paired with the device, then those that give planes.
    pub(crate) fn player(
        &self,
        device: Arc<dyn Device>,
        backends: Vec<Arc<dyn Backend>>,
        options: PlayerOptions,
    ) -> (Player, Presenter) {
        let (clock, statistics) = (self.0.clock.clone(), Default::default());
        let link =
            Link::new(self.0.clone(), Setup { options, device, backends, clock, statistics });
        (Player::new(link.clone()), Presenter::new(link))
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("usage", &self.usage()).finish()
    }
}
