//! Finding an adapter, and opening a device on it.

use anyhow::{Context, Result, anyhow, ensure};
use mfv_runtime::{Error, gpu::WgpuRenderer};
use pollster::block_on;

use crate::{
    options::Backend,
    presenter::interface::{OnlySoftware, Setup},
    report::Adapter,
};

/// OpenGL does not say what kind of device it has.
const SOFTWARE_NAMES: [&str; 5] =
    ["llvmpipe", "softpipe", "swiftshader", "basic render", "software rasterizer"];

pub(super) struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub surface: Option<wgpu::Surface<'static>>,
    /// Or why the runtime refuses the device, in which case the CPU unpacks.
    pub renderer: Result<WgpuRenderer, String>,
}

impl Gpu {
    pub fn open(backend: Backend, setup: &Setup) -> Result<Self> {
        let mut descriptor = describe_instance(backend);
        if let Some(screen) = setup.screen {
            descriptor = descriptor.with_display_handle(Box::new(screen.display.clone()));
        }
        let instance = wgpu::Instance::new(descriptor);
        let surface =
            surface(&instance, setup).or(Err(anyhow!("no driver draws in this window")))?;
        let adapter = block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface.as_ref(),
            force_fallback_adapter: false,
        }));
        let adapter = adapter.or(Err(anyhow!("no driver offers an adapter")))?;
        ensure!(setup.takes_software || !describe(backend, &adapter).is_software, OnlySoftware);
        Self::on(backend, adapter, surface)
    }

    pub fn on(
        backend: Backend,
        adapter: wgpu::Adapter,
        surface: Option<wgpu::Surface<'static>>,
    ) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            // For Media Foundation's pictures to stay on the card.
            required_features: adapter.features() & wgpu::Features::TEXTURE_FORMAT_NV12,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) =
            block_on(adapter.request_device(&descriptor)).context("its device does not open")?;
        let renderer = match WgpuRenderer::new(&device, &queue) {
            Err(Error::Graphics(why)) if backend == Backend::Gl => Err(why),
            other => Ok(other?),
        };
        Ok(Self { adapter, device, queue, surface, renderer })
    }
}

pub(super) fn surface(
    instance: &wgpu::Instance,
    setup: &Setup,
) -> Result<Option<wgpu::Surface<'static>>> {
    Ok(setup.screen.map(|screen| instance.create_surface(screen.window.clone())).transpose()?)
}

pub(super) fn describe_instance(backend: Backend) -> wgpu::InstanceDescriptor {
    let backends = match backend {
        Backend::Vulkan => wgpu::Backends::VULKAN,
        Backend::Gl => wgpu::Backends::GL,
        Backend::D3d12 => wgpu::Backends::DX12,
        Backend::Metal => wgpu::Backends::METAL,
        Backend::D3d11 | Backend::Cpu => wgpu::Backends::empty(),
    };
    // No indirect draws are made, and the shader that would check them is slow to compile.
    let flags = wgpu::InstanceFlags::empty().with_env();
    wgpu::InstanceDescriptor {
        backends,
        flags,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    }
}

pub(super) fn describe(backend: Backend, adapter: &wgpu::Adapter) -> Adapter {
    let info = adapter.get_info();
    let is_software = info.device_type == wgpu::DeviceType::Cpu
        || SOFTWARE_NAMES.iter().any(|name| info.name.to_lowercase().contains(name));
    let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
    Adapter { backend, name: info.name, driver, is_software, cpu_unpacking: None }
}
