//! Pictures that the runtime's renderer unpacks on the device.

use std::collections::HashMap;

use anyhow::Result;
use mfv_format::{Color, Layout, Size};
use mfv_runtime::{
    Blending, Player, PlayerOptions, Runtime,
    gpu::{GpuOutput, WgpuCanvas, WgpuRenderer},
};

use super::unpacker::Unpacker;
use crate::{presenter::still::Still, scene::Slot};

pub(super) struct OnGpu {
    outputs: HashMap<Slot, GpuOutput<WgpuRenderer>>,
    /// Each with what it was made for.
    canvases: HashMap<Slot, (WgpuCanvas, (Size, Color))>,
    renderer: WgpuRenderer,
}

impl OnGpu {
    pub fn new(renderer: &WgpuRenderer) -> Self {
        let renderer = renderer.with_mipmaps();
        Self { outputs: HashMap::new(), canvases: HashMap::new(), renderer }
    }
}

impl Unpacker for OnGpu {
    fn player(&mut self, slot: Slot, runtime: &Runtime, options: PlayerOptions) -> Player {
        let (player, output) = runtime.gpu_player(&self.renderer, Blending::Gamma, options);
        self.outputs.insert(slot, output);
        player
    }

    fn refresh(&mut self, slot: Slot) -> Option<(wgpu::TextureView, u64)> {
        let image = self.outputs.get_mut(&slot)?.render()?;
        Some((image.texture().view().clone(), image.version()))
    }

    fn takes_planes(&self) -> bool {
        true
    }

    fn upload(&mut self, slot: Slot, still: &Still) -> Result<Option<wgpu::TextureView>> {
        let kind = (still.size, still.color);
        let mut canvas = match self.canvases.remove(&slot) {
            Some((canvas, made_for)) if made_for == kind => canvas,
            _ => {
                let layout = Layout::new(still.size, still.size, still.size.into())?;
                self.renderer.canvas(&layout, still.color, Blending::Gamma)?
            }
        };
        let planes = still.planes.iter().map(|(bytes, stride)| (&bytes[..], *stride));
        canvas.draw(still.format, &Vec::from_iter(planes))?;
        let view = canvas.texture().map(|texture| texture.view().clone());
        self.canvases.insert(slot, (canvas, kind));
        Ok(view)
    }

    fn release(&mut self, slot: Slot) {
        self.outputs.remove(&slot);
        self.canvases.remove(&slot);
    }
}
