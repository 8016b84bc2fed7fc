//! What this machine's drivers offer.

use pollster::block_on;

use super::{
    gpu::{Gpu, describe, describe_instance},
    video,
};
use crate::{options::Backend, presenter::interface::PLATFORM_BACKENDS, report::Adapter};

/// What this machine's graphics drivers offer.
#[non_exhaustive]
pub struct Survey {
    /// Every adapter of every back end.
    pub adapters: Vec<Adapter>,
    /// The platform's back ends that have no adapter.
    pub missing: Vec<Backend>,
    /// The card that decodes through Vulkan Video, or why there is none.
    pub video: Result<String, String>,
}

/// Asks each of the platform's graphics APIs for its adapters.
pub fn survey() -> Survey {
    let mut survey = Survey { adapters: Vec::new(), missing: Vec::new(), video: video::card() };
    for &backend in PLATFORM_BACKENDS {
        let instance = wgpu::Instance::new(describe_instance(backend));
        let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        survey.missing.extend(adapters.is_empty().then_some(backend));
        for adapter in adapters {
            let mut found = describe(backend, &adapter);
            // Only a device tells whether the runtime takes an OpenGL context.
            if backend == Backend::Gl {
                let gpu = Gpu::on(backend, adapter, None).ok();
                found.cpu_unpacking = gpu.and_then(|gpu| gpu.renderer.err());
            }
            survey.adapters.push(found);
        }
    }
    survey
}
