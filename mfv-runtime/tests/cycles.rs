//! The only test in its process, so that it can count the process's threads, descriptors and memory.

#![cfg(all(target_os = "linux", any(feature = "software", feature = "ffmpeg")))]

mod common;

use std::{alloc::System, collections::HashMap, fs};

use common::*;
use mfv_runtime::{Budget, FrameIndex, Input, Position, Runtime, State, Usage};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const STATES: [State; 11] = [
    State::Idle,
    State::Opening,
    State::Preparing,
    State::Playing,
    State::Paused,
    State::Seeking,
    State::Ended,
    State::Closing,
    State::Suspended,
    State::Faulted,
    State::Disposed,
];

#[derive(Debug, PartialEq)]
struct Held {
    threads: usize,
    descriptors: usize,
    heap_bytes: isize,
    budget: Usage,
}

fn held(runtime: &Runtime) -> Held {
    let count = |folder| fs::read_dir(folder).unwrap().count();
    let (threads, descriptors, heap) =
        (count("/proc/self/task"), count("/proc/self/fd"), HEAP.stats());
    let heap_bytes = heap.bytes_allocated as isize - heap.bytes_deallocated as isize;
    Held { threads, descriptors, heap_bytes, budget: runtime.usage() }
}

/// This also sees what C libraries allocate.
fn resident_kib() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

/// Opens a clip, heads for one of the states, and lets go. Returns the state just before that.
fn cycle(runtime: &Runtime, round: usize) -> State {
    let (goal, variant) = (STATES[round % STATES.len()], round / STATES.len());
    let (player, mut output) = player(runtime, DECODERS[variant % DECODERS.len()]);
    let input = match goal {
        State::Faulted => Input::from(clip("25-b").with_extension("adler")),
        State::Ended => clip("59.94-b-2").into(),
        _ => clip("25-b").into(),
    };
    player.open(input).unwrap();
    match goal {
        State::Opening => {}
        State::Preparing | State::Faulted => until(|| player.state() == goal),
        _ => assert_eq!(number_after_seek(&player, &mut output, 1).unwrap(), 1),
    }
    match goal {
        State::Playing => player.play(),
        State::Seeking => _ = player.seek(FrameIndex(199)),
        State::Ended => player.follow(Position::End),
        State::Idle | State::Closing => player.close(),
        State::Suspended => player.suspend(),
        State::Disposed => player.dispose(),
        _ => {}
    }
    if matches!(goal, State::Idle | State::Suspended | State::Disposed) {
        until(|| player.state() == goal);
    }
    let state = player.state();
    match variant / DECODERS.len() % 3 {
        0 => player.close(),
        1 => drop(output),
        _ => drop(player),
    }
    state
}

#[test]
fn ten_thousand_cycles_closing_in_every_state_leave_nothing() {
    let threads_without_a_runtime = fs::read_dir("/proc/self/task").unwrap().count();
    let runtime = Runtime::new(Budget::default()).unwrap();
    let mut closed_in = HashMap::from(STATES.map(|state| (state, 0)));
    let mut run = |cycles| {
        for round in 0..cycles {
            // Sessions overlap, but stay within the budget.
            until(|| runtime.usage().sessions < 4);
            *closed_in.get_mut(&cycle(&runtime, round)).unwrap() += 1;
        }
        until(|| runtime.usage() == Usage::default());
        runtime.wait_for_retirement(common::PATIENCE).unwrap();
        until(|| held(&runtime).threads == threads_without_a_runtime + 1);
        std::thread::sleep(std::time::Duration::from_millis(200));
        (held(&runtime), resident_kib())
    };
    // Libraries fill their tables, and the allocator its arenas, on first use.
    let (before, resident_before) = run(330);
    let (after, resident_after) = run(10_000);
    println!("before: {before:?}, {resident_before} KiB resident");
    println!("after: {after:?}, {resident_after} KiB resident\nclosed in: {closed_in:?}");

    // The supervisor's lists may have grown. One byte lost in each cycle would be more than this.
    assert!((after.heap_bytes - before.heap_bytes).abs() < 4096);
    assert_eq!(after, Held { heap_bytes: after.heap_bytes, ..before });
    // The allocator keeps some of what is freed. A picture lost in each cycle would be 135 MiB.
    assert!(resident_after < resident_before + 16 * 1024);
    assert!(closed_in.values().all(|&count| count > 0));

    drop(runtime);
    until(|| fs::read_dir("/proc/self/task").unwrap().count() == threads_without_a_runtime);
}
