//! A host can wait until no thread of the runtime is inside a decoder.

#![cfg(any(feature = "software", feature = "ffmpeg"))]

mod common;

use std::{
    sync::atomic::{AtomicU32, Ordering::SeqCst},
    thread,
    time::Duration,
};

use mfv_runtime::{Budget, DecoderChoice, Error, Runtime, Usage};
use tracing::{Metadata, span};

static ENDED: AtomicU32 = AtomicU32::new(0);

/// Stands for a driver: each of the runtime's threads that enters a span has state to free as it ends.
struct SlowToEnd;

struct ThreadState;

impl Drop for ThreadState {
    fn drop(&mut self) {
        thread::sleep(Duration::from_millis(100));
        ENDED.fetch_add(1, SeqCst);
    }
}

impl tracing::Subscriber for SlowToEnd {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn new_span(&self, _: &span::Attributes) -> span::Id {
        span::Id::from_u64(1)
    }

    fn enter(&self, _: &span::Id) {
        thread_local!(static STATE: ThreadState = const { ThreadState });
        if thread::current().name().is_some_and(|name| name.starts_with("mfv-")) {
            STATE.with(|_| ());
        }
    }

    fn record(&self, _: &span::Id, _: &span::Record) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn event(&self, _: &tracing::Event) {}
    fn exit(&self, _: &span::Id) {}
}

#[test]
fn the_wait_ends_only_when_every_session_is_retired_and_its_thread_gone() {
    tracing::subscriber::set_global_default(SlowToEnd).unwrap();
    let runtime = Runtime::new(Budget::default()).unwrap();
    let (player, mut output) = common::player(&runtime, DecoderChoice::Auto);
    player.open(common::clip("25-b")).unwrap();
    assert_eq!(common::number_after_seek(&player, &mut output, 7).unwrap(), 7);
    let while_open = runtime.wait_for_retirement(Duration::from_millis(20));
    assert!(matches!(while_open, Err(Error::TimedOut)));

    drop(player);
    runtime.wait_for_retirement(common::PATIENCE).unwrap();
    assert_eq!(runtime.usage(), Usage::default());
    drop((output, runtime));
    assert_eq!(ENDED.load(SeqCst), 2, "a worker and the supervisor");
}
