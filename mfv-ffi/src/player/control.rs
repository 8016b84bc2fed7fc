//! Commands. None waits for I/O, a decoder or the GPU.

use std::sync::Arc;

use mfv_runtime::{Error, Loop};

use super::{
    MfvPlayer, Player,
    position::{self, MfvPosition},
};
use crate::{
    boundary::{guard, handles},
    input::{self, MfvInput},
    status::{Failure, MfvStatus, Result},
};

fn get(player: MfvPlayer) -> Result<Arc<Player>> {
    handles::get(player)
}

/// The runtime ignores commands that have no clip to act on. Here they are errors.
fn with_input(player: MfvPlayer) -> Result<Arc<Player>> {
    let player = get(player)?;
    if player.control.snapshot().has_input { Ok(player) } else { Err(Error::NotOpen.into()) }
}

/// Closes what was open, and prepares the input paused on its first frame. The speed and the loop
/// stay. It fails at once only if the budget has no session left; what is found later, in the
/// file, comes as `MFV_EVENT_KIND_FAULT`.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_open(player: MfvPlayer, input: MfvInput) -> MfvStatus {
    guard(|| {
        let (player, input) = (get(player)?, input::get(input)?);
        Ok(player.control.open(input)?)
    })
}

/// Prepares the input to take over, with no gap, when playback reaches the end. It replaces any
/// that was queued, and starts with no loop. With nothing open, it is opened.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_queue(player: MfvPlayer, input: MfvInput) -> MfvStatus {
    guard(|| {
        let (player, input) = (get(player)?, input::get(input)?);
        player.control.queue(input);
        Ok(())
    })
}

/// Drops the queued clip, if there is one.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_clear_queue(player: MfvPlayer) -> MfvStatus {
    guard(|| get(player).map(|it| it.control.clear_queue()))
}

/// Opens the last input again after a close or a fault, without playing it.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_prepare(player: MfvPlayer) -> MfvStatus {
    guard(|| with_input(player).map(|it| it.control.prepare()))
}

/// Plays by the player's clock, which starts with the first frame. A closed or faulted clip is
/// opened again, and an ended one starts over.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_play(player: MfvPlayer) -> MfvStatus {
    guard(|| with_input(player).map(|it| it.control.play()))
}

/// Holds the clock.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_pause(player: MfvPlayer) -> MfvStatus {
    guard(|| with_input(player).map(|it| it.control.pause()))
}

/// Pauses on the first frame. The clip stays open.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_stop(player: MfvPlayer) -> MfvStatus {
    guard(|| with_input(player).map(|it| it.control.stop()))
}

/// Goes to exactly this frame; the old one stays until then. The seek ends once, in
/// `MFV_EVENT_KIND_SEEK_DONE` or `MFV_EVENT_KIND_SEEK_FAILED` with the number put in `generation`.
/// Only the latest 1,024 events wait to be polled.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_player_seek(
    player: MfvPlayer,
    position: *const MfvPosition,
    generation: *mut u64,
) -> MfvStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (position, generation) = unsafe { (position::read(position)?, generation.as_mut()) };
        let generation = generation.ok_or_else(|| Failure::null("the generation"))?;
        *generation = with_input(player)?.control.seek(position).into();
        Ok(())
    })
}

/// Manual mode: shows the place that a timeline or an audio clock has reached. Call it every tick.
/// A move of up to a quarter of a second is playback, and a longer one is exact, like a seek.
/// Playing or pausing ends it.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_player_follow(
    player: MfvPlayer,
    position: *const MfvPosition,
) -> MfvStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let position = unsafe { position::read(position) }?;
        with_input(player).map(|it| it.control.follow(position))
    })
}

/// 1 is normal, and below 0 is reverse.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_set_speed(player: MfvPlayer, speed: f64) -> MfvStatus {
    guard(|| {
        if !speed.is_finite() {
            return Err(Failure::argument(format!("{speed} is no speed")));
        }
        get(player).map(|it| it.control.set_speed(speed))
    })
}

/// Repeats from `start` up to, but not including, `end`. A loop that the clip does not have
/// raises `MFV_EVENT_KIND_REFUSED`.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_player_set_loop(
    player: MfvPlayer,
    start: *const MfvPosition,
    end: *const MfvPosition,
) -> MfvStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let looping = unsafe { Loop::Between(position::read(start)?, position::read(end)?) };
        get(player).map(|it| it.control.set_loop(looping))
    })
}

/// Finishes the lap, and plays on.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_clear_loop(player: MfvPlayer) -> MfvStatus {
    guard(|| get(player).map(|it| it.control.set_loop(Loop::Off)))
}

/// Clears the output and lets the clip retire, even while it is opening. The input is kept.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_close(player: MfvPlayer) -> MfvStatus {
    guard(|| get(player).map(|it| it.control.close()))
}

/// Frees the decoder and the textures, and remembers the frame: for going to the background.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_suspend(player: MfvPlayer) -> MfvStatus {
    guard(|| get(player).map(|it| it.control.suspend()))
}

/// Comes back on the frame at which it was suspended, playing if it was.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_resume(player: MfvPlayer) -> MfvStatus {
    guard(|| get(player).map(|it| it.control.resume()))
}

/// Closes, and forgets the input, speed, loop, volume, muting, events and statistics: for going back
/// to a pool.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_reset(player: MfvPlayer) -> MfvStatus {
    guard(|| get(player).map(|it| it.control.reset()))
}
