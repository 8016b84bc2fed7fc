//! One player under random commands, with a model of what its host is entitled to see.

use std::{
    collections::BTreeSet,
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use fastrand::Rng;
use mfv_format::{FrameIndex, ReadAt};

use super::{
    Coverage,
    mixer::{self, Mixer},
};
use crate::{
    Error, Event, Generation, Input, Loop, PlayerOptions, State,
    host::{Due, Written},
    testing::{
        fake_decoder::Quirks,
        fixtures,
        guard_clip::Flaw,
        rig::{Rig, Seat},
    },
};

pub(super) const STALL_DEADLINE: Duration = Duration::from_millis(600);
const CLIPS: [&str; 7] = ["25-p", "29.97-b", "59.94-b", "side-mask", "opaque", "25-b-2", "25-p-1"];

/// Words in a fallback's reason, and what they are counted as.
const CAUSES: [(&str, &str); 4] = [
    ("a while ago", "Remembered"),
    ("clip wrong", "Wrong"),
    ("no progress", "Stalled"),
    ("panicked", "Panicked"),
];

/// Where the render thread is within a frame.
enum Rendering {
    Between,
    Leased(Due),
    Written(Written),
}

pub(super) struct Actor {
    seat: Seat,
    options: PlayerOptions,
    rendering: Rendering,
    pub(super) mixer: Option<Mixer>,
    /// Until then its output is not rendered, as when it is off the screen.
    pub(super) unrendered_until: Duration,
    is_cut_short: Arc<AtomicBool>,
    /// The clips opened or queued since the output was last cleared.
    clips: Vec<&'static str>,
    unended_seeks: BTreeSet<Generation>,
    /// The seeks that may still be the one in force, with their frames.
    seeks: Vec<(Generation, u32)>,
    /// Whether the output must be clear until another command.
    is_closed: bool,
    is_suspended: bool,
    /// Whether the player has been told to play forwards at normal speed, with no loop.
    is_playing: bool,
    speed: f64,
    is_looping: bool,
    /// Whether a followed frame waits for the seek in progress.
    has_followed: bool,
    /// The time and frame of a seek's end, if it has played plainly ever since.
    anchor: Option<(Duration, u32)>,
    frame: Option<u32>,
    submitted_frames: u64,
}

impl Actor {
    pub(super) fn new(rig: &Rig, random: &mut Rng) -> Self {
        let options = PlayerOptions {
            leases: random.u8(1..5).try_into().ok(),
            reverse_cache_bytes: random.u64(..400_000),
            stall_deadline: STALL_DEADLINE,
            queue_when_over_budget: random.bool(),
            check_samples: random.u8(..8) == 0,
            ..PlayerOptions::default()
        };
        let decoders: Vec<_> = (0..random.u8(1..4)).map(|_| any_decoder(random)).collect();
        Self {
            seat: rig.seat(&decoders, options.clone()),
            options,
            rendering: Rendering::Between,
            mixer: None,
            unrendered_until: Duration::ZERO,
            is_cut_short: Arc::default(),
            clips: Vec::new(),
            unended_seeks: BTreeSet::new(),
            seeks: Vec::new(),
            is_closed: true,
            is_suspended: false,
            is_playing: false,
            speed: 1.0,
            is_looping: false,
            has_followed: false,
            anchor: None,
            frame: None,
            submitted_frames: 0,
        }
    }

    pub(super) fn command(&mut self, random: &mut Rng) {
        self.anchor = None;
        let player = &self.seat.player;
        let count = player.asset().map_or(30, |asset| asset.metadata().timeline().frame_count());
        let near =
            player.target().map_or(0, |frame| frame.0).saturating_add_signed(random.i32(-3..6));
        let frame = if random.bool() { near } else { random.u32(..count + 1) };
        // A player with nothing to show is mostly given something.
        let is_empty = matches!(player.state(), State::Idle | State::Faulted);
        match if is_empty && random.bool() { 0 } else { random.u32(..100) } {
            0..4 => self.open(random),
            4..36 => {
                let generation = player.seek(FrameIndex(frame));
                assert!(self.unended_seeks.last() < Some(&generation));
                self.unended_seeks.insert(generation);
                self.seeks.push((generation, frame));
            }
            36..54 => {
                player.play();
                (self.is_closed, self.is_playing) = (false, true);
            }
            54..58 => self.pause(),
            58..60 => {
                player.stop();
                self.is_playing = false;
            }
            60..68 => {
                player.follow(FrameIndex(frame));
                (self.is_playing, self.has_followed) = (false, true);
            }
            68..74 => {
                self.speed = random.choice([1.0, 1.0, 1.0, -1.0, -2.5, 0.0, 0.3, 9.0]).unwrap();
                player.set_speed(self.speed);
            }
            74..80 => {
                let between = Loop::between(FrameIndex(frame), FrameIndex(frame + random.u32(..9)));
                let looping = random.choice([Loop::Off, Loop::Off, Loop::Whole, between]).unwrap();
                self.is_looping = looping != Loop::Off;
                player.set_loop(looping);
            }
            80..85 => {
                // With no clip to follow, it is opened, and that pauses.
                self.is_playing &= !self.clips.is_empty();
                let input = self.input(random);
                self.seat.player.queue(input);
                self.is_closed = false;
            }
            85 => player.clear_queue(),
            86..88 => {
                player.close();
                (self.is_closed, self.is_playing) = (true, false);
            }
            88 => {
                player.prepare();
                self.is_closed = false;
            }
            89..91 => {
                player.suspend();
                self.is_suspended = true;
            }
            91..99 => {
                player.resume();
                self.is_suspended = false;
            }
            _ if random.u8(..8) == 0 => self.dispose(),
            _ => {
                player.reset();
                (self.clips, self.unended_seeks, self.seeks) = Default::default();
                (self.is_closed, self.is_suspended, self.is_playing) = (true, false, false);
                (self.speed, self.is_looping, self.submitted_frames) = (1.0, false, 0);
            }
        }
    }

    fn open(&mut self, random: &mut Rng) {
        self.clips.clear();
        let input = self.input(random);
        _ = self.seat.player.open(input);
        assert_eq!(self.seat.screen.draw(), None, "the last clip is showing");
        (self.is_closed, self.is_playing) = (false, false);
    }

    fn input(&mut self, random: &mut Rng) -> Input {
        let clip = fixtures::named(random.choice(CLIPS).unwrap());
        self.clips.push(&clip.name);
        self.is_cut_short = Arc::default();
        let has_sound = self.mixer.is_some() && random.u8(..4) > 0;
        let bytes = if has_sound { mixer::with_sound(&clip.name) } else { &clip.bytes };
        Input::from_source(Arc::new(FragileFile(bytes, self.is_cut_short.clone())))
    }

    /// Plays at normal speed with no loop, and opens a clip if there is none to go on with.
    pub(super) fn play_plainly(&mut self, random: &mut Rng) {
        if self.seat.player.asset().is_none() {
            self.open(random);
        }
        let player = &self.seat.player;
        player.resume();
        player.set_speed(1.0);
        player.set_loop(Loop::Off);
        player.play();
        (self.is_closed, self.is_suspended, self.is_playing) = (false, false, true);
        (self.speed, self.is_looping, self.anchor) = (1.0, false, None);
    }

    /// Drops the handle that it had, whatever that is playing.
    pub(super) fn replace_mixer(&mut self, random: &mut Rng) {
        self.mixer = Some(Mixer::new(&self.seat.player, random));
    }

    pub(super) fn pull(&mut self, now: Duration, random: &mut Rng, coverage: &mut Coverage) {
        let is_plain = self.is_playing && self.speed == 1.0 && !self.is_looping;
        if let Some(mixer) = &mut self.mixer {
            mixer.pull(&self.seat.player, is_plain, now, random, coverage);
        }
    }

    pub(super) fn pause(&mut self) {
        self.seat.player.pause();
        (self.is_playing, self.anchor) = (false, None);
    }

    pub(super) fn dispose(&mut self) {
        self.seat.player.dispose();
        (self.is_closed, self.anchor) = (true, None);
    }

    pub(super) fn cut_file_short(&self) {
        self.is_cut_short.store(true, SeqCst);
    }

    pub(super) fn hold(&mut self) {
        self.seat.screen.hold();
    }

    pub(super) fn release(&mut self) {
        self.seat.screen.release();
    }

    /// Takes one of the presenter's steps, so that anything may happen between two. After the last
    /// of a frame it draws, and returns `true`.
    pub(super) fn render_step(&mut self) -> bool {
        let screen = &mut self.seat.screen;
        let next = match std::mem::replace(&mut self.rendering, Rendering::Between) {
            Rendering::Between => screen.lease().map(Rendering::Leased),
            Rendering::Leased(due) => screen.presenter.write(due).map(Rendering::Written),
            Rendering::Written(written) => {
                screen.presenter.publish(written);
                None
            }
        };
        if let Some(next) = next {
            self.rendering = next;
            return false;
        }
        if let Some(drawn) = screen.draw() {
            assert!(self.clips.contains(&drawn.clip), "{drawn:?} is from an earlier use");
        }
        true
    }

    pub(super) fn check(&mut self, now: Duration, coverage: &mut Coverage) {
        let player = &self.seat.player;
        // The model cannot tell whether news that a command brings in came before it or after.
        player.catch_up();
        let (state, frame) = (player.state(), player.frame().map(|frame| frame.0));
        let statistics = player.statistics();
        let was_published = statistics.submitted_frames > self.submitted_frames;
        coverage.note("state", &state);

        let events: Vec<_> = std::iter::from_fn(|| player.poll_event()).collect();
        // A fault can come straight after a frame, as when the device is lost between publishing
        // it in place and writing it.
        let is_cleared = frame.is_none() && events.iter().any(|it| matches!(it, Event::Fault(_)));
        for event in &events {
            if let Event::SeekDone { frame: sought, .. } = event
                && !is_cleared
            {
                assert_eq!(frame, Some(sought.0), "a seek ended on another frame: {events:?}");
            }
            self.check_event(event, now, coverage);
        }
        assert!(self.seeks.is_empty() || !was_published, "{frame:?} was published during a seek");

        let is_ready =
            matches!(state, State::Playing | State::Paused | State::Seeking | State::Ended);
        let may_show =
            is_ready || matches!(state, State::Opening | State::Preparing | State::Closing);
        assert!(if frame.is_some() { may_show } else { !is_ready }, "{state:?} shows {frame:?}");
        assert!(
            frame.is_none() || !(self.is_closed || self.is_suspended),
            "the output is not clear"
        );

        if let (Some(asset), player) = (self.seat.player.asset(), &self.seat.player) {
            let leases = u32::from(self.options.leases.unwrap().get());
            let cache = statistics.memory.reverse_cache / asset.memory(1).surfaces;
            let room = u64::from(leases + asset.samples().reorder_depth()) + cache;
            assert!(statistics.queue_depth as u64 <= room, "more frames than were budgeted");
            if let Some((since, start)) = self.anchor {
                let (timeline, rate) =
                    (asset.metadata().timeline(), asset.metadata().timeline().rate());
                let steps = (now - since).as_nanos() * u128::from(rate.numerator())
                    / (u128::from(rate.denominator()) * 1_000_000_000);
                let target = (start + steps as u32).min(timeline.last_frame().0);
                assert_eq!(player.target(), Some(FrameIndex(target)), "the clock is wrong");
                assert!(frame <= Some(target), "a frame came early");
                assert!(since == now || frame >= self.frame, "playback went backwards");
            }
        }
        (self.frame, self.submitted_frames) = (frame, statistics.submitted_frames);
    }

    fn check_event(&mut self, event: &Event, now: Duration, coverage: &mut Coverage) {
        coverage.note("event", event);
        match event {
            Event::SeekDone { generation, frame } => {
                assert!(self.unended_seeks.remove(generation), "a seek ended twice");
                assert_eq!(self.seeks, [(*generation, frame.0)], "a replaced seek was completed");
                self.seeks.clear();
                let is_plain = self.is_playing && self.speed == 1.0 && !self.is_looping;
                let was_moved = std::mem::take(&mut self.has_followed);
                let has_own_clock = self.mixer.is_none();
                self.anchor = (is_plain && !was_moved && has_own_clock).then_some((now, frame.0));
            }
            Event::SeekFailed { generation, .. } => {
                assert!(self.unended_seeks.remove(generation), "a seek ended twice");
                self.seeks.retain(|(other, _)| other != generation);
            }
            Event::Fault(error) => {
                coverage.note("fault", error);
                let is_a_real_panic =
                    matches!(error, Error::Panicked(text) if text != "a bug in the decoder");
                assert!(!is_a_real_panic, "{error}");
                (self.is_closed, self.is_playing, self.anchor) = (true, false, None);
            }
            Event::SoundFailed(error) => {
                coverage.note("sound", error);
                assert!(
                    !matches!(error, Error::Panicked(_) | Error::DamagedSound { .. }),
                    "{error}"
                );
            }
            Event::Fallback(fallback) => {
                let reason = &fallback.reason;
                let is_a_real_panic =
                    reason.contains("panicked") && !reason.contains("a bug in the decoder");
                assert!(!is_a_real_panic, "{reason}");
                let cause = CAUSES.iter().find(|&(words, _)| reason.contains(words));
                cause.inspect(|(_, name)| coverage.note("fallback", &format_args!("{name}")));
            }
            Event::Ended => (self.is_playing, self.anchor) = (false, None),
            _ => {}
        }
    }

    pub(super) fn assert_at_rest(&self) {
        let player = &self.seat.player;
        match player.state() {
            State::Paused | State::Ended => assert_eq!(player.frame(), player.target()),
            State::Opening => assert!(self.options.queue_when_over_budget, "opening never ends"),
            State::Idle | State::Suspended | State::Faulted | State::Disposed => {
                assert_eq!(player.statistics().memory.total(), 0, "a session never retired");
            }
            state => panic!("stuck in {state:?}"),
        }
    }

    pub(super) fn assert_every_seek_ended(self) {
        assert_eq!(self.unended_seeks, BTreeSet::new());
    }
}

fn any_decoder(random: &mut Rng) -> Quirks {
    Quirks {
        is_hardware: random.bool(),
        // So that a run has many paths to check.
        device: random.choice(["one card", "another", "a third"]).unwrap(),
        flaw: (random.u8(..8) == 0).then_some(Flaw::SwapsChroma),
        ..random.choice(Quirks::ALL).unwrap()
    }
}

/// A file that can be cut short while it is being read.
struct FragileFile(&'static [u8], Arc<AtomicBool>);

impl ReadAt for FragileFile {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let length = self.0.len() / if self.1.load(SeqCst) { 3 } else { 1 };
        self.0[..length].read_exact_at(buffer, offset)
    }
}
