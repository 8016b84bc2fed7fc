//! A stand-in for Unity: its native interfaces, and a render thread that owns a real device.

use std::{
    ffi::c_void,
    mem::transmute,
    ptr,
    sync::{Mutex, mpsc},
    thread,
};

use ash::vk;
use mfv_runtime::{format::Size, gpu::VulkanHandles};
use mfv_selftest::hosts::{Host, OpenGlHost, VulkanHost};
use unity_native_plugin_sys::*;

use crate::driver;

pub const FIRST_EVENT: i32 = 700;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Graphics {
    OpenGlCore,
    OpenGlEs,
    Vulkan,
    /// Version 1.0.
    OldVulkan,
    /// Says that it is OpenGL, and has no context.
    Broken,
    /// One that the plugin has never heard of.
    Unknown,
    /// Before the device is made.
    Null,
}

/// Unity's interfaces are bare functions, so what they answer is global.
pub struct Registry {
    graphics: Graphics,
    pub vulkan: Option<VulkanHandles>,
    pub interceptor: UnityVulkanInitCallback,
    pub listener: IUnityGraphicsDeviceEventCallback,
    /// The events that may use the Vulkan queue, after Unity has submitted its own work.
    pub with_queue: Vec<i32>,
}

// SAFETY: Vulkan's handles may be passed between threads.
unsafe impl Send for Registry {}

pub static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    graphics: Graphics::Null,
    vulkan: None,
    interceptor: None,
    listener: None,
    with_queue: Vec::new(),
});

extern "system" fn renderer() -> UnityGfxRenderer {
    match REGISTRY.lock().unwrap().graphics {
        Graphics::OpenGlCore | Graphics::Broken => UnityGfxRenderer_kUnityGfxRendererOpenGLCore,
        Graphics::OpenGlEs => UnityGfxRenderer_kUnityGfxRendererOpenGLES30,
        Graphics::Vulkan | Graphics::OldVulkan => UnityGfxRenderer_kUnityGfxRendererVulkan,
        Graphics::Unknown => 99,
        Graphics::Null => UnityGfxRenderer_kUnityGfxRendererNull,
    }
}

extern "system" fn listen(listener: IUnityGraphicsDeviceEventCallback) {
    REGISTRY.lock().unwrap().listener = listener;
}

extern "system" fn stop_listening(_: IUnityGraphicsDeviceEventCallback) {
    REGISTRY.lock().unwrap().listener = None;
}

extern "system" fn reserve_events(_: i32) -> i32 {
    FIRST_EVENT
}

unsafe extern "system" fn configure(event: i32, config: *const UnityVulkanPluginEventConfig) {
    let config = unsafe { *config };
    let flush = UnityVulkanEventConfigFlagBits_kUnityVulkanEventConfigFlag_FlushCommandBuffers;
    let allow = UnityVulkanGraphicsQueueAccess_kUnityVulkanGraphicsQueueAccess_Allow;
    if config.graphicsQueueAccess == allow && config.flags & flush != 0 {
        REGISTRY.lock().unwrap().with_queue.push(event);
    }
}

extern "system" fn intercept(
    callback: UnityVulkanInitCallback,
    _: *mut c_void,
    priority: i32,
) -> bool {
    assert!(priority < i32::MAX, "that would replace another plugin's interception");
    let mut registry = REGISTRY.lock().unwrap();
    let is_in_time = registry.graphics == Graphics::Null;
    if is_in_time {
        registry.interceptor = callback;
    }
    is_in_time
}

extern "system" fn stop_intercepting(_: UnityVulkanInitCallback) -> bool {
    REGISTRY.lock().unwrap().interceptor.take().is_some()
}

/// Every function is found through what the plugin's callback returns.
fn start_vulkan(version: u32) -> Device {
    let host = VulkanHost::through(version, |loader| {
        let loader = driver::watch(loader);
        let Some(interceptor) = REGISTRY.lock().unwrap().interceptor else { return loader };
        unsafe {
            let loader =
                transmute::<vk::PFN_vkGetInstanceProcAddr, PFN_vkGetInstanceProcAddr>(loader);
            let intercepted = interceptor(loader, ptr::null_mut());
            transmute::<PFN_vkGetInstanceProcAddr, Option<_>>(intercepted).unwrap()
        }
    });
    Device::Vulkan(host.unwrap().into())
}

extern "system" fn vulkan_instance() -> UnityVulkanInstance {
    let it = REGISTRY.lock().unwrap().vulkan.unwrap();
    UnityVulkanInstance {
        pipelineCache: unsafe { std::mem::zeroed() },
        instance: it.instance.cast(),
        physicalDevice: it.physical_device.cast(),
        device: it.device.cast(),
        graphicsQueue: it.queue.cast(),
        getInstanceProcAddr: unsafe {
            transmute::<*const c_void, PFN_vkGetInstanceProcAddr>(it.get_instance_proc_addr)
        },
        queueFamilyIndex: it.queue_family,
        reserved: [ptr::null_mut(); 8],
    }
}

extern "system" fn find(high: u64, low: u64) -> *mut IUnityInterface {
    static GRAPHICS: IUnityGraphics = IUnityGraphics {
        GetRenderer: Some(renderer),
        RegisterDeviceEventCallback: Some(listen),
        UnregisterDeviceEventCallback: Some(stop_listening),
        ReserveEventIDRange: Some(reserve_events),
    };
    static VULKAN: IUnityGraphicsVulkan = IUnityGraphicsVulkan {
        ConfigureEvent: Some(configure),
        Instance: Some(vulkan_instance),
        ..unsafe { std::mem::zeroed() }
    };
    static VULKAN_2: IUnityGraphicsVulkanV2 = IUnityGraphicsVulkanV2 {
        AddInterceptInitialization: Some(intercept),
        RemoveInterceptInitialization: Some(stop_intercepting),
        ..unsafe { std::mem::zeroed() }
    };
    match (high, low) {
        (0x329334c09dca4787, 0xb347dd92a0097ffc) => &raw const VULKAN_2 as _,
        (0x7cba0a9ca4ddb544, 0x8c5ad4926eb17b11) => &raw const GRAPHICS as _,
        (0x95355348d4ef4e11, 0x9789313dfcffcc87) => &raw const VULKAN as _,
        _ => ptr::null_mut(),
    }
}

pub static INTERFACES: IUnityInterfaces = IUnityInterfaces {
    GetInterface: None,
    RegisterInterface: None,
    GetInterfaceSplit: Some(find),
    RegisterInterfaceSplit: None,
};

pub enum Device {
    OpenGl(Box<OpenGlHost>),
    Vulkan(Box<VulkanHost>),
    None,
}

impl Device {
    /// Takes what `CreateExternalTexture` would be given.
    pub fn read(&self, native_texture: usize, size: Size) -> Vec<u8> {
        match self {
            Self::OpenGl(host) => host.read_named(native_texture as u32, size).unwrap(),
            Self::Vulkan(host) => {
                host.read_image(unsafe { *(native_texture as *const u64) }, size).unwrap()
            }
            Self::None => panic!("there is no device"),
        }
    }

    /// As Unity does when its window changes.
    pub fn wait_idle(&self) {
        let Self::Vulkan(host) = self else { panic!("it is not Vulkan") };
        host.wait_idle().unwrap();
    }

    /// Fails on an API error, or if the plugin has changed the context's state.
    pub fn check(&self) {
        match self {
            Self::OpenGl(host) => host.check().unwrap(),
            Self::Vulkan(host) => host.check().unwrap(),
            Self::None => {}
        }
    }
}

type Job = Box<dyn FnOnce(&mut Device) + Send>;

pub struct RenderThread(mpsc::SyncSender<Job>);

fn tell(event: UnityGfxDeviceEventType) {
    let listener = REGISTRY.lock().unwrap().listener;
    if let Some(listener) = listener {
        unsafe { listener(event) };
    }
}

impl RenderThread {
    pub fn start() -> Self {
        let (sender, jobs) = mpsc::sync_channel::<Job>(4);
        thread::spawn(move || {
            let mut device = Device::None;
            jobs.into_iter().for_each(|job| job(&mut device));
        });
        Self(sender)
    }

    /// The game thread runs ahead, as Unity's does.
    pub fn issue(&self, job: impl FnOnce(&mut Device) + Send + 'static) {
        self.0.send(Box::new(job)).expect("the render thread has panicked");
    }

    pub fn ask<T: Send + 'static>(&self, job: impl FnOnce(&mut Device) -> T + Send + 'static) -> T {
        let (sender, answer) = mpsc::channel();
        self.issue(move |device| drop(sender.send(job(device))));
        answer.recv().expect("the render thread has panicked")
    }

    pub fn create_device(&self, graphics: Graphics) {
        self.ask(move |device| {
            *device = match graphics {
                Graphics::OpenGlCore => Device::OpenGl(OpenGlHost::desktop().unwrap().into()),
                Graphics::OpenGlEs => Device::OpenGl(OpenGlHost::embedded().unwrap().into()),
                Graphics::Vulkan => start_vulkan(vk::API_VERSION_1_1),
                Graphics::OldVulkan => start_vulkan(vk::API_VERSION_1_0),
                _ => Device::None,
            };
            let mut registry = REGISTRY.lock().unwrap();
            (registry.graphics, registry.with_queue) = (graphics, Vec::new());
            if let Device::Vulkan(host) = device {
                registry.vulkan = Some(host.handles());
            }
            drop(registry);
            tell(UnityGfxDeviceEventType_kUnityGfxDeviceEventInitialize);
        });
    }

    pub fn destroy_device(&self) {
        self.ask(|device| {
            tell(UnityGfxDeviceEventType_kUnityGfxDeviceEventShutdown);
            device.check();
            let was_vulkan = matches!(std::mem::replace(device, Device::None), Device::Vulkan(_));
            if was_vulkan {
                // The validation layer names whatever the plugin had left on the old device.
                VulkanHost::new().unwrap().check().unwrap();
            }
            REGISTRY.lock().unwrap().graphics = Graphics::Null;
        });
    }
}
