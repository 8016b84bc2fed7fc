//! The presenter for Vulkan, OpenGL, Direct3D 12 and Metal.

mod gpu;
mod on_cpu;
mod on_gpu;
mod painter;
mod survey;
mod unpacker;
#[cfg_attr(not(feature = "vulkan-video"), path = "no_video.rs")]
mod video;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, bail, ensure};
use mfv_format::Size;
use mfv_runtime::{Player, PlayerOptions, Runtime};
use wgpu::{CurrentSurfaceTexture, TextureFormat, TextureUsages};

pub use survey::{Survey, survey};

use self::{
    gpu::Gpu,
    on_cpu::OnCpu,
    on_gpu::OnGpu,
    painter::{Painter, describe_texture},
    unpacker::Unpacker,
};
use super::{
    interface::{Presenter, RgbImage, Setup},
    still::Still,
};
use crate::{
    options::Backend,
    report::Adapter,
    scene::{Scene, Slot},
};

/// Not sRGB, for the scene is blended on display values.
const FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba8Unorm, TextureFormat::Bgra8Unorm];

pub(super) struct WgpuPresenter {
    unpacker: Box<dyn Unpacker>,
    pictures: HashMap<Slot, wgpu::TextureView>,
    painter: Painter,
    gpu: Gpu,
    adapter: Adapter,
    format: TextureFormat,
    /// The size that the surface is fit for.
    configured: Option<Size>,
    /// The first thing that went wrong on the device.
    fault: Arc<OnceLock<String>>,
}

impl WgpuPresenter {
    pub(super) fn start(backend: Backend, setup: &Setup) -> Result<Self> {
        let can_decode = backend == Backend::Vulkan && setup.wants_hardware_decoding;
        let gpu = match can_decode.then(|| video::open(setup)).flatten() {
            Some(gpu) => gpu,
            None => Gpu::open(backend, setup)?,
        };
        let unpacker: Box<dyn Unpacker> = match &gpu.renderer {
            Ok(renderer) => Box::new(OnGpu::new(renderer)),
            Err(_) => Box::new(OnCpu::new(&gpu.device, &gpu.queue)),
        };
        let mut adapter = gpu::describe(backend, &gpu.adapter);
        adapter.cpu_unpacking = gpu.renderer.as_ref().err().cloned();
        let fault = Arc::<OnceLock<String>>::default();
        let [on_error, on_loss] = [fault.clone(), fault.clone()];
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| Vec::from_iter(error.to_string().split_whitespace()).join(" "));
        }));
        gpu.device.set_device_lost_callback(move |_, _| {
            on_loss.get_or_init(|| "it was lost".into());
        });
        let offered = gpu.surface.as_ref().map(|it| it.get_capabilities(&gpu.adapter).formats);
        let format = (offered.unwrap_or(FORMATS.into()).into_iter())
            .find(|format| FORMATS.contains(format))
            .context("the window has no 8-bit format")?;
        let mut presenter = Self {
            unpacker,
            pictures: HashMap::new(),
            painter: Painter::new(&gpu.device, &gpu.queue, format),
            adapter,
            gpu,
            format,
            configured: None,
            fault,
        };
        if let Some(size) = setup.screen.map(|screen| screen.window.inner_size()) {
            presenter.configure(Size::new(size.width.max(1), size.height.max(1)))?;
        }
        presenter.check()?;
        // The device keeps the driver loaded, which must outlast every thread that has used it.
        let Gpu { device, queue, renderer, .. } = &presenter.gpu;
        std::mem::forget((device.clone(), queue.clone(), renderer.clone()));
        Ok(presenter)
    }

    fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| bail!("the graphics device failed: {fault}"))
    }

    fn check_size(&self, size: Size) -> Result<()> {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        ensure!(
            size.width.max(size.height) <= most,
            "the graphics device cannot draw {size}, only {most} pixels a side. Use --backend cpu"
        );
        Ok(())
    }

    fn configure(&mut self, size: Size) -> Result<()> {
        self.check_size(size)?;
        let Gpu { adapter, device, surface, .. } = &self.gpu;
        let surface = surface.as_ref().context("there is no window")?;
        let usual = surface.get_default_config(adapter, size.width, size.height);
        let configuration = wgpu::SurfaceConfiguration {
            format: self.format,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..usual.context("the adapter cannot draw in this window")?
        };
        surface.configure(device, &configuration);
        self.configured = Some(size);
        self.check()
    }
}

impl Presenter for WgpuPresenter {
    fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    fn player(&mut self, slot: Slot, runtime: &Runtime, options: PlayerOptions) -> Player {
        self.unpacker.player(slot, runtime, options)
    }

    fn refresh(&mut self, slot: Slot) -> Option<u64> {
        self.pictures.remove(&slot);
        let (view, version) = self.unpacker.refresh(slot)?;
        self.pictures.insert(slot, view);
        Some(version)
    }

    fn takes_planes(&self) -> bool {
        self.unpacker.takes_planes()
    }

    fn upload(&mut self, slot: Slot, still: &Still) -> Result<()> {
        self.check_size(still.size)?;
        self.pictures.extend(self.unpacker.upload(slot, still)?.map(|view| (slot, view)));
        Ok(())
    }

    fn release(&mut self, slot: Slot) {
        self.pictures.remove(&slot);
        self.unpacker.release(slot);
    }

    fn present(&mut self, scene: &Scene) -> Result<bool> {
        if self.configured != Some(scene.size) {
            self.configure(scene.size)?;
        }
        let target = match self.gpu.surface.as_ref().map(wgpu::Surface::get_current_texture) {
            Some(CurrentSurfaceTexture::Success(target)) => target,
            Some(CurrentSurfaceTexture::Suboptimal(target)) => {
                self.configured = None;
                target
            }
            Some(CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded) => {
                return Ok(false);
            }
            _ => {
                self.configured = None;
                return self.check().map(|()| false);
            }
        };
        let encoder = self.painter.record(scene, &self.pictures, &target.texture)?;
        self.gpu.queue.submit([encoder.finish()]);
        target.present();
        self.check().map(|()| true)
    }

    fn capture(&mut self, scene: &Scene) -> Result<RgbImage> {
        self.check_size(scene.size)?;
        let Gpu { device, queue, .. } = &self.gpu;
        let Size { width, height } = scene.size;
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = device.create_texture(&describe_texture([width, height], self.format, usage));
        let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride) * u64::from(height),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut encoder = self.painter.record(scene, &self.pictures, &target)?;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let rows = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(target.as_image_copy(), rows, target.size());
        queue.submit([encoder.finish()]);
        self.check()?;

        // The runtime's thread also polls the device, and may be the one that calls back.
        let (mapped, outcome) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(mapped.send(result)));
        device.poll(wgpu::PollType::wait_indefinitely())?;
        outcome.recv()?.context("the picture cannot be read back")?;
        Ok(RgbImage::of_rgba(scene.size, &buffer.get_mapped_range(..), stride as usize))
    }
}
