//! Lets glibc unmap the library.
//!
//! The standard library leaves two kinds of destructor with each thread that it runs on, as in
//! `thread::spawn` and `thread::current`. One keeps the library mapped until that thread ends,
//! which for the host's is never. The other does not, and so is called after its code has gone.
//! These stand-ins, which only this library sees, settle both when it is closed.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_uint, c_void, CStr};
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

type Destructor = unsafe extern "C" fn(*mut c_void);

extern "C" {
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn pthread_getspecific(key: c_uint) -> *mut c_void;
}

/// Defines a hidden symbol, which Rust has no attribute for.
macro_rules! stand_in {
    ($name:literal, $function:ident) => {
        #[cfg(target_arch = "x86_64")]
        stand_in!($name, $function, "jmp");
        #[cfg(target_arch = "aarch64")]
        stand_in!($name, $function, "b");
    };
    ($name:literal, $function:ident, $jump:literal) => {
        std::arch::global_asm!(
            concat!(".weak ", $name),
            concat!(".hidden ", $name),
            concat!($name, ": ", $jump, " {}"),
            sym $function,
        );
    };
}

stand_in!("__cxa_thread_atexit_impl", at_thread_exit);
stand_in!("pthread_key_create", create_key);
stand_in!("pthread_key_delete", delete_key);

unsafe fn original<F: Copy>(name: &CStr) -> F {
    let function = unsafe { dlsym(null_mut(), name.as_ptr()) };
    assert!(!function.is_null(), "the C library has no {name:?}");
    unsafe { std::mem::transmute_copy(&function) }
}

thread_local!(static OPENED_HERE: Cell<bool> = const { Cell::new(false) });

struct Left {
    /// The thread-local values of the thread that opened the library.
    values: Vec<(Destructor, usize)>,
    keys: Vec<(c_uint, Option<Destructor>)>,
}

fn left() -> MutexGuard<'static, Left> {
    static LEFT: Mutex<Left> = Mutex::new(Left { values: Vec::new(), keys: Vec::new() });
    LEFT.lock().unwrap_or_else(PoisonError::into_inner)
}

unsafe extern "C" fn at_thread_exit(
    destroy: Destructor,
    value: *mut c_void,
    library: *mut c_void,
) -> c_int {
    type Original = unsafe extern "C" fn(Destructor, *mut c_void, *mut c_void) -> c_int;
    if !OPENED_HERE.get() {
        return unsafe {
            original::<Original>(c"__cxa_thread_atexit_impl")(destroy, value, library)
        };
    }
    left().values.push((destroy, value as usize));
    0
}

unsafe extern "C" fn create_key(key: *mut c_uint, destroy: Option<Destructor>) -> c_int {
    type Original = unsafe extern "C" fn(*mut c_uint, Option<Destructor>) -> c_int;
    let error = unsafe { original::<Original>(c"pthread_key_create")(key, destroy) };
    if error == 0 {
        left().keys.push((unsafe { *key }, destroy));
    }
    error
}

unsafe extern "C" fn delete_key(key: c_uint) -> c_int {
    left().keys.retain(|&(other, _)| other != key);
    unsafe { original::<unsafe extern "C" fn(c_uint) -> c_int>(c"pthread_key_delete")(key) }
}

extern "C" fn opened() {
    OPENED_HERE.set(true);
}

extern "C" fn closing() {
    let next_value = || left().values.pop().filter(|_| OPENED_HERE.get());
    while let Some((destroy, value)) = next_value() {
        unsafe { destroy(value as *mut c_void) };
    }
    let last_key = || left().keys.last().copied();
    while let Some((key, destroy)) = last_key() {
        let value = unsafe { pthread_getspecific(key) };
        if let Some(destroy) = destroy.filter(|_| !value.is_null()) {
            unsafe { destroy(value) };
        }
        unsafe { delete_key(key) };
    }
    *left() = Left { values: Vec::new(), keys: Vec::new() };
}

#[used]
#[link_section = ".init_array"]
static OPENED: extern "C" fn() = opened;

#[used]
#[link_section = ".fini_array"]
static CLOSING: extern "C" fn() = closing;
