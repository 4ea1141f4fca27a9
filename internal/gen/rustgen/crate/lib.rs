//! Bindings for plugins, with a module for each API.
//!
//! - A table is `Copy`, and is bound to a thread. It has only the functions that its thread may
//!   call, and `any_thread` makes a copy that can be sent.
//! - A function that an older host may lack returns an `Option`, or [`Error::Missing`] if it
//!   returns a `Result` anyway. A field that an older writer may lack is an `Option`.
//! - An argument that C cannot take, such as text with a NUL in it, is [`Error::Invalid`]. A
//!   function that returns no `Result` panics instead.
//! - Text that is not UTF-8 arrives with U+FFFD in place of the bad bytes.
//! - A closure that the other side keeps is dropped when it is released, or at unload.
//! - A panic in a closure or an entry point is caught and logged, and fails that call.
//! - The library is unmapped after unload. Join every thread by then, in the plugin's `Drop`.
//!
//! Each module's `raw` holds the C declarations as they are.

// Each function that the other side calls is unsafe as a whole, for the one reason in `rt`.
#![allow(unsafe_op_in_unsafe_fn)]
// The spec decides these.
#![allow(
    clashing_extern_declarations,
    deprecated,
    improper_ctypes,
    improper_ctypes_definitions,
    clippy::approx_constant,
    clippy::disallowed_names,
    clippy::duplicate_underscore_argument,
    clippy::enum_variant_names,
    clippy::extra_unused_type_parameters,
    clippy::just_underscores_and_digits,
    clippy::large_enum_variant,
    clippy::len_without_is_empty,
    clippy::new_ret_no_self,
    clippy::self_named_constructors,
    clippy::should_implement_trait,
    clippy::too_many_arguments,
    clippy::type_complexity,
    clippy::upper_case_acronyms,
    clippy::vec_box,
    clippy::wrong_self_convention
)]

// No one spec needs all of it.
#[allow(dead_code, unused_imports, unused_macros)]
mod rt;

pub use rt::{AnyThread, MainThread, Sendable, Thread};
pub use rt::{Error, Fault, LoadResult, Version};
pub use rt::{Extension, Input, Made, Offer, Registration};

/// The C types that each `raw` module builds on.
pub mod ffi {
    pub use crate::rt::{Bits, LongDouble, Unaligned};
    pub use std::ffi::{c_char, c_int, c_long, c_longlong, c_schar, c_short, c_void, CStr};
    pub use std::ffi::{c_uchar, c_uint, c_ulong, c_ulonglong, c_ushort};
}

#[doc(hidden)]
pub use rt::Exported;

#[allow(unused_imports)]
mod prelude {
    pub(crate) use crate::ffi::*;
    pub(crate) use crate::rt;
    pub(crate) use crate::{AnyThread, Error, Fault, LoadResult, MainThread, Sendable};
    pub(crate) use crate::{Thread, Version};
    pub(crate) use std::borrow::Cow;
    pub(crate) use std::cell::{Cell, RefCell};
}
