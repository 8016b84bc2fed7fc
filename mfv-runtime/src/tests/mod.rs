//! Tests that need the private seams. Those of the public API alone are in `tests/`.

mod budget;
mod conformance;
mod control;
mod faults;
mod feeding;
mod giving_way;
#[cfg(feature = "software")]
mod guard;
#[cfg(mobile_fakes)]
mod mobile;
#[cfg(feature = "native")]
mod native;
mod playback;
mod reading;
mod retirement;
mod simulation;
mod sound;
mod threads;
#[cfg(feature = "software")]
mod transform;
#[cfg(fake_apple)]
mod video_toolbox;
