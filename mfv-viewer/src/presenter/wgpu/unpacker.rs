//! Where the wgpu presenter gets each file's texture.

use anyhow::Result;
use mfv_runtime::{Player, PlayerOptions, Runtime};

use crate::{presenter::still::Still, scene::Slot};

/// The methods are a [`Presenter`](crate::presenter::Presenter)'s, but give the slot's texture.
/// It has mipmaps.
pub(super) trait Unpacker {
    fn player(&mut self, slot: Slot, runtime: &Runtime, options: PlayerOptions) -> Player;

    fn refresh(&mut self, slot: Slot) -> Option<(wgpu::TextureView, u64)>;

    fn takes_planes(&self) -> bool;

    fn upload(&mut self, slot: Slot, still: &Still) -> Result<Option<wgpu::TextureView>>;

    fn release(&mut self, slot: Slot);
}
