//! Volume, and the fades that keep a start or a stop from clicking.

/// In seconds.
const FADE: f32 = 0.004;
const VOLUME_RAMP: f32 = 0.010;
/// How many of the last samples a tail is made from.
const RECENT: usize = 16;

#[derive(Default)]
pub(super) struct Envelope {
    sample_rate: f32,
    gain: f32,
    wanted_gain: f32,
    /// Samples until the gain is the wanted one.
    ramp: u32,
    recent: [[f32; RECENT]; 2],
    tail: Option<Tail>,
}

/// Takes the wave from where it was cut down to rest. It goes on from the last value and slope, and
/// needs no more of the old sound, which may be freed, undecoded or not to be heard.
struct Tail {
    /// From 0 to 1.
    progress: f32,
    age: f32,
    channels: [Glide; 2],
}

struct Glide {
    value: f32,
    slope: f32,
    /// What is left of the slope after each sample.
    damping: f32,
}

impl Envelope {
    /// Call it before each pull.
    pub(super) fn set(&mut self, gain: f32, sample_rate: u32) {
        self.sample_rate = sample_rate as f32;
        if gain != self.wanted_gain {
            self.wanted_gain = gain;
            self.ramp = (VOLUME_RAMP * self.sample_rate) as u32;
        }
    }

    pub(super) fn start_at_once(&mut self) {
        self.gain = self.wanted_gain;
        self.ramp = 0;
    }

    pub(super) fn fade_in(&mut self) {
        self.gain = 0.0;
        self.ramp = (FADE * self.sample_rate) as u32;
    }

    /// The sound stops here.
    pub(super) fn cut(&mut self) {
        let channels = self.recent.map(|recent| {
            let value = recent[RECENT - 1];
            let slope = value - recent[RECENT - 2];
            // A steep slope must die soon, or it would swing further than the sound did.
            let peak = recent.iter().fold(f32::MIN_POSITIVE, |peak, it| peak.max(it.abs()));
            Glide { value, slope, damping: 1.0 - (slope.abs() / peak).clamp(0.05, 1.0) }
        });
        self.tail = Some(Tail { progress: 0.0, age: 0.0, channels });
    }

    pub(super) fn has_tail(&self) -> bool {
        self.tail.is_some()
    }

    /// Applies the gain to the next samples, and adds the tail.
    pub(super) fn shape(&mut self, [left, right]: [&mut [f32]; 2]) {
        let ramped = left.len().min(self.ramp as usize);
        for (left, right) in left.iter_mut().zip(&mut *right).take(ramped) {
            self.gain += (self.wanted_gain - self.gain) / self.ramp as f32;
            self.ramp -= 1;
            *left *= self.gain;
            *right *= self.gain;
        }
        if self.wanted_gain != 1.0 {
            for channel in [&mut left[ramped..], &mut right[ramped..]] {
                channel.iter_mut().for_each(|sample| *sample *= self.wanted_gain);
            }
        }
        let pace = 1.0 / (FADE * self.sample_rate);
        self.tail.take_if(|tail| !tail.add_to([&mut *left, &mut *right], pace));
        for (recent, channel) in self.recent.iter_mut().zip([left, right]) {
            let new = channel.len().min(RECENT);
            recent.copy_within(new.., 0);
            recent[RECENT - new..].copy_from_slice(&channel[channel.len() - new..]);
        }
    }
}

impl Tail {
    /// Returns `false` once it is over.
    fn add_to(&mut self, [left, right]: [&mut [f32]; 2], pace: f32) -> bool {
        for (left, right) in left.iter_mut().zip(right) {
            self.progress += pace;
            self.age += 1.0;
            if self.progress >= 1.0 {
                return false;
            }
            let fade = 1.0 - self.progress * self.progress * (3.0 - 2.0 * self.progress);
            for (sample, glide) in [left, right].into_iter().zip(&mut self.channels) {
                // Subnormal numbers are slow.
                glide.slope =
                    if glide.slope.abs() < 1e-12 { 0.0 } else { glide.slope * glide.damping };
                *sample += (glide.value + glide.slope * self.age) * fade;
            }
        }
        true
    }
}
