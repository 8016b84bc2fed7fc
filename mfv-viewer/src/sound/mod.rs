//! A feed's sound, and the clock that the pictures follow.

mod clock;
mod device;
mod feeder;
mod playout;
mod track;

pub(crate) use clock::MasterClock;
pub use device::sound_device;
pub use track::{Stereo, Track};
