//! A session's worker: opens the clip, picks a decoder, and keeps decoded frames ready.

use std::{
    any::Any,
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use mfv_format::{Asset, FrameIndex, ReadAt};

use super::{
    Session, Setup, Textures,
    feeder::{Failure, Fed, Feeder},
    frames::Goal,
};
use crate::{
    DecoderChoice, DecoderReport, Error, Fallback, Input, Memory, Result, Usage,
    decode::{DecodeError, Picture},
    input::Source,
    sync::Signal,
};

/// How soon a busy decoder is asked again.
const RETRY_INTERVAL: Duration = Duration::from_micros(500);
/// How often a decoder may be lost on the way to one frame before the next kind is tried.
const MOST_LOSSES: u32 = 3;

/// All that a worker needs, in a form that can go to its thread.
pub(crate) struct Job {
    pub(crate) session: Arc<Session>,
    pub(crate) input: Input,
    pub(crate) setup: Arc<Setup>,
}

/// When the next step is worth taking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    Now,
    Soon,
    WhenWoken,
    Never,
}

pub(crate) struct Worker {
    job: Job,
    clip: Option<(Arc<Asset>, Source)>,
    admitted: bool,
    feeder: Option<Feeder>,
    /// The backends passed over. The next in the list is the one in use.
    passed_over: Vec<Fallback>,
    losses: u32,
    /// How many pictures the decoder in use can spare for going backwards.
    most_cached: u64,
    goal: Option<Goal>,
    /// Time spent since the last picture.
    decoding: Duration,
}

impl Worker {
    pub(crate) fn new(job: Job) -> Self {
        Self {
            job,
            clip: None,
            admitted: false,
            feeder: None,
            passed_over: Vec::new(),
            losses: 0,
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
                Pace::Soon => self.signal().wait_at_most(RETRY_INTERVAL),
                Pace::WhenWoken => self.signal().wait(),
                Pace::Never => return,
            }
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
        if let Some(error) = &fault {
            tracing::warn!(%error, "the session faulted");
        }
        // A decoder can hang or panic while it is being destroyed, too.
        self.job.session.note_progress();
        let held = (self.feeder.take(), self.clip.take());
        let destroyed = guarded(|| {
            drop(held);
            Ok(())
        });
        self.job.session.leave(fault.or(destroyed.err()));
        Pace::Never
    }

    fn work(&mut self) -> Result<Pace> {
        let session = self.job.session.clone();
        if !session.begin_step() {
            return Ok(Pace::Never);
        }
        let Some((asset, source)) = self.clip.clone() else { return self.read_headers() };
        if !self.admitted {
            return self.claim_memory(&asset);
        }
        if self.feeder.is_none() {
            return self.open_decoder(&asset);
        }
        let Some(goal) = self.choose_goal(&asset) else { return Ok(session.rest()) };
        match self.decode(goal, &asset, &*source) {
            Ok(pace) => return Ok(pace),
            Err(Failure::Fatal(error)) => return Err(error),
            Err(Failure::Unsupported(reason)) => self.pass_over(reason),
            Err(Failure::Lost) => self.note_loss(),
        }
        // The pictures may have died with their decoder.
        session.mailbox.lock().frames.clear();
        self.feeder = None;
        Ok(Pace::Now)
    }

    fn read_headers(&mut self) -> Result<Pace> {
        let _span = tracing::debug_span!("open").entered();
        let source = self.job.input.open().map_err(Error::io)?;
        let watched = Watched { source: &*source, session: &self.job.session };
        let asset = Asset::open(&watched).map_err(Error::format)?;
        if self.job.setup.options.check_samples {
            asset.check_samples(&watched).map_err(Error::format)?;
        }
        self.clip = Some((Arc::new(asset), source));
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

    fn open_decoder(&mut self, asset: &Asset) -> Result<Pace> {
        let Some(backend) = self.job.setup.backends.get(self.passed_over.len()).cloned() else {
            return Err(Error::NoDecoder(self.passed_over.clone()));
        };
        let _span = tracing::debug_span!("open_decoder", name = backend.name()).entered();
        match backend.open(asset) {
            Ok(decoder) => {
                self.feeder = Some(Feeder::new(decoder, asset));
                self.share_out(backend.most_pictures(), asset);
                self.job.session.mailbox.lock().note_decoder(DecoderReport {
                    name: backend.name(),
                    is_hardware: backend.is_hardware(),
                    requested: self.job.setup.options.decoder != DecoderChoice::Auto,
                    passed_over: self.passed_over.clone(),
                });
            }
            Err(DecodeError::Lost) => self.note_loss(),
            Err(
                DecodeError::Unsupported(reason)
                | DecodeError::Failed(reason)
                | DecodeError::Damaged(reason),
            ) => {
                self.pass_over(reason);
            }
        }
        self.job.session.note_progress();
        Ok(Pace::Now)
    }

    fn note_loss(&mut self) {
        self.job.setup.statistics.lock().decoders_lost += 1;
        self.losses += 1;
        if self.losses > MOST_LOSSES {
            self.pass_over("the system keeps taking it away".into());
        }
    }

    fn pass_over(&mut self, reason: String) {
        let decoder = self.job.setup.backends[self.passed_over.len()].name();
        tracing::warn!(decoder, reason, "a decoder was passed over");
        let fallback = Fallback { decoder, reason };
        self.job.session.mailbox.lock().note_fallback(fallback.clone());
        self.job.session.wake_supervisor.raise();
        self.passed_over.push(fallback);
        self.losses = 0;
    }

    fn choose_goal(&mut self, asset: &Asset) -> Option<FrameIndex> {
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
        Some(goal?.cue.frame)
    }

    fn decode(
        &mut self,
        goal: FrameIndex,
        asset: &Asset,
        source: &dyn ReadAt,
    ) -> std::result::Result<Pace, Failure> {
        let Job { session, setup, .. } = &self.job;
        let Some(feeder) = &mut self.feeder else { return Ok(Pace::Now) };
        let began = setup.clock.now();
        let fed = tracing::trace_span!("decode", goal = goal.0).in_scope(|| {
            feeder
                .step(goal, asset, source, |frame| session.mailbox.lock().frames.is_due_soon(frame))
        })?;
        self.decoding += setup.clock.now().saturating_sub(began);
        match fed {
            Fed::Nothing => return Ok(Pace::Soon),
            Fed::Sent | Fed::Searched => {}
            Fed::Skipped => setup.statistics.lock().skipped_frames += 1,
            Fed::Jumped => setup.statistics.lock().key_frame_jumps += 1,
            Fed::Picture(picture) => {
                setup.statistics.lock().decode.record(std::mem::take(&mut self.decoding));
                if picture.frame == goal {
                    (self.goal, self.losses) = (None, 0);
                }
                self.keep(picture)?;
            }
        }
        self.job.session.note_progress();
        Ok(Pace::Now)
    }

    fn keep(&self, mut picture: Picture) -> std::result::Result<(), Failure> {
        let (Job { session, setup, .. }, surface) = (&self.job, &*picture.surface);
        if let Err(format) = surface.planes()
            && (surface.is_lent() || !setup.device.can_read(surface))
        {
            return Err(Failure::Unsupported(format!("the output cannot read {format}")));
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

impl Session {
    /// Frees what the host discarded. Returns `false` once the session is closed.
    fn begin_step(&self) -> bool {
        let mut mailbox = self.mailbox.lock();
        mailbox.note_awake();
        let discarded = mailbox.frames.take_discarded();
        let is_open = mailbox.closed_at.is_none();
        drop(mailbox);
        drop(discarded);
        is_open
    }

    fn note_progress(&self) {
        self.mailbox.lock().note_progress();
    }

    fn rest(&self) -> Pace {
        if self.mailbox.lock().try_rest() { Pace::WhenWoken } else { Pace::Now }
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

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(Error::Panicked(text(&*panic))))
}

fn text(panic: &(dyn Any + Send)) -> String {
    let literal = panic.downcast_ref::<&str>().copied();
    literal.or(panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("no message").into()
}
