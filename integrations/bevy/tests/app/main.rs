//! Whole Bevy apps on a real device, checked by their pixels against the runtime's CPU output.

mod blending;
mod canvas;
mod control;
#[cfg(feature = "vulkan-video")]
mod hardware;
mod lifetime;
mod reload;
mod rig;
mod showcase;
#[cfg(feature = "sound")]
mod sound;

#[path = "../../examples/showcase/pipelines.rs"]
mod pipelines;
#[path = "../../examples/showcase/scene.rs"]
mod scene;
#[path = "../../examples/showcase/timeline.rs"]
mod timeline;
