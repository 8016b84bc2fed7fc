//! `shuttle` interleaves the real game, render, audio, worker and supervisor threads at every lock.
//! A lost wake-up shows as a deadlock, or as a schedule that never ends.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::SeqCst},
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
    Budget, Event, Player, PlayerOptions, Runtime, SoundFormat, State, Usage,
    clock::{Clock, HostTime},
    sync::explore,
    testing::{
        fake_decoder::Quirks,
        fake_sound::{self, Track, number_of},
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

    /// Starts an audio thread, which pulls until the player is gone and returns all that it heard.
    /// The counter says how many of its pulls were not silent.
    fn start_pulling(&self, player: &Player) -> (thread::JoinHandle<Vec<f32>>, Arc<AtomicU32>) {
        let mut sound = player.sound_with(fake_sound::open);
        let audible = Arc::<AtomicU32>::default();
        let counter = audible.clone();
        let audio_thread = thread::spawn(move || {
            let mut heard = Vec::new();
            while !sound.is_finished() {
                let mut samples = [f32::NAN; 256];
                sound.pull(&mut samples, SoundFormat::new(48_000, 1).unwrap(), Duration::ZERO);
                if samples.iter().any(|&sample| sample != 0.0) {
                    heard.extend(samples);
                    counter.fetch_add(1, SeqCst);
                }
                yield_now();
            }
            heard
        });
        (audio_thread, audible)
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
    check_schedules(SCHEDULES, way, sessions, play);
}

fn check_schedules(schedules: usize, way: Way, sessions: u32, play: fn(Game)) {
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
    explore(RandomScheduler::new_from_seed(1, schedules), test);
    explore(PctScheduler::new_from_seed(2, 3, schedules), test);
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

fn mono(clip: &str) -> crate::Input {
    Track { channels: 1, ..Track::NUMBERED }.input(clip)
}

#[test]
fn closing_while_sound_is_pulled_frees_it_and_the_next_clip_starts_on_its_first_sample() {
    check_schedules(SCHEDULES / 2, Way::Swapped, 1, |mut game| {
        let player = game.player(false);
        let (audio_thread, audible) = game.start_pulling(&player);
        player.open(mono("25-p-2")).unwrap();
        player.play();
        if thread_rng().gen_bool(0.7) {
            until(|| audible.load(SeqCst) > 0);
        }
        dawdle();
        player.close();
        until(|| game.runtime.usage() == Usage::default());
        let before = audible.load(SeqCst);
        player.play();
        // One pull may have been under way, and one holds the fade.
        until(|| audible.load(SeqCst) > before + 2);
        dawdle();
        drop(player);
        let heard = audio_thread.join().unwrap();
        assert!(heard.iter().all(|sample| (0.0..0.02).contains(sample)), "garbage was heard");
        assert_eq!(number_of(heard[0]), Some(0));
        game.finish();
    });
}

#[test]
fn no_old_sample_is_pulled_after_a_seek() {
    check_schedules(SCHEDULES / 5, Way::Swapped, 1, |mut game| {
        let player = game.player(false);
        let (audio_thread, audible) = game.start_pulling(&player);
        player.open(mono("25-p")).unwrap();
        player.play();
        until(|| audible.load(SeqCst) > 0);
        dawdle();
        player.seek(FrameIndex(210));
        let pulls_before = audible.load(SeqCst) as usize;
        until(|| audible.load(SeqCst) as usize > pulls_before + 3);
        drop(player);
        let heard = audio_thread.join().unwrap();
        // A pull that was under way may still be of the old place.
        let after = &heard[(pulls_before + 1) * 256..];
        let runs = after.windows(4).filter_map(|it| {
            number_of(it[0])
                .filter(|&first| (1..4).all(|n| number_of(it[n]) == Some(first + n as u32)))
        });
        let earliest = runs.min().unwrap();
        assert!(earliest >= 210 * 1920, "sample {earliest} was heard after the seek");
        game.finish();
    });
}
