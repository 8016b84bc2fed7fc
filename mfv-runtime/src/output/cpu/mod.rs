//! Pictures in ordinary memory: the reference for every GPU, and the last fallback.

mod unpack;

use std::{sync::Arc, time::Duration};

use mfv_format::{Asset, FrameIndex, Rect, SamplingPlan};

use super::{Blending, Bridge, Device, Fence, Passed};
use crate::{Result, decode::Surface};
use unpack::Unpacker;

pub(crate) struct CpuDevice(pub(crate) Blending);

impl Device for CpuDevice {
    fn bridge(&self, asset: &Arc<Asset>) -> Result<Box<dyn Bridge>> {
        // Its tables are made here on the worker, and again only if the plan changes.
        let plan = asset.metadata().plan(FrameIndex(0));
        let clear = || Arc::new(vec![0; asset.memory(0).output as usize]);
        Ok(Box::new(CpuBridge {
            unpacker: Unpacker::new(&plan, self.0),
            asset: asset.clone(),
            front: clear(),
            spare: clear(),
            front_content: plan.content_rect(),
            spare_content: plan.content_rect(),
        }))
    }

    fn guard_bridge(&self, asset: &Arc<Asset>) -> Result<Box<dyn Bridge>> {
        Self(Blending::Gamma).bridge(asset)
    }

    fn description(&self) -> String {
        "CPU".into()
    }

    fn output_bytes(&self, asset: &Asset) -> u64 {
        2 * asset.memory(0).output
    }

    /// The host's use is known from its images, so there is nothing to wait for.
    fn render_grace(&self) -> Duration {
        Duration::ZERO
    }
}

pub(crate) struct CpuBridge {
    unpacker: Unpacker,
    pub(crate) asset: Arc<Asset>,
    pub(crate) front: Arc<Vec<u8>>,
    spare: Arc<Vec<u8>>,
    /// Each picture is clear outside its rectangle.
    front_content: Rect,
    spare_content: Rect,
}

impl Bridge for CpuBridge {
    fn has_spare_texture(&mut self) -> bool {
        true
    }

    fn write(&mut self, surface: &dyn Surface, plan: &SamplingPlan) -> Result<Box<dyn Fence>> {
        let planes = surface.planes().expect("the worker keeps only what the device can read");
        // If the host has kept an image of the spare, this writes to a copy.
        let rgba = Arc::make_mut(&mut self.spare).as_mut_slice();
        self.unpacker.unpack(plan, planes, rgba, self.spare_content);
        self.spare_content = plan.content_rect();
        Ok(Box::new(Passed))
    }

    fn read_back(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(Some(self.spare.to_vec()))
    }

    fn publish(&mut self) {
        std::mem::swap(&mut self.front, &mut self.spare);
        std::mem::swap(&mut self.front_content, &mut self.spare_content);
    }

    /// Each image holds the session, so by now there is none.
    fn mark_last_use(&mut self) -> Box<dyn Fence> {
        Box::new(Passed)
    }
}
