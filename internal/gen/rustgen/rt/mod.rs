//! What the bindings of any API stand on.
//!
//! The unsafe functions here share one condition: their pointers are what the other side
//! of the ABI promised, and the types that they are asked for are the ones that the spec
//! gives those pointers. Lifetimes are unbounded for that reason. The bindings bound them.

mod buffer;
mod call;
mod closure;
mod decode;
mod encode;
mod error;
mod layout;
mod memory;
mod number;
mod object;
mod plugin;
mod registry;
mod serve;
mod table;
mod thread;
#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
mod unmap;

pub use self::{
    buffer::*, call::*, closure::*, decode::*, encode::*, error::*, layout::*, memory::*,
    number::*, object::*, plugin::*, serve::*, table::*, thread::*,
};
