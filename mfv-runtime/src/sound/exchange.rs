//! The other side of a [`Sound`]: where the player leaves sheets for the audio thread, and where it
//! and the workers learn what is heard. The audio thread never takes its lock.

use std::time::Duration;

use super::{
    decoder::OpenDecoder,
    handle::Sound,
    latest::{self, Reader, Writer},
    sheet::Sheet,
};
use crate::{
    clock::Clock,
    player::{Heard, Motion, Part, Score, SessionId},
    sync::Lock,
};

/// The most seconds that are kept behind the voice, for a pause to come back to.
const KEPT_BEHIND: f64 = 0.4;

pub(crate) struct Exchange {
    pub(super) open_decoder: OpenDecoder,
    state: Lock<State>,
}

#[derive(Default)]
struct State {
    ends: Option<(Writer<Sheet>, Reader<Heard>)>,
    heard: Heard,
    underruns: u64,
    score: Score,
    was_moving: bool,
    revision: u64,
}

/// What one clip's worker should have decoded.
pub(super) struct Outlook {
    /// Rises when more has changed than the place.
    pub(super) revision: u64,
    /// The part, and where in it to begin. The part starts at place 0.
    pub(super) wanted: Option<(Part, f64)>,
    /// Whether the place moves on without a word from the player.
    pub(super) is_moving: bool,
}

impl Exchange {
    pub(crate) fn new(open_decoder: OpenDecoder) -> Self {
        Self { open_decoder, state: Lock::default() }
    }

    /// A new handle. The one before it gets no more sheets.
    pub(crate) fn connect(&self, clock: &Clock) -> Sound {
        let (sheet_writer, sheet_reader) = latest::pair();
        let (heard_writer, heard_reader) = latest::pair();
        let sound = Sound::new(sheet_reader, heard_writer, clock.clone());
        let state = &mut *self.state.lock();
        state.listen();
        state.heard = Heard::default();
        if let Some((mut sheets, _)) = state.ends.replace((sheet_writer, heard_reader)) {
            sheets.write(Sheet { is_last: true, ..Sheet::default() });
        }
        sound
    }

    pub(crate) fn heard(&self) -> Heard {
        self.state.lock().listen()
    }

    pub(crate) fn underruns(&self) -> u64 {
        let state = &mut *self.state.lock();
        state.listen();
        state.underruns
    }

    pub(crate) fn forget_underruns(&self) {
        let state = &mut *self.state.lock();
        state.listen();
        state.underruns = 0;
    }

    /// Returns whether the workers have something new to look at.
    pub(crate) fn publish(&self, sheet: Sheet) -> bool {
        let state = &mut *self.state.lock();
        let old = std::mem::replace(&mut state.score, sheet.score.clone());
        let new = &sheet.score;
        let is_moving = state.is_moving(new.time);
        let is_news = is_moving != state.was_moving || old.run != new.run || old.parts != new.parts;
        state.was_moving = is_moving;
        state.revision += u64::from(is_news);
        if let Some((sheets, _)) = &mut state.ends {
            sheets.write(sheet);
        }
        is_news
    }

    pub(super) fn outlook(&self, session: SessionId, now: Duration) -> Outlook {
        let state = &mut *self.state.lock();
        let heard = state.listen();
        let is_moving = state.is_moving(now);
        // A worker that rests must be woken by the next sheet that finds the pulling going on.
        state.was_moving &= is_moving;
        let score = &state.score;
        let place = match (score.motion, heard.place_in(score.run, now)) {
            (Motion::Leading { .. }, Some(place)) => {
                place.max(heard.latest.last_place - KEPT_BEHIND)
            }
            (Motion::Leading { from: Some(from), .. }, None) => from,
            (Motion::Following { .. }, _) => score.place_at(now) - KEPT_BEHIND / 4.0,
            _ => score.place_at(now),
        };
        let wanted = score.part_of(session).filter(|_| heard.is_pulled(now));
        let wanted =
            wanted.map(|part| (Part { start: 0.0, ..part.clone() }, (place - part.start).max(0.0)));
        Outlook { revision: state.revision, wanted, is_moving }
    }
}

impl State {
    fn listen(&mut self) -> Heard {
        if let Some((_, reports)) = &mut self.ends {
            let heard = reports.read(|heard| *heard);
            self.underruns += heard.underruns - self.heard.underruns;
            self.heard = heard;
        }
        self.heard
    }

    fn is_moving(&self, now: Duration) -> bool {
        self.score.motion != Motion::Silent && self.heard.is_pulled(now)
    }
}
