//! A host that polls gets the right pixels, with no thread and on its own time.
//!
//! It is one test, so that the harness starts no thread while threads are being counted.

#![cfg(feature = "software")]

mod common;

use std::{
    fs,
    sync::atomic::{AtomicU32, Ordering::SeqCst},
    thread::{self, ThreadId},
    time::Duration,
};

use common::number;
use mfv_runtime::{
    Activity, Budget, DecoderChoice, Error, FrameIndex, Input, Runtime, State, Usage,
};

const FRAME: Duration = Duration::from_millis(40);

static READS: AtomicU32 = AtomicU32::new(0);

/// A clip that may be read on one thread only. A panic here would fault the player.
struct OnThread(Vec<u8>, ThreadId);

impl AsRef<[u8]> for OnThread {
    fn as_ref(&self) -> &[u8] {
        assert_eq!(thread::current().id(), self.1);
        READS.fetch_add(1, SeqCst);
        &self.0
    }
}

/// `None` where the system does not list them.
fn thread_count() -> Option<usize> {
    cfg!(target_os = "linux").then(|| fs::read_dir("/proc/self/task").unwrap().count())
}

#[test]
fn a_polled_runtime_plays_and_seeks_without_a_thread_or_a_clock() {
    let threads_before = thread_count();
    let (runtime, mut driver) = Runtime::polled(Budget::default());
    let (player, mut output) = common::player(&runtime, DecoderChoice::Portable);
    let bytes = fs::read(common::clip("25-b")).unwrap();
    player.open(Input::shared_bytes(OnThread(bytes, thread::current().id()))).unwrap();
    player.play();
    assert!(output.render().is_none());
    assert_eq!((player.state(), READS.load(SeqCst)), (State::Opening, 0), "work without a poll");

    // The first poll reads the headers and decodes the first frame, which rendering then submits.
    let mut now = Duration::ZERO;
    assert_eq!(driver.poll(now), Activity::Idle);
    assert_eq!(player.state(), State::Preparing);
    assert_eq!(number(&output.render().unwrap()), 0);
    for frame in 0..60 {
        now = FRAME * frame;
        assert_eq!(driver.poll(now), Activity::Idle);
        assert_eq!(number(&output.render().unwrap()), frame);
    }

    driver.poll(Duration::ZERO);
    assert_eq!(player.target(), Some(FrameIndex(59)), "time went back");

    player.pause();
    for frame in [200, 7, 133, 132] {
        let seek = player.seek(FrameIndex(frame));
        assert!(matches!(output.wait_for(seek, Duration::MAX), Err(Error::TimedOut)));
        driver.poll(now);
        assert_eq!(number(&output.wait_for(seek, Duration::ZERO).unwrap()), frame);
    }

    // Step by step, the old frame stays until the new one is there.
    player.seek(FrameIndex(43));
    let mut steps = 0;
    while player.state() == State::Seeking {
        assert_eq!(player.frame(), Some(FrameIndex(132)));
        let decoded = player.statistics().decode.count;
        assert_eq!(driver.step(now), Activity::Working);
        assert!(player.statistics().decode.count <= decoded + 1);
        output.render();
        steps += 1;
    }
    assert!(steps > 2);
    assert_eq!(number(&output.render().unwrap()), 43);
    assert_eq!(player.statistics().decode.total, Duration::ZERO, "a real clock was read");
    assert_eq!(thread_count(), threads_before);

    player.close();
    assert!(matches!(runtime.wait_for_retirement(Duration::MAX), Err(Error::TimedOut)));
    assert_eq!(driver.poll(now), Activity::Idle);
    runtime.wait_for_retirement(Duration::ZERO).unwrap();
    assert_eq!((player.state(), runtime.usage()), (State::Idle, Usage::default()));
}
