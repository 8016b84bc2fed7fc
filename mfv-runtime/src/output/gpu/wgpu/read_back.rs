//! A canvas's pixels on their way to memory, for the guard.

use std::sync::{Arc, OnceLock};

use super::{canvas::WgpuCanvas, context::WgpuFence};
use crate::{Error, Result, output::Fence};

pub(super) fn describe(device: &wgpu::Device) -> String {
    let wgpu::AdapterInfo { backend, name, driver, driver_info, .. } = device.adapter_info();
    format!("wgpu {backend} on {name}, {driver} {driver_info}")
}

pub(super) struct ReadBack {
    buffer: wgpu::Buffer,
    row_bytes: usize,
    stride: u32,
    copied: WgpuFence,
    mapped: Arc<OnceLock<std::result::Result<(), wgpu::BufferAsyncError>>>,
}

impl ReadBack {
    /// Starts a copy if `slot` has none, and gives the pixels once they have arrived.
    pub(super) fn poll(slot: &mut Option<Self>, canvas: &WgpuCanvas) -> Result<Option<Vec<u8>>> {
        let this = match slot {
            Some(this) => this,
            None => slot.insert(canvas.context.guarded(|| Self::start(canvas))?),
        };
        // Asking the fence polls the device, which also maps the buffer.
        if !this.copied.has_passed() {
            return Ok(None);
        }
        canvas.context.guarded(|| match this.mapped.get() {
            Some(Ok(())) => Ok(Some(this.pixels())),
            Some(Err(error)) => Err(Error::Graphics(error.to_string())),
            None => {
                this.copied = canvas.fence();
                Ok(None)
            }
        })
    }

    fn start(canvas: &WgpuCanvas) -> Result<Self> {
        let context = &canvas.context;
        let texture = canvas.texture().expect("it has been drawn").view().texture();
        let row_bytes = texture.width() * 4;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = context.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("mfv guard"),
            size: u64::from(stride) * u64::from(texture.height()),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = context.device.create_command_encoder(&Default::default());
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        context.queue.submit([encoder.finish()]);

        let mapped = Arc::new(OnceLock::new());
        let answer = mapped.clone();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = answer.set(result));
        Ok(Self { buffer, row_bytes: row_bytes as usize, stride, copied: canvas.fence(), mapped })
    }

    fn pixels(&self) -> Vec<u8> {
        let bytes = self.buffer.get_mapped_range(..);
        let rows = bytes.chunks(self.stride as usize);
        rows.flat_map(|row| &row[..self.row_bytes]).copied().collect()
    }
}
