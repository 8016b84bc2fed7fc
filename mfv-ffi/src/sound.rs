//! A player's sound, for the host's mixer.

use std::{slice, sync::Arc, time::Duration};

use mfv_runtime::SoundFormat;

use crate::{
    boundary::{audio_slots::AudioSlots, guard, guard_audio, handles},
    player::{MfvPlayer, Player},
    status::{Failure, MfvStatus},
};

/// What an audio thread pulls a player's sound from.
pub type MfvSound = u32;

const LOUDEST: f32 = 16.0;

/// It holds the handle's number in the table. The sound itself is in [`SOUNDS`].
struct Sound;

static SOUNDS: AudioSlots<mfv_runtime::Sound> = AudioSlots::new();

/// The player's sound, which lasts from clip to clip and through a reset. A player has one at a
/// time: an older one fades out, and gives silence until it is destroyed. So does one whose player
/// is destroyed. It is in version 3 and later, as is all about sound.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_sound_create(player: MfvPlayer, sound: *mut MfvSound) -> MfvStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let sound = unsafe { sound.as_mut() }.ok_or_else(|| Failure::null("the new handle"))?;
        *sound = 0;
        let player = handles::get::<Player>(player)?;
        let handle = handles::insert(Arc::new(Sound))?;
        SOUNDS.put(handle, player.control.sound());
        *sound = handle;
        Ok(())
    })
}

/// Ends a sound, even while it is pulled: it then waits for that one pull. The picture plays on.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_sound_destroy(sound: MfvSound) -> MfvStatus {
    guard(|| {
        // The table may give the slot to another handle only once it is empty.
        SOUNDS.take(sound).ok_or_else(|| handles::unknown::<Sound>(sound))?;
        handles::remove::<Sound>(sound).map(drop)
    })
}

/// Overwrites `count` floats with the next sound, or with silence. They are interleaved, for 1 to
/// 32 `channels` at a `sample_rate` of 8,000 to 384,000. One channel gets the mean of left and
/// right; of more, the first two are used.
///
/// Pull all the time, whatever the player's state. While sound is pulled it is the player's clock,
/// and `latency_seconds` is the time from this call until its first sample is heard.
///
/// It never locks, allocates, frees or waits, and so it never sets `mfv_last_error`. If it fails, it
/// still writes silence. While another thread pulls the same sound it gives `MFV_STATUS_IN_USE`.
///
/// Thread: any, and meant for the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_sound_pull(
    sound: MfvSound,
    samples: *mut f32,
    count: u32,
    sample_rate: u32,
    channels: u32,
    latency_seconds: f64,
) -> MfvStatus {
    guard_audio(|| {
        let count = count as usize;
        if samples.is_null() || !samples.is_aligned() || count > isize::MAX as usize / 4 {
            return Err(MfvStatus::InvalidArgument);
        }
        // SAFETY: the header's rule for pointers. The floats may be uninitialised until zeroed.
        let samples = unsafe {
            samples.write_bytes(0, count);
            slice::from_raw_parts_mut(samples, count)
        };
        let format = u16::try_from(channels).ok().and_then(|it| SoundFormat::new(sample_rate, it));
        let format = format.filter(|it| count.is_multiple_of(it.channels().into()));
        let latency = Duration::try_from_secs_f64(latency_seconds).ok();
        let (format, latency) = format.zip(latency).ok_or(MfvStatus::InvalidArgument)?;
        SOUNDS.with(sound, |sound| sound.pull(samples, format, latency))
    })
}

/// The factor for the sound's samples, from 0 to 16. The default is 1.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_set_volume(player: MfvPlayer, volume: f32) -> MfvStatus {
    guard(|| {
        if !(0.0..=LOUDEST).contains(&volume) {
            return Err(Failure::argument(format!("a volume is 0 to {LOUDEST}, not {volume}")));
        }
        handles::get::<Player>(player).map(|it| it.control.set_volume(volume))
    })
}

/// Unless `is_muted` is 0, silences the sound. Muted sound is still the clock.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_set_muted(player: MfvPlayer, is_muted: u32) -> MfvStatus {
    guard(|| handles::get::<Player>(player).map(|it| it.control.set_muted(is_muted != 0)))
}
