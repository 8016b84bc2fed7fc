//! A source's sound, and the clock that the pictures follow: the sound's, or else the system's.

mod device;
mod playout;
mod track;

use std::time::{Duration, Instant};

use anyhow::Result;

pub use device::device_name;
pub use track::Track;

use self::{device::Device, track::Run};
use super::transport::Transport;
use crate::report::Terminal;

#[derive(Default)]
pub struct MasterClock {
    /// `None` also once sound has failed.
    track: Option<Track>,
    /// Opened when first needed.
    device: Option<Device>,
    /// What the device is playing, and how much of it had been heard at the last tick.
    playing: Option<(Run, Duration)>,
    /// When the last tick was, if time was passing then.
    last_tick: Option<Instant>,
}

impl MasterClock {
    pub fn set_track(&mut self, track: Option<Track>) {
        *self = Self { track, ..Self::default() };
    }

    pub fn name(&self) -> &'static str {
        if self.device.is_some() { "sound" } else { "system" }
    }

    /// How far the transport should move on since the last call.
    pub fn elapsed(
        &mut self,
        transport: &Transport,
        now: Instant,
        terminal: &Terminal,
    ) -> Duration {
        let before =
            std::mem::replace(&mut self.last_tick, transport.cue().is_running.then_some(now));
        let heard = self.heard(transport, now).unwrap_or_else(|error| {
            terminal.warn(format_args!("no sound, so the system clock keeps time: {error:#}"));
            self.set_track(None);
            None
        });
        heard.or(before.map(|before| now - before)).unwrap_or_default()
    }

    /// `None` while there is nothing to hear.
    fn heard(&mut self, transport: &Transport, now: Instant) -> Result<Option<Duration>> {
        let Some(track) = self.track.as_ref().filter(|_| transport.is_audible()) else {
            if let (Some(_), Some(device)) = (self.playing.take(), &self.device) {
                device.playout.lock().restart();
            }
            return Ok(None);
        };
        let device = match &mut self.device {
            Some(device) => device,
            none => none.insert(Device::open()?),
        };
        // Any jump stops the transport for a tick, and so ends the run.
        let (run, before) = match self.playing {
            Some(playing @ (run, _)) if run.loops == transport.loops => playing,
            _ => {
                let (start, end) = (transport.time, transport.timeline.duration());
                let run = Run { start, end, loops: transport.loops };
                track.feed(run, &device.playout)?;
                (run, Duration::ZERO)
            }
        };
        let heard = device.playout.lock().heard(now)?.max(before);
        self.playing = Some((run, heard));
        Ok(Some(heard - before))
    }
}
