//! Closures that the other side calls.
//!
//! A context is a number that is never used again, and not an address. So a call that comes
//! after the closure's release finds nothing, and one that is under way keeps it alive.

use super::registry::{self, Entry, Erased};
use super::{Call, Fault, Integer, Pointer, Thread};
use std::any::TypeId;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::Arc;

/// How long the other side has a closure.
#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    Lent,
    Once,
    Kept,
}

pub use Term::{Kept, Lent, Once};

pub fn context<P: Pointer>() -> P {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    P::new(NEXT.fetch_add(1, Relaxed) as *const ())
}

fn key(context: impl Pointer, place: usize) -> registry::Key {
    (context.get() as usize, place)
}

impl Call<'_> {
    fn hold(self, key: registry::Key, term: Term, closure: Erased, local: bool) {
        let ends = if term == Lent { &self.frame.lent } else { &self.frame.pending };
        ends.borrow_mut().push(key);
        registry::write().closures.insert(key, Entry { closure, once: term == Once, local });
    }
}

/// Keeps a closure that runs on thread `T`, and says whether there is one.
pub unsafe fn hold<T: Thread>(
    call: Call<'_>,
    term: Term,
    context: impl Pointer,
    place: usize,
    closure: Option<impl Sized>,
) -> bool {
    let Some(closure) = closure else { return false };
    call.hold(key(context, place), term, unsafe { Erased::new(closure) }, T::IS_MAIN);
    true
}

pub unsafe fn closure<F>(context: impl Pointer, place: usize) -> Result<Arc<F>, Fault> {
    let key = key(context, place);
    let kept =
        registry::read().closures.get(&key).filter(|it| !it.once).map(|it| it.closure.clone());
    let closure = kept.or_else(|| registry::write().closures.remove(&key).map(|it| it.closure));
    closure.map(|closure| unsafe { closure.into_arc() }).ok_or(Fault::Malformed)
}

pub unsafe fn closure_once<F>(context: impl Pointer, place: usize) -> Result<F, Fault> {
    Arc::into_inner(unsafe { closure(context, place) }?).ok_or(Fault::Malformed)
}

/// Accepts a closure for a callback that has no context, and says whether there is one.
pub fn check_stateless<F: Copy>(closure: Option<F>) -> bool {
    const {
        assert!(
            size_of::<F>() == 0,
            "this callback has no context: its closure can capture nothing"
        )
    };
    closure.is_some()
}

/// Returns the one value of a type that has passed [`check_stateless`].
pub unsafe fn stateless<F>() -> F {
    unsafe { std::ptr::NonNull::<F>::dangling().read() }
}

/// Notes which context's closures a handle names.
pub fn name<H: Integer + 'static>(handle: H, context: impl Pointer) {
    registry::write().handles.insert((TypeId::of::<H>(), handle.to_bits()), key(context, 0).0);
}

/// Drops the closures that a handle of type `H` names.
pub fn release<H: 'static>(thread: impl Thread, handle: impl Integer) {
    let context = registry::write().handles.remove(&(TypeId::of::<H>(), handle.to_bits()));
    if let Some(context) = context {
        release_context(thread, context);
    }
}

fn release_context<T: Thread>(_: T, context: usize) {
    let mut all = registry::write();
    let keys: Vec<_> =
        all.closures.range((context, 0)..(context + 1, 0)).map(|(&key, _)| key).collect();
    let mut ended: Vec<_> = keys.iter().filter_map(|key| all.closures.remove(key)).collect();
    ended.append(&mut all.retired);
    (all.retired, ended) = ended.into_iter().partition(|entry| entry.local && !T::IS_MAIN);
    drop(all);
    drop(ended);
}

/// Names a closure to the function that ends its registration. `F` is its C type.
#[derive(Clone, Copy, Debug)]
pub struct Registration<F> {
    pub(crate) function: F,
    context: usize,
}

impl<F> Registration<F> {
    pub(crate) fn new(function: F, context: impl Pointer) -> Self {
        Self { function, context: key(context, 0).0 }
    }

    pub(crate) fn context<P: Pointer>(&self) -> P {
        P::new(self.context as *const ())
    }

    pub(crate) fn release(self, thread: impl Thread) {
        release_context(thread, self.context);
    }
}

/// A closure in a struct, and the C function `F` that calls it. It may not be `Send`.
#[derive(Clone)]
pub struct Callback<F> {
    pub function: F,
    /// It is `None` if the function is the other side's.
    closure: Option<Erased>,
    local: PhantomData<*const ()>,
}

impl<F: Copy> Callback<Option<F>> {
    pub fn new(function: Option<F>, closure: impl Sized + 'static) -> Self {
        Self { function, closure: Some(unsafe { Erased::new(closure) }), local: PhantomData }
    }

    pub fn foreign<T>(function: Option<F>, new: fn(Self) -> T) -> Option<T> {
        function.map(|_| new(Self { function, closure: None, local: PhantomData }))
    }

    /// Returns the function and its context.
    pub fn hand_over<P: Pointer>(
        &self,
        call: Call<'_>,
        term: Term,
    ) -> Result<(Option<F>, P), Fault> {
        let (closure, context) = (self.closure.clone().ok_or(Fault::Unsupported)?, context());
        call.hold(key(context, 0), term, closure, true);
        Ok((self.function, context))
    }
}
