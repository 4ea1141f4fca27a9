//! From Rust values to C's.

use super::{blank, narrow, null, store, zeroed, Call, Fault, Integer, Pointer, Raw};
use std::borrow::Cow;
use std::ffi::c_void;

/// A value that C receives as an `R`.
pub trait Encode<R> {
    fn encode(&self, call: Call<'_>) -> Result<R, Fault>;

    fn encode_all(items: &[Self], call: Call<'_>) -> Result<*const R, Fault>
    where
        Self: Sized,
    {
        let array = call.room::<R>(items.len());
        for (i, item) in items.iter().enumerate() {
            unsafe { array.add(i).write(item.encode(call)?) };
        }
        Ok(array)
    }
}

pub fn put<R>(call: Call<'_>, value: &impl Encode<R>) -> Result<R, Fault> {
    value.encode(call)
}

/// Returns the address of a copy.
pub fn put_pointee<P: Pointer<To: Copy>>(
    call: Call<'_>,
    value: &impl Encode<P::To>,
) -> Result<P, Fault> {
    Ok(P::new(call.place(value.encode(call)?)))
}

pub fn put_pointee_or_null<P: Pointer<To: Copy>>(
    call: Call<'_>,
    value: Option<&impl Encode<P::To>>,
) -> Result<P, Fault> {
    value.map_or(Ok(null()), |value| put_pointee(call, value))
}

/// Returns room for an output.
pub fn output<R: Raw>(call: Call<'_>) -> *mut R {
    call.place(blank())
}

/// Writes an output, unless the caller wants none.
pub unsafe fn answer<R: Raw>(
    call: Call<'_>,
    at: *mut R,
    value: &impl Encode<R>,
) -> Result<(), Fault> {
    if !at.is_null() {
        unsafe { store(at, value.encode(call)?) };
    }
    Ok(())
}

pub fn address<P: Pointer>(of: Option<&P::To>) -> P {
    of.map_or(null(), |it| P::new(it))
}

pub(super) fn without_nul(text: &str) -> Result<&[u8], Fault> {
    (!text.contains('\0')).then_some(text.as_bytes()).ok_or(Fault::Nul)
}

macro_rules! texts {
    ($($type:ty),*) => {$(
        impl<P: Pointer> Encode<P> for $type {
            fn encode(&self, call: Call<'_>) -> Result<P, Fault> {
                Ok(call.text(without_nul(self)?))
            }
        }

        impl<B: Raw + Integer, const N: usize> Encode<[B; N]> for $type {
            fn encode(&self, _: Call<'_>) -> Result<[B; N], Fault> {
                let mut chars: [B; N] = zeroed();
                for (to, &byte) in chars.iter_mut().zip(without_nul(self)?) {
                    *to = super::cast(byte);
                }
                (self.len() < N).then_some(chars).ok_or(Fault::Length)
            }
        }
    )*};
}

texts!(&str, String, Cow<'_, str>);

/// Copies text to memory that its receiver gives to libc's `free`.
pub fn put_allocated<P: Pointer>(text: &impl Items<Item = u8>) -> Result<P, Fault> {
    extern "C" {
        fn calloc(count: usize, size: usize) -> *mut c_void;
    }
    let Some(text) = text.items() else { return Ok(null()) };
    if text.contains(&0) {
        return Err(Fault::Nul);
    }
    let copy = unsafe { calloc(text.len() + 1, 1) }.cast::<u8>();
    if copy.is_null() {
        return Err(Fault::Length);
    }
    unsafe { copy.copy_from_nonoverlapping(text.as_ptr(), text.len()) };
    Ok(P::new(copy))
}

impl<P: Pointer, T: Encode<P>> Encode<P> for Option<T> {
    fn encode(&self, call: Call<'_>) -> Result<P, Fault> {
        self.as_ref().map_or(Ok(null()), |value| value.encode(call))
    }
}

impl<P: Pointer<To: Copy>, T: Encode<P::To>> Encode<P> for Box<T> {
    fn encode(&self, call: Call<'_>) -> Result<P, Fault> {
        put_pointee(call, &**self)
    }
}

impl<R: Raw, T: Encode<R>, const N: usize> Encode<[R; N]> for [T; N] {
    fn encode(&self, call: Call<'_>) -> Result<[R; N], Fault> {
        let mut raw: [R; N] = zeroed();
        for (to, item) in raw.iter_mut().zip(self) {
            *to = item.encode(call)?;
        }
        Ok(raw)
    }
}

/// What C receives as an array. `None` is NULL.
pub trait Items {
    type Item;

    fn items(&self) -> Option<&[Self::Item]>;
}

macro_rules! items {
    ($([$($generics:tt)*] $type:ty => $item:ty,)*) => {$(
        impl<$($generics)*> Items for $type {
            type Item = $item;

            fn items(&self) -> Option<&[$item]> {
                Some(self[..].as_ref())
            }
        }
    )*};
}

items! {
    [T] [T] => T,
    [T] Vec<T> => T,
    [T, const N: usize] [T; N] => T,
    [T: Clone] Cow<'_, [T]> => T,
    [] str => u8,
    [] String => u8,
    [] Cow<'_, str> => u8,
}

impl<A: Items + ?Sized> Items for &A {
    type Item = A::Item;

    fn items(&self) -> Option<&[A::Item]> {
        A::items(self)
    }
}

impl<A: Items + ?Sized> Items for &mut A {
    type Item = A::Item;

    fn items(&self) -> Option<&[A::Item]> {
        A::items(self)
    }
}

impl<A: Items> Items for Option<A> {
    type Item = A::Item;

    fn items(&self) -> Option<&[A::Item]> {
        self.as_ref()?.items()
    }
}

pub fn put_array<P: Pointer>(
    call: Call<'_>,
    array: &impl Items<Item: Encode<P::To>>,
) -> Result<P, Fault> {
    array.items().map_or(Ok(null()), |items| Encode::encode_all(items, call).map(P::new))
}

pub fn put_bytes<P: Pointer>(call: Call<'_>, bytes: &impl Items<Item = u8>) -> Result<P, Fault> {
    Ok(bytes.items().map_or(null(), |bytes| P::new(call.lend(bytes))))
}

/// Is for text that has a length, and ends with a NUL all the same.
pub fn put_chars<P: Pointer>(call: Call<'_>, text: &impl Items<Item = u8>) -> Result<P, Fault> {
    Ok(text.items().map_or(null(), |text| call.text(text)))
}

/// Is for pointers that end with NULL.
pub fn put_list<P: Pointer<To: Pointer>>(
    call: Call<'_>,
    list: &impl Items<Item: Encode<P::To>>,
) -> Result<P, Fault> {
    let Some(items) = list.items() else { return Ok(null()) };
    let array = call.room::<P::To>(items.len() + 1);
    for (i, item) in items.iter().map(|item| item.encode(call)).chain([Ok(null())]).enumerate() {
        unsafe { array.add(i).write(item?) };
    }
    Ok(P::new(array))
}

/// Checks that an array has as many elements as the other side will touch.
pub fn spanning<A: Items>(array: &A, extent: usize) -> Result<&A, Fault> {
    array.items().is_none_or(|items| items.len() >= extent).then_some(array).ok_or(Fault::Length)
}

pub fn common_length<N: Integer>(lengths: &[Option<usize>]) -> Result<N, Fault> {
    let mut lengths = lengths.iter().flatten();
    let first = *lengths.next().unwrap_or(&0);
    if lengths.any(|&other| other != first) {
        return Err(Fault::Length);
    }
    narrow(first)
}

/// Returns the length of the arrays, which must agree unless they are `None`.
macro_rules! count {
    ($($array:expr),+) => {
        $crate::rt::common_length(&[$($crate::rt::Items::items(&$array).map(<[_]>::len)),+])
    };
}
pub(crate) use count;

/// Returns the address of a copy of a struct that begins with an `H`, and that header.
pub fn put_variant<P: Pointer, H: Raw, R: Raw>(
    call: Call<'_>,
    value: &impl Encode<R>,
) -> Result<(P, H), Fault> {
    let header = call.place(value.encode(call)?).cast::<H>();
    let mut copy = unsafe { header.read_unaligned() };
    copy.state_size(size_of::<R>());
    unsafe { header.write_unaligned(copy) };
    Ok((P::new(header), copy))
}
