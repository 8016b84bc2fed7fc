//! Resources, heaps and barriers.

use std::mem::ManuallyDrop;

use mfv_format::Size;
use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::DXGI_FORMAT};

use super::super::{ONE_SAMPLE, failure};
use crate::{Result, com::made};

pub(super) fn committed(
    device: &ID3D12Device,
    heap: D3D12_HEAP_TYPE,
    shape: D3D12_RESOURCE_DESC,
    state: D3D12_RESOURCE_STATES,
) -> Result<ID3D12Resource> {
    let heap = D3D12_HEAP_PROPERTIES { Type: heap, ..Default::default() };
    let shape =
        D3D12_RESOURCE_DESC { DepthOrArraySize: 1, MipLevels: 1, SampleDesc: ONE_SAMPLE, ..shape };
    // SAFETY: the device checks the description.
    made(|out| unsafe {
        device.CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &shape, state, None, out)
    })
    .map_err(failure)
}

pub(super) fn texture(
    device: &ID3D12Device,
    size: Size,
    format: DXGI_FORMAT,
    flags: D3D12_RESOURCE_FLAGS,
    state: D3D12_RESOURCE_STATES,
) -> Result<ID3D12Resource> {
    let shape = D3D12_RESOURCE_DESC {
        Dimension: D3D12_RESOURCE_DIMENSION_TEXTURE2D,
        Width: size.width.into(),
        Height: size.height,
        Format: format,
        Flags: flags,
        ..Default::default()
    };
    committed(device, D3D12_HEAP_TYPE_DEFAULT, shape, state)
}

pub(super) fn upload_buffer(device: &ID3D12Device, length: u64) -> Result<ID3D12Resource> {
    let shape = D3D12_RESOURCE_DESC {
        Dimension: D3D12_RESOURCE_DIMENSION_BUFFER,
        Width: length,
        Height: 1,
        Layout: D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
        ..Default::default()
    };
    committed(device, D3D12_HEAP_TYPE_UPLOAD, shape, D3D12_RESOURCE_STATE_GENERIC_READ)
}

pub(super) fn heap(
    device: &ID3D12Device,
    kind: D3D12_DESCRIPTOR_HEAP_TYPE,
    count: u32,
) -> Result<ID3D12DescriptorHeap> {
    let flags = match kind {
        D3D12_DESCRIPTOR_HEAP_TYPE_RTV => D3D12_DESCRIPTOR_HEAP_FLAG_NONE,
        _ => D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE,
    };
    let description =
        D3D12_DESCRIPTOR_HEAP_DESC { Type: kind, NumDescriptors: count, Flags: flags, NodeMask: 0 };
    // SAFETY: the description is complete.
    unsafe { device.CreateDescriptorHeap(&description) }.map_err(failure)
}

/// For a structure that names an object for one call, and holds no reference.
pub(super) fn named<T: windows::core::Interface>(object: &T) -> ManuallyDrop<Option<T>> {
    // SAFETY: the copy is never dropped, so it releases nothing.
    ManuallyDrop::new(Some(unsafe { std::ptr::read(object) }))
}

pub(super) fn transition(
    commands: &ID3D12GraphicsCommandList,
    resource: &ID3D12Resource,
    from: D3D12_RESOURCE_STATES,
    to: D3D12_RESOURCE_STATES,
) {
    let transition = ManuallyDrop::new(D3D12_RESOURCE_TRANSITION_BARRIER {
        pResource: named(resource),
        Subresource: D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES,
        StateBefore: from,
        StateAfter: to,
    });
    let barrier = D3D12_RESOURCE_BARRIER {
        Type: D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
        Flags: D3D12_RESOURCE_BARRIER_FLAG_NONE,
        Anonymous: D3D12_RESOURCE_BARRIER_0 { Transition: transition },
    };
    // SAFETY: the list is recording.
    unsafe { commands.ResourceBarrier(&[barrier]) }
}
