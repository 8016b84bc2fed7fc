//! Plays MFV video in a game: frame-exact, never blocking, and safe to close at any moment.
//!
//! ```
//! use mfv_runtime::{Blending, Budget, PlayerOptions, Runtime, State};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/numbered/side-mask.mfv");
//! # if cfg!(not(any(feature = "software", feature = "ffmpeg"))) { return Ok(()) }
//! # let mut last = None;
//! # let mut draw = |image: &mfv_runtime::Image| last = Some(image.frame().0);
//! # let wait_for_vsync = || std::thread::sleep(std::time::Duration::from_millis(4));
//! let runtime = Runtime::new(Budget::default())?;
//! let (player, mut output) = runtime.cpu_player(Blending::Gamma, PlayerOptions::default());
//! player.open(path)?;
//! player.play();
//! while !matches!(player.state(), State::Ended | State::Faulted) {
//!     if let Some(image) = output.render() {
//!         draw(&image); // image.pixels() is premultiplied RGBA
//!     }
//!     wait_for_vsync();
//! }
//! # assert_eq!(last, Some(19));
//! # Ok::<(), mfv_runtime::Error>(())
//! ```
//!
//! A [`Player`] takes commands on the game thread, and its [`CpuOutput`] produces pictures on the
//! render thread; one thread may do both. Each open clip is a *session* with a worker thread of its
//! own, which reads and decodes. The [`Runtime`] keeps all sessions within a [`Budget`], and retires
//! them after they are closed.
//!
//! | Feature | Adds |
//! |---|---|
//! | `software` (default) | A portable decoder, in Rust. |
//! | `system-decoder` (default) | The operating system's hardware decoder, tried first. |
//! | `ffmpeg` | The system's libavcodec, tried before the portable decoder. |
//! | `wgpu`, `opengl`, `vulkan`, `d3d11`, `d3d12`, `metal` | Textures on the host's device: see the module `gpu`. |
//! | `vulkan-video` | Hardware decoding for `wgpu`, on Linux and Windows. |

mod budget;
mod clock;
#[cfg(any(media_foundation, direct3d))]
mod com;
mod decode;
mod error;
#[cfg(feature = "gpu")]
pub mod gpu;
mod host;
mod input;
mod options;
mod output;
mod player;
mod session;
mod statistics;
#[cfg_attr(test, path = "testing/sync.rs")]
mod sync;

#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

pub use budget::{Budget, Memory, Shortfall, Usage};
pub use error::{Error, Result};
pub use host::{Activity, CpuOutput, Driver, Image, Pixels, Player, Runtime};
pub use input::Input;
pub use mfv_format::{self as format, FrameIndex};
pub use options::{DecoderChoice, PlayerOptions};
pub use output::Blending;
pub use player::{Event, Generation, Loop, Position, Snapshot, State};
#[cfg(feature = "software")]
pub use session::portable_reader::PortableReader;
pub use statistics::{DecoderReport, Fallback, Statistics, Timing};
