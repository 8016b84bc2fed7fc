//! Fakes of Android's and OpenHarmony's C functions, over one model of a device.
//!
//! Each test has a device of its own, on its thread. A handle is a number that is never used again,
//! so a late call or a second release is a violation in the test's [`World`], and not a crash. What
//! is alive counts in its books.

// They stand for C.
#![allow(unsafe_code, non_snake_case, non_camel_case_types, non_upper_case_globals)]

pub(crate) mod android;
mod codec;
pub(crate) mod open_harmony;
mod window;

use std::{cell::RefCell, collections::BTreeMap, sync::LazyLock, time::Duration};

use mfv_format::{Asset, Size};

use super::{
    fixtures::Fixture,
    world::{Books, World},
};
use codec::Codec;
pub(crate) use window::seen_by_gpu;
use window::{Image, Window};

/// A clip whose later frames replace the PPS of its header.
pub(crate) static CHANGING_PPS: LazyLock<Fixture> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/frozen/changing-pps.mfv");
    let bytes = std::fs::read(path).unwrap();
    let asset = Asset::open(&bytes).unwrap();
    Fixture { name: "changing-pps".into(), bytes, asset, checksums: Vec::new() }
});

/// How one device differs from another.
#[derive(Clone, Copy)]
pub(crate) struct Model {
    pub(crate) has_hardware: bool,
    /// Android 16's list of codecs.
    pub(crate) has_store: bool,
    pub(crate) longest_side: u32,
    /// How many decoders can run at once.
    pub(crate) instances: usize,
    /// The only one that it writes to memory.
    pub(crate) layout: Layout,
    /// What it leaves at the left and the top of a buffer, besides the stream's own.
    pub(crate) margin: u32,
    pub(crate) output_buffers: usize,
    pub(crate) window: Showing,
    pub(crate) rates: Rates,
    /// How long after `configure` its first picture comes.
    pub(crate) warm_up: Duration,
    /// Whether a buffer with nothing in it comes before its first picture.
    pub(crate) gives_an_empty_buffer: bool,
    /// Whether OpenHarmony's allocator says where the planes are.
    pub(crate) has_plane_info: bool,
    /// Whether it fails at every sample, as when another app has all of the hardware.
    pub(crate) is_busy: bool,
    /// Whether Android reports whole macroblocks, and not the cropped size.
    pub(crate) ignores_crop: bool,
}

/// What a decoder does when it is told how fast to go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rates {
    Taken,
    RefusedAtOnce,
    /// The driver adds up its load only when the stream starts.
    RefusedWithTheFirstSample,
}

/// What the decoders of a device have been asked to do.
#[derive(Clone, Default)]
pub(crate) struct Log {
    pub(crate) flushes: u32,
    pub(crate) ends: u32,
    pub(crate) rendered: u32,
    /// The format that was last accepted.
    pub(crate) format: Format,
}

pub(crate) fn log() -> Log {
    DEVICE.with_borrow(|device| device.as_ref().expect("a device is installed").log.clone())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    Nv12,
    I420,
    Tiled,
    /// It calls this NV12.
    Nv21,
}

/// What a window does with a picture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Showing {
    Faithfully,
    AsRgb565,
    Never,
}

impl Model {
    pub(crate) const COMMON: Self = Self {
        has_hardware: true,
        has_store: false,
        longest_side: 1920,
        instances: 16,
        layout: Layout::Nv12,
        margin: 0,
        output_buffers: 6,
        window: Showing::Faithfully,
        rates: Rates::Taken,
        warm_up: Duration::ZERO,
        gives_an_empty_buffer: false,
        has_plane_info: true,
        is_busy: false,
        ignores_crop: false,
    };

    /// Makes it this thread's device.
    pub(crate) fn install(self, world: &World) {
        DEVICE.set(Some(Device {
            model: self,
            world: world.clone(),
            log: Log::default(),
            codecs: Table::new(world, |books| &mut books.decoders),
            formats: Table::new(world, |books| &mut books.surfaces),
            windows: Table::new(world, |books| &mut books.surfaces),
            images: Table::new(world, |books| &mut books.surfaces),
        }));
    }

    fn takes(&self, size: Size) -> bool {
        size.width.max(size.height) <= self.longest_side
    }
}

thread_local! {
    static DEVICE: RefCell<Option<Device>> = const { RefCell::new(None) };
}

/// Numbers by name. A rectangle is four of them.
type Format = BTreeMap<String, Vec<i32>>;

struct Device {
    model: Model,
    world: World,
    log: Log,
    codecs: Table<Codec>,
    /// And whatever else is only allocated and freed.
    formats: Table<Format>,
    windows: Table<Window>,
    images: Table<Image>,
}

enum Refusal {
    /// The caller broke a rule.
    Misuse(&'static str),
    TakenAway,
    NoResources,
    Unsupported,
}

type Answer<T> = Result<T, Refusal>;

fn require(holds: bool, or_else: &'static str) -> Answer<()> {
    if holds { Ok(()) } else { Err(Refusal::Misuse(or_else)) }
}

/// The body of a C function.
fn call<T>(body: impl FnOnce(&mut Device) -> Answer<T>) -> Answer<T> {
    DEVICE.with_borrow_mut(|device| {
        let device = device.as_mut().expect("the test has installed a device");
        let answer = body(device);
        if let Err(Refusal::Misuse(what)) = answer {
            device.world.forbid(true, what);
        }
        answer
    })
}

fn model() -> Model {
    DEVICE.with_borrow(|device| device.as_ref().expect("the test has installed a device").model)
}

fn pointer<T>(answer: Answer<usize>) -> *mut T {
    std::ptr::without_provenance_mut(answer.unwrap_or(0))
}

/// The living objects of one kind.
struct Table<T> {
    alive: BTreeMap<usize, T>,
    world: World,
    count: fn(&mut Books) -> &mut u32,
}

impl<T> Table<T> {
    fn new(world: &World, count: fn(&mut Books) -> &mut u32) -> Self {
        Self { alive: BTreeMap::new(), world: world.clone(), count }
    }

    fn add(&mut self, object: T) -> usize {
        use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        let handle = NEXT.fetch_add(1, Relaxed);
        *(self.count)(&mut self.world.books()) += 1;
        self.alive.insert(handle, object);
        handle
    }

    fn get(&mut self, handle: usize) -> Answer<&mut T> {
        self.alive.get_mut(&handle).ok_or(Refusal::Misuse("a dead handle was used"))
    }

    fn remove(&mut self, handle: usize) -> Answer<T> {
        let object = self.alive.remove(&handle).ok_or(Refusal::Misuse("it was freed twice"))?;
        *(self.count)(&mut self.world.books()) -= 1;
        Ok(object)
    }
}

fn number(format: &Format, key: &str) -> Option<i32> {
    format.get(key)?.first().copied()
}

/// # Safety
///
/// It is a C string.
unsafe fn text(string: *const std::ffi::c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { std::ffi::CStr::from_ptr(string) }.to_string_lossy().into()
}
