//! Renderers on the host's own graphics device.

pub(crate) mod apis;
pub(crate) mod video;

use std::{
    ffi::{c_char, c_void},
    sync::{PoisonError, RwLock},
};

use mfv_runtime::Error;

use crate::{
    boundary::{guard, guard_create, handles, structs},
    status::{Failure, MfvStatus, Result},
};
use apis::AnyRenderer;

/// Makes textures on the host's graphics device. One serves any number of players.
pub type MfvRenderer = u32;

/// Finds an OpenGL function by its name, as `eglGetProcAddress` does, or gives null.
pub type MfvOpenGlLoader =
    Option<unsafe extern "C" fn(name: *const c_char, context: *mut c_void) -> *const c_void>;

/// A Vulkan 1.0 device. It needs no extension or feature. But if it has the extension that imports
/// a decoder's pictures, it must also have all else that the platform's page in docs/ lists.
#[repr(C)]
pub struct MfvVulkanDevice {
    /// This struct's `sizeof`.
    pub size: u32,
    /// The family of `queue`.
    pub queue_family: u32,
    /// `vkGetInstanceProcAddr`.
    pub get_instance_proc_addr: *const c_void,
    /// The `VkInstance`.
    pub instance: *mut c_void,
    /// The `VkPhysicalDevice`.
    pub physical_device: *mut c_void,
    /// The `VkDevice`.
    pub device: *mut c_void,
    /// The `VkQueue` on which the host draws.
    pub queue: *mut c_void,
}

/// The queues and extensions that a Vulkan device needs, to decode in hardware.
#[repr(C)]
pub struct MfvVulkanVideo {
    /// This struct's `sizeof`.
    pub size: u32,
    /// The family of the queues.
    pub queue_family: u32,
    /// The index of the first. It is 0, unless the host keeps earlier ones for itself.
    pub first_queue: u32,
    /// How many there are. The host may lower it, but more queues decode more clips at once.
    pub queue_count: u32,
    /// The names of the device extensions. They last for ever. No feature is needed.
    pub extensions: *const *const c_char,
    /// How many names there are.
    pub extension_count: usize,
}

/// Emptied on the render thread, so that it does not matter which thread lets go of it last.
pub(crate) struct Renderer(RwLock<Option<Box<dyn AnyRenderer>>>);

impl Renderer {
    pub(crate) fn new(renderer: Box<dyn AnyRenderer>) -> Self {
        Self(RwLock::new(Some(renderer)))
    }

    pub(crate) fn with<T>(&self, work: impl FnOnce(&dyn AnyRenderer) -> Result<T>) -> Result<T> {
        let renderer = self.0.read().unwrap_or_else(PoisonError::into_inner);
        work(renderer.as_deref().ok_or(Error::DeviceLost)?)
    }

    pub(crate) fn take(&self) -> Option<Box<dyn AnyRenderer>> {
        self.0.write().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// For the current OpenGL 3.3 or OpenGL ES 3.0 context, whose state it leaves as it was. `load` is
/// called with `context`, and only during this call.
///
/// Thread: render.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_renderer_create_opengl(
    load: MfvOpenGlLoader,
    context: *mut c_void,
    renderer: *mut MfvRenderer,
) -> MfvStatus {
    // SAFETY: the header's rules for pointers and for the render thread.
    unsafe {
        guard_create::<Renderer, _>(renderer, || {
            let load = load.ok_or_else(|| Failure::null("the loader"))?;
            apis::opengl(|name| load(name.as_ptr(), context)).map(Renderer::new)
        })
    }
}

/// It submits to the host's queue, and leaves images in `SHADER_READ_ONLY_OPTIMAL`.
///
/// Thread: render.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_renderer_create_vulkan(
    device: *const MfvVulkanDevice,
    renderer: *mut MfvRenderer,
) -> MfvStatus {
    // SAFETY: the header's rules for pointers and for the render thread.
    unsafe {
        guard_create::<Renderer, _>(renderer, || {
            apis::vulkan(&structs::read(device)?, None).map(Renderer::new)
        })
    }
}

/// For an `ID3D11Device *`, whose immediate context it uses.
/// It turns on the device's multithread protection, which must stay on.
///
/// Thread: render.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_renderer_create_d3d11(
    device: *mut c_void,
    renderer: *mut MfvRenderer,
) -> MfvStatus {
    // SAFETY: the header's rules for pointers and for the render thread.
    unsafe { guard_create::<Renderer, _>(renderer, || apis::d3d11(device).map(Renderer::new)) }
}

/// For an `ID3D12Device *` and the direct `ID3D12CommandQueue *` on which the host draws.
/// Images are in `D3D12_RESOURCE_STATE_COMMON`: put them back in it before the next render.
///
/// Thread: render.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_renderer_create_d3d12(
    device: *mut c_void,
    queue: *mut c_void,
    renderer: *mut MfvRenderer,
) -> MfvStatus {
    // SAFETY: the header's rules for pointers and for the render thread.
    unsafe {
        guard_create::<Renderer, _>(renderer, || apis::d3d12(device, queue).map(Renderer::new))
    }
}

/// For the `id<MTLCommandQueue>` on which the host draws.
///
/// Thread: render.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfv_renderer_create_metal(
    queue: *mut c_void,
    renderer: *mut MfvRenderer,
) -> MfvStatus {
    // SAFETY: the header's rules for pointers and for the render thread.
    unsafe { guard_create::<Renderer, _>(renderer, || apis::metal(queue).map(Renderer::new)) }
}

/// Frees the textures of closed clips, as `mfv_player_render` does. Call it now and then while no
/// player is being rendered.
///
/// Thread: render.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_renderer_maintain(renderer: MfvRenderer) -> MfvStatus {
    guard(|| handles::get::<Renderer>(renderer)?.with(|renderer| renderer.maintain()))
}

/// Waits for the GPU and frees every texture. Call it before the device goes. Players that are
/// still open then fault with `MFV_STATUS_DEVICE_LOST`.
///
/// Thread: render.
#[unsafe(no_mangle)]
pub extern "C" fn mfv_renderer_destroy(renderer: MfvRenderer) -> MfvStatus {
    guard(|| handles::remove::<Renderer>(renderer).map(|renderer| drop(renderer.take())))
}
