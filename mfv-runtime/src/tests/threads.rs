//! `shuttle` interleaves the real game, render, worker and supervisor threads at every lock.
//! A lost wake-up shows as a deadlock, or as a schedule that never ends.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use mfv_format::FrameIndex;
use shuttle::{
    scheduler::{PctScheduler, RandomScheduler},
    thread::{self, yield_now},
};

use crate::{
    Budget, Event, Player, PlayerOptions, Runtime, State, Usage,
    clock::{Clock, HostTime},
    sync::explore,
    testing::{
        fake_decoder::Quirks,
        fake_gpu::{self, Drawn, FakeGpu},
        fixtures::input,
        world::{Mishap, World},
    },
};

const SCHEDULES: usize = 500;

struct Game {
    runtime: Runtime,
    world: World,
    time: HostTime,
    over: Arc<AtomicBool>,
    render_threads: Vec<thread::JoinHandle<Vec<Drawn>>>,
}

impl Game {
    fn player(&mut self, queue_when_over_budget: bool) -> Player {
        let (world, over) = (self.world.clone(), self.over.clone());
        let options = PlayerOptions {
            queue_when_over_budget,
            stall_deadline: Duration::MAX,
            ..PlayerOptions::default()
        };
        let backends = vec![Quirks::MEDIA_FOUNDATION.backend(&world)];
        let (player, mut presenter) =
            self.runtime.player(Arc::new(FakeGpu(world.clone())), backends, options);
        self.render_threads.push(thread::spawn(move || {
            let mut seen = Vec::new();
            while !over.load(SeqCst) {
                presenter.render();
                seen.extend(fake_gpu::draw(&presenter));
                yield_now();
                world.run_gpu(0);
            }
            seen
        }));
        player
    }

    fn pass(&self, time: Duration) {
        self.time.advance_to(self.time.get() + time);
    }

    /// Stops rendering, waits for retirement, and returns all that was drawn.
    fn finish(mut self) -> Vec<Drawn> {
        self.over.store(true, SeqCst);
        let seen = self.render_threads.drain(..).flat_map(|it| it.join().unwrap()).collect();
        self.pass(Duration::from_millis(1000));
        until(|| self.runtime.usage() == Usage::default());
        self.world.assert_all_freed();
        seen
    }
}

fn until(mut condition: impl FnMut() -> bool) {
    while !condition() {
        yield_now();
    }
}

fn dawdle() {
    use shuttle::rand::Rng;
    (0..shuttle::rand::thread_rng().gen_range(0..60)).for_each(|_| yield_now());
}

fn check(sessions: u32, play: fn(Game)) {
    let test = move || {
        let time = HostTime::default();
        let clock = Clock::Host(time.clone());
        let (runtime, supervisor) =
            Runtime::with_clock(Budget { sessions, ..Budget::default() }, clock);
        thread::spawn(|| supervisor.run());
        let (world, over, render_threads) = Default::default();
        play(Game { runtime, world, time, over, render_threads });
    };
    explore(RandomScheduler::new_from_seed(1, SCHEDULES), test);
    explore(PctScheduler::new_from_seed(2, 3, SCHEDULES), test);
}

#[test]
fn a_replaced_seek_is_never_published() {
    check(8, |mut game| {
        let player = game.player(false);
        player.open(input("25-p")).unwrap();
        let first = player.seek(FrameIndex(110));
        until(|| player.statistics().decode.count > 0);
        dawdle();
        let second = player.seek(FrameIndex(230));
        until(|| player.state() == State::Paused);
        assert_eq!(player.frame(), Some(FrameIndex(230)));
        assert!(matches!(player.seek_result(second), Some(Ok(()))));
        let first_was_done = std::iter::from_fn(|| player.poll_event()).any(
            |event| matches!(event, Event::SeekDone { generation, .. } if generation == first),
        );
        assert_eq!(player.statistics().submitted_frames, 1 + u64::from(first_was_done));
        drop(player);
        for drawn in game.finish() {
            assert!(drawn.number == 230 || drawn.number == 110 && first_was_done, "{drawn:?}");
        }
    });
}

#[test]
fn closing_at_any_moment_retires_safely_and_play_opens_again() {
    check(1, |mut game| {
        let player = game.player(false);
        player.open(input("25-b-2")).unwrap();
        dawdle();
        player.close();
        assert_eq!(player.frame(), None);
        player.play();
        until(|| player.state() == State::Playing);
        game.pass(Duration::from_millis(40));
        dawdle();
        drop(player);
        game.finish();
    });
}

#[test]
fn a_clip_waiting_for_the_budget_is_woken_by_retirement() {
    check(1, |mut game| {
        let players = [game.player(true), game.player(true)];
        players.iter().for_each(|player| player.open(input("25-p-1")).unwrap());
        dawdle();
        players[0].close();
        until(|| players[1].state() == State::Paused);
        drop(players);
        game.finish();
    });
}

#[test]
fn a_queued_clip_takes_over_from_a_decoder_that_was_lost() {
    check(2, |mut game| {
        game.world.books().mishap = Some(Mishap::Lost);
        let player = game.player(false);
        player.open(input("25-p-1")).unwrap();
        player.queue(input("25-p-2"));
        player.play();
        until(|| {
            game.pass(Duration::from_millis(5));
            player.state() == State::Ended
        });
        assert_eq!(player.frame(), Some(FrameIndex(1)));
        drop(player);
        let seen = game.finish();
        assert!(seen.is_sorted_by_key(|drawn| (drawn.clip, drawn.number)), "{seen:?}");
    });
}

#[test]
fn a_fault_that_the_worker_finds_is_never_the_answer_to_open() {
    check(8, |mut game| {
        let player = game.player(false);
        player.open(crate::Input::shared_bytes([])).unwrap();
        until(|| player.state() == State::Faulted);
        drop(player);
        game.finish();
    });
}
