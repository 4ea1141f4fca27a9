//! Tables and objects that the plugin provides.

use super::registry::{self, Erased};
use super::{not_null, null, Blocks, Call, Fault, Frame, Link, Pointer, Raw};
use std::any::TypeId;
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::sync::Arc;

/// The plugin's `state`, behind what the other side has the address of: a table, or else the
/// numbers that the object was made with.
#[repr(C)]
pub struct Object<H, S> {
    /// The other side may write to a table, such as in a field that is meant for it.
    head: UnsafeCell<H>,
    pub state: S,
    memory: Blocks,
}

impl<H: Copy, S> Object<H, S> {
    pub fn head(&self) -> H {
        unsafe { self.head.get().read() }
    }
}

/// Fills in a table, given the address that it will have.
pub trait Fill<R>: FnOnce(Call<'_>, *const R) -> Result<R, super::Error> {}

impl<R, F: FnOnce(Call<'_>, *const R) -> Result<R, super::Error>> Fill<R> for F {}

#[track_caller]
fn fill<R, S>(object: *mut Object<R, S>, fill: impl Fill<R>) {
    let frame = Frame::new(&fill);
    match frame.run(|call| fill(call.until_next_call(), object.cast())) {
        Ok(table) => unsafe {
            (*object).head = UnsafeCell::new(table);
            (*object).memory = frame.past_call.take();
        },
        Err(error) => panic!("{error}"),
    }
}

fn object<H, S>(head: H, state: S) -> Object<H, S> {
    Object { head: UnsafeCell::new(head), state, memory: Blocks::new() }
}

/// Provides a table until the plugin unloads.
#[track_caller]
pub fn provide<R: Raw, S: Send + Sync + 'static>(state: S, table: impl Fill<R>) -> Link {
    let object = unsafe { Erased::new(object(super::zeroed::<R>(), state)) };
    let address = Arc::as_ptr(&unsafe { object.clone().into_arc::<Object<R, S>>() });
    fill(address.cast_mut(), table);
    let mut all = registry::write();
    all.providers.insert(TypeId::of::<Object<R, S>>(), object.clone());
    all.objects.push(object);
    unsafe { Link::table(address.cast::<R>()) }.expect("its size is ours")
}

/// Returns the state that was last provided with a table of type `R`.
pub fn provider<R: 'static, S: 'static>() -> Result<Arc<Object<R, S>>, Fault> {
    let object = registry::read().providers.get(&TypeId::of::<Object<R, S>>()).cloned();
    object.map(|object| unsafe { object.into_arc() }).ok_or(Fault::Malformed)
}

pub unsafe fn this<'a, H, S>(address: impl Pointer) -> Result<&'a Object<H, S>, Fault> {
    unsafe { super::reference(address.get().cast()) }
}

pub unsafe fn destroy<H, S>(address: impl Pointer) -> Result<(), Fault> {
    not_null(address)?;
    drop(unsafe { Box::<Object<H, S>>::from_raw(Pointer::new(address.get())) });
    Ok(())
}

/// Hands an object to the other side, which will destroy it.
pub fn make_object<P: Pointer, const N: usize>(
    state: Option<impl Sized>,
    remembered: [i128; N],
) -> P {
    state.map_or(null(), |state| P::new(Box::into_raw(Box::new(object(remembered, state)))))
}

/// An object whose table has the C type `R`, to return from the function that creates one. It
/// may borrow for `'o`, which ends when the other side destroys it.
#[derive(Debug)]
pub struct Made<'o, R> {
    address: *const R,
    destroy: unsafe fn(*const R) -> Result<(), Fault>,
    borrows: PhantomData<&'o ()>,
}

impl<'o, R: Raw> Made<'o, R> {
    #[track_caller]
    pub(crate) fn new<S: Send + Sync + 'o>(state: S, table: impl Fill<R>) -> Self {
        let address = Box::into_raw(Box::new(object(super::zeroed::<R>(), state)));
        let made = Self {
            address: address.cast(),
            destroy: |at| unsafe { destroy::<R, S>(at) },
            borrows: PhantomData,
        };
        fill(address, table);
        made
    }
}

impl<R> Drop for Made<'_, R> {
    fn drop(&mut self) {
        let _ = unsafe { (self.destroy)(self.address) };
    }
}

pub fn hand_over<P: Pointer, R>(made: Option<Made<'_, R>>) -> P {
    made.map_or(null(), |made| P::new(std::mem::ManuallyDrop::new(made).address))
}

/// An extension that the type `S` implements, to return from its lookup function.
#[derive(Debug)]
pub struct Offer<S: ?Sized> {
    ids: &'static [&'static str],
    link: Link,
    of: PhantomData<fn(&S) -> &S>,
}

impl<S> Offer<S> {
    /// Fills in the table once. `key` is the address of a function that is particular to it.
    #[track_caller]
    pub(crate) fn new<R: Raw>(
        ids: &'static [&'static str],
        key: *const (),
        table: impl Fill<R>,
    ) -> Self {
        let known = registry::read().extensions.get(&(key as usize)).copied();
        let link = known.unwrap_or_else(|| provide((), table));
        if known.is_none() {
            registry::write().extensions.insert(key as usize, link);
        }
        Self { ids, link, of: PhantomData }
    }
}

/// Answers a lookup. A table with another id would be read as the wrong type, so it is NULL.
/// So is one of an earlier load.
pub fn offer<P: Pointer, S>(offer: Option<Offer<S>>, id: &str) -> P {
    let offer = offer.filter(|offer| offer.ids.contains(&id));
    offer.and_then(|offer| offer.link.current().ok()).unwrap_or(null())
}

/// A table in a `static`, for an entry that is a variable.
#[repr(transparent)]
pub struct Exported<R>(pub UnsafeCell<R>);

// Only the other side touches it.
unsafe impl<R: Raw> Sync for Exported<R> {}

/// Calls [`make_object`] with numbers of any types.
macro_rules! make {
    ($state:expr $(, $remembered:expr)*) => {
        $crate::rt::make_object($state, [$($crate::rt::cast($remembered)),*])
    };
}
pub(crate) use make;
