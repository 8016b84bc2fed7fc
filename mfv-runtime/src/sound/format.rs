/// The rate and the channels in which a host wants its samples.
///
/// With one channel it gets the mean of left and right. With more, left and right are the first
/// two, a mono clip is in both, and the rest are silent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SoundFormat {
    sample_rate: u32,
    channels: u16,
}

impl SoundFormat {
    /// `None` unless the rate is 8,000 to 384,000 Hz, and there are 1 to 32 channels.
    pub const fn new(sample_rate: u32, channels: u16) -> Option<Self> {
        match (sample_rate, channels) {
            (8_000..=384_000, 1..=32) => Some(Self { sample_rate, channels }),
            _ => None,
        }
    }

    /// Samples a second, in each channel.
    pub const fn sample_rate(self) -> u32 {
        self.sample_rate
    }

    /// How many channels are interleaved.
    pub const fn channels(self) -> u16 {
        self.channels
    }

    /// Writes left and right as this format's channels.
    pub(super) fn interleave(self, [left, right]: [&[f32]; 2], out: &mut [f32]) {
        let pairs = left.iter().zip(right);
        match self.channels {
            1 => {
                for (out, (left, right)) in out.iter_mut().zip(pairs) {
                    *out = 0.5 * (left + right);
                }
            }
            2 => {
                for (out, (left, right)) in out.as_chunks_mut().0.iter_mut().zip(pairs) {
                    *out = [*left, *right];
                }
            }
            channels => {
                out.fill(0.0);
                for (out, (left, right)) in out.chunks_exact_mut(channels.into()).zip(pairs) {
                    out[..2].copy_from_slice(&[*left, *right]);
                }
            }
        }
    }
}
