//! The other side's tables and functions.

use super::{field_at, handle, life, not_null, null, require, room};
use super::{AnyThread, Call, Encode, Error, Fault, Pointer, Raw};
use std::ffi::c_void;
use std::marker::PhantomData;

/// The address of a table or a function, and the handle or the context that goes with it.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    address: *const c_void,
    size: usize,
    pub handle: *const c_void,
    /// A `static` can carry a link past the unload that ends it, if the library stays mapped.
    pub(super) life: usize,
}

// The thread rules are in the types that hold a link.
unsafe impl Send for Link {}
unsafe impl Sync for Link {}

impl Link {
    pub unsafe fn table<R: Raw>(table: *const R) -> Result<Self, Fault> {
        not_null(table)?;
        let size = unsafe { room(table) };
        require(size >= R::MIN_SIZE)?;
        Ok(Self { address: table.cast(), size, handle: null(), life: life() })
    }

    /// Returns the address, unless it is that of an earlier load.
    pub fn current<P: Pointer>(self) -> Result<P, Fault> {
        (self.life == life()).then(|| self.address()).ok_or(Fault::Unloaded)
    }

    pub fn address<P: Pointer>(self) -> P {
        P::new(self.address)
    }

    /// Returns the table's own handle, or else the plugin's.
    pub fn handle<P: Pointer>(self) -> P {
        P::new(if self.handle.is_null() { handle() } else { self.handle })
    }

    pub unsafe fn read<R, F>(
        self,
        table: *const R,
        pick: impl FnOnce(*const R) -> *const F,
    ) -> Option<F> {
        let (field, end) = field_at(table, pick);
        (end <= self.size && self.life == life()).then(|| unsafe { field.read_unaligned() })
    }
}

/// A table ends before a field.
pub struct Lacking;

impl<C> From<Lacking> for Error<C> {
    fn from(_: Lacking) -> Self {
        Self::Missing
    }
}

impl From<Lacking> for super::Stop {
    fn from(_: Lacking) -> Self {
        Self::Fault(Fault::Malformed)
    }
}

/// Reads a field of a table, or returns `Missing` from the call.
macro_rules! field {
    ($table:ident.$field:ident) => {
        $table.0.read($table.as_raw(), |it| &raw const (*it).$field).ok_or($crate::rt::Lacking)?
    };
}
pub(crate) use field;

/// Reads a function of a table, or returns `Missing` from the call.
macro_rules! function {
    ($table:ident.$field:ident) => {
        $crate::rt::field!($table.$field).ok_or($crate::rt::Lacking)?
    };
}
pub(crate) use function;

/// Declares something of the other side's that is used on thread `T`.
macro_rules! threaded {
    ($(#[$meta:meta])* $name:ident $(<$life:lifetime>)? ($inner:ty)) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<$($life,)? T = $crate::MainThread>(
            pub(crate) $inner,
            pub(crate) T,
            pub(crate) std::marker::PhantomData<($(&$life (),)?)>,
        );

        impl<$($life,)? T: $crate::Thread> $name<$($life,)? T> {
            #[allow(dead_code)]
            pub(crate) unsafe fn linked(inner: $inner) -> Self {
                Self(inner, unsafe { T::assume() }, std::marker::PhantomData)
            }

            /// Returns a copy that can be sent to another thread.
            pub fn any_thread(self) -> $name<$($life,)? $crate::AnyThread> {
                self.on($crate::AnyThread)
            }

            /// Returns a copy for the thread that the token stands for.
            pub fn on<U: $crate::Thread>(self, thread: U) -> $name<$($life,)? U> {
                $name(self.0, thread, self.2)
            }

            /// Returns a copy for the main thread, if that is the one that runs.
            pub fn try_main(self) -> Option<$name<$($life)?>> {
                $crate::MainThread::current().map(|main| self.on(main))
            }

            /// Returns the token of the thread that this is bound to.
            pub fn thread(self) -> T {
                self.1
            }
        }

        $(impl<$life, T> $name<$life, T> {
            /// Returns a copy that can be kept.
            ///
            /// # Safety
            ///
            /// It is not used once the other side has released it, or has unloaded.
            pub unsafe fn assume_static(self) -> $name<'static, T> {
                $name(self.0, self.1, std::marker::PhantomData)
            }
        })?

        impl<$($life)?> From<$name<$($life)?>> for $crate::MainThread {
            fn from(bound: $name<$($life)?>) -> Self {
                bound.1
            }
        }
    };
}
pub(crate) use threaded;

/// Declares a table. One with no lifetime lasts as long as the plugin.
macro_rules! table {
    ($(#[$meta:meta])* $name:ident $(<$life:lifetime>)? for $raw:ty) => {
        $crate::rt::threaded! { $(#[$meta])* $name $(<$life>)? ($crate::rt::Link) }

        impl<$($life,)? T: $crate::Thread> $name<$($life,)? T> {
            /// Wraps a table. Returns `None` for NULL, and for one that is too small.
            ///
            /// # Safety
            ///
            /// `table` is NULL or such a table, which stays valid while the result is in use.
            /// The caller runs on thread `T`. If the table's functions take a handle that is
            /// neither in it nor the plugin's own, [`Self::with_handle`] is called next.
            pub unsafe fn from_raw(table: *const $raw) -> Option<Self> {
                unsafe { $crate::rt::get($crate::rt::LENT, table) }.ok()
            }

            /// Sets the handle that the table's functions are called with.
            ///
            /// # Safety
            ///
            /// They accept it for as long as the result is in use.
            pub unsafe fn with_handle(mut self, handle: *const std::ffi::c_void) -> Self {
                self.0.handle = handle;
                self
            }

            /// Returns the table's address. An older other side's is shorter than the type.
            pub fn as_raw(self) -> *const $raw {
                self.0.address()
            }
        }

        impl<$($life,)? T: $crate::Thread, P: $crate::rt::Pointer> $crate::rt::Decode<P> for $name<$($life,)? T> {
            unsafe fn decode(table: P, _: $crate::rt::Reader) -> Result<Self, $crate::Fault> {
                unsafe { Ok(Self::linked($crate::rt::Link::table::<$raw>(table.get().cast())?)) }
            }
        }

        impl<$($life,)? T, P: $crate::rt::Pointer> $crate::rt::Encode<P> for $name<$($life,)? T> {
            fn encode(&self, _: $crate::rt::Call<'_>) -> Result<P, $crate::Fault> {
                self.0.current()
            }
        }
    };
}
pub(crate) use table;

/// A function of the other side's, of C type `F`, and its context.
#[derive(Clone, Copy, Debug)]
pub struct Foreign<F> {
    function: F,
    context: usize,
    life: usize,
}

impl<F> Foreign<Option<F>> {
    pub unsafe fn wrap<T>(
        function: Option<F>,
        context: impl Pointer,
        new: unsafe fn(Self) -> T,
    ) -> Option<T> {
        function.is_some().then(|| unsafe {
            new(Self { function, context: context.get() as usize, life: life() })
        })
    }

    pub fn function(self) -> Result<F, Fault> {
        self.function.filter(|_| self.life == life()).ok_or(Fault::Unloaded)
    }

    pub fn context<P: Pointer>(&self) -> P {
        P::new(self.context as *const ())
    }
}

/// What the other side offers under an id. Give it to the `from_extension` of the table with
/// that id. `X` is the C type that the table extends.
#[derive(Clone, Debug)]
pub struct Extension<'a, X> {
    id: String,
    link: Link,
    lasts: PhantomData<fn() -> (&'a AnyThread, X)>,
}

impl<X> Extension<'_, X> {
    pub(crate) unsafe fn found(
        id: impl Pointer,
        address: impl Pointer,
        on: impl Pointer,
    ) -> Option<Self> {
        not_null(address).ok()?;
        let link =
            Link { address: address.get().cast(), size: 0, handle: on.get().cast(), life: life() };
        Some(Self { id: unsafe { super::get(super::COPIED, id) }.ok()?, link, lasts: PhantomData })
    }

    /// Returns its address.
    pub fn as_raw(&self) -> *const c_void {
        self.link.address
    }

    pub(crate) unsafe fn link<R: Raw>(&self, ids: &[&str]) -> Option<Link> {
        self.link.current::<*const R>().ok()?;
        let link = ids
            .contains(&self.id.as_str())
            .then(|| unsafe { Link::table::<R>(self.link.address()) })?;
        Some(Link { handle: self.link.handle, ..link.ok()? })
    }
}

/// The id beside it may have been changed, so it cannot be handed on.
impl<X, P: Pointer> Encode<P> for Extension<'_, X> {
    fn encode(&self, _: Call<'_>) -> Result<P, Fault> {
        Err(Fault::Unsupported)
    }
}

macro_rules! ids {
    ($($id:expr),+) => {
        &[$($id),+]
    };
}
pub(crate) use ids;
