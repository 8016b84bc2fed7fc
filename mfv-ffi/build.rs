//! How the shared library is linked, and whether it has Vulkan Video.

fn main() {
    let target = |part| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    let mut flags = Vec::new();
    if target("VENDOR") == "apple" {
        flags.push("-install_name,@rpath/libmfv_ffi.dylib");
    } else if target("FAMILY") == "unix" {
        // Threads outlive the handles, since nothing waits for them. Their code must stay mapped.
        flags.extend(["-soname,libmfv_ffi.so", "-z,nodelete"]);
    }
    if target("OS") == "android" {
        // Android 15 may run with 16 KB pages.
        flags.push("-z,max-page-size=16384");
    }
    for flag in flags {
        println!("cargo::rustc-link-arg-cdylib=-Wl,{flag}");
    }
    let is_desktop_linux = target("OS") == "linux" && target("ENV") != "ohos";
    println!("cargo::rustc-check-cfg=cfg(vulkan_video)");
    if cfg!(feature = "vulkan") && (is_desktop_linux || target("OS") == "windows") {
        println!("cargo::rustc-cfg=vulkan_video");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
