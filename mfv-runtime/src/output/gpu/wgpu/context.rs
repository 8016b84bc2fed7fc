//! The host's device: its errors, its loss and its fences.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    task::{self, Poll, Waker},
};

use wgpu::ErrorFilter;

use super::pipelines::Pipelines;
use crate::{Error, Result, output::Fence};

pub(super) struct Context {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) pipelines: Pipelines,
    is_lost: AtomicBool,
}

impl Context {
    pub(super) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        check_texture_bindings(device)?;
        let pipelines = scoped(device, || Ok(Pipelines::new(device)))?;
        Ok(Self { device: device.clone(), queue: queue.clone(), pipelines, is_lost: false.into() })
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.is_lost.load(SeqCst) { Err(Error::DeviceLost) } else { Ok(()) }
    }

    /// Keeps what goes wrong in `work` from the host's error handler, which panics by default.
    pub(super) fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check()?;
        let result = scoped(&self.device, work);
        match result {
            Err(Error::DeviceLost | Error::Graphics(_)) if self.probe_for_loss() => {
                Err(Error::DeviceLost)
            }
            Err(Error::DeviceLost) => Err(Error::Graphics("it refused an upload".into())),
            other => other,
        }
    }

    /// The callback for a lost device is the host's, and this is the one call that also tells.
    pub(super) fn write(&self, buffer: &wgpu::Buffer, bytes: &[u8]) -> Result<()> {
        let size = wgpu::BufferSize::new(bytes.len() as u64).expect("there are bytes");
        let view = self.queue.write_buffer_with(buffer, 0, size);
        view.ok_or(Error::DeviceLost)?.copy_from_slice(bytes);
        Ok(())
    }

    fn probe_for_loss(&self) -> bool {
        // Running out of memory raises an error as well; a lost device raises none.
        let is_refused =
            scoped(&self.device, || Ok(self.write(&self.pipelines.probe, &[0; 4]).is_err()));
        self.is_lost.fetch_or(matches!(is_refused, Ok(true)), SeqCst);
        self.check().is_err()
    }

    /// A fence behind all that has been submitted.
    pub(super) fn fence(self: &Arc<Self>) -> WgpuFence {
        let is_done = Arc::<AtomicBool>::default();
        let flag = is_done.clone();
        self.queue.on_submitted_work_done(move || flag.store(true, SeqCst));
        WgpuFence { context: self.clone(), is_done }
    }

    fn poll(&self) {
        // wgpu panics if it is this call that finds the device lost, but also if the host keeps
        // an OpenGL context for too long.
        if catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::Poll))).is_err() {
            let _ = catch_unwind(AssertUnwindSafe(|| self.probe_for_loss()));
        }
    }
}

/// On desktop OpenGL before 4.2 with compute shaders, as NVIDIA's driver gives it, wgpu 29 binds
/// every texture of a shader to the same unit.
fn check_texture_bindings(device: &wgpu::Device) -> Result<()> {
    let info = device.adapter_info();
    let computes = device.limits().max_compute_invocations_per_workgroup > 0;
    if info.backend == wgpu::Backend::Gl && mixes_up_textures(&info.driver_info, computes) {
        let version = info.driver_info.trim();
        return Err(Error::Graphics(format!(
            "wgpu mixes up textures on OpenGL {version}: use Vulkan"
        )));
    }
    Ok(())
}

fn mixes_up_textures(version: &str, computes: bool) -> bool {
    let is_early = ["3.", "4.0", "4.1"].iter().any(|early| version.trim().starts_with(early));
    is_early && (computes || version.contains("NVIDIA"))
}

/// Error scopes belong to the calling thread, and on native back ends they are ready at once.
fn scoped<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
    let scopes = filters.map(|filter| device.push_error_scope(filter));
    let result = work();
    let mut first = None;
    for scope in scopes.into_iter().rev() {
        let popped = pin!(scope.pop()).poll(&mut task::Context::from_waker(Waker::noop()));
        if let Poll::Ready(Some(error)) = popped {
            first.get_or_insert(error);
        }
    }
    first.map_or(result, |error| Err(Error::Graphics(error.to_string())))
}

#[derive(Clone)]
pub(super) struct WgpuFence {
    context: Arc<Context>,
    is_done: Arc<AtomicBool>,
}

impl Fence for WgpuFence {
    fn has_passed(&self) -> bool {
        let has_passed = || self.is_done.load(SeqCst) || self.context.check().is_err();
        has_passed() || {
            self.context.poll();
            has_passed()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::mixes_up_textures;

    #[test]
    fn only_early_desktop_opengl_with_compute_shaders_is_refused() {
        assert!(mixes_up_textures("3.3.0 NVIDIA 580.178.04", false));
        assert!(mixes_up_textures("4.1 (Core Profile) Mesa 22.3.6", true));
        assert!(!mixes_up_textures("4.1 Metal - 89.3", false));
        assert!(!mixes_up_textures("4.5 (Core Profile) Mesa 22.3.6", true));
        assert!(!mixes_up_textures("OpenGL ES 3.2 NVIDIA 580.178.04", true));
    }
}
