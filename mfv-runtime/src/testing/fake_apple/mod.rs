//! A fake of the C functions of VideoToolbox and the frameworks under it, around the portable
//! decoder. The linker gives them to the shipped decoder. Each thread, so each test, has its own books.

#![allow(unsafe_code, non_snake_case, non_upper_case_globals)]

/// Defines C functions, and checks each against the decoder's declaration of it.
macro_rules! exports {
    ($(fn $name:ident($($argument:ident: $kind:ty),* $(,)?) $(-> $result:ty)? $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $kind),*) $(-> $result)? $body

        const _: unsafe extern "C" fn($($kind),*) $(-> $result)? = sys::$name;
    )*};
}

mod core_foundation;
mod core_media;
mod core_video;
mod video_toolbox;

use std::{
    cell::RefCell,
    collections::BTreeMap,
    ffi::{CStr, c_char, c_int, c_void},
    ptr,
};

pub(crate) use core_video::read_texture;

use crate::decode::video_toolbox::sys::{self, Ref, Status};

/// `kVTParameterErr`
const BAD_PARAMETER: Status = -12902;
/// Addresses up to this one are constants, which are not counted.
const LAST_CONSTANT: usize = 15;

thread_local! {
    static SYSTEM: RefCell<System> = RefCell::default();
}

pub(crate) fn system<T>(work: impl FnOnce(&mut System) -> T) -> T {
    SYSTEM.with_borrow_mut(work)
}

#[derive(Default)]
pub(crate) struct System {
    /// The widest stream that a session is made for.
    pub(crate) widest: Option<u32>,
    /// Whether images have the coded size, as 1088 rows for 1080.
    pub(crate) leaves_uncropped: bool,
    /// Whether images refuse to become textures.
    pub(crate) refuses_textures: bool,
    /// What happens to the next sample.
    pub(crate) mishap: Option<Mishap>,
    /// How many more calls that can fail succeed, before one does not.
    pub(crate) calls_until_failure: Option<u32>,
    pub(crate) is_in_background: bool,
    /// How many images the sessions have given out.
    pub(crate) images_given: u32,
    objects: BTreeMap<Ref, Entry>,
    /// No address is used twice, so a stale one is always noticed.
    made: usize,
    pools: usize,
    violations: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mishap {
    /// The callback gets the image, and the call returns this error as well.
    ImageAndError(Status),
    /// The callback gets this error, and the call succeeds.
    ErrorInCallback(Status),
    /// The callback gets neither an image nor an error.
    Dropped,
    /// The image has this pixel format.
    Format(u32),
}

struct Entry {
    kind: Kind,
    references: u32,
    /// What it has retained.
    parts: Vec<Ref>,
}

enum Kind {
    Number(u32),
    Dictionary(BTreeMap<Ref, Ref>),
    Format(core_media::Format),
    Block(Vec<u8>),
    Sample { block: Ref, format: Ref },
    Session(Box<video_toolbox::Session>),
    Image(core_video::Image),
    Device,
    Cache,
    Mapping { image: Ref, plane: usize },
}

impl Kind {
    fn name(&self) -> &'static str {
        match self {
            Self::Number(_) => "number",
            Self::Dictionary(_) => "dictionary",
            Self::Format(_) => "format",
            Self::Block(_) => "block",
            Self::Sample { .. } => "sample",
            Self::Session(_) => "session",
            Self::Image(_) => "image",
            Self::Device => "device",
            Self::Cache => "cache",
            Self::Mapping { .. } => "mapping",
        }
    }
}

type Outcome<T> = Result<T, Status>;

impl System {
    /// Every session dies, and none can be made until the app is back.
    pub(crate) fn enter_background(&mut self) {
        self.is_in_background = true;
        for entry in self.objects.values_mut() {
            if let Kind::Session(session) = &mut entry.kind {
                session.is_dead = true;
            }
        }
    }

    /// An `MTLDevice`, which the caller releases.
    pub(crate) fn device(&mut self) -> Ref {
        self.make(Kind::Device, &[])
    }

    /// How many objects of this kind are alive.
    pub(crate) fn count(&self, kind: &str) -> usize {
        self.objects.values().filter(|entry| entry.kind.name() == kind).count()
    }

    /// The oldest live object of this kind.
    pub(crate) fn find(&self, kind: &str) -> Ref {
        *self.objects.iter().find(|(_, entry)| entry.kind.name() == kind).unwrap().0
    }

    /// Each broken rule and each leak. The fake then starts afresh.
    pub(crate) fn audit(&mut self) -> Vec<String> {
        let Self { objects, pools, mut violations, .. } = std::mem::take(self);
        violations.extend(objects.values().map(|entry| format!("leaked: {}", entry.kind.name())));
        violations.extend((0..pools).map(|_| "leaked: pool".into()));
        violations
    }

    pub(crate) fn release(&mut self, object: Ref) {
        if is_constant(object) {
            return;
        }
        let Some(entry) = self.objects.get_mut(&object) else {
            return self.violations.push("released what is not alive".into());
        };
        entry.references -= 1;
        if entry.references > 0 {
            return;
        }
        let Entry { kind, parts, .. } = self.objects.remove(&object).unwrap();
        _ = match kind {
            Kind::Session(it) => self.require(it.is_invalidated, "released a running session"),
            Kind::Image(it) => self.require(it.locks.is_empty(), "released a locked image"),
            _ => Ok(()),
        };
        parts.into_iter().for_each(|part| self.release(part));
    }

    fn retain(&mut self, object: Ref) {
        match self.objects.get_mut(&object) {
            Some(entry) => entry.references += 1,
            None => _ = self.require(is_constant(object), "retained what is not alive"),
        }
    }

    fn make(&mut self, kind: Kind, parts: &[Ref]) -> Ref {
        parts.iter().for_each(|&part| self.retain(part));
        self.made += 1;
        let object = address(LAST_CONSTANT + self.made);
        self.objects.insert(object, Entry { kind, references: 1, parts: parts.into() });
        object
    }

    /// A live object of the kind that `pick` takes.
    fn get<'a, T>(
        &'a mut self,
        object: Ref,
        pick: impl FnOnce(&'a mut Kind) -> Option<T>,
    ) -> Outcome<T> {
        let found = self.objects.get_mut(&object).and_then(|entry| pick(&mut entry.kind));
        if found.is_none() {
            self.violations.push("used what is not alive, or is of another kind".into());
        }
        found.ok_or(BAD_PARAMETER)
    }

    /// A panic cannot leave a C function, so a broken rule is written down.
    fn require(&mut self, holds: bool, otherwise: &str) -> Outcome<()> {
        if !holds {
            self.violations.push(otherwise.into());
        }
        if holds { Ok(()) } else { Err(BAD_PARAMETER) }
    }

    fn may_fail(&mut self) -> Outcome<()> {
        let fails = self.calls_until_failure == Some(0);
        self.calls_until_failure = self.calls_until_failure.and_then(|left| left.checked_sub(1));
        if fails { Err(sys::ALLOCATION_FAILED) } else { Ok(()) }
    }
}

exports! {
    fn sysctlbyname(
        name: *const c_char,
        value: *mut c_void,
        length: *mut usize,
        _new_value: *mut c_void,
        _new_length: usize,
    ) -> c_int {
        // SAFETY: the C function's contract.
        unsafe {
            let text = match CStr::from_ptr(name).to_bytes() {
                b"hw.machine" => c"arm64",
                b"hw.model" => c"Mac14,2",
                b"kern.osversion" => c"24A335",
                _ => return -1,
            };
            let bytes = text.to_bytes_with_nul();
            if length.replace(bytes.len()) < bytes.len() {
                return -1;
            }
            value.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        }
        0
    }
}

const fn address(number: usize) -> Ref {
    Ref(ptr::without_provenance(number))
}

fn is_constant(object: Ref) -> bool {
    (1..=LAST_CONSTANT).contains(&object.0.addr())
}

/// The body of a function that can fail.
fn call(work: impl FnOnce(&mut System) -> Outcome<()>) -> Status {
    system(|system| system.may_fail().and_then(|()| work(system))).err().unwrap_or(0)
}

/// The body of a function that writes a new object to `out`.
fn create(out: *mut Ref, work: impl FnOnce(&mut System) -> Outcome<Ref>) -> Status {
    // SAFETY: the C function's contract.
    call(|system| work(system).map(|object| unsafe { out.write(object) }))
}

/// A C function's array argument.
fn array<T: Copy>(start: *const T, count: usize) -> Vec<T> {
    // SAFETY: the C function's contract.
    (0..count).map(|at| unsafe { start.add(at).read() }).collect()
}
