use super::{cast, require, Call, Decode, Encode, Fault, Integer, Reader};
use std::ptr;

/// A C type, for which all zeros is a value.
///
/// # Safety
///
/// That is so, and the methods touch nothing but the size field.
pub unsafe trait Raw: Copy + 'static {
    /// The least of it that a reader accepts.
    const MIN_SIZE: usize = size_of::<Self>();

    /// Returns what its size field says.
    unsafe fn stated_size(_: *const Self) -> Option<usize> {
        None
    }

    fn state_size(&mut self, _: usize) {}
}

unsafe impl<T: 'static> Raw for *const T {}

unsafe impl<T: 'static> Raw for *mut T {}

unsafe impl<T: Raw, const N: usize> Raw for [T; N] {}

pub const fn zeroed<R: Raw>() -> R {
    unsafe { std::mem::zeroed() }
}

/// Returns zeros, with the size field set.
pub fn blank<R: Raw>() -> R {
    let mut raw: R = zeroed();
    raw.state_size(size_of::<R>());
    raw
}

/// Returns how many bytes of the other side's `R` we may touch.
pub unsafe fn room<R: Raw>(at: *const R) -> usize {
    unsafe { R::stated_size(at) }.unwrap_or(usize::MAX).min(size_of::<R>())
}

/// Copies the other side's `R`, which may be shorter than ours. No reference to it is formed.
pub unsafe fn load<R: Raw>(at: *const R, most: usize) -> R {
    let mut raw: R = zeroed();
    unsafe { ptr::copy_nonoverlapping(at.cast::<u8>(), (&raw mut raw).cast(), room(at).min(most)) };
    raw
}

/// Overwrites as much as there is of the other side's `R`, unless `at` is NULL.
pub unsafe fn store<R: Raw>(at: *mut R, mut raw: R) {
    if !at.is_null() {
        let size = unsafe { room(at) };
        raw.state_size(size);
        unsafe { ptr::copy_nonoverlapping((&raw const raw).cast::<u8>(), at.cast(), size) };
    }
}

/// Checks the size field of a struct that is to be filled in, unless `at` is NULL.
pub unsafe fn check_room<R: Raw>(at: *mut R) -> Result<(), Fault> {
    require(at.is_null() || unsafe { room(at) } >= R::MIN_SIZE)
}

/// Either kind of raw pointer.
pub trait Pointer: Copy {
    type To;

    fn get(self) -> *const Self::To;
    fn new<T>(address: *const T) -> Self;
}

impl<T> Pointer for *const T {
    type To = T;

    fn get(self) -> *const T {
        self
    }

    fn new<U>(address: *const U) -> Self {
        address.cast()
    }
}

impl<T> Pointer for *mut T {
    type To = T;

    fn get(self) -> *const T {
        self
    }

    fn new<U>(address: *const U) -> Self {
        address.cast_mut().cast()
    }
}

/// A pointer that nobody follows is the same on both sides.
macro_rules! addresses {
    ($($type:ty),*) => {$(
        impl<T> Encode<$type> for $type {
            fn encode(&self, _: Call<'_>) -> Result<Self, Fault> {
                Ok(*self)
            }
        }

        impl<T> Decode<$type> for $type {
            unsafe fn decode(raw: Self, _: Reader) -> Result<Self, Fault> {
                Ok(raw)
            }
        }
    )*};
}

addresses!(*const T, *mut T);

pub fn null<P: Pointer>() -> P {
    P::new(ptr::null::<()>())
}

pub fn not_null(pointer: impl Pointer) -> Result<(), Fault> {
    require(!pointer.get().is_null())
}

/// A field that C places where Rust would not, because of packing. Copy it in and out whole.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub struct Unaligned<T: Copy>(pub T);

/// The bytes that hold a run of bitfields. The struct around it has a method for each.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Bits<const N: usize>(pub [u8; N]);

impl<const N: usize> Bits<N> {
    pub(crate) fn get<T: Integer>(&self, first: usize, width: usize) -> T {
        let bit = |i: usize| u128::from((self.0[(first + i) / 8] >> ((first + i) % 8)) & 1) << i;
        let (bits, spare): (u128, _) = ((0..width).map(bit).sum(), 128 - width);
        cast(if T::SIGNED { ((bits << spare) as i128) >> spare } else { bits as i128 })
    }

    pub(crate) fn set(&mut self, first: usize, width: usize, value: impl Integer) {
        for i in 0..width {
            let (byte, shift) = (&mut self.0[(first + i) / 8], (first + i) % 8);
            *byte = (*byte & !(1 << shift)) | (u8::from((value.to_bits() >> i) & 1 != 0) << shift);
        }
    }
}

/// C's `long double`, for which Rust has no arithmetic.
#[cfg(not(target_env = "msvc"))]
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct LongDouble(pub u128);

/// C's `long double`, for which Rust has no arithmetic.
#[cfg(target_env = "msvc")]
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct LongDouble(pub f64);

/// Fails to compile unless a struct or union is laid out as C does it, and makes it [`Raw`].
macro_rules! layout {
    (
        $name:ident: size $size:literal, align $align:literal
        $(, at least $min:literal)? $(, stated in $stated:ident)?;
        $($field:ident at $offset:literal,)*
    ) => {
        const _: () = {
            assert!(std::mem::size_of::<$name>() == $size);
            assert!(std::mem::align_of::<$name>() == $align);
            $(assert!(std::mem::offset_of!($name, $field) == $offset);)*
        };

        /// All is zero, but for a size field.
        impl Default for $name {
            fn default() -> Self {
                $crate::rt::blank()
            }
        }

        unsafe impl $crate::rt::Raw for $name {
            $(const MIN_SIZE: usize = $min;)?
            $(
                unsafe fn stated_size(at: *const Self) -> Option<usize> {
                    let size = unsafe { $crate::rt::field_at(at, |it| &raw const (*it).$stated).0.read_unaligned() };
                    Some($crate::rt::length(size).unwrap_or(0))
                }

                fn state_size(&mut self, size: usize) {
                    self.$stated = $crate::rt::cast(size);
                }
            )?
        }
    };
}
pub(crate) use layout;

/// Returns the address of the field that `pick` selects in the `R` at `at`, and the size that
/// `R` must have to hold it. `pick` runs on an `R` of ours, since even to name a place past the
/// end of the other side's is undefined.
pub fn field_at<R, F>(at: *const R, pick: impl FnOnce(*const R) -> *const F) -> (*const F, usize) {
    let ours = std::mem::MaybeUninit::<R>::uninit();
    let offset = pick(ours.as_ptr()) as usize - ours.as_ptr() as usize;
    (at.wrapping_byte_add(offset).cast(), offset + size_of::<F>())
}

/// Gives a type whose contents cannot be shown a `Debug` of its name.
macro_rules! debug_as_name {
    ($name:ident) => {
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use debug_as_name;

/// Declares a type that is known only by its address.
macro_rules! opaque {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[repr(C)]
        pub struct $name {
            _contents: [u8; 0],
            _foreign: std::marker::PhantomData<(*mut u8, std::marker::PhantomPinned)>,
        }

        $crate::rt::debug_as_name!($name);
    };
}
pub(crate) use opaque;
