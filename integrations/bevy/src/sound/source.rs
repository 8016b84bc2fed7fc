//! A player's sound as one of Bevy's audio sources.

use std::{sync::Weak, time::Duration};

use bevy::{
    audio::{ChannelCount, Decodable, Sample, SampleRate, Source},
    prelude::*,
};
use mfv_runtime::{Player, Sound, SoundFormat};

/// Bevy does not tell its device's. It asks for buffers of about this length, and one is playing
/// while the next is filled.
const LATENCY: Duration = Duration::from_millis(50);
/// How many samples of each channel are pulled at a time.
const BLOCK: usize = 512;

/// The sound of an [`MfvPlayer`](crate::MfvPlayer). While a clip with sound is open, the plugin
/// keeps an entity of its own with an `AudioPlayer<MfvSound>`.
#[derive(Asset, TypePath, Debug)]
pub struct MfvSound {
    pub(super) player: Weak<Player>,
    pub(super) format: SoundFormat,
}

impl Decodable for MfvSound {
    type Decoder = Samples;

    /// Only an app that has a sound device calls this, so any other decodes no sound.
    fn decoder(&self) -> Samples {
        let block = vec![0.0; BLOCK * usize::from(self.format.channels())].into_boxed_slice();
        let sound = self.player.upgrade().map(|player| player.sound());
        Samples { sound, format: self.format, next: block.len(), block }
    }
}

/// It gives silence while the clip stands still, and ends once the player has gone.
pub struct Samples {
    sound: Option<Sound>,
    format: SoundFormat,
    block: Box<[Sample]>,
    next: usize,
}

impl Iterator for Samples {
    type Item = Sample;

    fn next(&mut self) -> Option<Sample> {
        if self.next == self.block.len() {
            let sound = self.sound.as_mut().filter(|sound| !sound.is_finished())?;
            sound.pull(&mut self.block, self.format, LATENCY);
            self.next = 0;
        }
        self.next += 1;
        Some(self.block[self.next - 1])
    }
}

impl Source for Samples {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        ChannelCount::new(self.format.channels()).expect("a format has channels")
    }

    fn sample_rate(&self) -> SampleRate {
        SampleRate::new(self.format.sample_rate()).expect("a format has a rate")
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
