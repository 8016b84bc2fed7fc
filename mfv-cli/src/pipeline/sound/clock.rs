//! From a container's timestamps to numbers of samples.

use num_rational::Ratio;

use crate::{ffmpeg::AudioTrack, media::Fraction};

/// Timestamps this near to where the last run of samples ended are rounded, not a gap.
const LEEWAY: Fraction = Ratio::new_raw(1, 50);
/// The tick of Matroska and FLV. Longer ones count whole packets, and so are exact.
const ROUGHEST_TICK: Fraction = Ratio::new_raw(1, 1000);
/// Opus counts its delay at this rate, whatever the sound's was.
const OPUS_RATE: i128 = 48_000;
/// The runs at the start of a track among which one may begin with the picture.
pub(super) const FIRST_RUNS: usize = 16;

pub fn samples_in(time: Fraction, sample_rate: u32) -> i128 {
    (time * i128::from(sample_rate)).round().to_integer()
}

/// Numbers the samples of a track, from 0 at the source's first frame.
pub(super) struct Clock {
    origin: Fraction,
    sample_rate: u32,
    /// Where the last run ended.
    end: Option<i128>,
}

impl Clock {
    /// `first_runs` are the timestamps and lengths with which the track begins.
    pub(super) fn new(
        mut origin: Fraction,
        track: &AudioTrack,
        sample_rate: u32,
        first_runs: &[(Option<Fraction>, usize)],
    ) -> Self {
        // A clock in milliseconds cannot say which sample goes with the first frame. If it says
        // that a run may, that is so: writers start both tracks together, after any priming.
        let sample = Ratio::new(1, i128::from(sample_rate));
        if let Some(tick) = track.tick.filter(|&tick| sample < tick && tick <= ROUGHEST_TICK)
            && let Some(&(Some(first), _)) = first_runs.first()
        {
            if is_delayed_twice(track, origin, first, tick) {
                origin = first;
            }
            let mut start = first;
            for &(_, length) in first_runs {
                if origin - tick < start && start < origin + tick {
                    origin = start;
                    break;
                }
                start += sample * length as i128;
            }
        }
        Self { origin, sample_rate, end: None }
    }

    /// The number of the first sample of the next run.
    pub(super) fn place(&mut self, stamp: Option<Fraction>, length: usize) -> i128 {
        let stamped = stamp.map(|time| samples_in(time - self.origin, self.sample_rate));
        let leeway = samples_in(LEEWAY, self.sample_rate);
        let first = match (stamped, self.end) {
            (Some(stamped), Some(end)) if (stamped - end).abs() <= leeway => end,
            (stamped, end) => stamped.or(end).unwrap_or(0),
        };
        self.end = Some(first + length as i128);
        first
    }
}

/// FFmpeg 5.1 and earlier make room for Opus's delay in Matroska by starting the picture that much
/// later, and state the delay as well. Readers then take it off the sound's times a second time.
/// `first` is when the first decoded sample is said to be.
fn is_delayed_twice(track: &AudioTrack, origin: Fraction, first: Fraction, tick: Fraction) -> bool {
    // The pre-skip of the identification header (RFC 7845, 5.1).
    let ("opus", Some(&[low, high])) = (track.codec, track.extradata.get(10..12)) else {
        return false;
    };
    let delay = Ratio::new(u16::from_le_bytes([low, high]).into(), OPUS_RATE);
    // For sound of under 48 kHz they state too little, and the first sample is later by the rest.
    let unstated = delay - Ratio::new(track.padding.into(), OPUS_RATE);
    let is_near = |time: Fraction, to: Fraction| to - tick <= time && time <= to + tick;
    is_near(origin, delay) && (is_near(first, 0.into()) || is_near(first, unstated))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_picture_that_is_late_by_the_delay_of_opus_starts_with_the_sound() {
        let place = |codec, picture: i128, sound: i128| {
            let [tick, picture, sound] = [1, picture, sound].map(|it| Ratio::new(it, 1000));
            let extradata = [b"OpusHead\x01\x01".as_slice(), &312_u16.to_le_bytes()].concat();
            let tick = Some(tick);
            let track =
                AudioTrack { codec, is_low_complexity: true, tick, padding: 312, extradata };
            Clock::new(picture, &track, 48_000, &[(Some(sound), 648)]).place(Some(sound), 648)
        };
        assert_eq!(place("opus", 7, 0), 0);
        // As later writers have it.
        assert_eq!(place("opus", 0, 0), 0);
        assert_eq!(place("opus", 0, 7), 336);
        assert_eq!(place("opus", 9, 0), -432);
        assert_eq!(place("opus", 7, 3), -192);
        assert_eq!(place("flac", 7, 0), -336);
    }
}
