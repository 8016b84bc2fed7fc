//! The samples on their way to a device, and how many of them have been heard.

use std::{
    collections::VecDeque,
    ops::ControlFlow,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use mfv_runtime::{Sound, SoundFormat};

use super::track::Stereo;

/// A device that asks for nothing for this long has stopped.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Playout {
    pub rate: u32,
    /// Tells a feeder that its run is over.
    run: u64,
    queue: VecDeque<Stereo>,
    /// How many samples of this run the device has had.
    taken: u64,
    /// A sample's number, and when it is heard.
    anchor: Option<(u64, Instant)>,
    last_call: Instant,
    pub fault: Option<String>,
    /// An asset's sound, which takes the queue's place. The runtime keeps its time.
    pub pulled: Option<(Sound, SoundFormat)>,
}

impl Playout {
    fn new(rate: u32, now: Instant) -> Self {
        let queue = VecDeque::new();
        Self {
            rate,
            run: 0,
            queue,
            taken: 0,
            anchor: None,
            last_call: now,
            fault: None,
            pulled: None,
        }
    }

    /// Falls silent, and returns the number of the run that may follow.
    pub fn restart(&mut self) -> u64 {
        self.queue.clear();
        (self.run, self.taken, self.anchor) = (self.run + 1, 0, None);
        self.run
    }

    /// Overwrites all of `output`, whose first sample is heard `latency` from now.
    pub fn fill(&mut self, output: &mut [Stereo], now: Instant, latency: Duration) {
        if let Some((sound, format)) = &mut self.pulled {
            sound.pull(output.as_flattened_mut(), *format, latency);
            self.last_call = now;
            return;
        }
        output.fill([0.0; 2]);
        for (sample, place) in self.take(output.len(), now, latency).zip(output) {
            *place = sample;
        }
    }

    /// Up to `count` samples, of which the first is heard `latency` from now. Silence that the
    /// device gets for want of more is not counted, so the pictures wait with the sound.
    pub fn take(
        &mut self,
        count: usize,
        now: Instant,
        latency: Duration,
    ) -> impl Iterator<Item = Stereo> {
        let count = count.min(self.queue.len());
        if count > 0 {
            self.anchor = Some((self.taken, now + latency));
        }
        (self.taken, self.last_call) = (self.taken + count as u64, now);
        self.queue.drain(..count)
    }

    /// Fails if the device has.
    pub fn check(&self, now: Instant) -> Result<()> {
        if let Some(fault) = &self.fault {
            bail!("{fault}");
        }
        ensure!(now.duration_since(self.last_call) < PATIENCE, "the sound device has stopped");
        Ok(())
    }

    /// Between the device's calls it goes by the system's clock, but never past what was taken.
    pub fn heard(&self, now: Instant) -> Result<Duration> {
        self.check(now)?;
        let time_of = |samples: u64| Duration::from_secs(samples) / self.rate;
        Ok(self.anchor.map_or(Duration::ZERO, |(sample, at)| {
            let time = time_of(sample) + now.duration_since(at);
            time.saturating_sub(at.duration_since(now)).min(time_of(self.taken))
        }))
    }
}

#[derive(Clone)]
pub(super) struct SharedPlayout(Arc<(Mutex<Playout>, Condvar)>);

impl SharedPlayout {
    pub fn new(rate: u32) -> Self {
        Self(Arc::new((Mutex::new(Playout::new(rate, Instant::now())), Condvar::new())))
    }

    pub fn lock(&self) -> MutexGuard<'_, Playout> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets a waiting feeder look again.
    pub fn wake(&self) {
        self.0.1.notify_all();
    }

    /// Waits until less than a second is queued. Breaks if the run is over.
    pub fn push(&self, run: u64, samples: &[Stereo]) -> ControlFlow<()> {
        let is_full = |it: &mut Playout| it.run == run && it.queue.len() >= it.rate as usize;
        let mut playout =
            self.0.1.wait_while(self.lock(), is_full).unwrap_or_else(PoisonError::into_inner);
        if playout.run != run {
            return ControlFlow::Break(());
        }
        playout.queue.extend(samples);
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    /// With this many milliseconds queued.
    fn playout(queued: usize) -> (Playout, Instant) {
        let start = Instant::now();
        (Playout { queue: vec![[0.5; 2]; queued].into(), ..Playout::new(1000, start) }, start)
    }

    #[test]
    fn the_clock_is_what_has_left_the_speaker() {
        let (mut playout, start) = playout(1000);
        assert_eq!(playout.heard(start + ms(300)).unwrap(), ms(0));
        assert_eq!(playout.take(100, start + ms(300), ms(40)).count(), 100);
        let heard = [310, 340, 365].map(|at| playout.heard(start + ms(at)).unwrap());
        assert_eq!(heard, [0, 0, 25].map(ms));
    }

    #[test]
    fn a_slow_device_holds_the_clock_back() {
        let (mut playout, start) = playout(10_000);
        (0..=90).for_each(|call| drop(playout.take(100, start + ms(110 * call), ms(0))));
        assert_eq!(playout.heard(start + ms(9950)).unwrap(), ms(9050));
    }

    #[test]
    fn the_clock_waits_when_the_samples_run_out() {
        let (mut playout, start) = playout(150);
        let taken = [0, 100, 200].map(|at| playout.take(100, start + ms(at), ms(0)).count());
        assert_eq!((taken, playout.heard(start + ms(900)).unwrap()), ([100, 50, 0], ms(150)));
    }

    #[test]
    fn a_device_that_stops_calling_is_a_fault() {
        let (playout, start) = playout(150);
        let error = playout.heard(start + PATIENCE).unwrap_err();
        assert_eq!(error.to_string(), "the sound device has stopped");
    }
}
