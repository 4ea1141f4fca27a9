//! Arrays that the callee writes.

use super::{blank, cast, get_array, length, narrow, null, require, up_to_nul, without_nul};
use super::{Call, Decode, Encode, Fault, Integer, Number, Pointer, Raw, Reader};
use super::{Span, COPIED, LENT};
use std::cell::Cell;

/// A buffer of ours for the other side to fill, whose length travels as an `N`.
pub struct Buffer<R, N> {
    items: Vec<R>,
    size: N,
    limit: usize,
    filled: usize,
    tries: usize,
}

pub type Bytes<N> = Buffer<u8, N>;

impl<R: Raw, N: Integer> Buffer<R, N> {
    pub fn new(capacity: usize, limit: usize) -> Self {
        let items = vec![blank(); capacity];
        Self { items, size: cast(0), limit, filled: 0, tries: 0 }
    }

    pub fn data(&mut self) -> *mut R {
        self.items.as_mut_ptr()
    }

    pub fn capacity(&self) -> N {
        cast(self.items.len())
    }

    /// Returns the variable of a size handshake.
    pub fn size(&mut self) -> *mut N {
        self.size = self.capacity();
        &raw mut self.size
    }

    /// Ends a size handshake, and says whether the call must be made again.
    pub fn grew(&mut self) -> Result<bool, Fault> {
        self.grew_for(self.size, 0)
    }

    /// Makes room for an answer of length `full` and for `spare` more, and says whether the
    /// call must be made again.
    pub fn grew_for(&mut self, full: impl Integer, spare: usize) -> Result<bool, Fault> {
        /// An answer may grow between two calls, but not for ever.
        const MOST_TRIES: usize = 16;

        self.filled = length(full).unwrap_or(0);
        let needed = self.filled + spare;
        if needed <= self.items.len() {
            return Ok(false);
        }
        self.tries += 1;
        if needed > self.limit || self.tries > MOST_TRIES {
            return Err(Fault::Length);
        }
        self.items.try_reserve_exact(needed - self.items.len()).map_err(|_| Fault::Length)?;
        self.items.resize(needed, blank());
        Ok(true)
    }

    pub unsafe fn items<T: Decode<R>>(&self) -> Result<Vec<T>, Fault> {
        unsafe { get_array(COPIED, self.items.as_ptr(), self.filled.min(self.items.len())) }
    }
}

impl<N> Bytes<N> {
    pub fn text(&self) -> String {
        up_to_nul(&self.items)
    }

    pub fn bytes(mut self) -> Vec<u8> {
        self.items.truncate(self.filled);
        self.items
    }
}

/// The other side's buffer, for us to fill.
pub struct Room<R, N> {
    first: *mut R,
    capacity: usize,
    /// The variable of a size handshake, or NULL.
    size: *mut N,
}

impl<R, N: Integer> Room<R, N> {
    pub fn new(first: *mut R, capacity: N) -> Result<Self, Fault> {
        let capacity = if first.is_null() { 0 } else { length(capacity)? };
        Ok(Self { first, capacity, size: null() })
    }

    pub unsafe fn handshake(first: *mut R, size: *mut N) -> Result<Self, Fault> {
        let capacity = unsafe { capacity(size) };
        require(!first.is_null() || capacity.to_bits() == 0)?;
        Ok(Self { size, ..Self::new(first, capacity)? })
    }

    /// Returns how many of `count` elements to write. A handshake takes all or none.
    unsafe fn reserve(&self, call: Call<'_>, count: usize) -> Result<usize, Fault> {
        if self.size.is_null() {
            return Ok(count.min(self.capacity));
        }
        unsafe { self.size.write_unaligned(narrow(count)?) };
        call.frame.short.set(call.frame.short.get() || count > self.capacity);
        Ok(if count > self.capacity { 0 } else { count })
    }

    /// Each of these returns the full length.
    pub unsafe fn fill(&self, call: Call<'_>, items: &[impl Encode<R>]) -> Result<usize, Fault> {
        for (i, item) in items[..unsafe { self.reserve(call, items.len()) }?].iter().enumerate() {
            unsafe { self.first.add(i).write_unaligned(item.encode(call)?) };
        }
        Ok(items.len())
    }

    pub unsafe fn fill_bytes(&self, call: Call<'_>, bytes: &[u8]) -> Result<usize, Fault> {
        unsafe { self.copy(&bytes[..self.reserve(call, bytes.len())?]) };
        Ok(bytes.len())
    }

    pub unsafe fn fill_text(&self, call: Call<'_>, text: &str) -> Result<usize, Fault> {
        let bytes = without_nul(text)?;
        if let Some(most) = unsafe { self.reserve(call, text.len() + 1) }?.checked_sub(1) {
            let end = (0..=most).rfind(|&i| text.is_char_boundary(i)).unwrap_or(0);
            unsafe { self.copy(&bytes[..end]) };
            unsafe { self.first.cast::<u8>().add(end).write(0) };
        }
        Ok(text.len())
    }

    unsafe fn copy(&self, bytes: &[u8]) {
        if !bytes.is_empty() {
            unsafe {
                self.first.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len())
            };
        }
    }
}

/// Reads the variable of a size handshake, which the caller may leave out.
pub unsafe fn capacity<N: Integer>(size: *mut N) -> N {
    if size.is_null() {
        cast(0)
    } else {
        unsafe { size.read_unaligned() }
    }
}

/// Zeroes outputs, unless `first` is NULL.
pub unsafe fn clear<R>(first: *mut R, count: impl Integer) {
    if let (false, Ok(span)) = (first.is_null(), Span::new(first, count)) {
        unsafe { first.write_bytes(0, span.count(COPIED).unwrap_or(0)) };
    }
}

/// A copy of an array that the other side lets us write. C may pass one array as both an input
/// and an output, so a `&mut` to the original could alias.
pub struct Draft<N> {
    original: *mut N,
    pub items: Vec<N>,
}

impl<N: Number> Draft<N> {
    pub unsafe fn new(original: *mut N, count: impl Integer) -> Result<Self, Fault> {
        let items: std::borrow::Cow<[N]> = unsafe { get_array(COPIED, original, count) }?;
        Ok(Self { original, items: items.into_owned() })
    }

    pub unsafe fn write_back(&self) {
        for (i, &item) in self.items.iter().enumerate() {
            unsafe { self.original.add(i).write_unaligned(item) };
        }
    }
}

/// Numbers to read, which may share their memory with a buffer that is being written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input<'a, N: Copy>(&'a [Cell<N>]);

impl<'a, N: Copy> Input<'a, N> {
    /// Returns how many there are.
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Says whether there are none.
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Returns the number at `index`.
    pub fn get(self, index: usize) -> Option<N> {
        self.0.get(index).map(Cell::get)
    }

    /// Returns each number in turn.
    pub fn iter(self) -> impl ExactSizeIterator<Item = N> + 'a {
        self.0.iter().map(Cell::get)
    }
}

impl<'a, N: Copy> From<&'a [Cell<N>]> for Input<'a, N> {
    fn from(cells: &'a [Cell<N>]) -> Self {
        Self(cells)
    }
}

impl<'a, N: Copy> From<&'a mut [N]> for Input<'a, N> {
    fn from(numbers: &'a mut [N]) -> Self {
        Self(Cell::from_mut(numbers).as_slice_of_cells())
    }
}

/// One of an array of buffers, each of which has the call's `extent`.
impl<P: Pointer<To: Number>> Decode<P> for &[Cell<P::To>] {
    unsafe fn decode(first: P, from: Reader) -> Result<Self, Fault> {
        match Span::new(first.get(), from.extent)?.count(LENT)? {
            0 => Ok(&[]),
            count if first.get().is_aligned() => {
                Ok(unsafe { std::slice::from_raw_parts(first.get().cast(), count) })
            }
            _ => Err(Fault::Malformed),
        }
    }
}

impl<P: Pointer<To: Number>> Decode<P> for Input<'_, P::To> {
    unsafe fn decode(first: P, from: Reader) -> Result<Self, Fault> {
        unsafe { Decode::decode(first, from) }.map(Self)
    }
}

impl<P: Pointer<To: Number>> Encode<P> for &[Cell<P::To>] {
    fn encode(&self, call: Call<'_>) -> Result<P, Fault> {
        (self.len() >= call.extent).then_some(P::new(self.as_ptr())).ok_or(Fault::Length)
    }
}

impl<P: Pointer<To: Number>> Encode<P> for Input<'_, P::To> {
    fn encode(&self, call: Call<'_>) -> Result<P, Fault> {
        self.0.encode(call)
    }
}
