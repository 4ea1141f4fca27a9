//! Calls to the other side, and the memory that any call hands over.

use super::registry::{self, Key};
use super::{allocate, cast, thread_id, until_unload};
use super::{Blocks, Bump, Error, Fault, Integer, Lasts, Outcomes, Pointer};
use std::alloc::Layout;
use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;

/// What one call, in either direction, has handed to the other side.
pub struct Frame {
    /// It differs for each C function, and so for each instance of a generic one.
    function: TypeId,
    small: Bump<512>,
    for_call: RefCell<Blocks>,
    pub(super) past_call: RefCell<Blocks>,

    /// Closures that end with the call, and those that do unless it succeeds.
    pub(super) lent: RefCell<Vec<Key>>,
    pub(super) pending: RefCell<Vec<Key>>,

    /// An answer did not fit the caller's buffer.
    pub(super) short: Cell<bool>,
}

impl Frame {
    pub fn new<B>(_body: &B) -> Self {
        Self {
            function: type_id::<B>(),
            small: Bump::new(),
            for_call: RefCell::default(),
            past_call: RefCell::default(),
            lent: RefCell::default(),
            pending: RefCell::default(),
            short: Cell::new(false),
        }
    }

    pub fn run<T, E>(&self, body: impl FnOnce(Call<'_>) -> Result<T, E>) -> Result<T, E> {
        let value = body(Call { frame: self, lasts: Lasts::Call, extent: 0 })?;
        self.pending.take();
        Ok(value)
    }
}

/// Is `TypeId::of` for a type that may borrow. It is the same for all lifetimes.
fn type_id<T>() -> TypeId {
    trait Named {
        fn id(&self) -> TypeId
        where
            Self: 'static;
    }

    impl<T> Named for PhantomData<T> {
        fn id(&self) -> TypeId
        where
            Self: 'static,
        {
            TypeId::of::<T>()
        }
    }

    // There is no value whose life this could prolong.
    unsafe { std::mem::transmute::<&dyn Named, &(dyn Named + 'static)>(&PhantomData::<T>) }.id()
}

impl Drop for Frame {
    fn drop(&mut self) {
        // All are out of reach before the first destructor runs, which may panic.
        let keys = self.lent.get_mut().iter().chain(self.pending.get_mut().iter());
        let _ended: Vec<_> = keys.map(|key| registry::write().closures.remove(key)).collect();
        if !self.past_call.get_mut().is_empty() {
            registry::write()
                .until_next_call
                .insert((self.function, thread_id()), self.past_call.take());
        }
    }
}

/// A running call, and how long what is written through it must last.
#[derive(Clone, Copy)]
pub struct Call<'f> {
    pub(super) frame: &'f Frame,
    pub(super) lasts: Lasts,
    /// The length of the buffers in a struct, where the struct around it states that.
    pub extent: usize,
}

impl Call<'_> {
    pub fn until_next_call(self) -> Self {
        self.lasting(Lasts::NextCall)
    }

    pub fn until_unload(self) -> Self {
        self.lasting(Lasts::Plugin)
    }

    pub fn for_good(self) -> Self {
        self.lasting(Lasts::Process)
    }

    fn lasting(self, lasts: Lasts) -> Self {
        Self { lasts: self.lasts.max(lasts), ..self }
    }

    pub fn around(self, extent: impl Integer) -> Self {
        Self { extent: super::length(extent).unwrap_or(usize::MAX), ..self }
    }

    /// Returns uninitialised room, which has an address of its own even if `count` is 0.
    pub(super) fn room<T>(self, count: usize) -> *mut T {
        let size = size_of::<T>().saturating_mul(count).max(1);
        let layout = Layout::from_size_align(size, align_of::<T>()).expect("it fits in memory");
        let frame = self.frame;
        let block = match self.lasts {
            Lasts::Call => {
                frame.small.take(layout).unwrap_or_else(|| frame.for_call.borrow_mut().add(layout))
            }
            Lasts::NextCall => frame.past_call.borrow_mut().add(layout),
            Lasts::Plugin => until_unload(layout),
            Lasts::Process => allocate(layout),
        };
        block.cast()
    }

    pub(super) fn place<T: Copy>(self, value: T) -> *mut T {
        let at = self.room::<T>(1);
        unsafe { at.write(value) };
        at
    }

    /// Returns the address of `items`, or of a copy if they must outlast the call.
    pub(super) fn lend<T: Copy>(self, items: &[T]) -> *const T {
        if self.lasts == Lasts::Call && !items.is_empty() {
            return items.as_ptr();
        }
        let copy = self.room::<T>(items.len());
        unsafe { copy.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
        copy
    }

    /// Copies `text` and a NUL. Lasting text is kept once, however often it is handed over.
    pub(super) fn text<P: Pointer>(self, text: &[u8]) -> P {
        let copy = || unsafe {
            let copy = self.room::<u8>(text.len() + 1);
            copy.copy_from_nonoverlapping(text.as_ptr(), text.len());
            copy.add(text.len()).write(0);
            copy
        };
        if self.lasts < Lasts::Plugin {
            return P::new(copy());
        }
        let known = registry::read().texts.get(&self.lasts).and_then(|all| all.get(text).copied());
        let address = known.unwrap_or_else(|| copy() as usize);
        if known.is_none() {
            registry::write().texts.entry(self.lasts).or_default().insert(text.into(), address);
        }
        P::new(address as *const u8)
    }
}

/// Makes a call that can report a failure.
pub fn fallible<T, C>(body: impl FnOnce(Call<'_>) -> Result<T, Error<C>>) -> Result<T, Error<C>> {
    Frame::new(&body).run(body)
}

/// Makes a call that cannot, of a function that the other side may lack.
#[track_caller]
pub fn optional<T>(body: impl FnOnce(Call<'_>) -> Result<T, Error>) -> Option<T> {
    match fallible(body) {
        Ok(value) => Some(value),
        Err(Error::Missing) => None,
        Err(error) => panic!("{error}"),
    }
}

/// Makes a call that cannot report a failure, of a function that is always there.
#[track_caller]
pub fn certain<T>(body: impl FnOnce(Call<'_>) -> Result<T, Error>) -> T {
    match fallible(body) {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// Reads a result that is 0 for failure.
pub fn done(result: impl Integer) -> Result<(), Error> {
    cast::<bool>(result).then_some(()).ok_or(Error::Refused)
}

/// Reads a result that is 0 for success.
pub fn status(result: impl Integer) -> Result<(), Error> {
    (result.to_bits() == 0).then_some(()).ok_or(Error::Code(cast(result)))
}

pub fn outcome<C: Outcomes>(result: impl Integer) -> Result<(), Error<C>> {
    let result: C = cast(result);
    (result.to_bits() == C::OK.to_bits()).then_some(()).ok_or(Error::Code(result))
}

/// Checks an index, which the other side may not.
pub fn below(index: impl Integer, count: impl Integer) -> Result<(), Fault> {
    (0..count.to_bits()).contains(&index.to_bits()).then_some(()).ok_or(Fault::Index)
}

/// Says whether a result that is a length stands for no answer.
pub fn lacks<R: Integer>(result: R, refusal: i64) -> bool {
    result.to_bits() < 0 || result.to_bits() == cast::<R>(refusal).to_bits()
}
