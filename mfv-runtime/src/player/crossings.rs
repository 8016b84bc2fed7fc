//! Seams and markers that the target has passed, each waiting for its step to be submitted.

use std::{collections::VecDeque, ops::RangeInclusive};

use mfv_format::Marker;

use super::{
    Route,
    events::{Events, MAX_EVENTS},
};
use crate::Event;

/// Holds the latest, and counts the rest.
#[derive(Default)]
pub(super) struct Crossings {
    waiting: VecDeque<(u64, Event)>,
    lost: u64,
}

/// Every time that one event happens in a stretch of the route.
struct Series<'a> {
    /// `None` for the seam.
    marker: Option<&'a Marker>,
    first: u64,
    period: u64,
    count: u64,
}

impl Crossings {
    /// The work does not grow with the number of laps, which may be millions.
    pub(super) fn note(&mut self, steps: RangeInclusive<u64>, route: &Route, markers: &[Marker]) {
        let series_of = |marker| {
            let next = |from| match marker {
                Some(&Marker { frame, .. }) => route.next_visit(frame, from),
                None => route.next_seam(from),
            };
            let first = next(*steps.start()).filter(|first| steps.contains(first))?;
            let period = next(first + 1).map_or(u64::MAX, |second| second - first);
            Some(Series { marker, first, period, count: 1 + (steps.end() - first) / period })
        };
        let all = [None].into_iter().chain(markers.iter().map(Some));
        let all = Vec::from_iter(all.filter_map(series_of));
        if all.is_empty() {
            return;
        }
        let in_a_lap = all.iter().filter(|series| series.count > 1).count();
        let laps_kept = MAX_EVENTS.div_ceil(in_a_lap.max(1)) as u64 + 1;
        for Series { marker, first, period, count } in all {
            let left_out = count.saturating_sub(laps_kept);
            self.lost += left_out;
            for lap in left_out..count {
                let event = marker.cloned().map_or(Event::Looped, Event::Marker);
                self.waiting.push_back((first + lap * period, event));
            }
        }
        self.waiting.make_contiguous().sort_by_key(|&(step, _)| step);
        let excess = self.waiting.len().saturating_sub(MAX_EVENTS);
        self.waiting.drain(..excess);
        self.lost += excess as u64;
    }

    pub(super) fn raise_up_to(&mut self, step: u64, events: &mut Events) {
        events.lost += std::mem::take(&mut self.lost);
        while let Some((_, event)) = self.waiting.pop_front_if(|(at, _)| *at <= step) {
            events.push(event);
        }
    }

    pub(super) fn clear(&mut self) {
        self.waiting.clear();
        self.lost = 0;
    }
}
