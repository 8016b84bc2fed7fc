use std::{fmt, time::Duration};

use super::{
    format::SoundFormat,
    latest::{Reader, Writer},
    sheet::Sheet,
    voice::Voice,
};
use crate::{clock::Clock, player::Heard};

/// A player's sound, for the host's mixer to pull on its audio thread. See
/// [`Player::sound`](crate::Player::sound).
///
/// It lasts from clip to clip, and may be dropped before or after its player. Dropping it may free
/// memory. A clip's sound is decoded only once it is pulled.
pub struct Sound {
    sheets: Reader<Sheet>,
    reports: Writer<Heard>,
    clock: Clock,
    voice: Box<Voice>,
    is_finished: bool,
}

impl Sound {
    pub(super) fn new(sheets: Reader<Sheet>, reports: Writer<Heard>, clock: Clock) -> Self {
        // The first reading of the clock sets it up, which a pull must not wait for.
        clock.now();
        Self { sheets, reports, clock, voice: Box::default(), is_finished: false }
    }

    /// Overwrites `samples` with the next sound, interleaved, or with silence. It never locks,
    /// allocates, frees or waits. The length and the format may differ from call to call.
    ///
    /// Pull all the time, whatever the player's state. While sound is pulled it is the player's
    /// clock, and `latency` says how long it takes from this call until the first of these samples
    /// is heard. At most a second of it counts. Calls that come back to back count as one long pull.
    pub fn pull(&mut self, samples: &mut [f32], format: SoundFormat, latency: Duration) {
        let whole = samples.len() - samples.len() % usize::from(format.channels());
        let (samples, rest) = samples.split_at_mut(whole);
        rest.fill(0.0);
        if samples.is_empty() {
            return;
        }
        let now = self.clock.now();
        let heard = self.sheets.read(|sheet| {
            let heard = self.voice.pull(sheet, samples, format, latency, now);
            self.is_finished = sheet.is_last && self.voice.is_quiet();
            heard
        });
        self.reports.write(heard);
    }

    /// Whether the last pull found that only silence can follow: the player is disposed, or has
    /// given out a newer handle.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sound").field("is_finished", &self.is_finished).finish_non_exhaustive()
    }
}
