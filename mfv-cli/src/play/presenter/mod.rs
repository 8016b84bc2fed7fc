//! The seam between the player and a graphics API, and the choice of one.
//!
//! A presenter keeps a picture for each [`Slot`] and draws a [`Scene`]. To add one, implement
//! [`Presenter`] and start it in [`Backend::start`].

mod cpu;
#[cfg(windows)]
mod d3d11;
mod raster;
mod wgpu;

use std::{
    collections::VecDeque,
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;
use image::RgbImage;
use mfv_runtime::{Player, PlayerOptions, Runtime};
use serde::Serialize;
use winit::{event_loop::OwnedDisplayHandle, window::Window};

pub use self::wgpu::survey;
use super::{
    Decoding, Options,
    feed::Still,
    scene::{Scene, Slot},
};
use crate::report::Terminal;

pub trait Presenter {
    fn adapter(&self) -> &Adapter;

    /// A player whose frames, for gamma blending, become the slot's picture.
    fn player(&mut self, slot: Slot, runtime: &Runtime, options: PlayerOptions) -> Player;

    /// Renders the output of the slot's player. Returns its version, or `None` if it is clear.
    fn refresh(&mut self, slot: Slot) -> Option<u64>;

    /// Whether [`Self::upload`] takes YCbCr planes as well as premultiplied RGBA.
    fn takes_planes(&self) -> bool {
        false
    }

    /// Makes a frame of a source the slot's picture.
    fn upload(&mut self, slot: Slot, still: &Arc<Still>) -> Result<()>;

    fn release(&mut self, slot: Slot);

    /// Draws in the window, which has the scene's size. Returns whether the window took it.
    fn present(&mut self, scene: &Scene) -> Result<bool>;

    /// Draws in memory. It is for a presenter that was started without a window.
    fn capture(&mut self, scene: &Scene) -> Result<RgbImage>;
}

pub struct Screen {
    pub window: Arc<Window>,
    pub display: OwnedDisplayHandle,
}

/// What a presenter is started with.
struct Setup<'a> {
    screen: Option<&'a Screen>,
    wants_hardware_decoding: bool,
    /// If not, a software rasteriser fails with [`OnlySoftware`].
    takes_software: bool,
}

#[derive(Debug)]
struct OnlySoftware;

impl fmt::Display for OnlySoftware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it has only a software rasteriser")
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Adapter {
    pub backend: Backend,
    pub name: String,
    pub driver: String,
    pub is_software: bool,
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_software { ", a software rasteriser" } else { "" };
        write!(f, "{}: {}{kind}", self.backend, self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    Vulkan,
    Gl,
    D3d11,
    D3d12,
    Metal,
    Cpu,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Backend {
    /// This platform's graphics APIs, best first. Vulkan leads because it can also decode.
    const OF_PLATFORM: &[Self] = if cfg!(windows) {
        &[Self::Vulkan, Self::D3d12, Self::Gl]
    } else if cfg!(target_vendor = "apple") {
        &[Self::Metal]
    } else {
        &[Self::Vulkan, Self::Gl]
    };

    fn start(self, setup: &Setup) -> Result<Box<dyn Presenter>> {
        Ok(match self {
            Self::Cpu => Box::new(cpu::CpuPresenter::start(setup)?),
            #[cfg(windows)]
            Self::D3d11 => Box::new(d3d11::D3d11Presenter::start(setup)?),
            _ if !Self::OF_PLATFORM.contains(&self) => bail!("this platform does not have it"),
            _ => Box::new(wgpu::WgpuPresenter::start(self, setup)?),
        })
    }
}

/// Starts the back end that was named. With none named it takes the first with a graphics card,
/// then the first with a software rasteriser, and last the CPU.
pub fn start(
    options: &Options,
    terminal: &Terminal,
    mut open_screen: impl FnMut() -> Result<Option<Screen>>,
) -> Result<(Box<dyn Presenter>, Option<Screen>)> {
    let mut attempts = match options.backend {
        Some(named) => VecDeque::from([(named, true)]),
        None => Backend::OF_PLATFORM.iter().map(|&backend| (backend, false)).collect(),
    };
    loop {
        let (backend, takes_software) = attempts.pop_front().unwrap_or((Backend::Cpu, true));
        let (screen, wants_hardware_decoding) =
            (open_screen()?, options.decoder != Decoding::Software);
        let setup = Setup { screen: screen.as_ref(), wants_hardware_decoding, takes_software };
        let outcome = catch_unwind(AssertUnwindSafe(|| backend.start(&setup)));
        match outcome.unwrap_or_else(|_| Err(anyhow!("it panicked"))) {
            Ok(presenter) => {
                let Adapter { name, is_software, .. } = presenter.adapter();
                if *is_software && backend != Backend::Cpu {
                    terminal.warn(format_args!(
                        "{backend} draws with {name}, a software rasteriser, so it may be slow"
                    ));
                } else if backend == Backend::Cpu && options.backend.is_none() {
                    terminal.warn("no graphics API started, so the CPU draws");
                }
                return Ok((presenter, screen));
            }
            Err(error) if error.is::<OnlySoftware>() => attempts.push_back((backend, true)),
            Err(error) if options.backend.is_some() || backend == Backend::Cpu => bail!(
                "the {backend} back end cannot start: {error:#}. `mfv doctor` lists those that \
                 can, and without --backend each is tried"
            ),
            Err(error) => {
                terminal.warn(format_args!("the {backend} back end cannot start: {error:#}"));
            }
        }
    }
}
