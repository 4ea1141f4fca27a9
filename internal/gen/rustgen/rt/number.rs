use super::{Call, Decode, Encode, Fault, Reader};

/// An integer, or what travels as one. Conversions wrap, as C's do.
pub trait Integer: Copy {
    const SIGNED: bool = false;

    fn to_bits(self) -> i128;
    fn from_bits(bits: i128) -> Self;
}

/// A number that is the same on both sides, so that a slice of them needs no copy.
pub trait Number: Copy + Default + 'static {}

pub fn cast<T: Integer>(value: impl Integer) -> T {
    T::from_bits(value.to_bits())
}

/// Converts a length to the integer that carries it.
pub fn narrow<T: Integer>(length: usize) -> Result<T, Fault> {
    let narrowed: T = cast(length);
    (narrowed.to_bits() == length.to_bits()).then_some(narrowed).ok_or(Fault::Length)
}

/// Reads a length that the other side sent.
pub fn length(count: impl Integer) -> Result<usize, Fault> {
    at_most(count, isize::MAX as usize)
}

pub fn at_most(count: impl Integer, max: usize) -> Result<usize, Fault> {
    usize::try_from(count.to_bits()).ok().filter(|&n| n <= max).ok_or(Fault::Malformed)
}

pub fn product(factors: &[i128]) -> Result<usize, Fault> {
    factors.iter().try_fold(1usize, |n, &by| n.checked_mul(length(by)?).ok_or(Fault::Malformed))
}

/// Multiplies the factors of a length, which may differ in type.
macro_rules! extent {
    ($($factor:expr),+) => {
        $crate::rt::product(&[$($crate::rt::cast($factor)),+])
    };
}
pub(crate) use extent;

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Number for $type {}

        unsafe impl super::Raw for $type {}

        impl Encode<$type> for $type {
            fn encode(&self, _: Call<'_>) -> Result<Self, Fault> {
                Ok(*self)
            }

            fn encode_all(items: &[Self], call: Call<'_>) -> Result<*const Self, Fault> {
                Ok(call.lend(items))
            }
        }

        impl Decode<$type> for $type {
            unsafe fn decode(raw: Self, _: Reader) -> Result<Self, Fault> {
                Ok(raw)
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        numbers!($type);

        impl Integer for $type {
            const SIGNED: bool = <$type>::MIN != 0;

            fn to_bits(self) -> i128 {
                self as _
            }

            fn from_bits(bits: i128) -> Self {
                bits as _
            }
        }
    )*};
}

numbers!(f32 f64);
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

/// Lets any integer carry a type that is an [`Integer`].
macro_rules! carried {
    ($type:ty $(, const $name:ident: $kind:ty)?) => {
        impl<R: $crate::rt::Integer $(, const $name: $kind)?> $crate::rt::Encode<R> for $type {
            fn encode(&self, _: $crate::rt::Call<'_>) -> Result<R, $crate::Fault> {
                Ok($crate::rt::cast(*self))
            }
        }

        impl<R: $crate::rt::Integer $(, const $name: $kind)?> $crate::rt::Decode<R> for $type {
            unsafe fn decode(raw: R, _: $crate::rt::Reader) -> Result<Self, $crate::Fault> {
                Ok($crate::rt::cast(raw))
            }
        }
    };
}
pub(crate) use carried;

unsafe impl super::Raw for bool {}

impl Integer for bool {
    fn to_bits(self) -> i128 {
        self.into()
    }

    fn from_bits(bits: i128) -> Self {
        bits != 0
    }
}

carried!(bool);

/// A version that travels as `major << MINOR_BITS | minor`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version<const MINOR_BITS: u32 = 16> {
    /// Changes when old binaries stop working.
    pub major: u32,
    /// Grows with each release that only adds.
    pub minor: u32,
}

impl<const MINOR_BITS: u32> Version<MINOR_BITS> {
    /// Returns the version `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }
}

impl<const MINOR_BITS: u32> std::fmt::Display for Version<MINOR_BITS> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl<const MINOR_BITS: u32> Integer for Version<MINOR_BITS> {
    fn to_bits(self) -> i128 {
        (i128::from(self.major) << MINOR_BITS) | i128::from(self.minor)
    }

    fn from_bits(bits: i128) -> Self {
        Self::new((bits >> MINOR_BITS) as u32, (bits & ((1 << MINOR_BITS) - 1)) as u32)
    }
}

carried!(Version<MINOR_BITS>, const MINOR_BITS: u32);

/// Declares an integer with a type of its own, and names for some of its values. A C enum is
/// no Rust `enum`, since a newer other side may send a value that has no name here.
macro_rules! named {
    (
        $(#[$meta:meta])* $name:ident($repr:ty);
        $($(#[$value_meta:meta])* $value:ident = $number:literal,)*
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub $repr);

        impl $name {
            $($(#[$value_meta])* pub const $value: Self = Self($number);)*
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let names: &[(Self, &str)] = &[$((Self::$value, stringify!($value))),*];
                match names.iter().find(|(value, _)| value == self) {
                    Some((_, name)) => f.write_str(name),
                    None => f.debug_tuple(stringify!($name)).field(&self.0).finish(),
                }
            }
        }

        impl $crate::rt::Integer for $name {
            fn to_bits(self) -> i128 {
                $crate::rt::cast(self.0)
            }

            fn from_bits(bits: i128) -> Self {
                Self($crate::rt::cast(bits))
            }
        }

        $crate::rt::carried!($name);
    };
}
pub(crate) use named;

/// Makes a [`named`] type a set of bits.
macro_rules! flags {
    ($name:ident) => {
        impl $name {
            /// Returns the set with no flag in it.
            pub const fn empty() -> Self {
                Self(0)
            }

            /// Says whether every flag of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl std::ops::Not for $name {
            type Output = Self;

            fn not(self) -> Self {
                Self(!self.0)
            }
        }

        $crate::rt::flags!($name, BitOr::bitor, BitOrAssign::bitor_assign);
        $crate::rt::flags!($name, BitAnd::bitand, BitAndAssign::bitand_assign);
    };
    ($name:ident, $trait:ident::$method:ident, $assign_trait:ident::$assign:ident) => {
        impl std::ops::$trait for $name {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(std::ops::$trait::$method(self.0, other.0))
            }
        }

        impl std::ops::$assign_trait for $name {
            fn $assign(&mut self, other: Self) {
                std::ops::$assign_trait::$assign(&mut self.0, other.0);
            }
        }
    };
}
pub(crate) use flags;

/// An enum with which functions report success and failure.
pub trait Outcomes: Integer {
    const OK: Self;
    const FAILED: Self;
    const SHORT: Self;
}

/// Makes a [`named`] type [`Outcomes`].
macro_rules! outcomes {
    ($name:ident, ok: $ok:ident, failed: $failed:ident, short: $short:ident) => {
        impl $crate::rt::Outcomes for $name {
            const OK: Self = Self::$ok;
            const FAILED: Self = Self::$failed;
            const SHORT: Self = Self::$short;
        }

        impl From<$name> for $crate::Error<$name> {
            fn from(code: $name) -> Self {
                Self::Code(code)
            }
        }
    };
}
pub(crate) use outcomes;
