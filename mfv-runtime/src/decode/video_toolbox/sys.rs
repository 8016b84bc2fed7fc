//! The C functions that the decoder calls. They are declared here because the `objc2` crates link
//! Apple's frameworks on every target, which leaves no way to test against a fake.
//!
//! Each is documented at `developer.apple.com/documentation/<framework>/<name>`, and is in iOS 9 and
//! macOS 10.11. A null allocator is the default one.

use std::ffi::{c_char, c_int, c_void};

/// A `CFTypeRef` of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct Ref(pub(crate) *const c_void);

impl Ref {
    pub(crate) const NULL: Self = Self(std::ptr::null());
}

// SAFETY: it is only an address, and every use of it is unsafe.
unsafe impl Send for Ref {}
// SAFETY: as above.
unsafe impl Sync for Ref {}

/// An `OSStatus` or a `CVReturn`. 0 is success.
pub(crate) type Status = i32;

// VTErrors.h
pub(crate) const INVALID_SESSION: Status = -12903;
pub(crate) const ALLOCATION_FAILED: Status = -12904;
pub(crate) const NO_DECODER: Status = -12906;
pub(crate) const BAD_DATA: Status = -12909;
pub(crate) const UNSUPPORTED_FORMAT: Status = -12910;
pub(crate) const DECODER_MALFUNCTION: Status = -12911;
pub(crate) const NOT_AVAILABLE_NOW: Status = -12913;
pub(crate) const DECODER_REMOVED: Status = -17690;
pub(crate) const SESSION_MALFUNCTION: Status = -17691;
pub(crate) const CALLBACK_MESSAGING: Status = -17695;
pub(crate) const DECODER_UNKNOWN: Status = -17696;

/// `kVTDecodeFrame_DoNotOutputFrame`
pub(crate) const DO_NOT_OUTPUT: u32 = 1 << 1;
/// `kCFNumberSInt32Type`
pub(crate) const NUMBER_I32: isize = 3;
/// `kCMBlockBufferAssureMemoryNowFlag`
pub(crate) const ALLOCATE_NOW: u32 = 1;
/// `kCVPixelBufferLock_ReadOnly`
pub(crate) const READ_ONLY: u64 = 1;
/// `kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange`
pub(crate) const NV12_LIMITED: u32 = u32::from_be_bytes(*b"420v");
/// `kCVPixelFormatType_420YpCbCr8BiPlanarFullRange`
pub(crate) const NV12_FULL: u32 = u32::from_be_bytes(*b"420f");
/// `MTLPixelFormatR8Unorm` and `MTLPixelFormatRG8Unorm`
pub(crate) const PLANE_FORMATS: [usize; 2] = [10, 30];

/// A `CMTime`.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub(crate) struct Time {
    value: i64,
    scale: i32,
    flags: u32,
    epoch: i64,
}

/// A `VTDecompressionOutputCallbackRecord`.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct Callback {
    pub(crate) function: unsafe extern "C" fn(
        context: *const c_void,
        frame_context: *const c_void,
        status: Status,
        flags: u32,
        image: Ref,
        time: Time,
        duration: Time,
    ),
    pub(crate) context: *const c_void,
}

unsafe extern "C" {
    pub(crate) fn sysctlbyname(
        name: *const c_char,
        value: *mut c_void,
        length: *mut usize,
        new_value: *mut c_void,
        new_length: usize,
    ) -> c_int;
}

#[cfg_attr(target_vendor = "apple", link(name = "objc"))]
unsafe extern "C" {
    pub(crate) fn objc_autoreleasePoolPush() -> Ref;
    pub(crate) fn objc_autoreleasePoolPop(pool: Ref);
}

#[cfg_attr(target_vendor = "apple", link(name = "CoreFoundation", kind = "framework"))]
unsafe extern "C" {
    pub(crate) safe static kCFBooleanTrue: Ref;
    // Structures, of which only the address is used.
    pub(crate) static kCFTypeDictionaryKeyCallBacks: u8;
    pub(crate) static kCFTypeDictionaryValueCallBacks: u8;

    pub(crate) fn CFRetain(object: Ref) -> Ref;
    pub(crate) fn CFRelease(object: Ref);
    pub(crate) fn CFNumberCreate(allocator: Ref, kind: isize, value: *const c_void) -> Ref;
    pub(crate) fn CFDictionaryCreate(
        allocator: Ref,
        keys: *const Ref,
        values: *const Ref,
        count: isize,
        key_callbacks: *const u8,
        value_callbacks: *const u8,
    ) -> Ref;
}

#[cfg_attr(target_vendor = "apple", link(name = "CoreMedia", kind = "framework"))]
unsafe extern "C" {
    pub(crate) fn CMVideoFormatDescriptionCreateFromH264ParameterSets(
        allocator: Ref,
        count: usize,
        sets: *const *const u8,
        sizes: *const usize,
        nal_length_size: c_int,
        out: *mut Ref,
    ) -> Status;
    pub(crate) fn CMBlockBufferCreateWithMemoryBlock(
        allocator: Ref,
        memory: *mut c_void,
        memory_length: usize,
        memory_allocator: Ref,
        custom_source: *const c_void,
        offset: usize,
        length: usize,
        flags: u32,
        out: *mut Ref,
    ) -> Status;
    pub(crate) fn CMBlockBufferReplaceDataBytes(
        bytes: *const u8,
        block: Ref,
        offset: usize,
        length: usize,
    ) -> Status;
    pub(crate) fn CMSampleBufferCreateReady(
        allocator: Ref,
        block: Ref,
        format: Ref,
        sample_count: isize,
        timing_count: isize,
        timings: *const c_void,
        size_count: isize,
        sizes: *const usize,
        out: *mut Ref,
    ) -> Status;
}

#[cfg_attr(target_vendor = "apple", link(name = "CoreVideo", kind = "framework"))]
unsafe extern "C" {
    pub(crate) safe static kCVPixelBufferPixelFormatTypeKey: Ref;
    pub(crate) safe static kCVPixelBufferMetalCompatibilityKey: Ref;
    pub(crate) safe static kCVPixelBufferIOSurfacePropertiesKey: Ref;

    pub(crate) fn CVPixelBufferGetPixelFormatType(image: Ref) -> u32;
    pub(crate) fn CVPixelBufferGetWidthOfPlane(image: Ref, plane: usize) -> usize;
    pub(crate) fn CVPixelBufferGetHeightOfPlane(image: Ref, plane: usize) -> usize;
    pub(crate) fn CVPixelBufferGetBytesPerRowOfPlane(image: Ref, plane: usize) -> usize;
    pub(crate) fn CVPixelBufferGetBaseAddressOfPlane(image: Ref, plane: usize) -> *const u8;
    pub(crate) fn CVPixelBufferLockBaseAddress(image: Ref, flags: u64) -> Status;
    pub(crate) fn CVPixelBufferUnlockBaseAddress(image: Ref, flags: u64) -> Status;
    pub(crate) fn CVMetalTextureCacheCreate(
        allocator: Ref,
        attributes: Ref,
        device: Ref,
        texture_attributes: Ref,
        out: *mut Ref,
    ) -> Status;
    pub(crate) fn CVMetalTextureCacheCreateTextureFromImage(
        allocator: Ref,
        cache: Ref,
        image: Ref,
        attributes: Ref,
        format: usize,
        width: usize,
        height: usize,
        plane: usize,
        out: *mut Ref,
    ) -> Status;
    pub(crate) fn CVMetalTextureCacheFlush(cache: Ref, options: u64);
    pub(crate) fn CVMetalTextureGetTexture(texture: Ref) -> Ref;
}

#[cfg_attr(target_vendor = "apple", link(name = "VideoToolbox", kind = "framework"))]
unsafe extern "C" {
    pub(crate) fn VTDecompressionSessionCreate(
        allocator: Ref,
        format: Ref,
        decoder_specification: Ref,
        image_attributes: Ref,
        callback: *const Callback,
        out: *mut Ref,
    ) -> Status;
    pub(crate) fn VTDecompressionSessionDecodeFrame(
        session: Ref,
        sample: Ref,
        flags: u32,
        frame_context: *const c_void,
        flags_out: *mut u32,
    ) -> Status;
    pub(crate) fn VTDecompressionSessionInvalidate(session: Ref);
}
