//! What readers see of a player: a copy that needs nothing more from the machine.

use std::{sync::Arc, time::Duration};

use mfv_format::{Asset, FrameIndex};

use super::{Cue, Direction, Heard, Machine, Route, State, clock::Clock, heard::Lead};
use crate::Error;

/// A player at one moment. See [`Player::snapshot`](crate::Player::snapshot).
///
/// `target`, `position` and `duration` are about the current clip, from when its headers are read
/// until it is closed or suspended. While a queued clip takes over, `frame` is still the old clip's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// What the player's resources are doing.
    pub state: State,
    /// The frame that was last submitted, or `None` while the output is clear.
    pub frame: Option<FrameIndex>,
    /// The frame that should be showing.
    pub target: Option<FrameIndex>,
    /// The time that the clip has reached. It lies within `target`, so a seek moves it at once.
    ///
    /// It runs smoothly when the automatic clock goes forwards, and otherwise moves from the start
    /// of one frame to the next. It equals `duration` once the clip has played to its end.
    pub position: Option<Duration>,
    /// The clip's length.
    pub duration: Option<Duration>,
    /// Whether there is a clip to play, open or not: from `open` until `reset` or `dispose`.
    pub has_input: bool,
}

pub(crate) struct View {
    pub(crate) state: State,
    pub(crate) frame: Option<FrameIndex>,
    pub(crate) fault: Option<Error>,
    has_input: bool,
    has_reached_end: bool,
    course: Option<Course>,
    lead: Option<Lead>,
}

/// A playhead's way through its clip, which tells where it is at any later time.
pub(super) struct Course {
    pub(super) asset: Arc<Asset>,
    pub(super) route: Route,
    pub(super) clock: Clock,
    pub(super) target: Cue,
}

impl Machine {
    pub(crate) fn view(&self) -> View {
        View {
            state: self.state(),
            frame: self.shown.map(|shown| shown.cue.frame),
            fault: self.fault.clone(),
            has_input: self.intent.input.is_some(),
            has_reached_end: self.ended == Some(Direction::Forward),
            course: self.playhead().map(|playhead| playhead.course()),
            lead: self.conductor.lead(),
        }
    }
}

impl View {
    pub(crate) fn asset(&self) -> Option<&Arc<Asset>> {
        Some(&self.course.as_ref()?.asset)
    }

    pub(crate) fn snapshot(&self, heard: &Heard, now: Duration) -> Snapshot {
        let heard = self.lead.and_then(|lead| lead.seconds(heard, now));
        let (target, position) =
            self.course.as_ref().map(|course| course.place_at(heard, now)).unzip();
        let duration = self.asset().map(|asset| asset.metadata().timeline().duration());
        Snapshot {
            state: self.state,
            frame: self.frame,
            target,
            position: if self.has_reached_end { duration } else { position },
            duration,
            has_input: self.has_input,
        }
    }
}

impl Course {
    /// The target at `now`, and the time in the clip.
    fn place_at(&self, heard: Option<f64>, now: Duration) -> (FrameIndex, Duration) {
        let rate = self.asset.metadata().timeline().rate();
        let mut clock = self.clock.clone();
        if let Some(seconds) = heard.filter(|_| !clock.is_standing()) {
            clock.keep_to(seconds, rate, now);
        }
        let last_step = self.route.last_step().unwrap_or(u64::MAX);
        // `now` may have been read just before the target was set.
        let step = clock.step(rate, now).min(last_step).max(self.target.step);
        let frame = self.route.frame_at(step).unwrap_or(self.target.frame);
        let start = rate.time_of(frame);
        if self.route.direction == Direction::Backward {
            return (frame, start);
        }
        let last_moment = rate.time_of(FrameIndex(frame.0 + 1)) - Duration::from_nanos(1);
        (frame, last_moment.min(start + clock.time_since(step, rate, now)))
    }
}
