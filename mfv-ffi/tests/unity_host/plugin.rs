//! The built library, called as the package's C# calls it.

use std::{
    ffi::{CStr, CString, c_char, c_void},
    path::Path,
    ptr,
    sync::LazyLock,
    time::{Duration, Instant},
};

use libloading::Library;
use mfv_runtime::format::Size;
use unity_native_plugin_sys::*;

use crate::engine::{Graphics, INTERFACES, REGISTRY, RenderThread};

pub const NO_FRAME: u32 = u32::MAX;
pub const GPU: u32 = 1;
pub const CPU: u32 = 2;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let path = std::env::var_os("MFV_LIBRARY").expect("run this with mfv-ffi/check.sh");
    unsafe { Library::new(path) }.unwrap()
});

pub fn symbol<T: Copy>(name: &str) -> T {
    *unsafe { LIBRARY.get::<T>(name.as_bytes()) }.unwrap()
}

/// Calls a function, and requires success.
macro_rules! call {
    ($name:ident($($argument:expr => $kind:ty),*)) => {{
        let function: extern "C" fn($($kind),*) -> i32 = $crate::plugin::symbol(stringify!($name));
        assert_eq!(function($($argument),*), 0, stringify!($name));
    }};
}
pub(crate) use call;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Device {
    size: u32,
    pub path: u32,
    pub render_event: i32,
    pub release_event: i32,
    on_event: UnityRenderingEventAndData,
    on_texture_update: UnityRenderingEventAndData,
    pub reason: usize,
    pub epoch: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Frame {
    size: u32,
    pub frame: u32,
    width: u32,
    height: u32,
    generation: u64,
    pub claim: u32,
    reserved: u32,
    pub native_texture: usize,
    version: u64,
}

impl Frame {
    pub fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}

pub struct Game {
    pub render_thread: RenderThread,
    runtime: u32,
}

impl Game {
    /// The plugin is loaded on the game thread, where no context is current.
    pub fn start(graphics: Graphics) -> Self {
        let (render_thread, mut runtime) = (RenderThread::start(), 0);
        render_thread.create_device(graphics);
        symbol::<extern "system" fn(&IUnityInterfaces)>("UnityPluginLoad")(&INTERFACES);
        call!(mfv_runtime_create(&[24, 0, 0] => &[u64; 3], &mut runtime => &mut u32));
        Self { render_thread, runtime }
    }

    pub fn quit(self) {
        call!(mfv_runtime_destroy(self.runtime => u32));
        self.render_thread.destroy_device();
        symbol::<extern "system" fn()>("UnityPluginUnload")();
        assert!(REGISTRY.lock().unwrap().listener.is_none());
        assert!(REGISTRY.lock().unwrap().interceptor.is_none());
        self.tick();
        self.render_thread.ask(|_| ());
    }

    pub fn device(&self) -> Device {
        let mut device = Device { size: size_of::<Device>() as u32, ..Default::default() };
        call!(mfv_unity_device(&mut device => &mut Device));
        device
    }

    pub fn issue(&self, event: i32, handle: u32) {
        let on_event = self.device().on_event.unwrap();
        self.render_thread
            .issue(move |_| unsafe { on_event(event, handle as usize as *mut c_void) });
    }

    pub fn tick(&self) {
        self.issue(self.device().render_event, self.runtime);
    }

    pub fn release(&self, claim: u32) {
        self.issue(self.device().release_event, claim);
    }

    #[track_caller]
    pub fn until(&self, mut is_so: impl FnMut() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !is_so() {
            assert!(Instant::now() < deadline, "it never happened");
            self.tick();
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// Once the plugin has decided.
    pub fn path(&self) -> u32 {
        self.until(|| self.device().path != 0);
        self.device().path
    }

    pub fn sessions(&self) -> u32 {
        let mut usage = [24, 0, 0, 0, 0, 0];
        call!(mfv_runtime_usage(self.runtime => u32, &mut usage => &mut [u32; 6]));
        usage[1]
    }

    /// Its description, and whether it is hardware.
    pub fn decoder(&self, player: u32) -> (String, bool) {
        let mut statistics = [64, 0, 0, 0, 0, 0, 0, 0];
        call!(mfv_player_statistics(player => u32, &mut statistics => &mut [u64; 8]));
        let decoder = unsafe { CStr::from_ptr(statistics[1] as *const c_char) };
        (decoder.to_str().unwrap().into(), statistics[0] >> 32 == 1)
    }

    pub fn open(&self, clip: &Path, on_gpu: bool, is_linear: bool) -> u32 {
        let (mut player, mut input) = (0, 0);
        let options = [32, is_linear.into(), 0, 120_000, 0, 0, 0, 0];
        call!(mfv_unity_player_create(
            self.runtime => u32, on_gpu.into() => u32, &options => &[u32; 8], &mut player => &mut u32
        ));
        let clip = CString::new(clip.to_str().unwrap()).unwrap();
        call!(mfv_input_from_path(clip.as_ptr() => *const c_char, &mut input => &mut u32));
        call!(mfv_player_open(player => u32, input => u32));
        call!(mfv_input_destroy(input => u32));
        player
    }

    pub fn poll(&self, player: u32) -> Frame {
        let mut frame = Frame { size: size_of::<Frame>() as u32, ..Default::default() };
        call!(mfv_unity_player_poll(player => u32, &mut frame => &mut Frame));
        frame
    }

    pub fn seek(&self, player: u32, frame: u32) -> Frame {
        let (position, mut seek) = ([32, 0, frame, 0, 0, 0, 0, 0], 0);
        call!(mfv_player_seek(player => u32, &position => &[u32; 8], &mut seek => &mut u64));
        self.until(|| self.poll(player).generation >= seek);
        self.poll(player)
    }

    pub fn read(&self, frame: Frame) -> Vec<u8> {
        self.render_thread.ask(move |device| device.read(frame.native_texture, frame.size()))
    }

    /// A custom texture update, with `meanwhile` between its start and the reading of its pixels.
    pub fn upload(&self, player: u32, size: Size, meanwhile: impl FnOnce()) -> Vec<u8> {
        let callback = self.device().on_texture_update.unwrap();
        let send = move |event: UnityRenderingExtEventType, pixels: usize| {
            let mut update = UnityRenderingExtTextureUpdateParamsV2 {
                texData: pixels as *mut c_void,
                textureID: 1,
                userData: player,
                format: UnityRenderingExtTextureFormat_kUnityRenderingExtFormatR8G8B8A8_UNorm,
                width: size.width,
                height: size.height,
                bpp: 4,
            };
            unsafe { callback(event as i32, ptr::from_mut(&mut update).cast()) };
            update.texData as usize
        };
        let begin = UnityRenderingExtEventType_kUnityRenderingExtEventUpdateTextureBeginV2;
        let pixels = self.render_thread.ask(move |_| send(begin, 0));
        assert_ne!(pixels, 0);
        meanwhile();
        self.render_thread.ask(move |_| {
            let length = size.area() as usize * 4;
            let copy = unsafe { std::slice::from_raw_parts(pixels as *const u8, length) }.to_vec();
            send(UnityRenderingExtEventType_kUnityRenderingExtEventUpdateTextureEndV2, pixels);
            copy
        })
    }
}
