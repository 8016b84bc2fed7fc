//! What the host holds: handles that join the pure player to sessions, threads and real time.

mod cpu_output;
#[cfg(feature = "gpu")]
mod gpu_output;
#[cfg(feature = "gpu")]
mod hold;
mod keeper;
mod link;
mod player;
mod presenter;
mod runtime;
mod scheduling;
mod shared;
mod threads;
mod watchdog;

pub use cpu_output::{CpuOutput, Image};
#[cfg(feature = "gpu")]
pub use gpu_output::{GpuImage, GpuOutput};
#[cfg(feature = "gpu")]
pub use hold::Hold;
#[cfg(test)]
pub(crate) use keeper::Keeper;
pub use player::Player;
pub(crate) use presenter::Presenter;
#[cfg(test)]
pub(crate) use presenter::Written;
pub use runtime::Runtime;
