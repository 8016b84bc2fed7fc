//! Structs that start with their own size, so that a caller's header may be newer than the library.
//!
//! None ends in padding, which a later field could not be told from: one that has a 64-bit field
//! ends in one, since a pointer may be shorter. One that grows must go on accepting its old size.

use std::{any::type_name, slice};

use crate::status::{Failure, MfvStatus, Result};

/// A larger size was never set.
const LARGEST: usize = 4096;

/// # Safety
///
/// `pointer` is null, or points to a `u32` and as many bytes in all as that says.
unsafe fn spare_bytes<T>(pointer: *const T) -> Result<usize> {
    let name = || type_name::<T>().rsplit(':').next().unwrap_or_default();
    if pointer.is_null() {
        return Err(Failure::null(&format!("the {}", name())));
    }
    // SAFETY: the caller's promise.
    let size = unsafe { pointer.cast::<u32>().read_unaligned() } as usize;
    size.checked_sub(size_of::<T>()).filter(|_| size <= LARGEST).ok_or_else(|| {
        Failure::argument(format!("{}.size is {size}: set it to the struct's sizeof", name()))
    })
}

/// # Safety
///
/// As for [`spare_bytes`], and any bits are a valid `T`.
pub(crate) unsafe fn read<T>(pointer: *const T) -> Result<T> {
    // SAFETY: the caller's promise, and the size is checked first.
    unsafe {
        let length = spare_bytes(pointer)?;
        if slice::from_raw_parts(pointer.add(1).cast::<u8>(), length).iter().any(|&it| it != 0) {
            let detail = "a field is set that this version of the library does not know";
            return Err(Failure::new(MfvStatus::Unsupported, detail));
        }
        Ok(pointer.read_unaligned())
    }
}

/// Calls `make` only if its answer has somewhere to go. The caller's `size` is kept, and fields
/// that the library does not know become 0.
///
/// # Safety
///
/// As for [`spare_bytes`], and the bytes are writable.
pub(crate) unsafe fn fill<T>(pointer: *mut T, make: impl FnOnce() -> Result<T>) -> Result<()> {
    // SAFETY: the caller's promise, and the size is checked first.
    unsafe {
        let length = spare_bytes(pointer)?;
        pointer.write_unaligned(make()?);
        pointer.cast::<u32>().write_unaligned((size_of::<T>() + length) as u32);
        pointer.add(1).cast::<u8>().write_bytes(0, length);
    }
    Ok(())
}

/// [`fill`] for a struct that had only `old_size` bytes in an earlier header.
///
/// # Safety
///
/// As for [`fill`], and `old_size` is less than the struct's.
pub(crate) unsafe fn fill_grown<T>(
    pointer: *mut T,
    old_size: usize,
    make: impl FnOnce() -> Result<T>,
) -> Result<()> {
    // SAFETY: the caller's promise, and the size is checked first.
    unsafe {
        if pointer.is_null() || pointer.cast::<u32>().read_unaligned() as usize != old_size {
            return fill(pointer, make);
        }
        let whole = make()?;
        pointer.cast::<u8>().copy_from_nonoverlapping((&raw const whole).cast(), old_size);
        pointer.cast::<u32>().write_unaligned(old_size as u32);
    }
    Ok(())
}

/// In a struct from the caller, 0 leaves the default.
pub(crate) fn set_unless_zero<T: Default + PartialEq>(setting: &mut T, value: T) {
    if value != T::default() {
        *setting = value;
    }
}
