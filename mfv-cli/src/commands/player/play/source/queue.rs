//! A bounded number of decoded frames, and which to decode next.

use std::{collections::BTreeMap, ops::Range};

/// How many frames are kept ready, the one that is asked for included.
const LOOK_AHEAD: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    pub frame: u32,
    /// How many the clip has.
    pub frames: u32,
    pub is_reversed: bool,
    pub is_running: bool,
}

impl Request {
    /// How long playing in a loop takes to reach `frame`.
    pub fn steps_to(self, frame: u32) -> u32 {
        let ahead = i64::from(frame) - i64::from(self.frame);
        (if self.is_reversed { -ahead } else { ahead }).rem_euclid(self.frames.into()) as u32
    }

    fn upcoming(self) -> impl Iterator<Item = u32> {
        let Self { frame, frames, is_reversed, .. } = self;
        (0..frames)
            .map(move |step| (frame + if is_reversed { frames - step } else { step }) % frames)
    }
}

pub struct Queue<T> {
    capacity: usize,
    /// By the first frame that shows each picture, with the frame after its last.
    pictures: BTreeMap<u32, (u32, T)>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self::new(0)
    }
}

impl<T> Queue<T> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity: capacity.max(4), pictures: BTreeMap::new() }
    }

    fn look_ahead(&self) -> usize {
        LOOK_AHEAD.min(self.capacity / 2)
    }

    pub fn get(&self, frame: u32) -> Option<&T> {
        let (_, (end, picture)) = self.pictures.range(..=frame).next_back()?;
        (frame < *end).then_some(picture)
    }

    /// How many frames are ready after the one that is asked for.
    pub fn depth(&self, request: Request) -> usize {
        let upcoming = request.upcoming().take(self.look_ahead()).skip(1);
        upcoming.take_while(|&frame| self.get(frame).is_some()).count()
    }

    /// The frames to decode now. Decoders only go forwards, so going backwards takes as long a run
    /// as there is room for.
    pub fn wanted(&self, request: Request) -> Option<Range<u32>> {
        let mut upcoming = request.upcoming().take(self.look_ahead());
        let missing = upcoming.find(|&frame| self.get(frame).is_none())?;
        let run = if request.is_reversed { self.capacity - self.look_ahead() } else { 1 };
        Some((missing + 1).saturating_sub(run as u32)..missing + 1)
    }

    /// Makes room by dropping the picture that playing would reach last.
    pub fn insert(&mut self, frames: Range<u32>, picture: T, request: Request) {
        self.pictures.insert(frames.start, (frames.end, picture));
        let wait = |(&start, &(end, _)): (&u32, &(u32, T))| {
            let steps = request.steps_to(request.frame.clamp(start, end - 1));
            (steps.min(request.steps_to(start)).min(request.steps_to(end - 1)), start)
        };
        if self.pictures.len() > self.capacity
            && let Some((_, start)) = self.pictures.iter().map(wait).max()
        {
            self.pictures.remove(&start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays two laps with a decoder that keeps up. Returns how often it had to start elsewhere,
    /// and how many frames it decoded.
    fn play(frames: u32, capacity: usize, is_reversed: bool) -> (u32, u32) {
        let (mut queue, mut next, mut jumps, mut decoded) = (Queue::new(capacity), 0, 0, 0);
        let start = Request { frame: 0, frames, is_reversed, is_running: true };
        for frame in start.upcoming().chain(start.upcoming()) {
            let request = Request { frame, ..start };
            while let Some(run) = queue.wanted(request) {
                jumps += u32::from(std::mem::replace(&mut next, run.end) != run.start);
                decoded += run.len() as u32;
                run.for_each(|frame| queue.insert(frame..frame + 1, frame, request));
                assert!(queue.pictures.len() <= capacity && decoded < 10 * frames);
            }
            assert_eq!(queue.get(frame), Some(&frame));
        }
        (jumps, decoded)
    }

    #[test]
    fn a_clip_that_fits_is_decoded_once() {
        assert_eq!(play(20, 32, false), (0, 20));
    }

    #[test]
    fn a_longer_clip_stays_within_the_bound_and_goes_backwards_in_runs() {
        // Two laps and a frame ahead, less the four that were kept for the next lap.
        assert_eq!(play(240, 4, false), (2, 477));
        let (jumps, decoded) = play(240, 32, true);
        assert!(jumps <= 22 && decoded <= 240 * 2 + 32, "{jumps} jumps, {decoded} frames");
    }
}
