//! Keeps the library loaded on Windows, as `-z nodelete` does elsewhere. Threads outlive the handles,
//! since nothing waits for them, so their code must stay mapped.

use std::ffi::c_void;

/// `GET_MODULE_HANDLE_EX_FLAG_PIN` and `GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS`.
const PIN_BY_ADDRESS: u32 = 1 | 4;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut *mut c_void) -> i32;
}

/// The C runtime calls what is in this section when the library is loaded.
#[used]
#[unsafe(link_section = ".CRT$XCU")]
static ON_LOAD: extern "C" fn() = pin;

extern "C" fn pin() {
    let mut module = std::ptr::null_mut();
    // SAFETY: the address lies in this library, and only the handle is written.
    unsafe { GetModuleHandleExW(PIN_BY_ADDRESS, pin as *const c_void, &mut module) };
}
