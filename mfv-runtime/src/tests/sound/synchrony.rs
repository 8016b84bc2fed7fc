//! A clip with a flash and a click each second, played for hours on a device whose clock is off.
//! Only the samples that were pulled and the frames that were drawn are measured.

use std::{collections::VecDeque, time::Duration};

use fastrand::Rng;
use mfv_format::FrameIndex;

use crate::{
    Budget, Input, Loop, PlayerOptions, SoundFormat,
    sound::OpenDecoder,
    testing::{
        fake_sound::{self, Track},
        stage::{Stage, pull_without_locking},
    },
};

/// The clip has 250 frames, and every 25th is a flash.
const FRAME: f64 = 0.04;
const CLIP: f64 = 10.0;
const TICK: f64 = 1.0 / 30.0;
const PULL_LENGTH: usize = 1024;
const LATENCY: f64 = 0.06;

struct Marathon {
    stage: Stage,
    random: Rng,
    /// The device's true rate.
    rate: f64,
    /// Whether the left channel is numbered.
    is_numbered: bool,
    samples: Vec<f32>,
    next_pull: f64,
    next_tick: f64,
    next_trouble: f64,
    paused_until: Option<f64>,
    /// What was pulled before a command is heard after it, which no player can help.
    disturbed_until: f64,
    /// When each pull begins to be heard, and the time in the clip of its first sample.
    in_the_air: VecDeque<(f64, Option<f64>)>,
    last_click: f64,
    /// The times at which each draw began, and its frame.
    drawn: VecDeque<(f64, u32)>,
    /// When clicks are heard that are not yet compared with the picture.
    clicks: VecDeque<f64>,
    tally: Tally,
}

#[derive(Debug, Default)]
struct Tally {
    clicks: u64,
    draws: u64,
    /// In frames: from a click to its flash, and from the sound to the frame that is drawn.
    worst_click: f64,
    worst_draw: f64,
    seeks: u64,
    pauses: u64,
    stalls: u64,
}

impl Marathon {
    fn run(input: Input, decoder: OpenDecoder, is_numbered: bool, error: f64, hours: f64) -> Tally {
        let stage = Stage::with(Budget::default(), PlayerOptions::default(), decoder);
        stage.play(input);
        stage.player().set_loop(Loop::Whole);
        let mut marathon = Self {
            stage,
            random: Rng::with_seed(error.to_bits()),
            rate: 48_000.0 * (1.0 + error),
            is_numbered,
            samples: vec![0.0; 2 * PULL_LENGTH],
            next_pull: 0.0,
            next_tick: 0.0,
            next_trouble: 0.0,
            paused_until: None,
            disturbed_until: 0.0,
            in_the_air: VecDeque::new(),
            last_click: -1.0,
            drawn: VecDeque::new(),
            clicks: VecDeque::new(),
            tally: Tally::default(),
        };
        // The first half has no trouble, so that nothing hides a drift.
        marathon.next_trouble = hours * 1800.0;
        while marathon.next_tick < hours * 3600.0 {
            if marathon.next_pull < marathon.next_tick { marathon.pull() } else { marathon.tick() }
        }
        assert_eq!(marathon.stage.player().error().map(|error| error.to_string()), None);
        println!("{hours} hours, {error:+}: {:?}", marathon.tally);
        marathon.tally
    }

    fn pull(&mut self) {
        let begins = self.next_pull + LATENCY;
        let called = self.next_pull + self.random.f64() * 0.003;
        self.stage.rig.driver.time().advance_to(Duration::from_secs_f64(called));
        let format = SoundFormat::new(48_000, 2).unwrap();
        let latency = Duration::from_secs_f64(LATENCY);
        pull_without_locking(&mut self.stage.sound, &mut self.samples, format, latency);
        self.next_pull += PULL_LENGTH as f64 / self.rate;

        let [first, last] =
            [0, PULL_LENGTH - 1].map(|at| fake_sound::number_of(self.samples[2 * at]));
        let first = first.filter(|first| last == Some(first + PULL_LENGTH as u32 - 1));
        self.in_the_air.push_back((begins, first.map(|first| f64::from(first) / 48_000.0)));
        let pairs = self.samples.as_chunks::<2>().0;
        if pairs.iter().fold(false, |any, pair| any | (pair[1] > 0.2)) {
            let click =
                begins + pairs.iter().position(|it| it[1] > 0.2).unwrap() as f64 / self.rate;
            if click > self.last_click + 0.02 {
                self.clicks.push_back(click);
            }
            self.last_click = click;
        }
    }

    fn tick(&mut self) {
        let Stage { rig, seat, .. } = &mut self.stage;
        rig.driver.time().advance_to(Duration::from_secs_f64(self.next_tick));
        let now = rig.now().as_secs_f64();
        // As a polled runtime's host does, so that a frame that is late is not a tick later still.
        rig.settle();
        let drawn = seat.render();
        rig.world.run_gpu(0);
        while seat.player.poll_event().is_some() {}
        self.next_tick += TICK;
        if let Some(drawn) = drawn {
            self.compare(drawn.number, now);
        }
        if self.paused_until.take_if(|until| *until <= now).is_some() {
            self.stage.player().play();
            self.disturbed_until = self.disturbed_until.max(now);
        }
        if now >= self.next_trouble {
            self.cause_trouble(now);
        }
    }

    fn compare(&mut self, frame: u32, now: f64) {
        while self.in_the_air.get(1).is_some_and(|&(begins, _)| begins <= now) {
            self.in_the_air.pop_front();
        }
        if let Some(&(begins, Some(time))) = self.in_the_air.front()
            && (begins..begins + PULL_LENGTH as f64 / self.rate).contains(&now)
            && self.is_numbered
            && now > self.disturbed_until
        {
            let heard = time + (now - begins) * self.rate / 48_000.0;
            let from_middle =
                (heard - (f64::from(frame) + 0.5) * FRAME + CLIP / 2.0).rem_euclid(CLIP);
            let apart = ((from_middle - CLIP / 2.0).abs() / FRAME - 0.5).max(0.0);
            assert!(apart <= 1.0, "at {now} s, frame {frame} is drawn while {heard} s is heard");
            self.tally.worst_draw = self.tally.worst_draw.max(apart);
            self.tally.draws += 1;
        }

        self.drawn.push_back((now, frame));
        self.drawn.pop_front_if(|(time, _)| *time < now - 0.3);
        while let Some(click) = self.clicks.pop_front_if(|click| *click + 2.0 * FRAME < now) {
            if click - FRAME > self.disturbed_until {
                let flashes = self.drawn.iter().filter(|(_, frame)| frame % 25 == 0);
                let apart =
                    flashes.map(|(time, _)| (time - click).abs() / FRAME).fold(9.0, f64::min);
                assert!(apart <= 1.0, "a click at {click} s, and these frames: {:?}", self.drawn);
                self.tally.worst_click = self.tally.worst_click.max(apart);
                self.tally.clicks += 1;
            }
        }
    }

    fn cause_trouble(&mut self, now: f64) {
        self.next_trouble = now + 6.0 * self.random.f64();
        let longest = if self.random.bool() { 0.15 } else { 2.0 };
        let length = self.random.f64() * longest;
        let in_flight = LATENCY + PULL_LENGTH as f64 / self.rate;
        let disturbance = match self.random.u8(..4) {
            0 => {
                self.stage.player().seek(FrameIndex(self.random.u32(1..250)));
                self.tally.seeks += 1;
                in_flight
            }
            1 => {
                self.stage.player().pause();
                self.paused_until = Some(now + length);
                self.tally.pauses += 1;
                in_flight
            }
            // The device stalls, which excuses nothing.
            2 => {
                self.next_pull += length;
                self.tally.stalls += 1;
                return;
            }
            // The game stalls, and its decoders with it. It takes two ticks to draw a frame afresh.
            _ => {
                self.next_tick += length;
                self.tally.stalls += 1;
                length + 2.5 * TICK
            }
        };
        self.disturbed_until = self.disturbed_until.max(now + disturbance);
    }
}

#[test]
fn ten_hours_on_a_fast_device_stay_within_a_frame() {
    let tally = Marathon::run(Track::NUMBERED.input("25-p"), fake_sound::open, true, 0.001, 10.0);
    assert!(tally.clicks > 30_000 && tally.draws > 900_000, "{tally:?}");
    assert!(tally.seeks.min(tally.pauses).min(tally.stalls) > 1_000, "{tally:?}");
}

/// `MFV_SOUND_HOURS` makes it longer.
#[test]
#[cfg(feature = "sound")]
fn real_clicks_on_a_slow_device_stay_within_a_frame() {
    let hours = std::env::var("MFV_SOUND_HOURS").map_or(0.2, |hours| hours.parse().unwrap());
    let input = Input::shared_bytes(super::real_clip("clicks"));
    let tally = Marathon::run(input, crate::sound::open_aac, false, -0.001, hours);
    assert!(tally.clicks as f64 > 2_800.0 * hours, "{tally:?}");
}
