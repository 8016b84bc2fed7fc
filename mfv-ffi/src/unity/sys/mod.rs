//! The declarations of Unity's plugin headers. The crate has them for 64 bits only.

#[cfg(any(target_pointer_width = "32", test))]
#[cfg_attr(target_pointer_width = "64", allow(dead_code))]
mod armv7;

#[cfg(target_pointer_width = "32")]
pub(super) use armv7::*;
#[cfg(target_pointer_width = "64")]
pub(super) use unity_native_plugin_sys::*;

/// With 64-bit pointers, the two must agree in every offset and every number.
#[cfg(all(test, target_pointer_width = "64"))]
#[test]
fn the_declarations_for_armv7_match_the_crates() {
    use std::mem::offset_of;

    use unity_native_plugin_sys as theirs;

    macro_rules! same_offsets {
        ($($name:ident { $($field:ident),* })*) => {$($(
            assert_eq!(offset_of!(armv7::$name, $field), offset_of!(theirs::$name, $field), stringify!($field));
        )*)*};
    }
    same_offsets! {
        IUnityInterfaces { GetInterfaceSplit }
        IUnityGraphics { GetRenderer, RegisterDeviceEventCallback, UnregisterDeviceEventCallback, ReserveEventIDRange }
        IUnityGraphicsVulkan { ConfigureEvent, Instance }
        IUnityGraphicsVulkanV2 { AddInterceptInitialization, RemoveInterceptInitialization }
        UnityVulkanInstance { instance, physicalDevice, device, graphicsQueue, getInstanceProcAddr, queueFamilyIndex }
        UnityVulkanPluginEventConfig { renderPassPrecondition, graphicsQueueAccess, flags }
        UnityRenderingExtTextureUpdateParamsV2 { texData, userData, width, height, bpp }
    }
    assert_eq!(size_of::<armv7::UnityVulkanInstance>(), size_of::<theirs::UnityVulkanInstance>());

    macro_rules! same_numbers {
        ($($name:ident)*) => {$(assert_eq!(i64::from(armv7::$name), i64::from(theirs::$name), stringify!($name));)*};
    }
    same_numbers! {
        UnityGfxRenderer_kUnityGfxRendererOpenGLES30
        UnityGfxRenderer_kUnityGfxRendererOpenGLCore
        UnityGfxRenderer_kUnityGfxRendererVulkan
        UnityGfxDeviceEventType_kUnityGfxDeviceEventInitialize
        UnityGfxDeviceEventType_kUnityGfxDeviceEventShutdown
        UnityRenderingExtEventType_kUnityRenderingExtEventUpdateTextureBeginV2
        UnityRenderingExtEventType_kUnityRenderingExtEventUpdateTextureEndV2
        UnityVulkanEventRenderPassPreCondition_kUnityVulkanRenderPass_EnsureOutside
        UnityVulkanGraphicsQueueAccess_kUnityVulkanGraphicsQueueAccess_Allow
        UnityVulkanEventConfigFlagBits_kUnityVulkanEventConfigFlag_EnsurePreviousFrameSubmission
        UnityVulkanEventConfigFlagBits_kUnityVulkanEventConfigFlag_FlushCommandBuffers
    }
}
