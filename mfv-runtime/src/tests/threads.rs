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
    rand::{Rng, thread_rng},
    scheduler::{PctScheduler, RandomScheduler},
    thread::{self, yield_now},
};

use crate::{
    Budget, Event, Player, PlayerOptions, Runtime, State, Usage,
    clock::{Clock, HostTime},
    sync::explore,
    testing::{
        fake_decoder::Quirks,
        fixtures::input,
        screen::{Drawn, Graphics, Screen, Way, test_each_way},
        world::{Mishap, World},
    },
};

const SCHEDULES: usize = 500;

test_each_way!(
    a_replaced_seek_is_never_published,
    a_replaced_seek_leaves_the_old_frame_in_the_texture,
    closing_at_any_moment_retires_safely_and_play_opens_again,
    a_clip_waiting_for_the_budget_is_woken_by_retirement,
    a_queued_clip_takes_over_from_a_decoder_that_was_lost,
);

struct Game {
    runtime: Runtime,
    world: World,
    graphics: Graphics,
    over: Arc<AtomicBool>,
    render_threads: Vec<thread::JoinHandle<Vec<Drawn>>>,
}

impl Game {
    fn player(&mut self, queue_when_over_budget: bool) -> Player {
        let (player, screen) = self.unrendered_player(queue_when_over_budget);
        self.start_rendering(screen);
        player
    }

    fn unrendered_player(&self, queue_when_over_budget: bool) -> (Player, Screen) {
        let options = PlayerOptions {
            queue_when_over_budget,
            stall_deadline: Duration::MAX,
            ..PlayerOptions::default()
        };
        let backends = vec![Quirks::MEDIA_FOUNDATION.backend(&self.world)];
        self.graphics.player(&self.runtime, backends, options)
    }

    fn start_rendering(&mut self, mut screen: Screen) {
        let (world, over) = (self.world.clone(), self.over.clone());
        self.render_threads.push(thread::spawn(move || {
            let mut seen = Vec::new();
            while !over.load(SeqCst) {
                seen.extend(screen.render());
                yield_now();
                // The GPU is sometimes frames behind.
                if thread_rng().gen_bool(0.5) {
                    world.run_gpu(0);
                }
            }
            seen
        }));
    }

    /// Stops rendering, waits for retirement, and returns all that was drawn.
    fn finish(self) -> Vec<Drawn> {
        self.over.store(true, SeqCst);
        let seen = self.render_threads.into_iter().flat_map(|it| it.join().unwrap()).collect();
        until(|| {
            self.world.pass(Duration::from_secs(1));
            yield_now();
            self.world.run_gpu(0);
            self.runtime.usage() == Usage::default()
        });
        self.graphics.clean_up();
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
    (0..thread_rng().gen_range(0..60)).for_each(|_| yield_now());
}

fn check(way: Way, sessions: u32, play: fn(Game)) {
    let test = move || {
        let time = HostTime::default();
        let clock = Clock::Host(time.clone());
        let (runtime, supervisor) =
            Runtime::with_clock(Budget { sessions, ..Budget::default() }, clock);
        thread::spawn(|| supervisor.run());
        let world = World::with_time(&time);
        let graphics = Graphics::new(way, &world);
        let (over, render_threads) = Default::default();
        play(Game { runtime, world, graphics, over, render_threads });
    };
    explore(RandomScheduler::new_from_seed(1, SCHEDULES), test);
    explore(PctScheduler::new_from_seed(2, 3, SCHEDULES), test);
}

fn a_replaced_seek_is_never_published(way: Way) {
    check(way, 8, |mut game| {
        let (player, screen) = game.unrendered_player(false);
        player.open(input("25-p")).unwrap();
        let first = player.seek(FrameIndex(110));
        // Any sooner, and it could rightly show frame 0.
        game.start_rendering(screen);
        until(|| player.statistics().decode.count > 0);
        dawdle();
        let second = player.seek(FrameIndex(230));
        until(|| player.state() == State::Paused);
        assert_eq!(player.frame(), Some(FrameIndex(230)), "a frame was published during a seek");
        assert!(matches!(player.seek_result(second), Some(Ok(()))));
        let first_was_done = std::iter::from_fn(|| player.poll_event()).any(
            |event| matches!(event, Event::SeekDone { generation, .. } if generation == first),
        );
        assert_eq!(
            player.statistics().submitted_frames,
            1 + u64::from(first_was_done),
            "a frame was published during a seek"
        );
        drop(player);
        for drawn in game.finish() {
            assert!(drawn.number == 230 || drawn.number == 110 && first_was_done, "{drawn:?}");
        }
    });
}

fn a_replaced_seek_leaves_the_old_frame_in_the_texture(way: Way) {
    check(way, 8, |mut game| {
        let player = game.player(false);
        player.open(input("25-p")).unwrap();
        until(|| player.state() == State::Paused);
        player.seek(FrameIndex(90));
        until(|| player.statistics().queue_depth > 0 || player.state() == State::Paused);
        dawdle();
        player.seek(FrameIndex(210));
        until(|| player.state() == State::Paused);
        drop(player);
        // Each draw has checked that the texture holds the frame that the player says.
        let mut seen: Vec<_> = game.finish().iter().map(|drawn| drawn.number).collect();
        seen.dedup();
        assert!(seen.is_sorted() && seen.iter().all(|it| [0, 90, 210].contains(it)), "{seen:?}");
    });
}

fn closing_at_any_moment_retires_safely_and_play_opens_again(way: Way) {
    check(way, 1, |mut game| {
        let player = game.player(false);
        player.open(input("25-b-2")).unwrap();
        dawdle();
        player.close();
        assert_eq!(player.frame(), None);
        player.play();
        until(|| player.state() == State::Playing);
        game.world.pass(Duration::from_millis(40));
        dawdle();
        drop(player);
        game.finish();
    });
}

fn a_clip_waiting_for_the_budget_is_woken_by_retirement(way: Way) {
    check(way, 1, |mut game| {
        let players = [game.player(true), game.player(true)];
        players.iter().for_each(|player| player.open(input("25-p-1")).unwrap());
        dawdle();
        players[0].close();
        until(|| players[1].state() == State::Paused);
        drop(players);
        game.finish();
    });
}

fn a_queued_clip_takes_over_from_a_decoder_that_was_lost(way: Way) {
    check(way, 2, |mut game| {
        game.world.books().mishap = Some(Mishap::Lost);
        let player = game.player(false);
        player.open(input("25-p-1")).unwrap();
        player.queue(input("25-p-2"));
        player.play();
        until(|| {
            game.world.pass(Duration::from_millis(5));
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
    check(Way::Swapped, 8, |mut game| {
        let player = game.player(false);
        player.open(crate::Input::shared_bytes([])).unwrap();
        until(|| player.state() == State::Faulted);
        drop(player);
        game.finish();
    });
}
