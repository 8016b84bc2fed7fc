//! The presenter that needs no graphics API.

mod raster;

use std::{collections::HashMap, num::NonZeroU32, sync::Arc};

use anyhow::{Context, Result, anyhow};
use mfv_runtime::{Blending, CpuOutput, Player, PlayerOptions, Runtime};
use softbuffer::{SoftBufferError, Surface};
use winit::{event_loop::OwnedDisplayHandle, window::Window};

use self::raster::{Texture, Textures};
use super::{
    interface::{Presenter, RgbImage, Screen, Setup},
    labels,
    still::Still,
};
use crate::{
    options::Backend,
    report::Adapter,
    scene::{Scene, Slot},
};

pub(super) struct CpuPresenter {
    adapter: Adapter,
    surface: Option<Surface<OwnedDisplayHandle, Arc<Window>>>,
    /// Each with the version that its picture is.
    outputs: HashMap<Slot, (CpuOutput, u64)>,
    textures: Textures,
}

impl CpuPresenter {
    pub(super) fn start(setup: &Setup) -> Result<Self> {
        let surface = |screen: &Screen| {
            Surface::new(&softbuffer::Context::new(screen.display.clone())?, screen.window.clone())
        };
        let surface = setup.screen.map(surface).transpose().map_err(describe)?;
        let (name, driver) = ("mfv's own".into(), String::new());
        let adapter =
            Adapter { backend: Backend::Cpu, name, driver, is_software: true, cpu_unpacking: None };
        Ok(Self { adapter, surface, outputs: HashMap::new(), textures: Textures::default() })
    }

    fn upload_labels(&mut self, scene: &Scene) -> Result<()> {
        labels::update(&mut self.textures.labels, scene, |label| {
            let mut texture = Texture::default();
            texture.set(label.size, &label.rgba);
            Ok(texture)
        })
    }
}

fn describe(error: SoftBufferError) -> anyhow::Error {
    anyhow!("cannot draw in the window: {error}")
}

impl Presenter for CpuPresenter {
    fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    fn player(&mut self, slot: Slot, runtime: &Runtime, options: PlayerOptions) -> Player {
        let (player, output) = runtime.cpu_player(Blending::Gamma, options);
        self.outputs.insert(slot, (output, 0));
        player
    }

    fn refresh(&mut self, slot: Slot) -> Option<u64> {
        let (output, version) = self.outputs.get_mut(&slot)?;
        let image = output.render()?;
        if std::mem::replace(version, image.version()) != image.version() {
            self.textures.pictures.entry(slot).or_default().set(image.size(), image.pixels());
        }
        Some(*version)
    }

    fn upload(&mut self, slot: Slot, still: &Still) -> Result<()> {
        self.textures.pictures.entry(slot).or_default().set(still.size, still.rgba()?);
        Ok(())
    }

    fn release(&mut self, slot: Slot) {
        self.outputs.remove(&slot);
        self.textures.pictures.remove(&slot);
    }

    fn present(&mut self, scene: &Scene) -> Result<bool> {
        self.upload_labels(scene)?;
        let surface = self.surface.as_mut().context("there is no window")?;
        let [width, height] = <[u32; 2]>::from(scene.size).map(NonZeroU32::try_from);
        surface.resize(width?, height?).map_err(describe)?;
        let mut buffer = surface.buffer_mut().map_err(describe)?;
        raster::draw(scene, &self.textures, &mut buffer);
        buffer.present().map_err(describe)?;
        Ok(true)
    }

    fn capture(&mut self, scene: &Scene) -> Result<RgbImage> {
        self.upload_labels(scene)?;
        let mut pixels = vec![0; scene.size.area() as usize];
        raster::draw(scene, &self.textures, &mut pixels);
        let bytes = pixels.iter().flat_map(|pixel| pixel.to_be_bytes().into_iter().skip(1));
        Ok(RgbImage { size: scene.size, pixels: bytes.collect() })
    }
}
