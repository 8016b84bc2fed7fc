//! A session's worker: opens the clip, and keeps decoded frames ready.

use std::{io, sync::Arc, time::Duration};

use mfv_format::{Asset, FrameIndex, ReadAt};

use super::{
    Session, Textures,
    attempt::Setback,
    demand::Demand,
    feeder::Fed,
    frames::Goal,
    job::{Job, Pace},
    selection::Selection,
};
use crate::{
    Error, Memory, Result, Usage,
    decode::Picture,
    panics::{self, guarded},
    sync::Signal,
};

/// How soon a busy decoder is asked again, if it cannot be waited on.
const RETRY_INTERVAL: Duration = Duration::from_micros(500);
/// The longest wait on a decoder. No request is seen meanwhile.
const LONGEST_WAIT: Duration = Duration::from_millis(2);
/// The longest sleep within a pause, which must not look like a stall.
const LONGEST_SLEEP: Duration = Duration::from_millis(10);

pub(crate) struct Worker {
    job: Job,
    /// `None` until the clip's headers are read.
    selection: Option<Selection>,
    admitted: bool,
    /// How many pictures the decoder in use can spare for going backwards.
    most_cached: u64,
    goal: Option<Goal>,
    /// Time spent since the last picture.
    decoding: Duration,
}

impl Worker {
    pub(crate) fn new(job: Job) -> Self {
        let handover = job.session.take_handover();
        Self {
            admitted: handover.is_some(),
            selection: handover.map(|handover| Selection::take_over(&job, handover)),
            job,
            most_cached: 0,
            goal: None,
            decoding: Duration::ZERO,
        }
    }

    pub(crate) fn run(mut self) {
        let _span = tracing::info_span!("session", input = ?self.job.input).entered();
        loop {
            match self.step() {
                Pace::Now => {}
                Pace::Soon => self.wait_briefly(),
                Pace::WhenWoken => self.signal().wait(),
                Pace::Never => return,
            }
        }
    }

    fn wait_briefly(&mut self) {
        if let Some(pause) = self.selection.as_ref().and_then(Selection::pause) {
            return self.signal().wait_at_most(pause.min(LONGEST_SLEEP));
        }
        let attempt = self.selection.as_mut().and_then(|selection| selection.attempt.as_mut());
        let has_waited = attempt.map(|attempt| panics::catch(|| attempt.wait(LONGEST_WAIT)));
        if has_waited != Some(Ok(true)) {
            self.signal().wait_at_most(RETRY_INTERVAL);
        }
    }

    pub(crate) fn signal(&self) -> &Signal {
        &self.job.session.wake_worker
    }

    /// Does the least that can be done between two looks at the mailbox.
    pub(crate) fn step(&mut self) -> Pace {
        let fault = match guarded(|| self.work()) {
            Ok(Pace::Never) => None,
            Ok(pace) => return pace,
            Err(error) => Some(error),
        };
        if self.is_abandoned() {
            return Pace::Never;
        }
        match (&fault, &mut self.selection) {
            (Some(error), _) => tracing::warn!(%error, "the session faulted"),
            (None, Some(selection)) => selection.note_close(),
            (None, None) => {}
        }
        // A decoder can hang or panic while it is being destroyed, too.
        self.job.session.note_progress();
        let attempt = self.selection.as_mut().and_then(|selection| selection.attempt.take());
        let destroyed = panics::catch(|| drop(attempt)).map_err(Error::Panicked);
        if !self.is_abandoned() {
            self.selection = None;
            *self.job.session.watch.lock() = None;
            self.job.session.leave(fault.or(destroyed.err()));
        }
        Pace::Never
    }

    fn is_abandoned(&self) -> bool {
        self.selection.as_ref().is_some_and(Selection::is_abandoned)
    }

    fn work(&mut self) -> Result<Pace> {
        let session = self.job.session.clone();
        if self.is_abandoned() || !session.begin_step() {
            return Ok(Pace::Never);
        }
        let Some(selection) = &mut self.selection else { return self.read_headers() };
        let (asset, source) = selection.clip.clone();
        if !self.admitted {
            return self.claim_memory(&asset);
        }
        if !selection.is_ready() {
            let pace = selection.prepare()?;
            if selection.is_ready()
                && let Some(attempt) = &selection.attempt
            {
                let pictures = attempt.backend.most_pictures();
                self.share_out(pictures, &asset);
            }
            return Ok(pace);
        }
        let goal = self.choose_goal(&asset);
        self.decode(goal, &asset, &*source).or_else(|setback| self.selection().recover(setback))
    }

    fn selection(&mut self) -> &mut Selection {
        self.selection.as_mut().expect("the headers have been read")
    }

    fn read_headers(&mut self) -> Result<Pace> {
        let _span = tracing::debug_span!("open").entered();
        let source = self.job.input.open().map_err(Error::io)?;
        let watched = Watched { source: &*source, session: &self.job.session };
        let asset = Asset::open(&watched).map_err(Error::format)?;
        if self.job.setup.options.check_samples {
            asset.check_samples(&watched).map_err(Error::format)?;
        }
        self.selection = Some(Selection::new(&self.job, (Arc::new(asset), source)));
        Ok(Pace::Now)
    }

    fn claim_memory(&mut self, asset: &Arc<Asset>) -> Result<Pace> {
        let Job { session, input, setup } = &self.job;
        let (leases, reorder_depth) = (self.leases(), asset.samples().reorder_depth());
        let estimate = asset.memory(leases + reorder_depth);
        let memory = Memory {
            decoder: estimate.decoder,
            surfaces: estimate.surfaces,
            output: setup.device.output_bytes(asset),
            input: input.copied_len(),
            ..Memory::default()
        };
        let encoded_pixels = asset.metadata().layout().encoded_size().area();
        let waiter = setup.options.queue_when_over_budget.then_some(&session.wake_worker);
        let usage = Usage { sessions: 0, encoded_pixels, memory };
        if !session.mailbox.lock().claim(usage, waiter)? {
            session.wake_supervisor.raise();
            return Ok(session.rest());
        }
        self.admitted = true;
        let textures = Textures::new(setup.device.bridge(asset)?, asset.clone());
        *session.textures.lock() = Some(textures);
        session.mailbox.lock().note_loaded(asset.clone());
        session.wake_host.raise();
        session.wake_supervisor.raise();
        Ok(Pace::Now)
    }

    fn leases(&self) -> u32 {
        let setup = &self.job.setup;
        setup.options.leases.unwrap_or(setup.device.leases()).get().into()
    }

    /// Keeps the decoded frames within what a decoder can spare.
    fn share_out(&mut self, pictures: u64, asset: &Asset) {
        let reorder_depth = asset.samples().reorder_depth().into();
        let frames = &mut self.job.session.mailbox.lock().frames;
        self.most_cached = frames.share_out(pictures, self.leases().into(), reorder_depth);
    }

    fn choose_goal(&mut self, asset: &Asset) -> Option<Goal> {
        let picture_bytes = asset.memory(1).surfaces;
        // One GOP plays while the one before it is decoded.
        let two_gops = 2 * u64::from(asset.samples().longest_gop() - 1);
        let cache = two_gops.min(self.job.setup.options.reverse_cache_bytes / picture_bytes);

        let mailbox = &mut *self.job.session.mailbox.lock();
        let cache =
            if mailbox.frames.is_going_backward() { cache.min(self.most_cached) } else { 0 };
        mailbox.resize_cache(cache, picture_bytes);
        let goal = mailbox.frames.next_goal(self.goal, asset.samples());
        self.goal = goal.or(self.goal);
        goal
    }

    fn decode(
        &mut self,
        goal: Option<Goal>,
        asset: &Asset,
        source: &dyn ReadAt,
    ) -> std::result::Result<Pace, Setback> {
        let Job { session, setup, .. } = &self.job;
        let attempt = self.selection.as_mut().and_then(|selection| selection.attempt.as_mut());
        let attempt = attempt.expect("the decoder is open");
        let (Some(goal), Some(feeder)) = (goal, attempt.feeder()) else {
            attempt.note_rest();
            return Ok(session.rest());
        };
        let frame = goal.cue.frame;
        let began = setup.clock.now();
        let fed = tracing::trace_span!("decode", goal = frame.0)
            .in_scope(|| feeder.step(frame, asset, source, Playback { session, goal }))
            .map_err(|failure| attempt.setback(failure))?;
        self.decoding += setup.clock.now().saturating_sub(began);
        let pace = attempt.pace_after(&fed, &self.job)?;
        if matches!(fed, Fed::Picture(_) | Fed::Unwanted) {
            setup.statistics.lock().decode.record(std::mem::take(&mut self.decoding));
        }
        match fed {
            Fed::Nothing => return Ok(pace),
            Fed::Sent | Fed::Searched | Fed::Unwanted => {}
            Fed::Skipped => setup.statistics.lock().skipped_frames += 1,
            Fed::Jumped => setup.statistics.lock().key_frame_jumps += 1,
            Fed::Picture(picture) => {
                let is_goal = picture.frame == frame;
                self.keep(picture)?;
                if is_goal {
                    self.goal = None;
                    self.selection().note_goal(frame);
                }
            }
        }
        self.job.session.note_progress();
        Ok(pace)
    }

    fn keep(&self, mut picture: Picture) -> std::result::Result<(), Setback> {
        let (Job { session, setup, .. }, surface) = (&self.job, &*picture.surface);
        if let Err(format) = surface.planes()
            && (surface.is_lent() || !setup.device.can_read(surface))
        {
            return Err(Setback::Refusal(format!("the output cannot read {format}")));
        }
        if !session.mailbox.lock().frames.has_use_for(picture.frame) {
            return Ok(());
        }
        if let (true, Ok(planes)) = (surface.is_lent(), surface.planes()) {
            picture.surface = planes.to_surface(surface.size());
        }
        session.mailbox.lock().frames.put(picture);
        session.wake_host.raise();
        Ok(())
    }
}

/// What the session's request asks for, at the moment of each question.
struct Playback<'a> {
    session: &'a Session,
    goal: Goal,
}

impl Demand for Playback<'_> {
    fn is_due_soon(&self, frame: FrameIndex) -> bool {
        self.session.mailbox.lock().frames.is_due_soon(frame)
    }

    fn has_use_for(&self, frame: FrameIndex) -> bool {
        self.session.mailbox.lock().frames.has_use_for(frame)
    }

    fn first_unsent(&self, is_sent: &mut dyn FnMut(FrameIndex) -> bool) -> Option<FrameIndex> {
        self.session.mailbox.lock().frames.first_unsent(self.goal, is_sent)
    }

    fn samples_in_flight(&self) -> usize {
        self.session.mailbox.lock().frames.samples_in_flight()
    }
}

impl Session {
    /// Frees what the host discarded. Returns `false` once the session is closed.
    fn begin_step(&self) -> bool {
        let mut mailbox = self.mailbox.lock();
        mailbox.note_awake();
        let discarded = mailbox.frames.take_discarded();
        let is_open = mailbox.closed_at.is_none();
        drop(mailbox);
        drop(discarded);
        self.bench.sweep();
        is_open
    }
}

/// A source whose every read counts as progress, and fails once the session is closed.
struct Watched<'a> {
    source: &'a dyn ReadAt,
    session: &'a Session,
}

impl ReadAt for Watched<'_> {
    fn size(&self) -> io::Result<u64> {
        self.source.size()
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        if self.session.is_closed() {
            return Err(io::Error::other("the session was closed"));
        }
        self.session.note_progress();
        self.source.read_exact_at(buffer, offset)
    }
}
