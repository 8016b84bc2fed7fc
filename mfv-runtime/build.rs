//! Names the conditions that several modules are built under.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let has = |feature: &str| env::var_os(format!("CARGO_FEATURE_{feature}")).is_some();
    let (os, environment) = (target("OS"), target("ENV"));
    let is_desktop_linux = os == "linux" && environment != "ohos";
    let is_apple = os == "ios" || os == "macos";
    let has_video_queues = is_desktop_linux || os == "windows";
    let media_codec = has("SYSTEM_DECODER") && os == "android";
    let av_codec = has("SYSTEM_DECODER") && environment == "ohos";
    let mobile_decoder = media_codec || av_codec;
    let media_foundation = has("SYSTEM_DECODER") && os == "windows";
    let video_toolbox = has("SYSTEM_DECODER") && is_apple;
    let has_any = |features: &[&str]| features.iter().any(|feature| has(feature));

    let conditions = [
        ("vulkan_video", has_any(&["VULKAN", "VULKAN_VIDEO"]) && has_video_queues),
        ("wgpu_video", has("VULKAN_VIDEO") && has_video_queues),
        ("media_codec", media_codec),
        ("av_codec", av_codec),
        ("mobile_decoder", mobile_decoder),
        // Unit tests run both against fakes.
        ("mobile_fakes", has("SOFTWARE") && is_desktop_linux),
        ("media_foundation", media_foundation),
        ("direct3d", (has("D3D11") || has("D3D12")) && os == "windows"),
        ("video_toolbox", video_toolbox),
        ("metal", has("METAL") && is_apple),
        ("system_decoder", mobile_decoder || media_foundation || video_toolbox),
        // The decoder, with a renderer that can read its pictures on the device.
        ("mobile_paired", mobile_decoder && has_any(&["OPENGL", "VULKAN"])),
        (
            "media_foundation_paired",
            media_foundation && has_any(&["D3D11", "D3D12", "VULKAN", "WGPU"]),
        ),
        ("video_toolbox_paired", video_toolbox && has_any(&["METAL", "WGPU"])),
        // Where the unit tests stand in for Apple's frameworks.
        ("fake_apple", has("SOFTWARE") && is_desktop_linux),
    ];
    for (name, holds) in conditions {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if holds {
            println!("cargo::rustc-cfg={name}");
        }
    }
}
