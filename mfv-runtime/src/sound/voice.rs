//! The audio thread's machine: a sheet and the time go in, and samples and a report come out.

use std::time::Duration;

use super::{
    envelope::Envelope,
    format::SoundFormat,
    pacer::{Pacer, Timing},
    resampler::Resampler,
    sheet::Sheet,
    tape::Tape,
};
use crate::player::{Heard, Motion, Stretch};

/// How many samples of each channel are made at a time.
const PIECE: usize = 256;
/// How long decoding has to catch up after a jump. At a start, the picture waits that long for it.
const DECODING_PATIENCE: Duration = Duration::from_millis(250);

/// Under `follow`, in seconds: a distance from the followed time that is left alone, one that takes
/// a jump, and the time in which those between are made up by a change of speed.
const CLOSE_ENOUGH: f64 = 0.002;
const TOO_FAR: f64 = 0.035;
const CATCH_UP_TIME: f64 = 0.5;
const GREATEST_CORRECTION: f64 = 0.02;

#[derive(Default)]
pub(super) struct Voice {
    pacer: Pacer,
    passage: u64,
    /// The run that it plays, or 0.
    run: u64,
    /// The place of its next sample.
    place: f64,
    /// `None` while it is stopped, or moves on in silence for want of decoded sound.
    tape: Option<Tape>,
    /// The run whose first samples it waits for, and since when.
    waiting: (u64, Duration),
    /// Until then, missing sound is no underrun: decoding has only just been asked for.
    excused_until: Duration,
    resampler: Resampler,
    envelope: Envelope,
    heard: Heard,
}

impl Voice {
    /// `out` holds a whole number of samples for each channel.
    pub(super) fn pull(
        &mut self,
        sheet: &Sheet,
        out: &mut [f32],
        format: SoundFormat,
        latency: Duration,
        now: Duration,
    ) -> Heard {
        let count = out.len() / usize::from(format.channels());
        let length = Duration::from_secs(count as u64) / format.sample_rate();
        let timing = self.pacer.time(now, latency, length);
        self.envelope.set(sheet.score.gain, format.sample_rate());
        if self.tape.as_ref().is_some_and(|tape| !tape.fits(sheet)) {
            self.cut();
        }
        let speed = match sheet.score.motion {
            Motion::Silent => None,
            Motion::Leading { speed, from } => self.lead(sheet, speed, from, timing),
            Motion::Following { until, .. } if now > until => None,
            Motion::Following { speed, .. } => Some(self.follow(sheet, speed, timing)),
        };
        if speed.is_none() {
            self.cut();
            self.run = 0;
        }
        let is_whole = self.render(sheet, speed, out, format);
        self.heard.underruns += u64::from(!is_whole && now >= self.excused_until);
        self.report(speed.unwrap_or(0.0), timing);
        self.heard
    }

    pub(super) fn is_quiet(&self) -> bool {
        self.tape.is_none() && !self.envelope.has_tail()
    }

    /// Returns the speed, or `None` while it waits for its first samples.
    fn lead(
        &mut self,
        sheet: &Sheet,
        speed: f64,
        from: Option<f64>,
        timing: Timing,
    ) -> Option<f64> {
        let score = &sheet.score;
        if self.run == score.run && !timing.had_stopped {
            return Some(speed);
        }
        match from.filter(|_| self.run != score.run) {
            Some(from) => {
                // After a pause it is ahead of the picture by the latency. That much was heard.
                if self.passage != score.passage || self.place < from || timing.had_stopped {
                    self.jump(sheet, from);
                }
                if self.waiting.0 != score.run {
                    self.waiting = (score.run, timing.now);
                }
                let end = self.place + (timing.ends - timing.begins).as_secs_f64() * speed;
                let is_ready = |place| Tape::at(sheet, place).is_some_and(|it| it.is_ready(sheet));
                let is_ready = is_ready(self.place) && is_ready(end);
                if !is_ready && timing.now < self.waiting.1 + DECODING_PATIENCE {
                    return None;
                }
            }
            None => {
                self.jump(sheet, score.place_at(timing.begins));
                self.excused_until = timing.now + DECODING_PATIENCE;
            }
        }
        self.run = score.run;
        Some(speed)
    }

    /// Returns the speed that keeps it to the followed time.
    fn follow(&mut self, sheet: &Sheet, speed: f64, timing: Timing) -> f64 {
        let score = &sheet.score;
        let wanted = score.place_at(timing.begins);
        if self.run != score.run || (wanted - self.place).abs() > TOO_FAR {
            // A host is seen to move only once it has left the start, which should not be lost.
            let is_start = self.passage != score.passage
                && wanted < TOO_FAR
                && Tape::at(sheet, 0.0).is_some_and(|tape| tape.is_at_the_top());
            self.jump(sheet, if is_start { 0.0 } else { wanted });
            self.run = score.run;
            self.excused_until = timing.now + DECODING_PATIENCE;
        }
        let behind = wanted - self.place;
        let correction = (behind - behind.clamp(-CLOSE_ENOUGH, CLOSE_ENOUGH)) / CATCH_UP_TIME;
        speed * (1.0 + correction.clamp(-GREATEST_CORRECTION, GREATEST_CORRECTION))
    }

    fn jump(&mut self, sheet: &Sheet, place: f64) {
        self.cut();
        self.passage = sheet.score.passage;
        self.place = place;
    }

    fn cut(&mut self) {
        if self.tape.take().is_some() {
            self.envelope.cut();
        }
    }

    /// Returns `false` if some of the sound was not decoded in time.
    fn render(
        &mut self,
        sheet: &Sheet,
        speed: Option<f64>,
        mut out: &mut [f32],
        format: SoundFormat,
    ) -> bool {
        if speed.is_none() && self.is_quiet() {
            out.fill(0.0);
            return true;
        }
        let channels = usize::from(format.channels());
        let interval = speed.map(|speed| speed / f64::from(format.sample_rate()));
        let mut is_whole = true;
        let mut piece = [[0.0; PIECE]; 2];
        while !out.is_empty() {
            let room = PIECE.min(out.len() / channels);
            let played = interval.and_then(|it| self.play(sheet, it, first(&mut piece, room)));
            if played.is_none() {
                piece = [[0.0; PIECE]; 2];
                self.place += room as f64 * interval.unwrap_or(0.0);
                is_whole &= interval.is_none();
            }
            let count = played.unwrap_or(room);
            self.envelope.shape(first(&mut piece, count));
            let (now, later) = out.split_at_mut(count * channels);
            format.interleave([&piece[0], &piece[1]], now);
            out = later;
        }
        is_whole
    }

    /// Fills some of `out` from the tape, and returns how much. `None` if the sound is not there.
    fn play(&mut self, sheet: &Sheet, interval: f64, out: [&mut [f32]; 2]) -> Option<usize> {
        if self.tape.is_none() {
            let tape = Tape::at(sheet, self.place).filter(|tape| tape.is_ready(sheet))?;
            self.resampler.start(&tape);
            if tape.is_at_the_top() {
                self.envelope.start_at_once();
            } else {
                self.envelope.fade_in();
            }
            self.tape = Some(tape);
        }
        let tape = self.tape.as_mut()?;
        let Ok(count) = self.resampler.play(tape, sheet, interval, out) else {
            let is_lost = tape.is_lost(sheet);
            self.cut();
            // A clip that has lost its sound goes on as a silent one, which is no underrun.
            return is_lost.then_some(0);
        };
        self.place = self.resampler.place(tape);
        Some(count)
    }

    fn report(&mut self, speed: f64, timing: Timing) {
        let before = self.heard;
        let heard = &mut self.heard;
        let stretch =
            Stretch { begins: timing.begins, ends: timing.ends, last_place: self.place, speed };
        heard.pulled_until = Some(timing.ends);
        heard.run = self.run;
        heard.latest = stretch;
        match before.place_in(self.run, timing.now) {
            None => {
                heard.earlier = stretch;
                heard.floor = f64::NEG_INFINITY;
            }
            Some(place) => {
                heard.floor = place;
                if timing.is_contiguous && speed == before.latest.speed {
                    heard.latest.begins = before.latest.begins;
                } else {
                    heard.earlier = before.latest;
                }
            }
        }
    }
}

fn first(piece: &mut [[f32; PIECE]; 2], count: usize) -> [&mut [f32]; 2] {
    piece.each_mut().map(|channel| &mut channel[..count])
}
