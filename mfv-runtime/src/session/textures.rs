//! A session's side of the graphics device: its textures, and the leases that the device is reading.

use std::{any::Any, collections::VecDeque, sync::Arc};

use mfv_format::Asset;

use super::Lease;
use crate::{
    Result,
    output::{Bridge, Fence},
};

pub(crate) struct Textures {
    bridge: Box<dyn Bridge>,
    asset: Arc<Asset>,
    in_flight: VecDeque<(Lease, Box<dyn Fence>)>,
    was_written: bool,
    last_use: Option<Box<dyn Fence>>,
}

impl Textures {
    pub(super) fn new(bridge: Box<dyn Bridge>, asset: Arc<Asset>) -> Self {
        Self { bridge, asset, in_flight: VecDeque::new(), was_written: false, last_use: None }
    }

    /// The bridge as its own type, until the host's last use is marked.
    pub(crate) fn bridge<B: Bridge>(&self) -> Option<&B> {
        (&*self.bridge as &dyn Any).downcast_ref().filter(|_| self.is_open())
    }

    /// Whether the host's last use is still to be marked.
    pub(crate) fn is_open(&self) -> bool {
        self.last_use.is_none()
    }

    pub(crate) fn can_write(&mut self) -> bool {
        self.is_open() && self.bridge.has_spare_texture()
    }

    pub(crate) fn check(&mut self) -> Result<()> {
        if self.is_open() { self.bridge.check() } else { Ok(()) }
    }

    pub(crate) fn writes_in_place(&self) -> bool {
        self.bridge.writes_in_place()
    }

    pub(crate) fn write(&mut self, lease: Lease) -> Result<()> {
        self.was_written = true;
        let plan = self.asset.metadata().plan(lease.cue.frame);
        let fence = self.bridge.write(lease.surface(), &plan)?;
        self.in_flight.push_back((lease, fence));
        self.return_leases();
        Ok(())
    }

    pub(crate) fn publish(&mut self) {
        self.bridge.publish();
    }

    pub(crate) fn return_leases(&mut self) {
        self.in_flight.retain(|(_, fence)| !fence.has_passed());
    }

    pub(crate) fn mark_last_use(&mut self) {
        self.last_use.get_or_insert_with(|| self.bridge.mark_last_use());
    }

    /// Whether the host can have drawn with these textures.
    pub(super) fn was_written(&self) -> bool {
        self.was_written
    }

    pub(super) fn is_unused(&self) -> bool {
        self.last_use.as_ref().is_some_and(|fence| fence.has_passed())
    }
}
