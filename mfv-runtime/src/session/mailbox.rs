//! What a session's worker and the host leave for each other.

use std::{sync::Arc, time::Duration};

use mfv_format::Asset;

use super::frames::DecodedFrames;
use crate::{DecoderReport, Error, Fallback, Result, Usage, budget::Quota, sync::Signal};

pub(super) struct Mailbox {
    pub(super) frames: DecodedFrames,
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
    pub(super) holds: u32,
    /// Moved on when a hold ends, since the render thread's grace starts then.
    pub(super) closed_at: Option<Duration>,
    worker_left: bool,
    retired: bool,
}

/// What the player needs to know of a session.
pub(crate) struct Report {
    pub(crate) loaded: Option<Arc<Asset>>,
    pub(crate) fallbacks: Vec<Fallback>,
    pub(crate) fault: Option<Error>,
    /// Whether a fault is held back until the frames before it have played.
    pub(crate) is_fault_coming: bool,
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

impl Mailbox {
    pub(super) fn new(quota: Quota) -> Self {
        Self {
            frames: DecodedFrames::default(),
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
        }
    }

    pub(super) fn take_report(&mut self) -> Report {
        Report {
            loaded: self.loaded.take(),
            fallbacks: std::mem::take(&mut self.fallbacks),
            // Frames decoded before a fault still play, so it comes at the same frame every time.
            fault: self.fault.take_if(|_| self.frames.is_starved()),
            is_fault_coming: self.fault.is_some(),
            waiting_for_budget: self.waiting_for_budget,
            progress: (!self.resting).then_some(self.progress),
            retired: self.retired,
        }
    }

    pub(super) fn holdings(&self) -> Holdings {
        let decoder = self.decoder.clone();
        Holdings { usage: self.usage(), queue_depth: self.frames.len(), decoder }
    }

    pub(super) fn usage(&self) -> Usage {
        self.quota.held()
    }

    /// Takes more of the budget. Returns `false` if `waiter` has to wait for it.
    pub(super) fn claim(&mut self, usage: Usage, waiter: Option<&Arc<Signal>>) -> Result<bool> {
        let granted = self.quota.grow(usage, waiter).map_err(Error::OverBudget)?;
        self.waiting_for_budget = !granted;
        Ok(granted)
    }

    /// Makes room for as many of `pictures` as the budget allows, for going backwards.
    pub(super) fn resize_cache(&mut self, pictures: u64, picture_bytes: u64) {
        if self.usage().memory.reverse_cache != pictures * picture_bytes {
            self.frames.set_cache(self.quota.resize_cache(pictures, picture_bytes));
        }
    }

    pub(super) fn note_loaded(&mut self, asset: Arc<Asset>) {
        self.loaded = Some(asset);
        self.note_progress();
    }

    pub(super) fn note_decoder(&mut self, decoder: DecoderReport) {
        self.decoder = Some(decoder);
    }

    pub(super) fn note_fallback(&mut self, fallback: Fallback) {
        self.fallbacks.push(fallback);
    }

    pub(super) fn note_progress(&mut self) {
        self.progress += 1;
    }

    /// Waking up counts as progress.
    pub(super) fn note_awake(&mut self) {
        if self.resting {
            self.resting = false;
            self.note_progress();
        }
    }

    /// Returns `false` if the worker still has pictures to free.
    pub(super) fn try_rest(&mut self) -> bool {
        self.resting = !self.frames.has_discarded();
        self.resting
    }

    pub(super) fn note_worker_left(&mut self, fault: Option<Error>) {
        self.fault = fault;
        self.worker_left = true;
        self.resting = true;
    }

    /// Whether the worker has taken its first step, and not yet its last.
    pub(super) fn has_worker(&self) -> bool {
        self.progress > 0 && !self.worker_left
    }

    pub(super) fn has_worker_left(&self) -> bool {
        self.worker_left
    }

    pub(super) fn retire(&mut self) {
        self.quota.give_back_all();
        self.retired = true;
    }
}
