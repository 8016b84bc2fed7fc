//! An actor's audio thread, with a model of what it is entitled to hear.

use std::{sync::LazyLock, time::Duration};

use fastrand::Rng;

use super::Coverage;
use crate::{
    Player, Sound, SoundFormat, State,
    testing::{
        fake_sound::{self, Track, number_of},
        fixtures,
        stage::pull_without_locking,
    },
};

/// Longer than a fade, in seconds.
const FADE: f64 = 0.0041;

pub(super) struct Mixer {
    sound: Sound,
    format: SoundFormat,
    latency: Duration,
    next_pull: Duration,
    /// How many seconds have been pulled since the player last had a right to be heard.
    hushed_for: f64,
}

/// A numbered clip's bytes, with numbered sound.
pub(super) fn with_sound(clip: &str) -> &'static [u8] {
    static CLIPS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        fixtures::ALL.iter().map(|clip| Track::NUMBERED.added_to(&clip.name)).collect()
    });
    &CLIPS[fixtures::ALL.iter().position(|it| it.name == clip).unwrap()]
}

impl Mixer {
    pub(super) fn new(player: &Player, random: &mut Rng) -> Self {
        let rate = random.choice([48_000, 48_000, 48_000, 44_100]).unwrap();
        Self {
            sound: player.sound_with(fake_sound::open),
            format: SoundFormat::new(rate, random.u16(2..4)).unwrap(),
            latency: Duration::from_millis(random.u64(..80)),
            next_pull: Duration::ZERO,
            hushed_for: FADE,
        }
    }

    pub(super) fn stall(&mut self, time: Duration) {
        self.next_pull += time;
    }

    /// `is_plain` says that the player plays forwards at normal speed, with no loop.
    pub(super) fn pull(
        &mut self,
        player: &Player,
        is_plain: bool,
        now: Duration,
        random: &mut Rng,
        coverage: &mut Coverage,
    ) {
        if now < self.next_pull {
            return;
        }
        let channels = usize::from(self.format.channels());
        let rate = f64::from(self.format.sample_rate());
        let mut samples = vec![f32::NAN; random.usize(4..1500) * channels];
        let length = (samples.len() / channels) as f64 / rate;
        pull_without_locking(&mut self.sound, &mut samples, self.format, self.latency);
        self.next_pull = now + Duration::from_secs_f64(length);

        let left = Vec::from_iter(samples.into_iter().step_by(channels));
        assert!(left.iter().all(|it| (-0.5..2.0).contains(it)), "garbage was heard");
        let snapshot = player.snapshot();
        // A queued clip is heard from when it takes over, before it has a frame to show.
        if matches!(snapshot.state, State::Playing | State::Preparing) {
            self.hushed_for = 0.0;
        } else {
            let fading = ((FADE - self.hushed_for) * rate).ceil() as usize;
            assert!(left.iter().skip(fading).all(|&it| it == 0.0), "heard in {:?}", snapshot.state);
            self.hushed_for += length;
        }

        let last = Vec::from_iter(left[left.len() - 4..].iter().map(|&it| number_of(it)));
        if let [Some(a), Some(b), Some(c), Some(d)] = last[..]
            && [a + 3, b + 2, c + 1] == [d; 3]
            && is_plain
            && snapshot.state == State::Playing
            && let (Some(position), Some(duration)) = (snapshot.position, snapshot.duration)
            // Nearer the end, the next clip may be heard.
            && position + Duration::from_millis(300) < duration
        {
            let heard = f64::from(d + 1) / 48_000.0;
            let lead = heard - position.as_secs_f64();
            // The sound in flight may have been pulled at twice the speed. A mixer that starts
            // late gets the clip's start all the same.
            let most = 2.0 * (self.latency.as_secs_f64() + 0.045);
            let least = if heard < 0.2 { -0.2 } else { -0.001 };
            assert!((least..most).contains(&lead), "sound is {lead} s ahead of the picture");
            coverage.note("sound", &format_args!("InStep"));
        }
    }
}
