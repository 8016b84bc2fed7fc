//! What the plugin uses of Unity's headers on 32-bit Android, under the crate's names. A table of
//! functions is declared only as far as its last one that is called.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

use std::ffi::{c_char, c_int, c_void};

type Unused<const COUNT: usize> = [*const c_void; COUNT];

pub type IUnityInterface = c_void;
pub type UnityGfxDeviceEventType = u32;
pub type IUnityGraphicsDeviceEventCallback =
    Option<unsafe extern "system" fn(UnityGfxDeviceEventType)>;
pub type PFN_vkGetInstanceProcAddr = Option<
    unsafe extern "system" fn(*mut c_void, *const c_char) -> Option<unsafe extern "system" fn()>,
>;
pub type UnityVulkanInitCallback = Option<
    unsafe extern "system" fn(PFN_vkGetInstanceProcAddr, *mut c_void) -> PFN_vkGetInstanceProcAddr,
>;

pub const UnityGfxRenderer_kUnityGfxRendererOpenGLES30: u32 = 11;
pub const UnityGfxRenderer_kUnityGfxRendererOpenGLCore: u32 = 17;
pub const UnityGfxRenderer_kUnityGfxRendererVulkan: u32 = 21;
pub const UnityGfxDeviceEventType_kUnityGfxDeviceEventInitialize: u32 = 0;
pub const UnityGfxDeviceEventType_kUnityGfxDeviceEventShutdown: u32 = 1;
pub const UnityRenderingExtEventType_kUnityRenderingExtEventUpdateTextureBeginV2: u32 = 9;
pub const UnityRenderingExtEventType_kUnityRenderingExtEventUpdateTextureEndV2: u32 = 10;
pub const UnityVulkanEventRenderPassPreCondition_kUnityVulkanRenderPass_EnsureOutside: u32 = 2;
pub const UnityVulkanGraphicsQueueAccess_kUnityVulkanGraphicsQueueAccess_Allow: u32 = 1;
pub const UnityVulkanEventConfigFlagBits_kUnityVulkanEventConfigFlag_EnsurePreviousFrameSubmission: u32 = 1;
pub const UnityVulkanEventConfigFlagBits_kUnityVulkanEventConfigFlag_FlushCommandBuffers: u32 = 2;

#[repr(C)]
pub struct IUnityInterfaces {
    _before: Unused<2>,
    pub GetInterfaceSplit: Option<unsafe extern "system" fn(u64, u64) -> *mut IUnityInterface>,
}

#[repr(C)]
pub struct IUnityGraphics {
    pub GetRenderer: Option<unsafe extern "system" fn() -> u32>,
    pub RegisterDeviceEventCallback:
        Option<unsafe extern "system" fn(IUnityGraphicsDeviceEventCallback)>,
    pub UnregisterDeviceEventCallback:
        Option<unsafe extern "system" fn(IUnityGraphicsDeviceEventCallback)>,
    pub ReserveEventIDRange: Option<unsafe extern "system" fn(c_int) -> c_int>,
}

#[repr(C)]
pub struct IUnityGraphicsVulkan {
    _before: Unused<2>,
    pub ConfigureEvent:
        Option<unsafe extern "system" fn(c_int, *const UnityVulkanPluginEventConfig)>,
    pub Instance: Option<unsafe extern "system" fn() -> UnityVulkanInstance>,
}

#[repr(C)]
pub struct IUnityGraphicsVulkanV2 {
    _before: Unused<14>,
    pub AddInterceptInitialization:
        Option<unsafe extern "system" fn(UnityVulkanInitCallback, *mut c_void, i32) -> bool>,
    pub RemoveInterceptInitialization:
        Option<unsafe extern "system" fn(UnityVulkanInitCallback) -> bool>,
}

#[repr(C)]
pub struct UnityVulkanInstance {
    /// A `VkPipelineCache`, which has 64 bits even where a pointer has 32.
    _pipeline_cache: u64,
    pub instance: *mut c_void,
    pub physicalDevice: *mut c_void,
    pub device: *mut c_void,
    pub graphicsQueue: *mut c_void,
    pub getInstanceProcAddr: PFN_vkGetInstanceProcAddr,
    pub queueFamilyIndex: u32,
    _reserved: Unused<8>,
}

#[repr(C)]
pub struct UnityVulkanPluginEventConfig {
    pub renderPassPrecondition: u32,
    pub graphicsQueueAccess: u32,
    pub flags: u32,
}

#[repr(C)]
pub struct UnityRenderingExtTextureUpdateParamsV2 {
    pub texData: *mut c_void,
    _texture: isize,
    pub userData: u32,
    _format: u32,
    pub width: u32,
    pub height: u32,
    pub bpp: u32,
}
