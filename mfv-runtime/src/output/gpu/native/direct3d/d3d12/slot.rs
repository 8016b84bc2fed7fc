//! All that one frame in flight needs.

use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::DXGI_FORMAT};

use super::{
    super::{failure, plane_format, write_rows},
    objects::{self, named, transition},
};
use crate::{
    Result,
    decode::Plane,
    output::gpu::{
        parameters::Parameters,
        pixel_format::{self, PlaneShape},
    },
};

const VIEWS: D3D12_DESCRIPTOR_HEAP_TYPE = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;
const SAMPLED: D3D12_RESOURCE_STATES = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;

pub(crate) struct Slot {
    pub(super) commands: ID3D12GraphicsCommandList,
    allocator: ID3D12CommandAllocator,
    /// Luma, Cb and Cr.
    pub(super) views: ID3D12DescriptorHeap,
    /// The parameters, then the planes.
    pub(super) staging: ID3D12Resource,
    /// Each with where it is in `staging`.
    planes: Vec<(ID3D12Resource, PlaneShape, D3D12_PLACED_SUBRESOURCE_FOOTPRINT)>,
    /// A command list holds no references, and a lease may end early if rendering stops.
    #[cfg(media_foundation)]
    borrowed: Option<ID3D12Resource>,
}

impl Slot {
    pub(super) fn new(
        device: &ID3D12Device,
        shapes: impl Iterator<Item = PlaneShape>,
    ) -> Result<Self> {
        let (mut planes, mut end) = (Vec::new(), Parameters::SIZE as u64);
        for shape in shapes {
            let (size, format) = (shape.size, plane_format(shape));
            let pitch =
                (shape.row_bytes() as u32).next_multiple_of(D3D12_TEXTURE_DATA_PITCH_ALIGNMENT);
            let place = D3D12_PLACED_SUBRESOURCE_FOOTPRINT {
                Offset: end.next_multiple_of(D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT.into()),
                Footprint: D3D12_SUBRESOURCE_FOOTPRINT {
                    Format: format,
                    Width: size.width,
                    Height: size.height,
                    Depth: 1,
                    RowPitch: pitch,
                },
            };
            end = place.Offset + u64::from(pitch) * u64::from(size.height);
            let texture = objects::texture(device, size, format, Default::default(), SAMPLED)?;
            planes.push((texture, shape, place));
        }
        let kind = D3D12_COMMAND_LIST_TYPE_DIRECT;
        // SAFETY: the list is of its allocator's kind.
        let (allocator, commands) = unsafe {
            let allocator: ID3D12CommandAllocator =
                device.CreateCommandAllocator(kind).map_err(failure)?;
            let commands: ID3D12GraphicsCommandList =
                device.CreateCommandList(0, kind, &allocator, None).map_err(failure)?;
            commands.Close().map_err(failure)?;
            (allocator, commands)
        };
        let slot = Self {
            commands,
            allocator,
            views: objects::heap(device, VIEWS, 3)?,
            staging: objects::upload_buffer(device, end)?,
            planes,
            #[cfg(media_foundation)]
            borrowed: None,
        };
        if !slot.planes.is_empty() {
            let planes = pixel_format::bindings(&slot.planes);
            slot.bind(device, planes.map(|(texture, shape, _)| (texture, plane_format(*shape), 0)));
        }
        Ok(slot)
    }

    fn write(&self, fill: impl FnOnce(*mut u8)) -> Result<()> {
        let (nothing_is_read, mut start) = (D3D12_RANGE::default(), std::ptr::null_mut());
        // SAFETY: it is in an upload heap, and the device is done with the slot.
        unsafe {
            self.staging.Map(0, Some(&nothing_is_read), Some(&mut start)).map_err(failure)?;
            fill(start.cast());
            self.staging.Unmap(0, None);
        }
        Ok(())
    }

    /// Each view is a resource, a format and a plane of it.
    fn bind(&self, device: &ID3D12Device, views: [(&ID3D12Resource, DXGI_FORMAT, u32); 3]) {
        for (at, (resource, format, plane)) in views.into_iter().enumerate() {
            let plane = D3D12_TEX2D_SRV { MipLevels: 1, PlaneSlice: plane, ..Default::default() };
            let description = D3D12_SHADER_RESOURCE_VIEW_DESC {
                Format: format,
                ViewDimension: D3D12_SRV_DIMENSION_TEXTURE2D,
                Shader4ComponentMapping: D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
                Anonymous: D3D12_SHADER_RESOURCE_VIEW_DESC_0 { Texture2D: plane },
            };
            // SAFETY: the heap has room for three, and the device is done with the slot.
            unsafe {
                let mut place = self.views.GetCPUDescriptorHandleForHeapStart();
                place.ptr += at * device.GetDescriptorHandleIncrementSize(VIEWS) as usize;
                device.CreateShaderResourceView(resource, Some(&description), place);
            }
        }
    }

    /// It needs no barrier: a read promotes it from `COMMON`, to which it then decays. See "Using
    /// Resource Barriers to Synchronize Resource States in Direct3D 12".
    #[cfg(media_foundation)]
    pub(super) fn bind_nv12(&mut self, device: &ID3D12Device, picture: &ID3D12Resource) {
        let formats = super::super::PLANE_FORMATS;
        self.bind(device, [0, 1, 1].map(|plane| (picture, formats[plane], plane as u32)));
        self.borrowed = Some(picture.clone());
    }

    pub(super) fn begin(&self, parameters: &Parameters) -> Result<()> {
        // SAFETY: the buffer begins with room for them.
        self.write(|start| unsafe { start.cast::<[u8; _]>().write(parameters.0) })?;
        // SAFETY: the device is done with the slot.
        unsafe { self.allocator.Reset().and_then(|()| self.commands.Reset(&self.allocator, None)) }
            .map_err(failure)
    }

    /// Copies the planes, and records their way into the textures.
    pub(super) fn upload<'a>(&self, planes: impl Iterator<Item = Plane<'a>>) -> Result<()> {
        self.write(|start| {
            for ((_, shape, place), plane) in self.planes.iter().zip(planes) {
                let pitch = place.Footprint.RowPitch as usize;
                // SAFETY: the place was laid out for this shape.
                unsafe { write_rows(plane, *shape, start.add(place.Offset as usize), pitch) };
            }
        })?;
        for (texture, _, place) in &self.planes {
            let from = D3D12_TEXTURE_COPY_LOCATION {
                pResource: named(&self.staging),
                Type: D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
                Anonymous: D3D12_TEXTURE_COPY_LOCATION_0 { PlacedFootprint: *place },
            };
            let to =
                D3D12_TEXTURE_COPY_LOCATION { pResource: named(texture), ..Default::default() };
            transition(&self.commands, texture, SAMPLED, D3D12_RESOURCE_STATE_COPY_DEST);
            // SAFETY: the list is recording, and the two are of one size.
            unsafe { self.commands.CopyTextureRegion(&to, 0, 0, 0, &from, None) };
            transition(&self.commands, texture, D3D12_RESOURCE_STATE_COPY_DEST, SAMPLED);
        }
        Ok(())
    }
}
