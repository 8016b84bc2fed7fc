//! The presenter for Direct3D 11, over the runtime's native renderer.

// The API is COM.
#![allow(unsafe_code)]

mod painter;

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use mfv_format::Size;
use mfv_runtime::{
    Blending, Player, PlayerOptions, Runtime,
    gpu::{D3d11Renderer, GpuOutput},
};
use windows::{
    Win32::{
        Foundation::HWND,
        Graphics::{
            Direct3D::D3D_DRIVER_TYPE_UNKNOWN,
            Direct3D11::*,
            Dxgi::{Common::*, *},
        },
    },
    core::Interface,
};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};

use self::painter::{Painter, describe_texture, made};
use super::{
    interface::{Presenter, RgbImage, Screen, Setup},
    still::Still,
};
use crate::{
    options::Backend,
    report::Adapter,
    scene::{Scene, Slot},
};

pub(super) struct D3d11Presenter {
    outputs: HashMap<Slot, GpuOutput<D3d11Renderer>>,
    pictures: HashMap<Slot, ID3D11ShaderResourceView>,
    renderer: D3d11Renderer,
    /// With the size of its buffers, once they have been fitted to a scene.
    swap_chain: Option<(IDXGISwapChain1, Option<Size>)>,
    painter: Painter,
    adapter: Adapter,
}

fn describe(card: &IDXGIAdapter1) -> Result<Adapter> {
    // SAFETY: it only asks.
    let facts = unsafe { card.GetDesc1()? };
    let name = facts.Description.split(|&unit| unit == 0).next().unwrap_or_default();
    let is_software = facts.Flags & DXGI_ADAPTER_FLAG_SOFTWARE.0 as u32 != 0;
    Ok(Adapter {
        backend: Backend::D3d11,
        name: String::from_utf16_lossy(name),
        driver: String::new(),
        is_software,
        cpu_unpacking: None,
    })
}

fn swap_chain(
    factory: &IDXGIFactory2,
    device: &ID3D11Device,
    screen: &Screen,
) -> Result<IDXGISwapChain1> {
    let RawWindowHandle::Win32(handle) = screen.window.window_handle()?.as_raw() else {
        bail!("the window is not one of Windows's");
    };
    let window = HWND(handle.hwnd.get() as *mut _);
    let shape = DXGI_SWAP_CHAIN_DESC1 {
        Format: DXGI_FORMAT_R8G8B8A8_UNORM,
        SampleDesc: DXGI_SAMPLE_DESC { Count: 1, Quality: 0 },
        BufferUsage: DXGI_USAGE_RENDER_TARGET_OUTPUT,
        BufferCount: 2,
        SwapEffect: DXGI_SWAP_EFFECT_FLIP_DISCARD,
        ..Default::default()
    };
    // SAFETY: DXGI checks the window and the description.
    unsafe {
        let swap_chain = factory.CreateSwapChainForHwnd(device, window, &shape, None, None)?;
        factory.MakeWindowAssociation(window, DXGI_MWA_NO_ALT_ENTER)?;
        Ok(swap_chain)
    }
}

impl D3d11Presenter {
    pub(super) fn start(setup: &Setup) -> Result<Self> {
        // SAFETY: the calls only fill their pointers, and the renderer is used on this thread alone.
        unsafe {
            let factory: IDXGIFactory2 = CreateDXGIFactory1()?;
            let card = factory.EnumAdapters1(0)?;
            let (kind, module, flags) =
                (D3D_DRIVER_TYPE_UNKNOWN, Default::default(), Default::default());
            let device = made(|out| {
                D3D11CreateDevice(
                    &card,
                    kind,
                    module,
                    flags,
                    None,
                    D3D11_SDK_VERSION,
                    Some(out),
                    None,
                    None,
                )
            })?;
            let swap_chain =
                setup.screen.map(|screen| swap_chain(&factory, &device, screen)).transpose()?;
            Ok(Self {
                outputs: HashMap::new(),
                pictures: HashMap::new(),
                renderer: D3d11Renderer::new(device.as_raw())?,
                swap_chain: swap_chain.map(|swap_chain| (swap_chain, None)),
                painter: Painter::new(device)?,
                adapter: describe(&card)?,
            })
        }
    }
}

impl Presenter for D3d11Presenter {
    fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    fn player(&mut self, slot: Slot, runtime: &Runtime, options: PlayerOptions) -> Player {
        let (player, output) = runtime.gpu_player(&self.renderer, Blending::Gamma, options);
        self.outputs.insert(slot, output);
        player
    }

    fn refresh(&mut self, slot: Slot) -> Option<u64> {
        self.pictures.remove(&slot);
        let image = self.outputs.get_mut(&slot)?.render()?;
        let view = image.texture().view as *mut _;
        // SAFETY: the image keeps it alive until there is a reference of our own.
        self.pictures
            .insert(slot, unsafe { ID3D11ShaderResourceView::from_raw_borrowed(&view) }?.clone());
        Some(image.version())
    }

    fn upload(&mut self, slot: Slot, still: &Still) -> Result<()> {
        let view = painter::picture(&self.painter.device, still.size, still.rgba()?)?;
        self.pictures.insert(slot, view);
        Ok(())
    }

    fn release(&mut self, slot: Slot) {
        self.pictures.remove(&slot);
        self.outputs.remove(&slot);
    }

    fn present(&mut self, scene: &Scene) -> Result<bool> {
        let (swap_chain, fitted) = self.swap_chain.as_mut().context("there is no window")?;
        // SAFETY: no buffer of the swap chain is held or bound between frames.
        let status = unsafe {
            if fitted.replace(scene.size) != Some(scene.size) {
                let Size { width, height } = scene.size;
                swap_chain.ResizeBuffers(
                    0,
                    width,
                    height,
                    DXGI_FORMAT_UNKNOWN,
                    Default::default(),
                )?;
            }
            self.painter.draw(scene, &self.pictures, &swap_chain.GetBuffer(0)?)?;
            swap_chain.Present(1, Default::default())
        };
        status.ok().context("the graphics device failed")?;
        self.renderer.maintain()?;
        // Any other success means that the window is hidden.
        Ok(status.0 == 0)
    }

    fn capture(&mut self, scene: &Scene) -> Result<RgbImage> {
        let device = self.painter.device.clone();
        let context = self.painter.context.clone();
        let drawn = describe_texture(scene.size, D3D11_BIND_RENDER_TARGET);
        let read = D3D11_TEXTURE2D_DESC {
            Usage: D3D11_USAGE_STAGING,
            BindFlags: 0,
            CPUAccessFlags: D3D11_CPU_ACCESS_READ.0 as u32,
            ..drawn
        };
        // SAFETY: the textures have one size, and the mapping is read only within it.
        unsafe {
            let [drawn, read] = [drawn, read]
                .map(|shape| made(|out| device.CreateTexture2D(&shape, None, Some(out))));
            let (drawn, read, mut mapped) = (drawn?, read?, Default::default());
            self.painter.draw(scene, &self.pictures, &drawn)?;
            context.CopyResource(&read, &drawn);
            context.Map(&read, 0, D3D11_MAP_READ, 0, Some(&mut mapped))?;
            let stride = mapped.RowPitch as usize;
            let length = stride * (scene.size.height as usize - 1) + 4 * scene.size.width as usize;
            let rgba = std::slice::from_raw_parts(mapped.pData.cast(), length);
            let picture = RgbImage::of_rgba(scene.size, rgba, stride);
            context.Unmap(&read, 0);
            Ok(picture)
        }
    }
}
