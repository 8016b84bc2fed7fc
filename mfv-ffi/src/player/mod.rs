//! Making, rendering and destroying players.

mod control;
mod events;
mod position;
mod queries;

use std::{sync::Mutex, time::Duration};

use mfv_runtime::{Blending, DecoderChoice, PlayerOptions, Runtime};

use crate::{
    boundary::{
        guard, guard_create, handles, lock,
        structs::{self, set_unless_zero},
    },
    output::{CallerOutput, MfvImage, Output},
    renderer::{MfvRenderer, Renderer},
    runtime::MfvRuntime,
    status::{Failure, MfvStatus, Result},
};

/// Plays one clip at a time.
pub type MfvPlayer = u32;

/// How the host blends, which decides what an image holds.
#[repr(u32)]
pub enum MfvBlending {
    /// Premultiplied, for `ONE, ONE_MINUS_SRC_ALPHA` on display values.
    Gamma = 0,
    /// Premultiplied in linear light and then sRGB-encoded, for an sRGB texture and the same blend.
    Linear = 1,
    /// Not premultiplied, for image files. Additive light is lost.
    Straight = 2,
}

/// Which decoders a player may use.
#[repr(u32)]
pub enum MfvDecoder {
    /// The first that takes the clip: hardware, then software.
    Auto = 0,
    /// Only hardware decoders.
    Hardware = 1,
    /// Only software decoders.
    Software = 2,
}

/// A player's fixed settings.
#[repr(C)]
pub struct MfvPlayerOptions {
    /// This struct's `sizeof`.
    pub size: u32,
    /// An `MfvBlending`.
    pub blending: u32,
    /// An `MfvDecoder`.
    pub decoder: u32,
    /// How long a decoder or a read may make no progress before the clip faults. Default: 5,000.
    pub stall_milliseconds: u32,
    /// Unless 0, a clip that does not fit in the budget waits for room instead of faulting.
    pub wait_for_budget: u32,
    /// Unless 0, opening also checks the framing of every sample.
    pub check_samples: u32,
    /// The most memory for frames kept while going backwards. Default: 256 MiB.
    pub reverse_cache_bytes: u64,
}

impl MfvPlayerOptions {
    fn parse(&self) -> Result<(Blending, PlayerOptions)> {
        let blending = match self.blending {
            it if it == MfvBlending::Gamma as u32 => Blending::Gamma,
            it if it == MfvBlending::Linear as u32 => Blending::Linear,
            it if it == MfvBlending::Straight as u32 => Blending::Straight,
            other => return Err(Failure::argument(format!("{other} is no MfvBlending"))),
        };
        let mut options = PlayerOptions::default();
        options.decoder = match self.decoder {
            it if it == MfvDecoder::Auto as u32 => DecoderChoice::Auto,
            it if it == MfvDecoder::Hardware as u32 => DecoderChoice::Hardware,
            it if it == MfvDecoder::Software as u32 => DecoderChoice::Software,
            other => return Err(Failure::argument(format!("{other} is no MfvDecoder"))),
        };
        let stall_deadline = Duration::from_millis(self.stall_milliseconds.into());
        set_unless_zero(&mut options.stall_deadline, stall_deadline);
        set_unless_zero(&mut options.reverse_cache_bytes, self.reverse_cache_bytes);
        options.queue_when_over_budget = self.wait_for_budget != 0;
        options.check_samples = self.check_samples != 0;
        Ok((blending, options))
    }
}

pub(crate) struct Player {
    pub(crate) control: mfv_runtime::Player,
    pub(crate) outlet: Outlet,
}

/// Who renders a player.
pub(crate) enum Outlet {
    Caller(Mutex<CallerOutput>),
    #[cfg(feature = "unity")]
    Unity(crate::unity::Screen),
}

impl Player {
    pub(crate) fn new(
        runtime: MfvRuntime,
        renderer: Option<&Renderer>,
        options: &MfvPlayerOptions,
        outlet: impl FnOnce(Box<dyn Output>) -> Outlet,
    ) -> Result<Self> {
        let (runtime, (blending, options)) = (handles::get::<Runtime>(runtime)?, options.parse()?);
        let (control, output) = match renderer {
            Some(renderer) => renderer.with(|it| Ok(it.player(&runtime, blending, options)))?,
            None => {
                let (control, output) = runtime.cpu_player(blending, options);
                (control, Box::new(output) as Box<dyn Output>)
            }
        };
        Ok(Self { control, outlet: outlet(output) })
    }
}

fn for_caller(output: Box<dyn Output>) -> Outlet {
    Outlet::Caller(Mutex::new(CallerOutput::new(output)))
}

/// An idle player whose images are pixels in memory.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_player_create_cpu(
    runtime: MfvRuntime,
    options: *const MfvPlayerOptions,
    player: *mut MfvPlayer,
) -> MfvStatus {
    // SAFETY: the header's rule for pointers.
    unsafe {
        guard_create::<Player, _>(player, || {
            Player::new(runtime, None, &structs::read(options)?, for_caller)
        })
    }
}

/// An idle player whose images are textures on the renderer's device.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_player_create_gpu(
    runtime: MfvRuntime,
    renderer: MfvRenderer,
    options: *const MfvPlayerOptions,
    player: *mut MfvPlayer,
) -> MfvStatus {
    // SAFETY: the header's rule for pointers.
    unsafe {
        guard_create::<Player, _>(player, || {
            let renderer = handles::get::<Renderer>(renderer)?;
            Player::new(runtime, Some(&renderer), &structs::read(options)?, for_caller)
        })
    }
}

/// Ends a player in any state, and its last image with it. The clip retires in the background.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_player_destroy(player: MfvPlayer) -> MfvStatus {
    guard(|| handles::remove::<Player>(player).map(|player| player.control.dispose()))
}

/// Submits the frame that is due, if it is decoded, and says what to draw. Call it once a tick,
/// before the draws, and submit those before calling it again. Keep calling it after a close: the
/// image is given back only by the next call, or by destroying the player.
///
/// Thread: render. For a CPU player any, and a new frame is unpacked on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_player_render(player: MfvPlayer, image: *mut MfvImage) -> MfvStatus {
    let render = || match &handles::get::<Player>(player)?.outlet {
        Outlet::Caller(output) => Ok(lock(output).render()),
        #[cfg(feature = "unity")]
        Outlet::Unity(_) => Err(Failure::argument("Unity's render events render this player")),
    };
    // SAFETY: the header's rule for pointers.
    guard(|| unsafe { structs::fill(image, render) })
}
