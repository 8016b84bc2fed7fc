//! Plays a tape at any speed and rate. At its own rate and normal speed, it is copied untouched.

use super::{
    kernel::{Kernel, LONGEST_REACH},
    sheet::Sheet,
    tape::{Missing, Tape},
};

/// Positions and steps have 32 bits of fraction.
const ONE: u64 = 1 << 32;
const WINDOW: usize = 2048;
/// The most samples that one piece of output moves on by.
const LONGEST_MOVE: u64 = (WINDOW - 2 * LONGEST_REACH - 2) as u64 * ONE;

pub(super) struct Resampler {
    /// What was last read from the tape. There is always [`LONGEST_REACH`] before the position.
    window: [[f32; WINDOW]; 2],
    filled: usize,
    position: u64,
    /// The tape's rate at the position.
    sample_rate: u32,
    /// Where in the window a clip of another rate begins, and that rate.
    change: Option<(usize, u32)>,
    kernel: Kernel,
}

impl Default for Resampler {
    fn default() -> Self {
        Self {
            window: [[0.0; WINDOW]; 2],
            filled: 0,
            position: 0,
            sample_rate: 0,
            change: None,
            kernel: Kernel::default(),
        }
    }
}

impl Resampler {
    /// Starts at the tape's next sample, with silence before it.
    pub(super) fn start(&mut self, tape: &Tape) {
        self.window.iter_mut().for_each(|channel| channel[..LONGEST_REACH].fill(0.0));
        self.filled = LONGEST_REACH;
        self.position = LONGEST_REACH as u64 * ONE;
        self.sample_rate = tape.sample_rate();
        self.change = None;
    }

    /// The place of the next sample that it gives.
    pub(super) fn place(&self, tape: &Tape) -> f64 {
        let read_ahead = self.filled as f64 - self.position as f64 / ONE as f64;
        tape.place() - read_ahead / f64::from(self.sample_rate)
    }

    /// Fills some of `out`, whose samples are `interval` seconds of the tape apart, and returns how
    /// much.
    pub(super) fn play(
        &mut self,
        tape: &mut Tape,
        sheet: &Sheet,
        interval: f64,
        out: [&mut [f32]; 2],
    ) -> Result<usize, Missing> {
        if let Some((_, rate)) = self.change.take_if(|(at, _)| *at as u64 * ONE <= self.position) {
            self.sample_rate = rate;
        }
        let ratio = interval * f64::from(self.sample_rate);
        let step = (ratio * ONE as f64).round() as u64;
        let is_copy = step == ONE && self.position.is_multiple_of(ONE);
        if !is_copy {
            self.kernel.fit(ratio);
        }
        let reach = if is_copy { 0 } else { self.kernel.reach() };

        let mut count = (out[0].len() as u64).min(LONGEST_MOVE / step);
        let span = (count - 1) * step;
        if ((self.position + span) / ONE) as usize + reach >= WINDOW {
            self.slide();
        }
        self.fill(tape, sheet, ((self.position + span) / ONE) as usize + reach + 1)?;
        if let Some((at, _)) = self.change {
            let before_change = (at as u64 * ONE).saturating_sub(self.position);
            count = count.min(before_change.div_ceil(step));
        }

        let out = out.map(|channel| &mut channel[..count as usize]);
        if is_copy {
            for (out, channel) in out.into_iter().zip(&self.window) {
                out.copy_from_slice(&channel[(self.position / ONE) as usize..][..out.len()]);
            }
        } else {
            self.kernel.apply([&self.window[0], &self.window[1]], self.position, step, out);
        }
        self.position += count * step;
        Ok(count as usize)
    }

    /// Drops what is too far behind the position to be read again.
    fn slide(&mut self) {
        let dropped = (self.position / ONE) as usize - LONGEST_REACH;
        for channel in &mut self.window {
            channel.copy_within(dropped..self.filled, 0);
        }
        self.filled -= dropped;
        self.position -= dropped as u64 * ONE;
        if let Some((at, _)) = &mut self.change {
            *at -= dropped;
        }
    }

    fn fill(&mut self, tape: &mut Tape, sheet: &Sheet, end: usize) -> Result<(), Missing> {
        while self.filled < end {
            let rate_before = tape.sample_rate();
            let out = self.window.each_mut().map(|channel| &mut channel[self.filled..end]);
            let count = tape.read(sheet, out)?;
            if tape.sample_rate() != rate_before {
                self.change = Some((self.filled, tape.sample_rate()));
            }
            self.filled += count;
        }
        Ok(())
    }
}
