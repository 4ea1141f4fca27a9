//! From C's values to Rust's. Text that is not UTF-8 is mended with U+FFFD.

use super::{cast, host_minor, length, load, not_null, require, room};
use super::{Fault, Integer, Number, Pointer, Raw};
use std::borrow::Cow;
use std::ffi::{c_void, CStr};

/// Says how to read a value.
#[derive(Clone, Copy)]
pub struct Reader {
    checks: bool,
    borrows: bool,
    /// How much there is of the struct that is being read.
    pub size: usize,
    /// The length of the buffers in it, where the struct around it states that.
    pub extent: usize,
}

/// Reads an argument. It is checked, and borrowed where it can be.
pub const LENT: Reader = Reader { checks: true, borrows: true, size: usize::MAX, extent: 0 };

/// Reads an argument that may change or end while the plugin has it. It is checked, and copied.
pub const CHECKED: Reader = Reader { borrows: false, ..LENT };

/// Reads an answer. It is copied, and a NULL text or array is empty.
pub const COPIED: Reader = Reader { checks: false, ..CHECKED };

impl Reader {
    /// Starts on a struct.
    pub fn sized<R: Raw>(self, raw: &R) -> Result<Self, Fault> {
        let size = self.size.min(unsafe { room(raw) });
        require(size >= R::MIN_SIZE || !self.checks)?;
        Ok(Self { size, ..self })
    }

    /// Is for a field that only the host's version tells of.
    pub fn since(self, minor: u32) -> Self {
        Self { size: if host_minor() < minor { 0 } else { self.size }, ..self }
    }

    pub fn around(self, extent: impl Integer) -> Self {
        Self { extent: length(extent).unwrap_or(usize::MAX), ..self }
    }

    fn whole(self) -> Self {
        Self { size: usize::MAX, ..self }
    }

    fn text<'a>(self, bytes: &'a [u8]) -> Cow<'a, str> {
        let text = String::from_utf8_lossy(bytes);
        if self.borrows {
            text
        } else {
            text.into_owned().into()
        }
    }
}

/// Gives `Some(value)` if the struct `raw` reaches to the end of the field.
macro_rules! later {
    ($from:expr, $raw:ident.$field:ident, $value:expr) => {{
        let (_, end) = $crate::rt::field_at(&raw const $raw, |it| &raw const (*it).$field);
        if end <= $from.size {
            Some($value)
        } else {
            None
        }
    }};
}
pub(crate) use later;

/// Is [`later`] for a value that is an `Option` already.
macro_rules! later_or_null {
    ($($all:tt)*) => {
        $crate::rt::later!($($all)*).flatten()
    };
}
pub(crate) use later_or_null;

/// A value that C sends as an `R`.
pub trait Decode<R>: Sized {
    unsafe fn decode(raw: R, from: Reader) -> Result<Self, Fault>;
}

pub unsafe fn get<T: Decode<R>, R>(from: Reader, raw: R) -> Result<T, Fault> {
    unsafe { T::decode(raw, from.whole()) }
}

pub unsafe fn get_pointee<T: Decode<P::To>, P: Pointer<To: Raw>>(
    from: Reader,
    at: P,
) -> Result<T, Fault> {
    not_null(at)?;
    unsafe { get(from, load(at.get(), usize::MAX)) }
}

pub unsafe fn get_pointee_or_null<T: Decode<P::To>, P: Pointer<To: Raw>>(
    from: Reader,
    at: P,
) -> Result<Option<T>, Fault> {
    (!at.get().is_null()).then(|| unsafe { get_pointee(from, at) }).transpose()
}

/// Reads text for which NULL and `""` mean the same.
pub unsafe fn get_or_empty<T: Decode<P> + Default, P: Pointer>(
    from: Reader,
    at: P,
) -> Result<T, Fault> {
    unsafe { get(from, at) }.map(Option::unwrap_or_default)
}

/// Reads text, and gives it to libc's `free`.
pub unsafe fn get_allocated<T: Decode<P>, P: Pointer>(from: Reader, at: P) -> Result<T, Fault> {
    extern "C" {
        fn free(memory: *mut c_void);
    }
    let text = unsafe { get(from, at) };
    unsafe { free(Pointer::new(at.get())) };
    text
}

pub unsafe fn reference<'a, P: Pointer>(at: P) -> Result<&'a P::To, Fault> {
    unsafe { at.get().as_ref() }.ok_or(Fault::Malformed)
}

impl<P: Pointer> Decode<P> for Cow<'_, str> {
    unsafe fn decode(at: P, from: Reader) -> Result<Self, Fault> {
        if at.get().is_null() {
            return require(!from.checks).map(|()| Self::default());
        }
        Ok(from.text(unsafe { CStr::from_ptr(at.get().cast()) }.to_bytes()))
    }
}

impl<P: Pointer> Decode<P> for String {
    unsafe fn decode(at: P, from: Reader) -> Result<Self, Fault> {
        unsafe { Cow::<str>::decode(at, from) }.map(Cow::into_owned)
    }
}

impl<B: Integer, const N: usize> Decode<[B; N]> for String {
    unsafe fn decode(chars: [B; N], _: Reader) -> Result<Self, Fault> {
        Ok(up_to_nul(&chars.map(cast)))
    }
}

pub(super) fn up_to_nul(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)).into_owned()
}

impl<P: Pointer, T: Decode<P>> Decode<P> for Option<T> {
    unsafe fn decode(at: P, from: Reader) -> Result<Self, Fault> {
        (!at.get().is_null()).then(|| unsafe { T::decode(at, from) }).transpose()
    }
}

impl<P: Pointer<To: Raw>, T: Decode<P::To>> Decode<P> for Box<T> {
    unsafe fn decode(at: P, from: Reader) -> Result<Self, Fault> {
        unsafe { get_pointee(from, at) }.map(Box::new)
    }
}

impl<R, T: Decode<R>, const N: usize> Decode<[R; N]> for [T; N] {
    unsafe fn decode(raw: [R; N], from: Reader) -> Result<Self, Fault> {
        let items: Result<Vec<T>, _> =
            raw.into_iter().map(|raw| unsafe { get(from, raw) }).collect();
        items?.try_into().map_err(|_| Fault::Malformed)
    }
}

/// The other side's array.
pub struct Span<R> {
    pub(super) first: *const R,
    count: usize,
    stride: usize,
}

impl<R> Span<R> {
    pub(super) fn new(first: *const R, count: impl Integer) -> Result<Self, Fault> {
        let count = super::at_most(count, isize::MAX as usize / size_of::<R>().max(1))?;
        Ok(Self { first, count, stride: size_of::<R>() })
    }

    pub(super) fn count(&self, from: Reader) -> Result<usize, Fault> {
        if self.first.is_null() {
            return require(self.count == 0 || !from.checks).map(|()| 0);
        }
        Ok(self.count)
    }
}

/// A value that C sends as an array of `R`.
pub trait DecodeAll<R>: Sized {
    unsafe fn decode_all(span: Span<R>, from: Reader) -> Result<Self, Fault>;
}

pub unsafe fn get_array<A: DecodeAll<P::To>, P: Pointer>(
    from: Reader,
    first: P,
    count: impl Integer,
) -> Result<A, Fault> {
    unsafe { A::decode_all(Span::new(first.get(), count)?, from) }
}

pub unsafe fn get_bytes<A: DecodeAll<u8>>(
    from: Reader,
    first: impl Pointer,
    count: impl Integer,
) -> Result<A, Fault> {
    unsafe { get_array(from, first.get().cast::<u8>(), count) }
}

pub unsafe fn get_strided<A: DecodeAll<P::To>, P: Pointer<To: Raw>>(
    from: Reader,
    first: P,
    count: impl Integer,
    stride: impl Integer,
) -> Result<A, Fault> {
    let mut span = Span::new(first.get(), count)?;
    if span.count > 0 {
        span.stride = length(stride)?;
        require(span.stride >= P::To::MIN_SIZE && span.stride % align_of::<P::To>() == 0)?;
    }
    unsafe { A::decode_all(span, from) }
}

pub unsafe fn get_list<A: DecodeAll<P::To>, P: Pointer<To: Pointer>>(
    from: Reader,
    first: P,
) -> Result<A, Fault> {
    let at = first.get();
    let ends = |i: &usize| at.is_null() || unsafe { at.add(*i).read_unaligned() }.get().is_null();
    unsafe { get_array(from, first, (0..).take_while(|i| !ends(i)).count()) }
}

impl<R: Raw, T: Decode<R>> DecodeAll<R> for Vec<T> {
    unsafe fn decode_all(span: Span<R>, from: Reader) -> Result<Self, Fault> {
        let from = Reader { size: span.stride, ..from };
        let item =
            |i| unsafe { T::decode(load(span.first.byte_add(i * span.stride), span.stride), from) };
        (0..span.count(from)?).map(item).collect()
    }
}

impl<R: Raw, T: Decode<R>, const N: usize> DecodeAll<R> for [T; N] {
    unsafe fn decode_all(span: Span<R>, from: Reader) -> Result<Self, Fault> {
        unsafe { Vec::decode_all(span, from) }?.try_into().map_err(|_| Fault::Malformed)
    }
}

impl<N: Number> DecodeAll<N> for Cow<'_, [N]> {
    unsafe fn decode_all(span: Span<N>, from: Reader) -> Result<Self, Fault> {
        let count = span.count(from)?;
        if from.borrows && count > 0 && span.first.is_aligned() {
            return Ok(unsafe { std::slice::from_raw_parts(span.first, count) }.into());
        }
        Ok((0..count).map(|i| unsafe { span.first.add(i).read_unaligned() }).collect())
    }
}

impl DecodeAll<u8> for Cow<'_, str> {
    unsafe fn decode_all(span: Span<u8>, from: Reader) -> Result<Self, Fault> {
        Ok(match unsafe { Cow::<[u8]>::decode_all(span, from) }? {
            Cow::Borrowed(bytes) => from.text(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        })
    }
}

impl<R, A: DecodeAll<R>> DecodeAll<R> for Option<A> {
    unsafe fn decode_all(span: Span<R>, from: Reader) -> Result<Self, Fault> {
        (!span.first.is_null()).then(|| unsafe { A::decode_all(span, from) }).transpose()
    }
}

/// Reads the header that some structs begin with.
pub unsafe fn header<H: Raw>(at: impl Pointer) -> Result<H, Fault> {
    not_null(at)?;
    Ok(unsafe { load(at.get().cast(), usize::MAX) })
}

/// Reads the whole of a struct that begins with `header`, whose size field covers all of it.
pub unsafe fn get_variant<R: Raw, T: Decode<R>>(
    from: Reader,
    at: impl Pointer,
    header: &impl Raw,
) -> Result<T, Fault> {
    let size = unsafe { Raw::stated_size(header) }.unwrap_or(usize::MAX);
    require(size >= R::MIN_SIZE)?;
    unsafe { T::decode(load(at.get().cast(), size), Reader { size, ..from }) }
}

macro_rules! one_of {
    ($value:expr, $($case:expr),+) => {
        [$($case),+].contains(&$crate::rt::cast::<i128>($value))
    };
}
pub(crate) use one_of;

/// Reads a value that the callee updates, and that the caller may leave out.
pub unsafe fn get_pointee_or_default<T: Decode<P::To> + Default, P: Pointer<To: Raw>>(
    at: P,
) -> Result<T, Fault> {
    unsafe { get_pointee_or_null(COPIED, at) }.map(Option::unwrap_or_default)
}
