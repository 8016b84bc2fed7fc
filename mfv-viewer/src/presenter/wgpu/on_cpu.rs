//! Pictures that are unpacked on the CPU, for an OpenGL context that the runtime's renderer refuses.
//!
//! There wgpu leaves every binding of a shader at 0. The scene's shader survives that, because it
//! has one texture and no uniforms.

use std::collections::HashMap;

use anyhow::Result;
use mfv_format::Size;
use mfv_runtime::{Blending, CpuOutput, Player, PlayerOptions, Runtime};
use rayon::prelude::*;
use wgpu::{TextureFormat, TextureUsages};

use super::{painter::describe_texture, unpacker::Unpacker};
use crate::{presenter::still::Still, scene::Slot};

pub(super) struct OnCpu {
    /// Each with the version that its texture is.
    outputs: HashMap<Slot, (CpuOutput, u64)>,
    textures: Textures,
}

impl OnCpu {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let textures =
            Textures { device: device.clone(), queue: queue.clone(), views: HashMap::new() };
        Self { outputs: HashMap::new(), textures }
    }
}

impl Unpacker for OnCpu {
    fn player(&mut self, slot: Slot, runtime: &Runtime, options: PlayerOptions) -> Player {
        let (player, output) = runtime.cpu_player(Blending::Gamma, options);
        self.outputs.insert(slot, (output, 0));
        player
    }

    fn refresh(&mut self, slot: Slot) -> Option<(wgpu::TextureView, u64)> {
        let (output, version) = self.outputs.get_mut(&slot)?;
        let image = output.render()?;
        if std::mem::replace(version, image.version()) != image.version() {
            self.textures.write(slot, image.size(), image.pixels());
        }
        Some((self.textures.views.get(&slot)?.clone(), *version))
    }

    fn takes_planes(&self) -> bool {
        false
    }

    fn upload(&mut self, slot: Slot, still: &Still) -> Result<Option<wgpu::TextureView>> {
        self.textures.write(slot, still.size, still.rgba()?);
        Ok(self.textures.views.get(&slot).cloned())
    }

    fn release(&mut self, slot: Slot) {
        self.outputs.remove(&slot);
        self.textures.views.remove(&slot);
    }
}

struct Textures {
    device: wgpu::Device,
    queue: wgpu::Queue,
    views: HashMap<Slot, wgpu::TextureView>,
}

impl Textures {
    /// Fills every level of the slot's texture. What goes wrong is the device's fault to report.
    fn write(&mut self, slot: Slot, size: Size, rgba: &[u8]) {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let mut descriptor = describe_texture(size.into(), TextureFormat::Rgba8Unorm, usage);
        descriptor.mip_level_count = descriptor.size.max_mips(descriptor.dimension);
        if self.views.get(&slot).is_none_or(|view| view.texture().size() != descriptor.size) {
            let texture = self.device.create_texture(&descriptor);
            self.views.insert(slot, texture.create_view(&Default::default()));
        }
        let texture = self.views[&slot].texture();
        let mut level = (size, std::borrow::Cow::Borrowed(rgba));
        for mip_level in 0..descriptor.mip_level_count {
            if mip_level > 0 {
                let (size, pixels) = halve(level.0, &level.1);
                level = (size, pixels.into());
            }
            let bytes_per_row = Some(4 * level.0.width);
            self.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
                &level.1,
                wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
                descriptor.size.mip_level_size(mip_level, descriptor.dimension),
            );
        }
        // Otherwise uploads pile up in memory while the window is hidden.
        self.queue.submit([]);
    }
}

/// The next level of mipmaps: each pixel is the mean of the four that are nearest to its centre.
fn halve(size: Size, rgba: &[u8]) -> (Size, Vec<u8>) {
    let half = Size::new((size.width / 2).max(1), (size.height / 2).max(1));
    let nearest = |at: usize, from: u32, to: u32| {
        let last = from as usize - 1;
        let first = ((2 * at + 1) * from as usize - to as usize) / (2 * to as usize);
        [first, last.min(first + 1)]
    };
    let columns = (0..half.width as usize).map(|x| nearest(x, size.width, half.width));
    let columns = Vec::from_iter(columns);
    let (source, _) = rgba.as_chunks::<4>();
    let mut pixels = vec![[0; 4]; half.area() as usize];
    let rows = pixels.par_chunks_mut(half.width as usize).enumerate().with_min_len(64);
    rows.for_each(|(y, row)| {
        let [above, below] =
            nearest(y, size.height, half.height).map(|y| &source[y * size.width as usize..]);
        for (pixel, &[left, right]) in row.iter_mut().zip(&columns) {
            let four = [above[left], above[right], below[left], below[right]];
            for (channel, value) in pixel.iter_mut().enumerate() {
                let sum = four.iter().map(|it| u16::from(it[channel])).sum::<u16>();
                *value = ((sum + 2) / 4) as u8;
            }
        }
    });
    (half, pixels.into_flattened())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn halved(width: u32, height: u32, greys: &[u8]) -> (Size, Vec<u8>) {
        let rgba = Vec::from_iter(greys.iter().flat_map(|&grey| [grey; 4]));
        let (size, pixels) = halve(Size::new(width, height), &rgba);
        (size, pixels.into_iter().step_by(4).collect())
    }

    #[test]
    fn a_level_is_the_mean_of_the_one_before_it() {
        let even = [0, 40, 100, 100, 80, 120, 200, 0];
        assert_eq!(halved(4, 2, &even), (Size::new(2, 1), vec![60, 100]));
        assert_eq!(halved(1, 2, &[10, 30]), (Size::new(1, 1), vec![20]));
        // An odd side keeps both of its edges.
        assert_eq!(halved(5, 1, &[80, 0, 0, 0, 200]), (Size::new(2, 1), vec![40, 100]));
    }
}
