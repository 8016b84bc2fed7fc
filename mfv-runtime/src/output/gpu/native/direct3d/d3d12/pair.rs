//! Media Foundation on the host's card.

use std::{any::Any, sync::Arc};

use windows::Win32::Graphics::Direct3D12::{ID3D12Device, ID3D12Resource};

use crate::decode::{
    Backend, Surface,
    media_foundation::{OnDevice, Paired},
};

pub(super) fn decoder(device: &ID3D12Device) -> Arc<dyn Backend> {
    Paired::backend(device.clone())
}

pub(super) fn resource(surface: &dyn Surface) -> Option<&ID3D12Resource> {
    (surface as &dyn Any).downcast_ref().map(OnDevice::opened)
}
